"""Writes config/laggard.schema.json from the config's model and the manual's tables."""

import json
import re
from pathlib import Path

from pydantic.json_schema import GenerateJsonSchema

from bot.config import schema, values
from bot.results.metrics import METRICS

ROOT = Path(__file__).parents[2]
FILE = ROOT / "config/laggard.schema.json"
QUANTITY = {"type": "string"}
SUGGESTIONS = {
    "format": {"examples": list(values.FORMATS)},
    "providers": {"examples": [["cpu"], ["cuda"], ["tensorrt"]]},
    "threshold": {"examples": ["3%"]},
    "thresholds": {"properties": {name: {"examples": ["5%", "off"]} for name in METRICS}},
    "limits": {"properties": {name: {"type": ["string", "number"]} for name in METRICS}},
}


class AsWritten(GenerateJsonSchema):
    """Describes values as TOML has them, before they are parsed."""

    def function_before_schema(self, core):
        parsed = self.generate_inner(core["schema"])
        if parsed.get("type") == "array":
            return {"anyOf": [parsed, parsed["items"]]}
        if parsed.get("type") == "object":
            return {"type": "object"}
        is_switch = core["schema"]["type"] == "nullable"
        return (
            parsed
            if "enum" in parsed
            else {"type": ["string", "boolean"]}
            if is_switch
            else QUANTITY
        )

    def nullable_schema(self, core):
        return self.generate_inner(core["schema"])

    def default_schema(self, core):
        return self.generate_inner(core["schema"])

    def field_title_should_be_set(self, _core):
        return False


def descriptions():
    manual = (ROOT / "docs/config.md").read_text()
    rows = re.findall(
        r"^\| `(\w+)`(?: under `\[(\w+)\]`)? \|(.*?)\| (.+) \|$", manual, re.MULTILINE
    )
    return {
        (table, key): re.sub(r"\[([^][]+)\]\(.*?\)", r"\1", meaning)
        + (f". Default: {default.strip()}" if default.strip() else "")
        for key, table, default, meaning in rows
    }


def text():
    document, about = schema.Config.model_json_schema(schema_generator=AsWritten), descriptions()
    for name, model in document["$defs"].items():
        table = name.removesuffix("Settings").lower().replace("benchmark", "")
        for key, field in model["properties"].items():
            described = {"description": about[table, key]} if (table, key) in about else {}
            model["properties"][key] = field | described | SUGGESTIONS.get(key, {})
    start = {"$schema": AsWritten.schema_dialect, "title": "laggard.toml"}
    return json.dumps(document | start, indent=2, ensure_ascii=False) + "\n"


if __name__ == "__main__":
    FILE.write_text(text())
