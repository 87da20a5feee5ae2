"""The config and the workflow that a project starts with."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from importlib import resources

from bot.words import printable

PLACEHOLDER = "OWNER/laggard@main"
MOST_INPUTS = 8
HEADER = """\
# Try it with `laggard run`. `laggard calibrate` suggests thresholds for this machine.

[defaults]
threshold = "3%"                # how much worse latency or peak memory may get
# threads = 1
# providers = ["cpu", "cuda"]   # each is a case of its own
# limits = { p99 = "20 ms", peak_memory = "2 GB" }
"""
EXPORTED = """
# No model was found. Name yours, and the command that makes it if it is not committed.
[[benchmark]]
name = "model"
model = "model.onnx"
# setup = "python export.py"
"""


@dataclass(frozen=True)
class Model:
    """A model in the repository."""

    name: str
    path: str
    inputs: list[str] = field(default_factory=list)
    dims: dict[str, int] = field(default_factory=dict)
    trouble: str = ""
    generates: bool = False
    stages: list[str] = field(default_factory=list)
    """The files that generate together with it, itself included."""
    state: dict[str, str] = field(default_factory=dict)


def config(models: Sequence[Model], action: str) -> str:
    repository, _, version = action.partition("@")
    schema = f"https://raw.githubusercontent.com/{repository}/{version}/config/laggard.schema.json"
    start = "" if action == PLACEHOLDER else f"#:schema {schema}\n"
    return start + HEADER + ("".join(map(_entry, models)) or EXPORTED)


def workflow(action: str, branch: str) -> str:
    text = resources.files("bot.commands.init").joinpath("workflow.yml").read_text()
    return text.replace(PLACEHOLDER, action).replace("[main]", f"[{_quoted(branch)}]")


def _entry(model: Model) -> str:
    path = "./" * model.path.startswith(" ") + model.path  # or the space would be trimmed
    lines = ["", "[[benchmark]]", f"name = {_quoted(model.name)}", f"model = {_quoted(path)}"]
    comments = model.inputs[:MOST_INPUTS] + ["and more"] * (len(model.inputs) > MOST_INPUTS)
    lines += [f"# {printable(text)}" for text in [*comments, model.trouble] if text]
    if model.stages:
        together = ", ".join(path.rpartition("/")[2] for path in model.stages)
        lines += [f"# These generate together: {together}", "generate = { new_tokens = 32 }"]
    elif model.generates:
        lines += [
            "# It has a KV cache, so a prompt and the tokens after it are timed.",
            "# generate = { prompt_tokens = 128, new_tokens = 32 }",
        ]
    if model.state:
        fed = ", ".join(f"{_key(name)} = {_quoted(made)}" for name, made in model.state.items())
        lines.append(f"stream = {{ state = {{ {fed} }} }}   # input = the output that feeds it")
    if model.dims and not model.stages:
        sizes = ", ".join(f"{_key(axis)} = {size}" for axis, size in model.dims.items())
        # Once they are set, a model that does not run on them is never given others.
        lines += ["# Write the sizes that you run. A list is a sweep.", f"# dims = {{ {sizes} }}"]
    return "\n".join(lines) + "\n"


def _key(name: str) -> str:
    return name if name.isascii() and name.isidentifier() else _quoted(name)


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False).replace("\x7f", "\\u007f")
