"""Laggard's own results as JSON."""

from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from bot.errors import UsageError
from bot.model.calibration import Calibration
from bot.model.report import Report


def dump(result: Report | Calibration) -> bytes:
    return TypeAdapter(type(result)).dump_json(result) + b"\n"


def load(file: Path) -> Report:
    try:
        return TypeAdapter(Report).validate_json(file.read_bytes())
    except ValidationError as error:
        mistake = error.errors()[0]
        raise UsageError(
            f"{file} is not a report that this version wrote with --json: "
            f"{'.'.join(map(str, mistake['loc']))} {mistake['msg']}."
        ) from None
