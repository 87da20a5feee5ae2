"""Causes in Python code: on made-up profiles, on real workers and through the command."""

import contextlib
import sys
from dataclasses import replace
from xml.etree import ElementTree

import pytest
from support import models
from support.project import Project, entry
from support.workloads import open_workloads

from bot import config
from bot.build.target import Target
from bot.explain import cause_wording
from bot.explain.code import lines
from bot.explain.slowdown import Explainer
from bot.formats import report_file
from bot.process.environment import Workdir
from bot.publish import flame_graph
from bot.publish.markdown import summary
from bot.results.code_cause import CodeCause, Flame, Line
from bot.results.evidence import UNKNOWN_MACHINE, Pair, Run, Soak
from bot.results.explanation import Doubt
from bot.results.findings import Finding, Verdict
from bot.results.report import Report
from bot.results.stacks import Cost, Frame, Stacks, Subject


def stacks(costs, other, threads=1):
    """From "function:text function:text" to seconds, or to seconds and runs."""

    def frames(stack):
        parts = (each.split(":") for each in stack.split())
        return tuple(Frame("lib.py" if f == "lib" else "own.py", f, text) for f, text in parts)

    made = {}
    for stack, cost in costs.items():
        seconds, runs = cost if isinstance(cost, tuple) else (cost, 1)
        for depth in range(1, len(own := frames(stack))):
            made.setdefault(own[:depth], Cost(0, 1, 1))
        made[own] = Cost(seconds, runs, runs)
    numbers = {frame: 1 for stack in made for frame in stack}
    theirs = {frame.source for stack in other for frame in frames(stack)}
    edited = frozenset(f for f in numbers if f.file == "own.py" and f.source not in theirs)
    return Stacks(made, numbers, edited, frozenset(["own.py"]), 1e-7, threads)


def cause(base, *heads, increase=1.0, threads=1):
    pairs = iter([[stacks(base, head), stacks(head, base, threads)] for head in heads] * 3)
    return lines.settle(lambda _: next(pairs), Subject.MEDIAN, 10.0, increase)


NAMED = {
    "an edit, not the library": ({"f:a": 10}, {"f:a": 10, "f:new lib:x": 1}, "new"),
    "the innermost edit": ({"f:a g:b": 10}, {"f:aa g:b": 10, "f:aa g:new": 1}, "new"),
    "not moved code": ({"f:a": 10}, {"f:call g:a": 10, "h:new": 1}, "new"),
    "not a reworded line": ({"f:x=big()": 10}, {"f:y=big()": 10, "f:new": 1}, "new"),
    "what runs more": ({"f:a g:b": 1, "f:c": 9}, {"f:a": (0, 2), "f:a g:b": (2, 2), "f:c": 9}, "a"),
    "our call of slower code": ({"f:a lib:x": 5, "f:b": 5}, {"f:a lib:x": 6, "f:b": 5}, "a"),
    "not what tracing inflates": (
        {"f:a": 10},
        {"f:a": 10, "g:many": (2, 10**7), "h:new": 0.8},
        "new",
    ),
}


@pytest.mark.parametrize("case", NAMED)
def test_the_line_that_is_named(case):
    base, head, source = NAMED[case]
    found = cause(base, head)
    assert (found.line.source, found.doubt) == (source, None)
    assert found.line.share > 0.7


def test_what_is_doubtful_is_not_named():
    base = {"f:a": 8, "g:b": 2}
    assert cause(base, base).doubt is Doubt.NOISE
    assert cause(base, base | {"h:new": 20}).doubt is Doubt.NOISE
    assert cause(base, base | {f"{f}:new{f}": 0.25 for f in "hijk"}).doubt is Doubt.SCATTERED
    assert not cause(base, {"f:a": 8.8, "g:b": 2.2}).line  # all slowed alike
    assert not cause(base, {"f:a": 8.7, "g:b": 2, "f:new": 0.3}).line
    assert not cause(base, {"f:a": 9, "g:b": 2}, threads=2).line
    assert not cause(base, {"f:a": 9, "g:b": 2}, {"f:a": 8, "g:b": 3}, base).line
    assert cause(base, {"f:a": 9, "g:b": 2}, base, {"f:a": 9, "g:b": 2}).line.source == "a"


def slower(metric, base, change):
    return Finding("f", metric, Verdict.SLOWER, change, confirmed=True, base=base)


@contextlib.contextmanager
def function(folder, sides):
    """Its workload and its targets, on real workers. Each side is its files."""
    (case,) = config.expand(config.parse(entry("f", function="f.py:prepare", threads=1), ""))
    targets = []
    for side, files in zip(("base", "head"), sides, strict=True):
        Project(folder / side).write(files)
        workdir = Workdir(folder / side, folder / "checkout", folder)
        targets.append(Target(case, side, None, workdir=workdir))
    with open_workloads(folder) as workloads:
        workloads.of(case).habits["f"].call = 0.02  # which keeps the profiles short
        yield workloads.of(case), *targets


