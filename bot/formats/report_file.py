"""Laggard's own results as JSON. A report may come from a job that ran a stranger's code."""

from pathlib import Path

from pydantic import ValidationError

from bot.errors import FormatError
from bot.formats import text, versioned_json
from bot.formats.json_models import first_mistake
from bot.results.other_tools import Listing
from bot.results.report import Report

dump = versioned_json.dump


def load(file: Path) -> Report:
    with text.reading(file):
        return _report(text.decode(text.read_bytes(file)))


def is_own(content: str) -> bool:
    return '"measurements"' in content and '"sources"' in content


def parse(content: str) -> Report | Listing:
    if '"findings"' not in content and '"results"' in content:
        return _validated(Listing, content)
    return _report(content)


def _report(content: str) -> Report:
    report = _validated(Report, content)
    if any(culprit.culprits or culprit.sources for culprit in report.culprits):
        raise _refusal("its culprits are nested")
    return report


def _validated[T](kind: type[T], content: str) -> T:
    try:
        return versioned_json.load(kind, content)
    except versioned_json.NewerFormatError as error:
        raise FormatError(f"it {error}") from None
    except ValidationError as error:
        raise _refusal(first_mistake(error)) from None


def _refusal(reason: str) -> FormatError:
    return FormatError(f"{reason.rstrip('.')}. Give a report that this version wrote with --json")
