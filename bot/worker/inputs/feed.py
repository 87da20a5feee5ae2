"""What a session is fed: stored inputs, or else generated ones."""

from typing import Any

from .. import value_file
from . import generated, resizing, shapes


def shapes_of(feed: dict[str, Any]) -> dict[str, list[int]]:
    return {name: list(tensor.shape) for name, tensor in feed.items() if hasattr(tensor, "shape")}


def feed_for(session: Any, job: dict[str, Any]) -> dict[str, generated.Tensor]:
    wanted = [item for item in session.get_inputs() if not item.type.startswith("optional")]
    signature = {item.name: item.shape for item in wanted}
    shapes.require_axes(signature, job["required_axes"])
    if job["feed"]:
        signature = {item.name: item.shape for item in session.get_inputs()}
        return resizing.resize(value_file.load(job["feed"]), signature, job["rows"], job["dims"])
    for name in job["required_inputs"]:
        if name not in signature:
            raise ValueError(
                f"`shapes`, `ranges` or `values` names the input {name!r}, which the model does "
                f"not have. Its inputs: {', '.join(signature)}."
            )
    resolved = shapes.resolve(signature, job["dims"], job["shapes"], job["hints"])
    if job["rows"]:
        shapes.set_rows(signature, resolved, job["rows"])
    length = shapes.sequence_length(signature, resolved)
    feed = {
        item.name: generated.generate(
            item.name, item.type, resolved[item.name], job["ranges"].get(item.name), length
        )
        for item in wanted
    }
    values = job["values"].items()
    return feed | {name: generated.fixed(name, v, feed[name]) for name, v in values if name in feed}
