"""Join the files of many jobs or sessions into one result."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

from bot import words
from bot.errors import FormatError, UsageError
from bot.formats import report_file, text
from bot.formats.harnesses import read_session
from bot.merge.pooling import pool_sessions
from bot.merge.shards import join
from bot.results.matrix import Source
from bot.results.other_tools import Listing
from bot.results.report import Report

MOST_FILES = 2000


def merge(paths: Sequence[Path]) -> Report | Listing:
    """Laggard's reports, or sessions of another tool."""
    texts = _read(paths)
    if any(map(report_file.is_own, texts.values())):
        return _join(texts)
    sessions = {}
    for source, content in texts.items():
        with text.reading(Path(source.file)):
            sessions[source] = read_session(content)
    return pool_sessions(sessions)


def merge_reports(paths: Sequence[Path]) -> Report:
    """A folder stands for every *.json below it."""
    return _join(_read(paths))


def _join(texts: dict[Source, str]) -> Report:
    reports = {}
    for source, content in texts.items():
        with text.reading(Path(source.file)):
            result = report_file.parse(content)
            if not isinstance(result, Report) or result.sources:
                raise FormatError("`merge` or `show` wrote it. Give the files that it came from")
        reports[source] = result
    # Checking every sample beforehand would take longer than the merge, which needs few.
    try:
        return join(reports)
    except (ValueError, ArithmeticError):
        raise FormatError(
            "A report has samples that cannot have been measured. Give them as Laggard wrote them."
        ) from None


def _read(paths: Sequence[Path]) -> dict[Source, str]:
    """In the order of their hashes, so that the order in which they were named changes nothing."""
    files = [f for p in paths for f in (sorted(p.rglob("*.json")) if p.is_dir() else [p])]
    if not 0 < len(files) <= MOST_FILES:
        raise UsageError(
            f"Found {len(files):,} files to merge in {', '.join(map(str, paths[:3]))}. "
            f"Give from 1 to {MOST_FILES:,}: each job writes one with --json."
        )
    found: dict[str, tuple[Source, str]] = {}
    size = 0
    for file in files:
        with text.reading(file):
            data = text.read_bytes(file)
            if (size := size + len(data)) > text.MOST_BYTES:
                raise FormatError(f"the files pass {text.MOST_BYTES:,} bytes in all. Merge fewer")
            content = text.decode(data)
        source = Source(words.printable(str(file)), hashlib.sha256(data).hexdigest())
        if source.sha256 in found:
            twin = found[source.sha256][0]
            raise UsageError(f"{twin.file} and {file} are the same source twice. Give it once.")
        found[source.sha256] = source, content
    return dict(found[digest] for digest in sorted(found))
