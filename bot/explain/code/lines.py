"""Names the function and the line on which two pairs of profiles agree."""

import statistics
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from bot.explain.code import flames
from bot.explain.code.blame import LEAST_NOTABLE, Blame
from bot.explain.operators import LEAST_SHARE
from bot.results.code_cause import CodeCause, Line
from bot.results.evidence import Pair
from bot.results.explanation import Doubt
from bot.results.findings import Finding, worst_first
from bot.results.stacks import Frame, Stacks, Subject
from bot.words import LONGEST_NAME

TIMES = {"latency": Subject.MEDIAN} | dict.fromkeys(("mean", "p95", "p99"), Subject.MEAN)
FEWEST_PAIRS, MOST_PAIRS = 2, 3
MOST_LISTED = 8
MOST_SHARE = 3.0
"""Beyond this, most of a function's gain is work that it took over from another."""
MOST_INFLATION = 5.0
"""Profiles that gained so many times the increase show the tracer's work, not the code's."""
RUNTIME = "onnxruntime/"
Profiler = Callable[[Subject], list[Stacks]]


def explain(
    findings: list[Finding], slower: list[Finding], profiler: Profiler, soaks: Sequence[Pair]
) -> list[Finding]:
    """The worst time gets a cause, and the peak memory. Of what soaks show, only a leak does."""
    leaks = [pair.soak.leak for pair in soaks if pair.soak]
    times = [each for each in worst_first(slower) if each.metric in TIMES and not leaks]
    times.sort(key=lambda each: each.metric not in ("latency", "mean"))  # as profiles measure
    found = {}
    for finding in times[:1] + [each for each in slower if each.metric == "peak_memory"]:
        subject = TIMES.get(finding.metric, Subject.LEAK if leaks else Subject.PEAK)
        usual = finding.base or 0.0
        increase = statistics.median(leaks or [usual * (finding.change or 0.0)])
        found[finding.metric] = settle(profiler, subject, usual, increase) if increase > 0 else None
    return [replace(finding, code=found.get(finding.metric)) for finding in findings]


def settle(profiler: Profiler, subject: Subject, usual: float, increase: float) -> CodeCause | None:
    """None for a workload that has no such profiles."""
    pairs: list[Blame] = []
    while len(pairs) < FEWEST_PAIRS or (
        len(pairs) < MOST_PAIRS and not cause(pairs, increase).line
    ):
        if not (sides := profiler(subject)):
            return None
        pairs.append(Blame(sides[0], sides[1], usual, increase))
    middle = sorted(pairs, key=lambda pair: pair.whole)[(len(pairs) - 1) // 2]
    found = cause(pairs, increase)
    if subject in (Subject.MEDIAN, Subject.MEAN):
        own = (gain for stack, gain in middle.gains.items() if stack[-1].file.startswith(RUNTIME))
        found = replace(found, in_runtime=min(max(sum(own) / middle.whole, 0.0), 1.0))
    return replace(found, flames=flames.boxes(middle), is_leak=subject is Subject.LEAK)


def cause(pairs: list[Blame], increase: float) -> CodeCause:
    numbers = {frame: number for pair in pairs for frame, number in pair.head.numbers.items()}

    def line(frame: Frame, share: float) -> Line:
        names = (each[:LONGEST_NAME] for each in (frame.function, frame.file, frame.source))
        (function, file, source), share = names, min(share, 1.0)
        return Line(function, file, numbers[frame], source, share * increase, share)

    functions = _agreed(pair.functions for pair in pairs)
    shares = {
        frame: min(share, functions.get(frame[:2], 0.0))
        for frame, share in _agreed(pair.lines for pair in pairs).items()
    }
    shares = {frame: share for frame, share in shares.items() if share > LEAST_NOTABLE}
    listed = [line(*each) for each in sorted(shares.items(), key=lambda each: -each[1])]
    first = max(shares, key=lambda frame: (functions[frame[:2]], shares[frame]), default=None)
    is_seen = statistics.median(sum(p.gains.values()) for p in pairs) > LEAST_SHARE * increase
    if not is_seen or min(pair.whole for pair in pairs) > MOST_INFLATION * increase:
        return CodeCause(increase, doubt=Doubt.NOISE)
    if not first or not LEAST_SHARE <= functions[first[:2]] <= MOST_SHARE:
        return CodeCause(increase, lines=listed[:MOST_LISTED], doubt=Doubt.SCATTERED)
    inside = (
        line(leaf, min(share, shares[first]))
        for (frame, leaf), share in _agreed(pair.leaves for pair in pairs).items()
        if frame == first and leaf[:2] != first[:2] and share > shares[first] / 2
    )
    named, share = line(first, shares[first]), min(functions[first[:2]], 1.0)
    return CodeCause(increase, named, share, next(inside, None), listed[:MOST_LISTED])


def is_in_runtime(findings: list[Finding]) -> bool:
    """Whether the time was gained in ONNX Runtime, whose own profiler can tell more."""
    return any(each.code and each.code.in_runtime >= LEAST_SHARE for each in findings)


def _agreed[Key](pairs: Iterable[Mapping[Key, float]]) -> dict[Key, float]:
    """The share that two pairs reach, the largest first."""
    shares = list(pairs)
    keys = dict.fromkeys(key for own in shares for key in own)
    found = {key: sorted(own.get(key, 0.0) for own in shares)[-FEWEST_PAIRS] for key in keys}
    return dict(sorted(found.items(), key=lambda each: -each[1]))
