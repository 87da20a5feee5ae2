"""Dataclasses as JSON that a later release may have written. Keys that they lack are carried.

An object that came with such keys is of a subclass with one more field, which holds them. So
`dataclasses.replace` keeps them, and no class has to provide for them.
"""

import dataclasses
import functools
from collections.abc import Mapping
from typing import Any, cast

from pydantic import TypeAdapter, ValidationError
from pydantic_core import SchemaSerializer, SchemaValidator, core_schema

from bot.results.metrics import NEWEST_FORMAT

UNKNOWN = "_unknown_keys"
BOUNDS: dict[str, dict[str, Any]] = {
    "int": {"ge": -(2**63), "le": 2**63},
    "float": {"ge": -1e50, "le": 1e50, "allow_inf_nan": False},
}


class NewerFormatError(Exception):
    """Its message follows the name of the file."""


def load[T](kind: type[T], content: str | bytes) -> T:
    """Raises ValidationError if it is damaged, or nested more than 200 deep."""
    try:
        return cast(T, _validator(cast(type, kind)).validate_json(content))
    except ValidationError as error:
        for mistake in error.errors(include_url=False):
            version = mistake["input"] if mistake["loc"][-1:] == ("format",) else None
            if isinstance(version, int) and version > NEWEST_FORMAT:
                raise NewerFormatError(
                    f"has format {version}. Upgrade Laggard to read it"
                ) from None
        raise


def dump(item: object) -> bytes:
    return _serializer(_plain_class(item)).to_json(item) + b"\n"


def unknown_keys(item: object) -> dict[str, Any]:
    return getattr(item, UNKNOWN, {})


def known_keys(item: object) -> dict[str, Any]:
    return {key: value for key, value in vars(item).items() if key != UNKNOWN}


def with_unknown_keys[T](item: T, keys: Mapping[str, Any]) -> T:
    """A copy that is written with those keys, wherever it has no field of that name."""
    known = known_keys(item)
    if not (unknown := {key: value for key, value in keys.items() if key not in known}):
        return item
    return cast(T, _carrier(_plain_class(item))(**known, **{UNKNOWN: unknown}))


def _plain_class(item: object) -> Any:
    return type(item).__base__ if hasattr(item, UNKNOWN) else type(item)


@functools.cache
def _carrier(kind: Any) -> type:
    field = UNKNOWN, dict, dataclasses.field(kw_only=True)
    frozen = kind.__dataclass_params__.frozen
    return dataclasses.make_dataclass(
        kind.__name__, [field], bases=(kind,), frozen=frozen, eq=False
    )


@functools.cache
def _validator(kind: type) -> SchemaValidator:
    return SchemaValidator(_schema(kind))


@functools.cache
def _serializer(kind: type) -> SchemaSerializer:
    return SchemaSerializer(_schema(kind))


@functools.cache
def _schema(kind: type) -> Any:
    return _adapted(TypeAdapter(kind).core_schema)


def _adapted(schema: Any) -> Any:
    """Every number gets bounds, so that no arithmetic on it can overflow."""
    if isinstance(schema, list):
        return list(map(_adapted, schema))
    if not isinstance(schema, dict):
        return schema
    kind, schema = schema.get("type"), {key: _adapted(value) for key, value in schema.items()}
    if kind == "dataclass":
        return _open_to_any_key(schema)
    return BOUNDS.get(kind, {}) | schema if isinstance(kind, str) else schema


def _open_to_any_key(dataclass: dict[str, Any]) -> core_schema.CoreSchema:
    """It passes through a dict, so that pydantic still reads and writes the long lists."""
    fields = {
        field["name"]: core_schema.typed_dict_field(
            field["schema"], required=field["schema"]["type"] != "default"
        )
        for field in dataclass["schema"]["fields"]
    }

    def read(keys: dict[str, Any]) -> Any:
        item = dataclass["cls"](**{name: keys.pop(name) for name in fields})
        return with_unknown_keys(item, keys) if keys else item

    def write(item: Any) -> dict[str, Any]:
        return {name: getattr(item, name) for name in fields} | unknown_keys(item)

    as_dict = core_schema.typed_dict_schema(fields, extra_behavior="allow")
    writer = core_schema.plain_serializer_function_ser_schema(write, return_schema=as_dict)
    return core_schema.no_info_after_validator_function(
        read, as_dict, ref=dataclass.get("ref"), serialization=writer
    )
