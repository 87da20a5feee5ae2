"""Slowdowns that reached the default branch."""

from dataclasses import replace

import pytest
from support.publishing import MACHINE, RUN_URL, clean, push, report, repository, slower

from bot.merge.shards import join
from bot.publish.default_branch import PushPublisher
from bot.publish.github.events import Run
from bot.results.findings import Finding, Verdict
from bot.results.matrix import Job, Source
from bot.results.records import Alert, Record, Shape, State

A, C, D, HEAD = ("a" * 40), ("c" * 40), ("d" * 40), ("f" * 40)


def alert(name="m", first=C, last=C, shape=Shape.STEP):
    return Alert(name, "latency", A, first, last, HEAD, HEAD, 0.12, shape, State.OPEN, origin=name)


def recorded(*alerts, change=0.12, updates=()):
    culprits = [report(slower(a.benchmark, change), head=a.last_slow[0]) for a in alerts]
    record = Record(HEAD, "laggard.toml", "2027", MACHINE, {}, [*alerts, *updates])
    findings = [slower(a.benchmark, change) for a in alerts] or [clean()]
    return report(*findings, head="f", record=record, culprits=culprits, updates=list(updates))


def announce(github, result):
    publisher = PushPublisher(repository(github), "main", Run("", (9, 1), RUN_URL), result)
    publisher.comment()
    return publisher


def test_a_step_is_told_once_on_the_pull_request_that_brought_it(hub):
    hub.merge(2, C)
    hub.merge(3, C, base="release")
    hub.merge(4, C)
    for _ in range(2):
        hub.calls.clear()
        assert announce(hub, recorded(alert())).report.record.alerts == [alert()]
    assert (hub.places, {verb for verb, _ in hub.calls}) == ([2], {"GET"})
    assert "🔴 `m` is 12% slower, confirmed by a rerun, since `ccccccc` landed" in hub.bodies(2)[0]
    assert "perf-accepted" not in hub.bodies(2)[0]


def test_the_pull_requests_comment_is_edited_and_holds_all_its_slowdowns(github):
    push(github, report(slower("earlier")))
    github.merge(1, C, D)
    announce(github, recorded(alert(), alert("n", D, D)))
    push(github, report(clean()), run=10)  # a run of the pull request that ends after the merge
    (body,) = github.bodies(1)
    assert ("`m` is" in body, "`n` is" in body, "earlier" in body) == (True, True, False)


@pytest.mark.parametrize(("denied", "place"), [(set(), C), ({"commit comments"}, "issues")])
def test_without_a_pull_request_it_is_told_and_fixed_elsewhere(hub, denied, place):
    hub.denied = denied
    for _ in range(2):
        announce(hub, recorded(alert()))
    announce(hub, recorded(updates=[replace(alert(), state=State.FIXED)]))
    assert hub.places == [place]
    assert "### ✅ Fixed." in hub.bodies(place)[0]


@pytest.mark.parametrize("denied", [set(), {"commit comments"}])
def test_a_duplicate_from_a_race_is_taken_away(hub, denied):
    hub.denied = denied
    announce(hub, recorded(alert()))
    (place,) = hub.places
    hub.add_comment(place, hub.bodies(place)[0], hub.login)
    announce(hub, recorded(alert()))
    assert sum("slower" in body for body in hub.bodies(place)) == 1


@pytest.mark.parametrize(
    ("shape", "said"), [(Shape.GRADUAL, "gradually over"), (Shape.RANGE, "somewhere in")]
)
@pytest.mark.parametrize(("last_from", "place"), [(1, 1), (2, C)])
def test_a_range_blames_a_pull_request_only_for_all_of_it(github, shape, said, last_from, place):
    github.merge(1, C)
    github.merge(last_from, D)
    raised = alert(first=C, last=D, shape=shape)
    announce(github, recorded(raised))
    announce(github, recorded(updates=[replace(raised, change=0.25)]))
    assert github.places == [place]
    assert f"{said} the commits `ccccccc`..`ddddddd`" in github.bodies(place)[0]
    assert "It has grown: `m` became 25% slower" in github.bodies(place)[0]


def test_it_is_fixed_only_when_every_benchmark_is(github):
    result = recorded(alert(), alert("n"))
    announce(github, replace(result, culprits=[report(slower(), slower("n"), head="c")]))
    for name, heading in ("m", "### 🔴"), ("m", "### 🔴"), ("n", "### ✅"):
        announce(github, recorded(updates=[replace(alert(name), state=State.FIXED)]))
        (body,) = github.bodies(C)
        assert (heading in body, body.count("- ✅ `m` became 12% slower at `ccccccc`")) == (True, 1)


@pytest.mark.parametrize(("change", "state"), [(0.13, State.ACCEPTED), (0.3, State.OPEN)])
def test_the_label_covers_the_size_that_was_reported(hub, change, state):
    push(hub, report(slower()), job="another name")
    hub.label(1)
    hub.merge(1, C)
    before, told = hub.bodies(1), announce(hub, recorded(alert(), change=change)).report
    is_accepted = state is State.ACCEPTED
    assert (told.record.alerts[0].state, told.exit_code) == (state, 0 if is_accepted else 1)
    assert (hub.bodies(1) == before) is is_accepted


def test_what_could_not_be_told_is_not_stored(github):
    github.merge(1, C)
    github.denied = {"pull-requests"}
    publisher = announce(github, recorded(alert(), alert("n", D, D)))
    assert publisher.report.record.alerts == [alert("n", D, D)]
    assert "pull-requests: write" in str(publisher.errors[0])


def test_a_fix_that_could_not_be_told_is_not_stored(github):
    github.merge(1, C)
    announce(github, recorded(alert()))
    github.denied = {"pull-requests"}
    fixed = announce(github, recorded(updates=[replace(alert(), state=State.FIXED)]))
    assert (fixed.report.record.alerts, len(fixed.errors)) == ([], 1)


def test_kinds_of_runner_are_accepted_and_told_apart(github):
    push(github, report(slower("m (on cpu)")))
    github.label(1)
    github.merge(1, C)
    parts = {Source(k, k): replace(recorded(alert()), job=Job(runner=k)) for k in ("cpu", "gpu")}
    records = announce(github, join(parts)).report.records
    assert [record.alerts[0].state for record in records] == [State.ACCEPTED, State.OPEN]
    assert "### 🔴 `m (on gpu)`" in github.bodies(1)[0]


def test_outputs_that_were_accepted_do_not_fail_the_merged_commit(github):
    changed = Finding("m", "outputs", Verdict.FAILED, distance=0.1)
    push(github, report(changed))
    github.label(1)
    assert announce(github, report(changed, head="f")).report.exit_code == 3
    github.merge(1, HEAD)
    assert announce(github, report(changed, head="f")).report.exit_code == 0
