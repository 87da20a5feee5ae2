"""A report that a fork's code wrote."""

import contextlib
import functools
import json
import operator
import random
import re
from dataclasses import replace

import pytest
from markdown_it import MarkdownIt
from support.publishing import RUN_URL, report, repository, slower

from bot.errors import LaggardError
from bot.formats import report_file
from bot.publish import forks
from bot.publish.github.events import ForkRun, Run
from bot.results.evidence import Evidence, Measurement
from bot.results.evidence import Run as Timed
from bot.results.explanation import Cause, Explanation, Operator
from bot.results.outputs import Move, Output

PUSHED = "c" * 40
ODD = [None, "", "--upload-pack=x", "@a\n" * 40_000, -1, -1.0, 0, 1e308, -1e308, 10**400, [], {}]


def open_pulls(github):
    github.open_pull(1, PUSHED, owner="fork")
    github.open_pull(2, PUSHED, owner="someone-else")
    github.parents = {"b" * 40: ["a" * 40, PUSHED], "d" * 40: ["a" * 40, "e" * 40]}


def publish(github, result, pushed=PUSHED):
    finished, run = ForkRun(pushed, "fork", "pull-1"), Run("", (1, 1), RUN_URL)
    if review := forks.publisher(repository(github), finished, run, result, "./laggard.toml"):
        review.comment()
        review.set_status(fails_on_slowdown=True)
    return review


def test_github_names_the_pull_request_and_only_the_label_accepts(hub):
    open_pulls(hub)
    publish(hub, report(replace(slower(), accepted=True)))
    assert hub.places == [1]
    assert [(s["commit"], s["state"]) for s in hub.statuses] == [(PUSHED, "failure")]


@pytest.mark.parametrize(
    "lie", [{"head": "d" * 40}, {"base": "e" * 40}, {"head": "../../user"}, {"config": "b.toml"}]
)
def test_a_report_of_anything_else_is_refused(github, lie):
    open_pulls(github)
    with pytest.raises(LaggardError, match="The report"):
        publish(github, replace(report(slower()), **lie))
    assert (github.places, github.statuses) == ([], [])


def test_a_run_that_a_push_has_overtaken_says_nothing(github):
    open_pulls(github)
    assert publish(github, report(slower()), pushed="e" * 40) is None


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield from places(value[key], (*path, key))


CAUSE, OPERATOR = Cause("Relu", 1, 1e-4, 0.8, name="n"), Operator("n", "Relu", 1e-4)
EXPLAINED = slower(
    operators=[OPERATOR],
    cause=CAUSE,
    explanation=Explanation(1e-3, [CAUSE], [OPERATOR]),
    outputs=[Output("y", 0.1, ["NaN"])],
    moved=[Move("Relu", 1, "n", "CUDA")],
)
GOOD = report_file.dump(
    replace(
        report(EXPLAINED, gate_changes=["x"]),
        measurements=[Measurement("new", "latency", 1.0, "s")],
        evidence=[Evidence("new", alone=[Timed([1.0], [0.0])])],
    )
)


def forgeries(kind, values):
    """The report with each of its values of that kind replaced in turn."""
    for *parents, last in list(places(json.loads(GOOD)))[1:]:
        for value in values:
            inner = functools.reduce(operator.getitem, parents, data := json.loads(GOOD))
            if isinstance(inner[last], kind):
                inner[last] = value
                yield json.dumps(data)


def relayed(github, content):
    """The comments that come of it."""
    github.reset()
    open_pulls(github)
    with contextlib.suppress(LaggardError):
        assert publish(github, report_file.parse(content)).errors == []
    assert set(github.places) <= {1}
    return github.bodies(1)


def test_any_value_anywhere_is_posted_or_refused_in_words(github):
    odd = random.Random(0).sample(list(forgeries(object, ODD)), 100)
    assert sum(len(relayed(github, content)) for content in [*forgeries(float, [-1.0]), *odd])


def test_no_text_in_it_becomes_markup(github):
    live = "@all <img src=x> [a](https://example.com)"
    forged = forgeries(str, [live, f"`{live}{'x' * 70_000}`"])
    bodies = [body for content in forged for body in relayed(github, content)]
    assert bodies
    for body in bodies:
        html = MarkdownIt("commonmark").enable("table").render(body)
        assert not re.search(r"@all|<img|>a</a>", re.sub(r"<code>.*?</code>", "", html))
