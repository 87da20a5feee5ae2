"""What a session is fed: stored inputs, or else generated ones."""

from typing import Any

from .. import value_file
from . import generated, resizing, shapes


def shapes_of(feed: dict[str, Any]) -> dict[str, list[int]]:
    return {name: list(tensor.shape) for name, tensor in feed.items() if hasattr(tensor, "shape")}


def feed_for(session: Any, job: dict[str, Any]) -> dict[str, generated.Tensor]:
    wanted = [item for item in session.get_inputs() if not item.type.startswith("optional")]
    wanted += [
        item for item in session.get_overridable_initializers() if item.name in job["values"]
    ]
    signature = {item.name: _axes(item, job) for item in wanted}
    shapes.require_axes(signature, job["required_axes"])
    if job["feed"]:
        signature = {item.name: _axes(item, job) for item in session.get_inputs()}
        return resizing.resize(value_file.load(job["feed"]), signature, job["rows"], job["dims"])
    known_as = {name: job["renamed"].get(name, name) for name in signature}
    require_inputs(list(known_as.values()), job["required_inputs"])
    resolved = shapes.resolve(signature, job["dims"], job["shapes"], job["hints"])
    if job["rows"]:
        shapes.set_rows(signature, resolved, job["rows"])
    length = shapes.sequence_length(signature, resolved)
    feed = {}
    for item in wanted:
        name, shape = known_as[item.name], resolved[item.name]
        tensor = generated.generate(name, item.type, shape, job["ranges"].get(name), length)
        is_fixed = name in job["values"]
        feed[item.name] = generated.fixed(name, job["values"][name], tensor) if is_fixed else tensor
    return feed


def _axes(item: Any, job: dict[str, Any]) -> list[shapes.Axis]:
    """`dims` has the head's names for axes, which the base may not."""
    theirs = job["axes"].get(item.name) or item.shape
    return [
        other if other in job["dims"] and not shapes.is_fixed(own) else own
        for own, other in zip(item.shape, theirs)
    ]


def require_inputs(present: list[str], wanted: list[str]) -> None:
    for name in wanted:
        if name not in present:
            raise ValueError(
                f"`shapes`, `ranges` or `values` names the input {name!r}, which the model does "
                f"not have. Its inputs: {', '.join(dict.fromkeys(present))}."
            )
