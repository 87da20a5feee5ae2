"""Cases that the head's config drops. A proposal is held to them while it can still run them."""

from collections.abc import Sequence
from dataclasses import replace

from bot.compare import plan
from bot.compare.rounds import OUT_OF_TIME
from bot.config import Case, Config, expand, name_lookup, serving
from bot.config.sweeps import provider_label
from bot.results.findings import Finding, Verdict
from bot.results.report import Report

NOTE = "The head's config no longer has {}, so the base's entry was used."


def cases(before: Config | None, after: Config, asked: Config) -> list[Case]:
    """`asked` is the config in use, which at a desk need not be the head's."""
    if before is None or before == after:
        return []
    earlier = {case.name: case for case in expand(before)}
    present = expand(after) + (expand(asked) if asked != after else [])
    old, successors = before.settled(), dict[str, Case]()
    kept = set[object]()
    for case in present:
        # One benchmark stands in for no more than one, whatever former names it claims.
        if was := next((n for n in (case.own.name, *case.own.former_names) if n in old), None):
            successors.setdefault(was, case)
            name = was + case.name.removeprefix(case.own.name)
            kept |= {(name, case.provider), _point(was, case)}
    taken, found = {case.name for case in present}, []
    for case in earlier.values():
        if kept.isdisjoint([(case.name, case.provider), _point(case.own.name, case)]):
            found.append(_retired(case, successors.get(case.own.name), taken))
    return found


def told(report: Report, measured: Sequence[Case]) -> Report:
    """One that cannot be run is removed, and no failure."""
    if not any(case.retired for case in measured):
        return report
    owners = name_lookup.owners(report.names, measured)
    retired = {name: case.name for name, case in owners.items() if case.retired}
    findings = [
        plan.removed(f.benchmark, f"the config no longer has it, and it cannot run. {f.note}")
        if f.benchmark in retired and _cannot_run(f)
        else f
        for f in report.findings
    ]
    held = (f.benchmark for f in findings if f.verdict is not Verdict.REMOVED)
    names = ", ".join(dict.fromkeys(retired[name] for name in held if name in retired))
    notes = [NOTE.format(names)] if names else []
    return replace(report, findings=findings, notes=report.notes + notes)


def _point(benchmark: str, case: Case) -> object:
    """A case's name changes when a single value becomes a sweep, and what it measures does not."""
    return (
        benchmark,
        case.provider,
        case.threads,
        case.runtime,
        case.rows,
        case.callers,
        case.prompt_tokens,
        *sorted(case.dims.items()),
    )


def _retired(case: Case, successor: Case | None, taken: set[str]) -> Case:
    entry = case.benchmark
    if successor and successor.benchmark.has_kind_of(entry):
        # Only this point of the sweep went, so the head is made and served as it now says.
        now = successor.benchmark
        case = replace(serving.as_served_by(case, now, entry), threads=case.threads)
        case = case.with_settings(**now.recipe | {"runtimes": entry.runtimes | now.runtimes})
    name = case.name
    if name in taken:  # by a case on another provider, or of another kind
        name = f"{name}[{provider_label(case.provider) or entry.kind}]"
    own = case.own.model_copy(update={"name": (successor or case).own.name, "former_names": []})
    return replace(case, name=name, own=own, retired=entry)


def _cannot_run(finding: Finding) -> bool:
    """A head that times out has run it, and may be grossly slower."""
    is_slow = finding.note.startswith("On head") and "raise `timeout`" in finding.note
    is_failure = finding.verdict is Verdict.FAILED and not finding.is_about_outputs
    return is_failure and not is_slow and finding.note != OUT_OF_TIME
