"""What a side would score quality by: its function, or its stored outputs."""

import contextlib
import hashlib
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from bot.build.builder import Builder, normal_path
from bot.build.checkouts import Diff
from bot.build.target import Target
from bot.config import Case
from bot.config.quality import replaces_stored_check
from bot.errors import MissingFileError
from bot.workloads.stored import discovery


def download(builder: Builder, cases: Iterable[Case]) -> None:
    for setup in {case.benchmark.setup or "" for case in cases if _has_function(case)}:
        builder.side.whole(setup)


def attached(builder: Builder, target: Target) -> Target:
    case = target.case
    if _has_function(case):
        workdir = builder.workdir(case.benchmark)
        file = workdir.root / _path(case)
        target = replace(target, scoring=workdir, rubric=_digest([file]))
    if replaces_stored_check(case.benchmark.quality) and (own := _stored(builder, target)):
        files = sorted(own.iterdir()) if own.is_dir() else [own]
        target = replace(target, expected=own, rubric=_digest(files))
    return target


def is_edited(case: Case, diff: Diff) -> bool:
    return bool(case.proposed) or (_has_function(case) and _path(case) in diff.paths)


def differs(base: Target, head: Target) -> bool:
    """Then the head's has never been seen to work."""
    return bool(head.case.proposed) or base.rubric != head.rubric


def _has_function(case: Case) -> bool:
    return any(isinstance(each.quality, str) for each in (case.benchmark, case.proposed) if each)


def _path(case: Case) -> str:
    return normal_path(str(case.benchmark.quality).rpartition(":")[0])


def _stored(builder: Builder, target: Target) -> Path | None:
    """A case names the head's file on both sides."""
    case, found = target.case, discovery.data_sets_beside(target.files[0])
    with contextlib.suppress(MissingFileError):
        found = discovery.inputs(builder, case) or found
    parts = discovery.parts(case, case.label, found) if case.stored else []
    return next((each.stored for each in parts if each.part == case.part), None)


def _digest(files: Iterable[Path]) -> str:
    return hashlib.sha256(
        b"".join(file.read_bytes() for file in files if file.is_file())
    ).hexdigest()
