"""A profile as tables for a terminal."""

import statistics
from collections.abc import Sequence

from rich.console import Group, RenderableType

from bot import units
from bot.publish.terminal import tables
from bot.results.grouping import grouped
from bot.results.profile import Node, Profile
from bot.words import Grid

MOST_CALLS, MOST_NODES = 10, 100
ON_DEVICE = "On a GPU, the host's time is that of launching and waiting, not of the work."


def table(profile: Profile) -> RenderableType:
    calls = ", ".join(_time([call]) for call in profile.calls[:MOST_CALLS])
    more = f" and {len(profile.calls) - MOST_CALLS:,} more" * (len(profile.calls) > MOST_CALLS)
    parts: list[RenderableType] = [
        tables.line(f"{profile.name}: a median of {_time(profile.calls)} a call", "bold"),
        tables.line(f"Calls: {calls}{more}"),
    ]
    types = grouped(((node.op_type, node.provider), node) for node in profile.nodes)
    has_device = any(node.on_device for node in profile.nodes)
    times = ("Host", "Kernels") if has_device else ("Time",)
    for title, groups in (
        ("Type", [(f"{op_type} ({len(nodes)})", nodes) for (op_type, _), nodes in types.items()]),
        ("Node", [(node.name, [node]) for node in profile.nodes]),
    ):
        groups.sort(key=lambda group: -_total([node.seconds or [0] for node in group[1]]))
        rows = [
            [name, nodes[0].provider, *_times(nodes)[: len(times)]]
            for name, nodes in groups[:MOST_NODES]
        ]
        parts.append(tables.drawn(Grid([title, "Runs on", *times], rows, texts=2)))
    if len(profile.nodes) > MOST_NODES:
        parts.append(tables.line(f"--json has all {len(profile.nodes):,} nodes."))
    return Group(*parts, *([tables.line(ON_DEVICE)] if has_device else []))


def _times(nodes: list[Node]) -> tuple[str, str]:
    kernels = [node.kernels for node in nodes if node.on_device and node.kernels]
    return _time(*(node.host for node in nodes)), _time(*kernels) if kernels else ""


def _time(*series: Sequence[float]) -> str:
    return units.show(_total(series), units.SECONDS)


def _total(series: Sequence[Sequence[float]]) -> float:
    return sum(map(statistics.median, series))
