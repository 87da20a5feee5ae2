"""Puts in a plan the cases that only a run can show: a harness's results, or a model's paths."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.build.target import Target
from bot.compare import plan
from bot.compare.plan import Alone, Entry, Paired, Plan
from bot.errors import BenchmarkError
from bot.results.findings import Finding, failure
from bot.stats.verdicts import unmeasurable
from bot.workloads.registry import Workloads
from bot.workloads.workload import Discovery, Sides


def discover(whole: Plan, workloads: Workloads) -> Plan:
    entries: list[Entry] = list(whole.findings)
    for alone in whole.alone:
        if found := workloads.of(alone.target.case).discover(alone.target):
            for part in _parts(alone.target, found):
                entries.append(part if isinstance(part, Finding) else Alone(part))
        else:
            entries.append(alone)
    for sides in _covering(whole.paired, workloads):
        if isinstance(sides, Finding):
            entries.append(sides)
            continue
        # The head first, as its names are the ones that the base's parts take.
        head, base = map(workloads.of(sides.head.case).discover, (sides.head, sides.base))
        entries += _paired_parts(sides, base, head) if base and head else [sides]
    return Plan.of(entries)


def _covering(paired: Sequence[Paired], workloads: Workloads) -> Iterator[Paired | Finding]:
    """The base may be unable to take a path that was not asked for."""
    asked = {sides.head.case.name: sides for sides in paired}
    for workload, cases in workloads.by_kind(sides.head.case for sides in paired):
        given = [Sides(asked[case.name].base, asked[case.name].head) for case in cases]
        for found in workload.cover(given):
            if isinstance(found, Sides):
                own = asked.get(found.head.case.name, Paired(*found, may_be_new=True))
                yield replace(own, base=found.base, head=found.head)
            else:
                yield failure(*found)


def _paired_parts(sides: Paired, base: Discovery, head: Discovery) -> Iterator[Entry]:
    for part in _parts(sides.head, head):
        if isinstance(part, Finding):
            yield part
        elif (name := part.case.part) in base.parts or (base.error and not sides.may_be_new):
            case = sides.base.case.with_part(name, reported=part.case.reported)
            yield Paired(replace(sides.base, case=case), part)
        else:
            note = "New: the base has no such result." if base.parts else plan.CANNOT_RUN
            yield from plan.added(part, note)
    for name in filter(sides.head.case.wants, base.parts):
        if name not in head.parts and not head.error:
            yield plan.removed(sides.head.case.with_part(name).name, "the head has no such result")


def _parts(whole: Target, found: Discovery) -> Iterator[Target | Finding]:
    """Those that can be measured. The rest are failures."""
    case, metrics = whole.case, set[str]()
    if found.error:
        yield failure(case.name, found.error.on(whole.side))
    for name in filter(case.wants, found.parts):
        if isinstance(part := found.parts[name], BenchmarkError):
            yield failure(case.with_part(name).name, part.on(whole.side))
        else:
            metrics.update(part.reported)
            yield replace(whole, case=part)
    gated = [*(name for name, value in case.own.thresholds.items() if value), *case.own.limits]
    if metrics and not case.picked:
        yield from (unmeasurable(case.name, metric) for metric in gated if metric not in metrics)
