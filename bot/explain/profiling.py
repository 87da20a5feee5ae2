"""Both sides' profiles, however the case gets them."""

from pathlib import Path

from bot.errors import BenchmarkError, UsageError
from bot.explain import node_names
from bot.formats import onnx_graph
from bot.formats.profiles import read_profile
from bot.results.profile import Profile
from bot.workloads.onnx.profiling import profile
from bot.workloads.testbed import Bench, Match


def profiles(match: Match, bench: Bench, is_second: bool = False) -> tuple[Profile, Profile]:
    """Of equally many calls, without the warm-up."""
    if match.case.benchmark.command:
        key = match.case.source, is_second  # one run of a harness serves all its results
        if key not in bench.profiles:
            bench.profiles[key] = warm(*_written(match, bench))
        return bench.profiles[key]
    *traces, calls = profile(bench, match)
    base, head = (
        node_names.annotate(_read(trace), onnx_graph.read(subject.model))
        for trace, subject in zip(traces, (match.base, match.head), strict=True)
    )
    for trace in traces:
        trace.unlink()
    return warm(base, head, calls)


def warm(base: Profile, head: Profile, most: int | None = None) -> tuple[Profile, Profile]:
    """A side has fewer calls than it made where the profiler ran out of room."""
    calls = min(base.warm_calls, head.warm_calls, most or base.warm_calls)
    return base.last(calls), head.last(calls)


def _written(match: Match, bench: Bench) -> tuple[Profile, Profile]:
    base, head = bench.written_profiles(match)
    return _read(base), _read(head)


def _read(file: Path) -> Profile:
    try:
        found = read_profile(file)
    except UsageError as error:
        raise BenchmarkError(str(error).replace(f"{file.parent}/", "")) from None
    if found is None:
        raise BenchmarkError(f"{file.name} is neither an ONNX Runtime trace nor an Arm NN profile.")
    return found
