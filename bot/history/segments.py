"""Which results form one series: those of one definition on one kind of runner."""

from bot.config import Case
from bot.results.digests import digest
from bot.results.evidence import Machine


def runner_kind(case: Case, machine: Machine) -> str:
    """How a segment starts: with what is known before measuring."""
    return _short(case.definition, machine.system, machine.cpu, machine.cpus) + "-"


def segment(case: Case, machine: Machine, runtime: str) -> str:
    """A runtime that `setup` installs is the commit's choice, and any other is the runner's."""
    gpus = machine.gpus if case.on_nvidia else []
    return runner_kind(case, machine) + _short(gpus, "" if case.benchmark.setup else runtime)


def _short(*parts: object) -> str:
    return digest(repr(parts), 6)
