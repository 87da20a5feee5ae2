import re
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from support.github import BOT, TOKEN

from bot.errors import GitHubError
from bot.flows.publish import comment_on_pull_request
from bot.github.comments import Comments
from bot.model.evidence import Machine
from bot.model.explanation import Cause, Operator
from bot.model.findings import Finding, Verdict
from bot.model.report import Report
from bot.render import comment, markdown

PIECES = [
    *"`|\\*_[]()<>!#\n\r ",
    *("``", "@someone", "#12", "<img src=x>", "https://example.com", "-->", "\x1b[2J", "word"),
]
HOSTILE = st.lists(st.sampled_from(PIECES), min_size=1, max_size=12).map("".join)


def slower(name="m", node="n", note=""):
    return Finding(
        *(name, "latency", Verdict.SLOWER, 0.12, (0.10, 0.14), True),
        base=0.0041,
        head=0.00459,
        threshold=0.05,
        note=note,
        operators=[Operator(node, node, 0.00038)],
        cause=Cause(node, 16, 0.00038, 0.78),
    )


def report(*findings, config="laggard.toml", head="b"):
    machine = Machine("Linux", "cpu", 2, 10**9, [])
    return Report(config, "a" * 40, head * 40, machine, list(findings), [], [], [])


def publish(github, result, job=""):
    return comment_on_pull_request(Comments(github.url, "o/r", TOKEN, BOT), 1, result, job)


def test_the_first_lines_tell_a_reviewer_what_to_do():
    others = Finding("other", "latency", Verdict.UNCHANGED, 0.0, (0.0, 0.0))
    lines = comment.compose(report(others, slower(node="Transpose")), None).splitlines()
    assert lines[1:9] == [
        "### 🔴 `m` is 12% slower, confirmed by a rerun",
        "1 slower · 1 unchanged · `aaaaaaa` → `bbbbbbb`",
        "",
        "| Benchmark | Base | Head | Change (95% interval) | Verdict |",
        "|---|--:|--:|--:|---|",
        "| `m` | 4.10 ms | 4.59 ms | **+12%** (+10 to +14) | slower, threshold 5% |",
        "",
        "**Likely cause:** 16 new `Transpose` nodes add 380 µs, about 80% of the increase.",
    ]


def test_an_accepted_slowdown_is_shown_and_asks_for_nothing():
    accepted = replace(slower(), accepted=True)
    body = markdown.render(report(accepted), markdown.COMMENT_BYTES, extra=["A trend"])
    assert report(accepted).exit_code == 0
    assert body.startswith("### 🔵 `m` is 12% slower, accepted\n")
    assert "| slower, accepted |" in body
    assert "of the increase.\n\nA trend\n" in body
    assert "Next" not in body
    both = markdown.render(report(accepted, slower("n")), markdown.COMMENT_BYTES)
    assert both.startswith("### 🔴 `n`")
    assert "--only n`, or accept it with the label `perf-accepted`." in both


@pytest.mark.parametrize("verdict", [Verdict.INCONCLUSIVE, Verdict.FAILED, Verdict.REMOVED])
def test_only_a_measured_recovery_resolves_an_alert(verdict):
    unsettled = report(Finding("m", "latency", verdict), head="c")
    assert comment.compose(unsettled, None) is None
    body = comment.compose(report(slower()), None)
    for _ in range(2):
        body = comment.compose(unsettled, body)
        assert "Not resolved" in body
    fixed = report(
        Finding("m", "latency", Verdict.UNCHANGED), Finding("x", "latency", Verdict.ADDED), head="d"
    )
    assert "✅ Resolved" in comment.compose(fixed, body)


@given(HOSTILE, HOSTILE, HOSTILE)
def test_users_text_stays_text(name, node, note):
    def shape(finding):
        body = comment.compose(report(finding), None)
        html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(body)
        outside_code = re.sub(r"<code>.*?</code>", "", html)
        assert not re.search(r"@\w|#\d|://|\x1b", outside_code)
        return re.findall(r"<[/!]?[\w-]+", outside_code)

    assert shape(slower(name, node, note)) == shape(slower(note="plain"))


def test_thousands_of_findings_still_post_with_the_worst_first(github):
    publish(github, report(*(slower(f"{'é' * 150}{index}") for index in range(2000))))
    (body,) = github.bodies(1)
    assert "2000 slower" in body
    assert "more are in the job's report file" in body


def test_our_comment_is_found_among_many_and_a_copy_is_not_ours(github):
    github.add_comment(1, comment.compose(report(slower()), None), "someone")
    github.add_comment(1, "from a deleted account", None)
    for _ in range(120):
        github.add_comment(1, "a remark", "someone")
    assert publish(github, report(slower())) == publish(github, report(slower("renamed")))
    assert len(github.comments) == 123
    assert "renamed" not in github.comments[0]["body"]


def test_a_personal_token_edits_its_own_comment(github):
    github.login = "a-person"
    assert publish(github, report(slower())) == publish(github, report(slower()))


def test_each_config_has_its_own_comment(github):
    assert publish(github, report(slower())) != publish(github, report(slower(), config="b.toml"))


def test_a_post_that_took_effect_is_not_repeated(github):
    github.fail_after_post = True
    with pytest.raises(GitHubError, match="502"):
        publish(github, report(slower()))
    assert len(github.comments) == 1


def test_another_job_does_not_resolve_an_alert(github):
    clean = Finding("m", "latency", Verdict.UNCHANGED)
    publish(github, report(slower()))
    publish(github, report(clean))
    assert publish(github, report(clean, head="c"), job="gpu") is None
    assert "🔴" in github.bodies(1)[0]


def test_a_passing_outage_is_waited_out(github):
    github.outages = 1
    assert publish(github, report(slower()))
