"""Laggard's own results as JSON. A report may come from a job that ran a stranger's code."""

import functools
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, TypeAdapter, ValidationError

from bot.errors import FormatError
from bot.formats import text
from bot.formats.shapes import first_mistake
from bot.model.findings import OUTPUTS
from bot.model.metrics import METRICS
from bot.model.report import Report
from bot.model.results import Listing


def dump(result: object) -> bytes:
    kind: type = type(result)
    return _adapter(kind).dump_json(result) + b"\n"


def load(file: Path) -> Report:
    with text.reading(file):
        return _report(text.decode(text.read_bytes(file)))


def is_own(content: str) -> bool:
    return '"measurements"' in content and '"sources"' in content


def parse(content: str) -> Report | Listing:
    if '"findings"' not in content and '"results"' in content:
        listing: Listing = _validated(Listing, content)
        return listing
    return _report(content)


def _report(content: str) -> Report:
    report: Report = _validated(Report, content)
    for each in report, *report.culprits:
        if each is not report and (each.culprits or each.sources):
            raise _refusal("its culprits are nested")
        for finding in each.findings:
            if finding.metric not in METRICS and finding.metric != OUTPUTS:
                raise _refusal(f"it has the unknown metric {finding.metric[:100]!r}")
    return report


def _validated(kind: type, content: str) -> Any:
    """The parser itself refuses JSON that is nested more than 200 deep."""
    try:
        if (result := _adapter(kind).validate_json(content)) is None:
            raise _refusal("it is empty")
        return result
    except ValidationError as error:
        raise _refusal(first_mistake(error)) from None


def _refusal(reason: str) -> FormatError:
    return FormatError(f"{reason.rstrip('.')}. Give a report that this version wrote with --json")


@functools.cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    # pydantic takes no config for a dataclass itself, only for a type around it.
    wrapped: Any = kind | None
    return TypeAdapter(wrapped, config=ConfigDict(allow_inf_nan=False))
