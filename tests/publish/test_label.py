"""The label `perf-accepted`."""

from support.publishing import clean, finish, push, report, slower

from bot.results.findings import Finding, LimitState, Verdict


def test_it_covers_what_was_reported_and_a_larger_slowdown_alerts_again(hub):
    assert push(hub, report(slower(change=0.12))).report.exit_code == 1
    hub.label(1)
    assert finish(hub, report(slower(change=0.13)), run=2).report.exit_code == 0
    assert "**Accepted:** `maintainer` added `perf-accepted`" in hub.bodies(1)[0]
    assert hub.statuses[-1]["state"] == "success"

    # Steps that are each within the threshold do not move the accepted size.
    assert push(hub, report(slower(change=0.16), head="c"), run=3).report.exit_code == 0
    for run in (4, 5):
        assert push(hub, report(slower(change=0.20), head="d"), run=run).report.exit_code == 1
    assert "remove the label and add it again" in hub.bodies(1)[0]

    hub.label(1, event="unlabeled")
    hub.label(1)
    assert finish(hub, report(slower(change=0.20), head="d"), run=6).report.exit_code == 0


def test_a_large_slowdown_may_sway_between_runs(github):
    push(github, report(slower(change=1.43)))
    github.label(1)
    assert finish(github, report(slower(change=1.55)), run=2).report.exit_code == 0
    assert push(github, report(slower(change=2.0), head="c"), run=3).report.exit_code == 1


def test_it_covers_no_other_benchmark_or_metric(github):
    push(github, report(slower()))
    github.label(1)
    findings = slower(), slower(metric="mean"), slower(metric="peak_memory"), slower("n")
    review = push(github, report(*findings, head="c"), run=2)
    assert [finding.accepted for finding in review.report.findings] == [True, True, False, False]


def test_added_before_any_report_it_covers_nothing(github):
    push(github, report(clean()))
    github.label(1)
    for run in (2, 3):
        assert push(github, report(slower(), head="c"), run=run).report.exit_code == 1


def test_removing_it_brings_the_alert_back(github):
    push(github, report(slower()))
    github.label(1)
    finish(github, report(slower()), run=2)
    github.label(1, event="unlabeled")
    github.label(1, "another")
    assert finish(github, report(slower()), run=3).report.exit_code == 1
    assert "🔴" in github.bodies(1)[0]


def test_it_holds_in_the_merge_queue_which_edits_nothing(github):
    push(github, report(slower()))
    github.label(1)
    before = github.bodies(1)
    for change, state in (0.12, "success"), (0.3, "failure"):
        finish(github, report(slower(change=change), head="e"), run=2, queued=True)
        assert (github.statuses[-1]["commit"][0], github.statuses[-1]["state"]) == ("e", state)
    assert github.bodies(1) == before


def test_it_passes_a_job_whose_token_cannot_write(github):
    push(github, report(slower()))
    github.label(1)
    github.denied = {"pull-requests", "statuses"}
    review = finish(github, report(slower()), run=2, read_only=True)
    assert (review.report.exit_code, review.errors) == (0, [])


def test_it_covers_a_new_benchmarks_broken_limit_at_that_value(github):
    def over(head):
        broken = {"confirmed": True, "head": head, "limit": 1.0, "limit_state": LimitState.BROKEN}
        return report(Finding("m", "latency", Verdict.SLOWER, **broken))

    push(github, over(2.0))
    github.label(1)
    assert [finish(github, over(head), run=2).report.exit_code for head in (2.02, 3.0)] == [0, 1]


def test_a_copy_of_the_marker_by_someone_else_accepts_nothing(github):
    push(github, report(slower(change=5.0)))
    (forged,) = github.bodies(1)
    github.posts.clear()
    github.add_comment(1, forged, "someone")
    github.label(1)
    assert finish(github, report(slower()), run=2).report.exit_code == 1


def differing(distance):
    return Finding("m", "outputs", Verdict.FAILED, distance=distance)


def test_it_covers_outputs_past_their_tolerance_but_never_nan(github):
    for run in (1, 2):
        assert finish_with(github, differing(0.1), run) == 3
        assert "fails the check of its outputs" in github.bodies(1)[0]
    assert "accept it with the label" in github.bodies(1)[0]
    github.label(1)
    assert finish_with(github, differing(0.105), 3) == 0
    assert "🔵 `m` has other outputs, accepted" in github.bodies(1)[0]
    assert [finish_with(github, differing(distance), 4) for distance in (0.2, None)] == [3, 3]


def finish_with(github, finding, run):
    return push(github, report(clean(), finding), run=run).report.exit_code
