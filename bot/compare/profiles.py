"""Compare two profiles that were recorded elsewhere."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from bot import config
from bot.errors import UsageError
from bot.explain import added_time, cause_wording, operators, placement
from bot.formats.profiles import measurements, read_profile
from bot.results.evidence import UNKNOWN_MACHINE
from bot.results.explanation import Doubt
from bot.results.findings import Finding, Verdict
from bot.results.profile import Profile, after_warm_up
from bot.results.report import Report

NOTE = (
    "The profiles were recorded apart, so the machine may have changed between them. Only a rerun "
    "confirms a slowdown: compare two commits, with `profile` in a command benchmark."
)


def compare_profiles(
    base: Path, head: Path, config_file: Path | None, only: Sequence[str]
) -> Report | None:
    """None if neither file is a profile. A config's first case lends its threshold."""
    before, after = (read_profile(file) if file.is_file() else None for file in (base, head))
    if not before and not after:
        return None
    if not before or not after:
        raise UsageError(
            f"{base if before else head} is a profile, but there is none at "
            f"{head if before else base}. Give two ONNX Runtime traces or two Arm NN profiles."
        )
    cases = config.expand(config.read(config_file), only) if config_file else []
    settings = cases[0].benchmark if cases else config.Benchmark.model_construct()
    old, new = after_warm_up([before, after])
    finding = _judge(old, new, settings.threshold)
    labels = str(config_file or ""), str(base), str(head)
    return Report(*labels, UNKNOWN_MACHINE, [finding], measurements(after), [], [NOTE])


def _judge(base: Profile, head: Profile, threshold: float) -> Finding:
    gain = added_time.Gain.of(base.calls, head.calls)
    if not gain.base:
        raise UsageError(f"The calls of {base.name} took no time, so there is nothing to compare.")
    change, margin = gain.change / gain.base, added_time.SIGMAS * gain.error / gain.base
    if gain.is_clear and abs(change) > threshold:
        verdict = Verdict.SLOWER if change > 0 else Verdict.FASTER
    else:
        verdict = Verdict.UNCHANGED if change + margin < threshold else Verdict.INCONCLUSIVE
    device = next((n.provider for n in base.nodes if n.provider not in placement.CPUS), "")
    finding = Finding(
        head.name,
        "latency",
        verdict,
        change,
        (change - margin, change + margin) if len(base.calls) >= added_time.FEWEST_CALLS else None,
        base=gain.base,
        head=gain.base + gain.change,
        threshold=threshold,
        note="Profile more calls." if verdict is Verdict.INCONCLUSIVE else "",
        moved=placement.moves(base.nodes, head.nodes, device),
    )
    if change > threshold:
        every = frozenset(node.op_type for node in head.nodes)  # there is no second pair to ask
        found = operators.account(base, head, gain.change, suspects=every)
        if not gain.is_clear:  # a share of an increase that may not exist means nothing
            doubted = replace(found.explanation, doubt=Doubt.NOISE)
            found = replace(found, cause=None, explanation=doubted)
        finding = found.attach(finding)
    return replace(finding, why=cause_wording.why(finding))
