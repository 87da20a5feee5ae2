"""Laggard's own results as JSON. A report may come from a job that ran a stranger's code."""

import functools
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError
from pydantic_core import SchemaValidator

from bot.errors import FormatError
from bot.formats import text
from bot.formats.json_models import first_mistake
from bot.results.findings import OUTPUTS
from bot.results.metrics import METRICS
from bot.results.other_tools import Listing
from bot.results.report import Report

BOUNDS: dict[str, dict[str, Any]] = {
    "int": {"ge": -(2**63), "le": 2**63},
    "float": {"ge": -1e50, "le": 1e50, "allow_inf_nan": False},
}


def dump(result: object) -> bytes:
    return TypeAdapter(type(result)).dump_json(result) + b"\n"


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
        return _validator(kind).validate_json(content)
    except ValidationError as error:
        raise _refusal(first_mistake(error)) from None


def _refusal(reason: str) -> FormatError:
    return FormatError(f"{reason.rstrip('.')}. Give a report that this version wrote with --json")


@functools.cache
def _validator(kind: type) -> SchemaValidator:
    return SchemaValidator(_bounded(TypeAdapter(kind).core_schema))


def _bounded(schema: Any) -> Any:
    """Every number gets bounds, so that no arithmetic on a report can overflow."""
    if isinstance(schema, list):
        return list(map(_bounded, schema))
    if not isinstance(schema, dict):
        return schema
    kind = schema.get("type")
    bounds = BOUNDS.get(kind, {}) if isinstance(kind, str) else {}
    return {key: _bounded(value) for key, value in schema.items()} | bounds
