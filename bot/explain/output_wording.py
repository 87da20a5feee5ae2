"""Changed outputs and moved nodes in words. Backticks mark names."""

from bot.results.findings import Finding
from bot.results.outputs import Output
from bot.words import counted, name

MOST_NAMED = 3


def fault(output: Output, tolerance: float | None) -> str:
    if output.new_values:
        remedy = "If the generated inputs are to blame, set `ranges`."
        return f"{_difference(output)} where the base has none or fewer. {remedy}"
    return f"{_difference(output)}. The `tolerance` is {tolerance:g}; raise it if that is meant."


def moves(finding: Finding) -> str:
    if not finding.moved:
        return ""
    nodes = [
        counted(move.nodes, f"{name(move.op_type)} node")
        + (f" ({name(move.name)}{', …' * (move.nodes > 1)})" if move.name else "")
        for move in finding.moved
    ]
    asked = name(finding.moved[0].provider)
    return f"Now on {destinations(finding)} instead of {asked}: {_some(nodes, ', ')}."


def destinations(finding: Finding) -> str:
    places = dict.fromkeys(move.to for move in finding.moved)
    return " or ".join("the CPU" if place == "CPU" else name(place) for place in places)


def differences(finding: Finding) -> str:
    changes = [_signature(*change) for change in finding.signatures]
    outputs = [_difference(output) for output in finding.outputs]
    return " ".join(f"{_some(parts, '. ')}." for parts in (outputs, changes) if parts)


def _difference(output: Output) -> str:
    subject = f"The output {name(output.name)}"
    chance = ", but the model draws random numbers" * output.is_random
    if output.new_values:
        return f"{subject} has {' and '.join(output.new_values)}"
    if output.distance is None:
        return f"{subject} cannot be compared, as a name, type or shape differs{chance}"
    if not output.scale:
        return f"{subject} differs in text, keys or values that have no scale (distance 1){chance}"
    return (
        f"{subject} differs by up to {output.distance * output.scale:.3g}, where the base's values "
        f"reach {output.scale:.3g} (distance {output.distance:.3g}){chance}"
    )


def _signature(before: str, after: str) -> str:
    if before and after:
        return f"{name(before)} became {name(after)}"
    return f"{name(after)} is new" if after else f"{name(before)} is gone"


def _some(parts: list[str], separator: str) -> str:
    more = f", and {len(parts) - MOST_NAMED:,} more" if len(parts) > MOST_NAMED else ""
    return separator.join(parts[:MOST_NAMED]) + more
