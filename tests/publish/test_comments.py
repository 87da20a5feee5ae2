"""What the comment says, and how it follows a pull request."""

import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support.publishing import RUN_URL, clean, finish, push, report, slower

from bot.publish.markdown import comment, marker, summary
from bot.results.explanation import Cause, Operator
from bot.results.findings import OUTPUTS, Finding, Verdict

PIECES = [
    *"`|\\*_[]()<>!#\n\r ",
    *("``", "@someone", "#12", "<img src=x>", "https://example.com", "-->", "\x1b[2J", "word"),
    *("\n<!-- laggard ", "\n<!-- alerts ", "\n::error::", "\u2028"),
]
HOSTILE = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join)


def explained(name="m", node="n", note=""):
    operators, cause = [Operator(node, node, 0.00038)], Cause(node, 16, 0.00038, 0.78)
    return slower(name, note=note, operators=operators, cause=cause)


def test_the_first_lines_tell_a_reviewer_what_to_do(hub):
    review = push(hub, report(clean("other"), slower()))
    (body,) = hub.bodies(1)
    assert body.splitlines()[1:7] == [
        "### 🔴 `m` is 12% slower, confirmed by a rerun",
        "1 slower · 1 unchanged · `aaaaaaa` → `bbbbbbb`",
        "",
        "| Benchmark | Base | Head | Change (95% interval) | Verdict |",
        "|---|--:|--:|--:|---|",
        "| `m` | 4.10 ms | 4.59 ms | **+12%** (+10 to +14) | slower, threshold 5% |",
    ]
    assert "--only m`, or accept it with the label `perf-accepted`." in body
    assert review.address == hub.at(1)[0]["html_url"]


def test_each_push_takes_at_most_five_calls_and_sets_a_status(hub):
    for run, finding in enumerate([clean(), slower(), slower(change=0.3), clean()], 1):
        hub.calls.clear()
        push(hub, report(finding, head=str(run)), run=run)
        assert len(hub.calls) <= 5
        assert len(hub.at(1)) == (run > 1)
    push(hub, report(Finding("😀" * 200, "latency", Verdict.FAILED), head="5"), run=5)
    states = ["success", "failure", "failure", "success", "error"]
    assert [(s["commit"][0], s["context"], s["state"]) for s in hub.statuses] == [
        (str(run), "laggard", state) for run, state in enumerate(states, 1)
    ]


@pytest.mark.parametrize("verdict", [Verdict.INCONCLUSIVE, Verdict.FAILED, Verdict.REMOVED])
def test_only_a_measured_recovery_resolves_an_alert(github, verdict):
    unsettled = Finding("m", "latency", verdict)
    assert push(github, report(unsettled, head="1")).address is None
    push(github, report(slower()))
    for head in "23":
        push(github, report(unsettled, head=head))
        assert "Not resolved" in github.bodies(1)[0]
    push(github, report(clean(), Finding("x", "latency", Verdict.ADDED), head="4"))
    assert "✅ Resolved" in github.bodies(1)[0]


def test_wrong_outputs_get_a_comment_with_no_slowdown(github):
    push(github, report(clean(), Finding("m", OUTPUTS, Verdict.FAILED, note="y is NaN.")))
    assert "y is NaN." in github.bodies(1)[0]
    push(github, report(clean(), head="c"))
    assert "✅ Resolved" in github.bodies(1)[0]


def test_a_flagged_benchmark_shows_its_trend(github):
    trends = {"m": [0.0, 0.0, 0.07, 0.14], "other": [0.0, 0.5], "flat": [0.0, 0.004, 0.0]}
    push(github, report(slower(), slower("flat"), clean("other"), trends=trends))
    (body,) = github.bodies(1)
    assert "- `m` `▁▁▅█` +14% over 4 commits\n- `flat` `▁▁▁` +0.0% over 3 commits\n\n" in body


@given(HOSTILE, HOSTILE, HOSTILE)
def test_users_text_stays_text(name, node, note):
    def shape(finding, change):
        result = report(finding, gate_changes=[change], trends={finding.benchmark: [0.0, 0.1]})
        remarks = comment.remarks(result, finding.benchmark, "")
        body = comment.compose(result, "<!-- -->", marker.State(), "pushed", remarks)
        assert not re.search(r"\n\s*(<!--|::)", body)
        html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(body)
        outside_code = re.sub(r"<code>.*?</code>", "", html)
        assert not re.search(r"@\w|#\d|://|\x1b", outside_code)
        return re.findall(r"<[/!]?[\w-]+", outside_code)

    assert shape(explained(name, node, note), note) == shape(explained(note="plain"), "plain")


def test_thousands_of_findings_post_with_the_worst_first_and_can_be_accepted(github):
    findings = [slower(f"{'é' * 150}{index}", 0.1 + index / 1000) for index in range(2000)]
    push(github, report(*findings))
    (body,) = github.bodies(1)
    assert "2000 slower" in body
    assert body.index("é1999`") < body.index("é1998`")
    assert re.search(r"1,9\d\d more are in", body)
    assert f"]({RUN_URL})" in body
    github.label(1)
    review = finish(github, report(*findings), run=2)
    assert (review.report.exit_code, review.errors) == (0, [])


def test_our_comment_is_found_among_300_and_a_copy_is_not_ours(hub):
    push(hub, report(slower()))
    (copy,) = hub.bodies(1)
    hub.posts.clear()
    hub.add_comment(1, copy, "someone")
    hub.add_comment(1, copy, None)
    for _ in range(300):
        hub.add_comment(1, "a remark", "someone")
    assert push(hub, report(slower())).address == push(hub, report(slower("renamed"))).address
    assert (len(hub.at(1)), hub.bodies(1)[0]) == (303, copy)
    assert "renamed" in hub.bodies(1)[-1]


@pytest.mark.parametrize("login", ["a-person", "an-app[bot]"])
def test_another_token_edits_its_own_comment(hub, login):
    hub.login = login
    assert push(hub, report(slower())).address == push(hub, report(slower("n"))).address
    (body,) = hub.bodies(1)
    assert "`n`" in body


def test_each_config_and_named_job_has_its_own_comment_and_status(github):
    push(github, report(slower()))
    push(github, report(slower(), config="b/laggard.toml"))
    push(github, report(slower()), job="gpu")
    assert len(github.at(1)) == 3
    contexts = [status["context"] for status in github.statuses]
    assert contexts == ["laggard", "laggard / b/laggard.toml", "laggard / gpu"]


def test_another_job_of_the_same_run_does_not_clear_an_alert(github):
    push(github, report(slower()))
    push(github, report(clean()))
    assert "🔴" in github.bodies(1)[0]
    assert [status["state"] for status in github.statuses] == ["failure"]


def test_an_accepted_slowdown_is_shown_and_asks_for_nothing():
    accepted = replace(slower(), accepted=True)
    body = summary.render(report(accepted), summary.COMMENT_BYTES, pushed="b")
    assert body.startswith("### 🔵 `m` is 12% slower, accepted\n")
    assert "Next" not in body
    both = summary.render(report(accepted, slower("n")), summary.COMMENT_BYTES)
    assert both.startswith("### 🔴 `n`")