def explained(folder, sides, finding, soaks=()):
    with function(folder, sides) as (workload, *targets):
        (found,) = Explainer(workload, *targets, soaks=soaks).explain([finding])
        return found, workload.context.notes


def edited(new):
    code = "import os, sys\nkept = []\ndef call():\n    {}\n    len(bytes([1]) * 10**5)\n"
    return [{"f.py": code.format(line) + "def prepare():\n    return call"} for line in ("0", new)]


@pytest.mark.skipif(sys.platform != "linux", reason="it reads /proc")
def test_memory_that_one_line_takes_and_frees_is_named(tmp_path):
    sides = edited("len(bytes([1]) * 4 * 10**7)")
    found, _ = explained(tmp_path, sides, slower("peak_memory", 2e7, 2.0))
    assert found.why.startswith("in memory, `call` at `f.py:4`")
    assert " MB, about" in found.why


def test_of_what_a_soak_shows_only_a_leak_is_explained(tmp_path):
    soaks = [Pair(Run([], []), Run([], []), 1.0, Soak(1000, 0.0, 50_000))]
    sides = edited("kept.append(bytes([1]) * 50_000)")
    found, _ = explained(tmp_path, sides, slower("peak_memory", 2e7, 2500.0), soaks)
    assert (found.code.line.number, found.code.is_leak) == (4, True)
    assert "a call that is kept" in found.why
    ageing = slower("latency", 1e-3, 1.0)
    assert explained(tmp_path, sides, ageing, soaks) == (ageing, [])


def test_the_verdict_stands_if_profiling_fails(tmp_path):
    finding = slower("latency", 1e-3, 1.0)
    found, (note,) = explained(tmp_path, edited("sys.gettrace() and os._exit(7)"), finding)
    assert found == finding
    assert note.startswith("f could not be profiled by line. On head:")


def test_the_sessions_of_a_function_are_profiled_call_by_call(tmp_path):
    code = """import numpy, onnxruntime
def prepare():
    (options := onnxruntime.SessionOptions()).intra_op_num_threads = 1
    session = onnxruntime.InferenceSession("m.onnx", options)
    return lambda: [session.run(None, {"x0": numpy.ones((1, 96, 96), "f")}) for _ in range(2)]
"""
    sides = [{"f.py": code, "m.onnx": model} for model in (models.dense(), models.slow())]
    with function(tmp_path, sides) as (workload, *targets):
        _, head = workload.profiles(*targets)
        assert "Softplus" in {node.op_type for node in workload.graph(targets[1]).nodes}
    assert [node.runs for node in head.nodes if node.op_type == "Softplus"] == [2] * 4
    assert not list(tmp_path.glob("profile*"))


def test_users_text_stays_text(tmp_path):
    text = "</text><script>`@all | [a](b)\x1b\x00"
    line = Line(text, text, 1, text, 1.0, 1.0)
    code = CodeCause(1.0, line, 1.0, line, [line], flames=[Flame(0, text, 2.0, 1.0)])
    finding = replace(slower("latency", 1.0, 1.0), benchmark=text, code=code)
    report = Report("laggard.toml", "a", "b", UNKNOWN_MACHINE, [finding], [], [], [])
    assert report_file.parse(report_file.dump(report).decode()) == report
    tags = {each.tag.split("}")[1] for each in ElementTree.XML(flame_graph.draw([finding])).iter()}
    assert tags == {"svg", "g", "rect", "text", "title"}
    assert "<script>" not in "".join(cause_wording.why(finding).split("`")[::2])
    assert "<script>" not in "".join(summary.render(report, 10**5).split("`")[::2])
    (file := tmp_path / "report.json").touch()
    graph = flame_graph.write_beside(file, report)
    assert not flame_graph.write_beside(file, replace(report, findings=[]))
    assert not graph.exists()


def test_an_operator_without_a_call_is_named_through_the_command(project):
    code = """import json
def search():
    return -1 in ITEMS
def prepare():
    return lambda: json.dumps(search())
ITEMS = list(range({}))
"""
    off = '[benchmark.thresholds]\nmean = "off"\npeak_memory = "off"\n'
    settings = entry("f", function="f.py:prepare", budget="1 s") + off
    project.commit({"laggard.toml": settings, "f.py": code.format(10**4)})
    project.write({"f.py": "\n" + code.format(10**5)})
    result = project.laggard("compare")
    assert result.code == 1
    assert "Likely cause for f: search at f.py:4 (return -1 in ITEMS) adds" in result.output
    graph = project.path.with_name("project-report.flame.svg").read_text()
    assert "search f.py:4" in graph
    assert "laggard-" not in graph + str(result.finding("f")["code"])
