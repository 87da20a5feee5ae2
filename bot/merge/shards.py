"""Shards and kinds of runner, joined into one report."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from bot.errors import UsageError
from bot.formats.versioned_json import unknown_keys, with_unknown_keys
from bot.merge.concatenate import concatenated
from bot.merge.consistency import require_alike
from bot.merge.false_alarms import share_false_alarms
from bot.merge.pooling import pool_runs
from bot.results.findings import failure
from bot.results.grouping import grouped
from bot.results.matrix import Job, Part, Source, on_runner
from bot.results.report import Report

MISSING = "Its report is missing. See why that job failed or did not run, and run it again."
NAME_RUNNERS = (
    "Leave one out or, if they are from different kinds of runner, name each with --runner."
)


def join(files: dict[Source, Report]) -> Report:
    require_alike({source: _subject(report) for source, report in files.items()})
    files = _with_runners(files)
    slots = grouped((_slot(report.job), (source, report)) for source, report in files.items())
    jobs = {slots[slot][0][0]: _one_of(dict(slots[slot])) for slot in sorted(slots)}
    missing = list(_missing(jobs))
    reports = list(jobs.values())
    has_kinds = len({kind for r in reports for kind in (r.job.runner, *r.job.runners)}) > 1
    if has_kinds:
        jobs = {source: _renamed(report, report.job.runner) for source, report in jobs.items()}
    _require_distinct(jobs)
    whole = concatenated(share_false_alarms(list(jobs.values())))
    return replace(
        whole,
        findings=whole.findings + [failure(name, MISSING) for name in missing],
        notes=whole.notes + _machines(reports),
        sources=[_part(source, report) for source, report in files.items()],
        missing=missing,
    )


def _part(source: Source, report: Report) -> Part:
    """How to join the keys of a later release is unknown, so each job keeps its own."""
    part = Part(source.file, source.sha256, report.job, report.machine, report.record)
    return with_unknown_keys(part, unknown_keys(report))


def _subject(report: Report) -> dict[str, Any]:
    # Each shard of a recording has the controls of its own cases.
    base = None if report.record else report.base
    return {"command": report.command, "config": report.config, "head": report.head, "base": base}


def _slot(job: Job) -> tuple[Any, ...]:
    return job.runner, job.only, job.shards, job.shard


def _with_runners(files: dict[Source, Report]) -> dict[Source, Report]:
    """Where unnamed runners compared the same cases, their hardware names them."""
    unnamed = {s: r for s, r in files.items() if not r.job.runner and r.command != "run"}
    if len({_slot(report.job) for report in unnamed.values()}) == len(unnamed):
        return files
    return files | {
        source: replace(r, job=replace(r.job, runner=[*r.machine.gpus, r.machine.cpu][0]))
        for source, r in unnamed.items()
    }


def _one_of(sessions: dict[Source, Report]) -> Report:
    (first, report), *others = sessions.items()
    if not others:
        return report
    if report.command == "run":
        return pool_runs(sessions)
    # Each stopped when its own data was clear, so their pairs are no fair sample together.
    raise UsageError(
        f"{first.file} and {others[0][0].file} are both {_name(report.job)} of one comparison. "
        + NAME_RUNNERS
    )


def _missing(jobs: dict[Source, Report]) -> Iterator[str]:
    matrices = grouped(((r.job.runner, r.job.only), (source, r.job)) for source, r in jobs.items())
    for matrix in map(dict, matrices.values()):
        require_alike({s: {"job.shards": j.shards, "job.plan": j.plan} for s, j in matrix.items()})
        job, present = next(iter(matrix.values())), {job.shard for job in matrix.values()}
        absent = (shard for shard in range(1, job.shards + 1) if shard not in present)
        yield from (_name(replace(job, shard=shard)) for shard in absent)
    expected = {kind for report in jobs.values() for kind in report.job.runners}
    yield from (f"runner {kind}" for kind in sorted(expected - {kind for kind, _ in matrices}))


def _name(job: Job) -> str:
    return on_runner(" ".join([f"shard {job.shard}/{job.shards}", *job.only]), job.runner)


def _renamed(report: Report, runner: str) -> Report:
    def each(items: Iterable[Any]) -> list[Any]:
        return [replace(item, benchmark=on_runner(item.benchmark, runner)) for item in items]

    return replace(
        report,
        findings=each(report.findings),
        measurements=each(report.measurements),
        evidence=each(report.evidence),
        updates=each(report.updates),
        notes=[f"On {runner}: {note}" if runner else note for note in report.notes],
        culprits=[_renamed(culprit, runner) for culprit in report.culprits],
        trends={on_runner(name, runner): trend for name, trend in report.trends.items()},
    )


def _require_distinct(jobs: dict[Source, Report]) -> None:
    owners: dict[str, Source] = {}
    for source, report in jobs.items():
        for case in report.evidence:
            if (owner := owners.setdefault(case.benchmark, source)) != source:
                raise UsageError(
                    f"{owner.file} and {source.file} both measured {case.benchmark}. {NAME_RUNNERS}"
                )


def _machines(reports: Sequence[Report]) -> list[str]:
    """A report names one machine, so any others are told here."""
    jobs = grouped((report.machine.hardware, _name(report.job)) for report in reports)
    return [
        f"{machine} ran {', '.join(names)}." for machine, names in jobs.items() if len(jobs) > 1
    ]
