"""Checks that a JSON document has the shape that its reader expects."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

from bot.errors import FormatError

Number = Annotated[float, Field(strict=True)]
"""Neither text nor `true`."""
Quotable = Annotated[Number, BeforeValidator(lambda v: float(v) if isinstance(v, str) else v)]
"""For the formats that people write from shell scripts."""
Name = Annotated[str, Field(min_length=1, max_length=10_000)]


class JsonModel(BaseModel):
    # With a length to check, pydantic also refuses text that is not valid Unicode.
    model_config = ConfigDict(defer_build=True, protected_namespaces=(), str_max_length=10**6)


class Summary(JsonModel):
    median: Number | None = None
    mean: Number | None = None
    stddev: Number | None = None
    min: Number | None = None
    max: Number | None = None

    @property
    def stated(self) -> dict[str, float | None]:
        return {key: getattr(self, key) for key in Summary.model_fields}


def validated[T](kind: type[T], document: Any) -> T:
    try:
        return TypeAdapter(kind).validate_python(document)
    except ValidationError as error:
        raise FormatError(f"{first_mistake(error)}. Give the file as its tool wrote it") from None


def first_mistake(error: ValidationError) -> str:
    mistake = error.errors(include_input=False, include_url=False)[0]
    place = "".join(f"[{p}]" if isinstance(p, int) else f".{p[:100]}" for p in mistake["loc"])
    return f"{place.lstrip('.') or 'its top level'}: {mistake['msg']}"


def picked(table: dict[str, Any], *keys: str) -> dict[str, Any]:
    return {key: table[key] for key in keys if key in table}
