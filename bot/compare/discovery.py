"""Runs each harness once, and puts its results in its place in the lineup."""

from dataclasses import replace

from bot.compare.plan import CANNOT_RUN, Lineup
from bot.config import Case
from bot.process.sampler import blaming
from bot.progress import Progress
from bot.stats import verdicts
from bot.workloads.harness import Harnesses, Sitting
from bot.workloads.testbed import Match


def discover(lineup: Lineup, harnesses: Harnesses, progress: Progress) -> None:
    matches, alone = lineup.matches, lineup.alone
    lineup.matches = [match for match in matches if not match.case.benchmark.format]
    lineup.alone = [(case, subject) for case, subject in alone if not case.benchmark.format]
    for case, subject in alone:
        if case.benchmark.format:
            progress(f"Running {case.name}", 0.0)
            found = _parts(lineup, case, harnesses.sitting(case, subject, ""))
            lineup.alone += [(part, subject) for part in found]
    for match in matches:
        if match.case.benchmark.format:
            progress(f"Running {match.case.name}", 0.0)
            _split(lineup, match, harnesses)


def _split(lineup: Lineup, match: Match, harnesses: Harnesses) -> None:
    case = match.case
    base, head = (harnesses.sitting(case, getattr(match, s), s) for s in ("base", "head"))
    for part in _parts(lineup, case, head):
        if part.part in base.results or (base.error and not match.may_be_new):
            lineup.matches.append(replace(match, case=part))
        elif base.results:
            lineup.add_new(part, match.head, "New: the base has no such result.")
        else:
            lineup.add_new(part, match.head, CANNOT_RUN)
    for name in filter(case.wants, base.results):
        if name not in head.results and not head.error:
            lineup.add_removed(case.with_part(name).name, "the head has no such result")


def _parts(lineup: Lineup, case: Case, sitting: Sitting) -> list[Case]:
    """Those that can be measured. The rest are failures."""
    with lineup.failing(case), blaming(sitting.side):
        if sitting.error:
            raise sitting.error
    found = []
    for part in map(case.with_part, filter(case.wants, sitting.results)):
        with lineup.failing(part):
            found.append(replace(part, reported=tuple(sitting.values(part))))
    metrics = {metric for part in found for metric in part.reported}
    gated = [*(name for name, value in case.own.thresholds.items() if value), *case.own.limits]
    if metrics and not case.picked:
        lineup.findings += [verdicts.unmeasurable(case.name, m) for m in gated if m not in metrics]
    return found
