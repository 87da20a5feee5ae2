"""GitHub's own OpenAPI description and webhook payloads, from npm."""

import functools
import json
import re
import subprocess
import tarfile
import tempfile

BLANK = {"string": "x", "integer": 1, "number": 1, "boolean": False, "array": []}


def _from_npm(package, path):
    with tempfile.TemporaryDirectory() as folder:
        packed = subprocess.check_output(
            ["npm", "pack", "--silent", package], cwd=folder, text=True
        )
        with tarfile.open(f"{folder}/{packed.strip()}") as archive:
            return json.load(archive.extractfile(next(m for m in archive if m.name == path)))


@functools.cache
def payloads():
    events = _from_npm("@octokit/webhooks-examples@7.6.1", "package/api.github.com/index.json")
    return {event["name"]: event["examples"] for event in events}


@functools.cache
def description():
    return Description(
        _from_npm("@octokit/openapi@24.0.0", "package/generated/api.github.com.json")
    )


class Description:
    def __init__(self, document):
        from openapi_schema_validator import OAS30Validator  # slow to import

        self._document, self._validator = document, OAS30Validator(document)
        templates = sorted(document["paths"], key=lambda template: template.count("{"))
        self._paths = [(re.compile(re.sub(r"\{[\w-]+\}", "[^/]+", t)), t) for t in templates]

    def check(self, verb, path, query, data, status, reply):
        """Validates both ways, and returns the reply with every field that GitHub always sends."""
        known = (
            self._document["paths"][t] for pattern, t in self._paths if pattern.fullmatch(path)
        )
        operation = next(item for item in known if verb.lower() in item)[verb.lower()]
        parameters = {p["name"]: p for p in map(self._follow, operation.get("parameters", []))}
        for name, value in query.items():
            self._validate(int(value) if value.isdecimal() else value, parameters[name]["schema"])
        if body := operation.get("requestBody"):
            schema = body["content"]["application/json"]["schema"]
            assert data.keys() <= schema["properties"].keys()
            self._validate(data, schema)
        if status >= 400:  # the description leaves out most refusals
            schema = {"$ref": "#/components/schemas/basic-error"}
        elif content := self._follow(operation["responses"][str(status)]).get("content"):
            schema = content["application/json"]["schema"]
        else:
            assert reply is None
            return None
        reply = self._complete(reply, schema)
        self._validate(reply, schema)
        return reply

    def _validate(self, value, schema):
        self._validator.evolve(schema=schema).validate(value)

    def _follow(self, node):
        parts = node.get("$ref", "").split("/")[1:]
        return functools.reduce(dict.get, parts, self._document) if parts else node

    def _complete(self, value, schema):
        """A field that the description does not have is a KeyError."""
        schema = self._follow(schema)
        if choices := schema.get("allOf") or schema.get("anyOf") or schema.get("oneOf"):
            return self._complete(value, choices[0])
        if value is None and schema.get("nullable"):
            return None
        if isinstance(value, list):
            return [self._complete(item, schema["items"]) for item in value]
        if schema.get("type") == "object":
            known, names = schema.get("properties", {}), schema.get("required", [])
            required = {k: self._complete(None, known.get(k, {})) for k in names}
            return required | {k: self._complete(v, known[k]) for k, v in (value or {}).items()}
        return schema.get("enum", [BLANK.get(schema.get("type"))])[0] if value is None else value
