"""From a file to a valid config, or to a list of all its mistakes."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import tomli
from pydantic import BaseModel, ValidationError
from pydantic_core import ErrorDetails

from bot.config import schema
from bot.config.quality import Cosine
from bot.config.session_options import OWN_KEYS
from bot.config.values import suggest
from bot.errors import UsageError

DEFAULT_NAME = "laggard.toml"
MAX_BYTES = 2_000_000
EXAMPLE = '\n\n  [[benchmark]]\n  name = "encoder"\n  model = "models/encoder.onnx"'
INNER_TABLES: dict[str | int, type[BaseModel]] = {
    "generate": schema.Generation,
    "stream": schema.Stream,
    "quality": Cosine,
    "dims": schema.Between,
}
GENERATING = {"shapes", "ranges", "values"}
TABLES: dict[str | int, type[schema.Table]] = {
    "defaults": schema.Settings,
    "benchmark": schema.Benchmark,
    "run": schema.RunSettings,
    "history": schema.HistorySettings,
}
ADVICE = {
    "missing": "is required",
    "dict_type": "must be a table, such as { key = value }",
    "model_type": "must be a table",
    "int_type": "must be a whole number, without quotes",
    "string_type": "must be text in quotes",
    "too_short": "needs at least one value",
}


def read(path: Path, needs_benchmark: bool = True) -> schema.Config:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"{path} is over {MAX_BYTES:,} bytes. Is it the right file?")
        return parse(path.read_text(encoding="utf-8"), str(path), needs_benchmark)
    except UnicodeDecodeError:
        raise UsageError(f"{path} is not UTF-8, which TOML requires. Save it as UTF-8.") from None
    except OSError as error:
        raise UsageError(
            f"Cannot read {path}: {error.strerror}. Name another file with --config, "
            f"or create it with a benchmark:{EXAMPLE}"
        ) from None


def key(file: Path | None, root: Path) -> str:
    """What a config's history and comment go by. One outside the repository has only its name."""
    file = (file or root / DEFAULT_NAME).resolve()
    return str(file.relative_to(root)) if file.is_relative_to(root) else file.name


def parse(text: str, source: str, needs_benchmark: bool = True) -> schema.Config:
    try:
        data = tomli.loads(text.removeprefix("\ufeff"))
    except RecursionError:
        raise UsageError(f"{source} is not valid TOML: it is nested too deeply.") from None
    except tomli.TOMLDecodeError as error:
        line = error.doc.split("\n")[error.lineno - 1][:200]
        raise UsageError(
            f"{source} is not valid TOML: {error}, in {line!r}. "
            'Use plain spaces and straight quotes, as in threshold = "3%".'
        ) from None
    mistakes = list(_structural_mistakes(data))
    if needs_benchmark and not data.get("benchmark"):
        mistakes.append(f"benchmark: there is none; add one:{EXAMPLE}")
    try:
        config = schema.Config.model_validate(data)
    except ValidationError as error:
        mistakes = [line for item in error.errors() for line in _describe(item, data)] + mistakes
    if mistakes:
        count = "1 mistake" if len(mistakes) == 1 else f"{len(mistakes)} mistakes"
        raise UsageError("\n  ".join([f"{source} has {count}:", *mistakes]))
    return config


def _structural_mistakes(data: dict[str, Any]) -> Iterator[str]:
    """Those that span tables. Read from the raw data, so that they are listed with the rest."""
    entries, defaults = data.get("benchmark"), data.get("defaults")
    if not isinstance(entries, list):
        return
    tables = {index: entry for index, entry in enumerate(entries) if isinstance(entry, dict)}
    for index, entry in tables.items():
        for mistake in _unfit_keys(entry, defaults if isinstance(defaults, dict) else {}):
            yield f"{_label(data, index)}.{mistake}"
    names = Counter(str(entry["name"]).strip() for entry in tables.values() if "name" in entry)
    for name, count in names.items():
        if count > 1:
            yield f"benchmark {name!r}.name: is used {count} times; give each its own"


def _unfit_keys(entry: dict[str, Any], defaults: dict[str, Any]) -> Iterator[str]:
    kinds = sorted(schema.KINDS.keys() & entry or schema.KINDS.keys() & defaults)
    if not kinds:
        yield "model: is required; give the path of an ONNX file, or a `function` or `command`"
    elif kinds[1:]:
        yield f"{kinds[0]}: cannot go with `{kinds[1]}`; make them two benchmarks"
    else:
        for key in sorted(schema.foreign_keys(kinds[0]) & entry.keys()):
            yield f"{key}: has no meaning for a {kinds[0]}; remove it"
        needs = {"results": "format", "better": "format", "reference": "inputs"}
        needs |= {"rows": "inputs"} if kinds == ["function"] else {}
        for key, needed in needs.items():
            if key in entry and needed not in entry | defaults:
                yield f"{key}: needs `{needed}` too"
        yield from _contradictions(entry, defaults)
        for key in ("inputs", "stream") if entry.get("generate", False) is not False else ():
            if key in entry:
                yield f"generate: makes its own inputs, so it cannot go with `{key}`; remove one"
        for key in sorted(GENERATING & entry.keys()) if "inputs" in entry else ():
            yield f"{key}: is for generated inputs, and these are stored; remove it"


def _contradictions(entry: dict[str, Any], defaults: dict[str, Any]) -> Iterator[str]:
    def table(key: str) -> dict[str, Any]:
        return found if isinstance(found := entry.get(key), dict) else {}

    for key in ("generate", "stream"):
        is_set = entry.get(key, False) is not False
        if is_set and any(isinstance(sizes, dict) for sizes in table("dims").values()):
            yield f"{key}: cannot go with `between` in `dims`; write a list, which is a sweep"
    for attribute, key in OWN_KEYS.items():
        if attribute in table("session_options") and key in entry:
            yield f"session_options: {attribute} says what `{key}` does; remove one"
    for key in ("thresholds", "limits"):
        if "quality" in table(key) and "quality" not in entry | defaults:
            yield f'{key}.quality: needs a score too, such as quality = "evaluate.py:score"'


def _describe(error: ErrorDetails, data: dict[str, Any]) -> list[str]:
    place = error["loc"]
    parts = [part for part in place if isinstance(part, str) and part != "[key]"]
    if place[0] == "benchmark" and place[1:]:
        parts[0] = _label(data, int(place[1]))
    key = ".".join(parts)
    if error["type"] == "extra_forbidden":
        return [f"{key}: unknown key; {_advise_on_key(place)}"]
    if place == ("benchmark",):
        return ["benchmark: start each one with double brackets, [[benchmark]]"]
    message = ADVICE.get(error["type"], error["msg"].removeprefix("Value error, "))
    return [f"{key}: {line.replace('Input should', 'should')}" for line in message.splitlines()]


def _advise_on_key(place: tuple[str | int, ...]) -> str:
    key = str(place[-1])
    if len(place) == 1 and key in schema.Benchmark.model_fields:
        return "put it under [defaults] or [[benchmark]]"
    table = TABLES[place[0]] if place[1:] else schema.Config
    inner = (INNER_TABLES[part] for part in place[:-1] if part in INNER_TABLES)
    return suggest(key, next(inner, table).model_fields)


def _label(data: dict[str, Any], index: int) -> str:
    entry = data["benchmark"][index]
    name = entry.get("name") if isinstance(entry, dict) else None
    return f"benchmark {name!r}" if name else f"benchmark #{index + 1}"
