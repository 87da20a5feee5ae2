"""`session_options` and `libraries`, from what is written to what the runtime is given."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Annotated, Any

import tomli
from pydantic import AfterValidator, WrapValidator

from bot.config.values import Text, inside, suggest

Options = dict[str, bool | int | str]
THREADS, LEVEL = "intra_op_num_threads", "graph_optimization_level"
OWN_KEYS = {THREADS: "threads", LEVEL: "optimization"}
"""The attributes that the config has a key for."""
LEVELS = {
    "ORT_DISABLE_ALL": "none",
    "ORT_ENABLE_BASIC": "basic",
    "ORT_ENABLE_EXTENDED": "extended",
    "ORT_ENABLE_ALL": "all",
}
ENUMS = {
    LEVEL: tuple(LEVELS),
    "execution_mode": ("ORT_SEQUENTIAL", "ORT_PARALLEL"),
    "execution_order": ("DEFAULT", "PRIORITY_BASED", "MEMORY_EFFICIENT"),
}
TYPES: dict[str, type] = {
    **dict.fromkeys(("enable_cpu_mem_arena", "enable_mem_pattern", "enable_mem_reuse"), bool),
    **dict.fromkeys(("use_deterministic_compute", "use_per_session_threads"), bool),
    **dict.fromkeys((THREADS, "inter_op_num_threads"), int),
    **dict.fromkeys(("log_severity_level", "log_verbosity_level"), int),
    "logid": str,
}
FORMS = {bool: "true or false", int: "a whole number from 0 to 9999", str: "text in quotes"}
WRITING = ("enable_profiling", "profile_file_prefix", "optimized_model_filepath")
SHARED_LIBRARY = re.compile(r"(?i).*\.(so(\.\d+)*|dylib|dll)")


@dataclass(frozen=True)
class Libraries:
    """What one side has for `libraries`."""

    places: tuple[str, ...] = ()
    """The names of modules, and where the files are."""
    folders: tuple[str, ...] = ()
    """Where to import the modules that are the side's own."""
    digests: dict[str, str] = field(default_factory=dict)
    """By their paths in the repository."""


def checked(table: dict[str, Any]) -> Options:
    """Raises ValueError with a line for each mistake."""
    options, mistakes = {}, []
    for key, value in _flat(table):
        try:
            if key not in WRITING or value:
                options[key] = _entry(value) if "." in key else _attribute(key, value)
        except ValueError as error:
            mistakes.append(f"{key}: {error}")
    if mistakes:
        raise ValueError("\n".join(mistakes))
    return options


def parse(content: bytes, name: str) -> Options:
    """Of a file. Raises ValueError."""
    kind, read = ("JSON", json.loads) if name.lower().endswith(".json") else ("TOML", tomli.loads)
    try:
        table = read(content.decode("utf-8-sig"))
        if isinstance(table, dict):
            table = dict(_flat(table))
    except (ValueError, RecursionError) as error:
        raise ValueError(f"it is not valid {kind} in UTF-8: {error}") from None
    if not isinstance(table, dict):
        raise ValueError('write an object, such as { "enable_mem_pattern": false }')
    return checked(table)


def is_file(library: str) -> bool:
    return "/" in library or bool(SHARED_LIBRARY.fullmatch(library))


def _flat(table: dict[str, Any], start: str = "") -> Iterator[tuple[str, Any]]:
    """TOML reads a dotted key without quotes as tables."""
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flat(value, f"{start}{key}.")
        else:
            yield start + key, value


def _entry(value: Any) -> str:
    if not isinstance(value, int | float | str):
        raise ValueError('write text, such as "0"')
    return str(int(value) if isinstance(value, bool) else value)


def _attribute(key: str, value: Any) -> bool | int | str:
    if key in WRITING:
        raise ValueError("writes files while the model is timed; remove it")
    if names := ENUMS.get(key):
        for name in names:
            short = LEVELS.get(name, name.lower().removeprefix("ort_"))
            if str(value).lower() in (name.lower(), short):
                return name
        raise ValueError(f"choose from {', '.join(names)}")
    if key not in TYPES:
        raise ValueError(
            f"unknown attribute; {suggest(key, [*TYPES, *ENUMS])} "
            "(a config entry has a dot in its name)"
        )
    if type(value) is not TYPES[key] or (type(value) is int and not 0 <= value < 10_000):
        raise ValueError(f"write {FORMS[TYPES[key]]}")
    return value if isinstance(value, int) else str(value)


def _table_or_file(written: Any, _union: object) -> Options | str:
    if isinstance(written, dict):
        return checked(written)
    if not (isinstance(written, str) and re.fullmatch(r"(?i)[^\0]+\.(toml|json)", written)):
        raise ValueError(
            "write a table, such as { enable_mem_pattern = false }, or a .toml or .json file's path"
        )
    return inside(written)


def _library(written: str) -> str:
    is_module = all(part.isidentifier() for part in written.split("."))
    if written.endswith(".py") or not (is_module or is_file(written)):
        raise ValueError(
            'write an installed module, such as "onnxruntime_extensions", '
            'or the path of a shared library, such as "build/ops.so"'
        )
    return written


SessionOptions = Annotated[dict[str, Any] | str, WrapValidator(_table_or_file)]
Library = Annotated[Text, AfterValidator(_library)]
