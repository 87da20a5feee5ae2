"""A report that a fork's code wrote."""

import contextlib
import json
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.publishing import RUN_URL, report, repository, slower

from bot.errors import LaggardError
from bot.flows import relay
from bot.flows.publish import load
from bot.formats import report_file
from bot.github.events import Finished, Run
from bot.model.explanation import Cause, Operator

PUSHED = "c" * 40
ODD = [None, "", "--upload-pack=x", "@a\n" * 40_000, -1, -1.0, 0, 1e308, -1e308, 10**400, [], {}]


def open_pulls(github):
    github.open_pull(1, PUSHED, owner="fork")
    github.open_pull(2, PUSHED, owner="someone-else")
    github.parents = {"b" * 40: ["a" * 40, PUSHED], "d" * 40: ["a" * 40, "e" * 40]}


def publish(github, result, pushed=PUSHED):
    finished, run = Finished(pushed, "fork", "pull-1"), Run("", (1, 1), RUN_URL)
    if review := relay.review(repository(github), finished, run, result, "./laggard.toml"):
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


EXPLAINED = slower(operators=[Operator("n", "Relu", 1e-4)], cause=Cause("Relu", 1, 1e-4, 0.8))
GOOD = report_file.dump(report(EXPLAINED, gate_changes=["x"]))


@settings(max_examples=150, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(list(places(json.loads(GOOD)))[1:]), st.sampled_from(range(len(ODD))))
def test_any_value_anywhere_is_posted_or_refused_in_words(github, tmp_path, place, choice):
    github.reset()
    open_pulls(github)
    inner = data = json.loads(GOOD)
    for key in place[:-1]:
        inner = inner[key]
    inner[place[-1]] = ODD[choice]
    (tmp_path / "report.json").write_text(json.dumps(data))
    with contextlib.suppress(LaggardError):
        assert publish(github, load(tmp_path / "report.json")).errors == []
    assert set(github.places) <= {1}
