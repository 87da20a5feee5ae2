"""The ONNX Runtime sessions of a function, as one profile of its calls."""

import contextlib
import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

from bot.build.target import Target
from bot.errors import BenchmarkError
from bot.formats import onnx_model
from bot.process import schedule, turns
from bot.results.profile import Graph, Node, Profile, after_warm_up
from bot.workloads.in_worker import InWorker
from bot.workloads.profile_files import read_profile

WORKER = "profiling.sessions:WithSessions"
Session = tuple[str, str, list[int]]
"""Its model's file, its trace, and how often it had run after each call."""


def profiles(workload: InWorker, base: Target, head: Target) -> list[tuple[Profile, Graph]]:
    habits, found = workload.habits[head.case.name], list[list[Session]]()
    prefix = workload.context.scratch / "profile"
    for group in [[base, head]] if habits.fit_together else [[base], [head]]:
        with contextlib.ExitStack() as running:
            opened = (
                workload.sampler(t, worker=WORKER, profile=f"{prefix}-{t.side}") for t in group
            )
            samplers = list(map(running.enter_context, opened))
            turns.take(dict.fromkeys(samplers, schedule.profiled(habits.call)))
            found += [sampler.worker.ask("sessions")["sessions"] for sampler in samplers]
    joined = after_warm_up(list(map(_joined, found)))
    return list(zip(joined, map(_graph, found), strict=True))


def _joined(sessions: list[Session]) -> Profile:
    """A call may run each session any number of times."""
    nodes, calls = list[Node](), list[list[float]]()
    for _, trace, marks in sessions:
        if marks[0] < marks[-1]:
            profile = read_profile(Path(trace))
            if not (whole := [mark for mark in marks if mark <= len(profile.calls)])[1:]:
                raise BenchmarkError("ONNX Runtime's profiler ran out of room within one call.")
            calls.append(_by_call(profile.calls, whole))
            runs = (whole[-1] - whole[0]) / (len(whole) - 1)
            nodes += [_node(node, whole, runs) for node in profile.nodes]
        Path(trace).unlink(missing_ok=True)
    if not calls:
        raise BenchmarkError("Its calls run no session that was created before them.")
    count = min(map(len, calls))
    nodes = [
        replace(n, host=n.host[:count], kernels=n.kernels and n.kernels[:count]) for n in nodes
    ]
    return Profile("", list(map(math.fsum, zip(*calls, strict=False))), nodes)


def _node(node: Node, marks: list[int], runs: float) -> Node:
    kernels = node.kernels and _by_call(node.kernels, marks)
    return replace(node, host=_by_call(node.host, marks), kernels=kernels, runs=node.runs * runs)


def _by_call(by_run: Sequence[float], marks: list[int]) -> list[float]:
    return [math.fsum(by_run[start:end]) for start, end in pairwise(marks)]


def _graph(sessions: list[Session]) -> Graph:
    files = (Path(model) for model, _, marks in sessions if marks[0] < marks[-1])
    graphs = [onnx_model.graph(file) for file in files if file.is_file()]
    nodes = [node for graph in graphs for node in graph.nodes]
    return Graph(nodes, graphs[0].opset if len(graphs) == 1 else None)
