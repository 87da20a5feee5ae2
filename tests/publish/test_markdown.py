"""Reports as Markdown, however large they are and whatever their names hold."""

from dataclasses import replace

import pytest
from markdown_it import MarkdownIt

from bot.publish.markdown import summary
from bot.results.evidence import Machine
from bot.results.explanation import Cause, Explanation, Kind, Operator, Split
from bot.results.findings import Finding, Verdict
from bot.results.outputs import Move, Output
from bot.results.report import Report


def render(*findings):
    report = Report("laggard.toml", "a", "b", Machine("", "", 1, 1, []), findings, [], [], [])
    return summary.render(report, summary.COMMENT_BYTES)


def explained(name, change=0.1):
    """With that name wherever a model's own text can appear."""
    causes = [Cause(name, 2, 0.001, 0.5, kind, 1, name, name, name) for kind in Kind]
    nodes = [Operator(name, name, 0.001, name, 0.5)] * 20
    return replace(
        Finding(name, "latency", Verdict.SLOWER, change, (0.05, 0.2), True, base=1.0, head=1.1),
        operators=nodes,
        cause=causes[0],
        explanation=Explanation(0.002, causes, nodes),
        split=Split((name, name), 0.05, 0.05),
        outputs=[Output(name, 0.5)] * 50,
        signatures=[(name, name), ("", name), (name, "")],
        moved=[Move(name, 2, name, name)] * 50,
    )


def test_of_2000_findings_the_worst_stay_and_the_rest_are_counted():
    body = render(*(explained(f"{n:04}" + "界" * 300, n / 1000) for n in range(1, 2001)))
    shown = body.split("<details>")[0].count("| slower |")
    assert len(body.encode()) <= summary.COMMENT_BYTES
    assert body.startswith("### 🔴 `2000")
    assert shown > 0
    assert f"{2000 - shown:,} more are in the job's report file." in body


@pytest.mark.parametrize(
    "name",
    ["`", "a|b", "a\\|b", "\n# x", "` <img src=x> [a](b) `", "</details>", "{nodes}", "**a"],
)
def test_names_stay_text(name):
    def structure(body):
        tokens = MarkdownIt("commonmark").enable("table").parse(body)
        return [each.type for token in tokens for each in (token, *(token.children or ()))]

    assert structure(render(explained(name))) == structure(render(explained("plain")))


def test_a_move_to_the_cpu_leads_the_comment_though_time_is_unchanged():
    finding = Finding("m", "latency", Verdict.UNCHANGED, moved=[Move("Resize", 2, "up", "CUDA")])
    body = render(finding)
    assert finding.is_worth_a_comment
    assert body.startswith("### 🟡 `m` runs 2 more nodes on the CPU")
    assert "Now on the CPU instead of `CUDA`: 2 `Resize` nodes (`up`, …)." in body


@pytest.mark.parametrize(("change", "is_shown"), [(1.2, True), (0.07, False)])
def test_a_mean_is_shown_and_leads_only_where_it_tells_more_than_the_median(change, is_shown):
    median = Finding("m", "latency", Verdict.SLOWER, 0.05, (0.04, 0.06), True, threshold=0.03)
    mean = replace(median, metric="mean", change=change, interval=(change - 0.01, change + 0.01))
    visible = render(median, mean).partition("<details>")[0]
    assert ("| `m` mean latency |" in visible) is is_shown
    assert ("120% worse in mean latency" if is_shown else "5.0% slower") in visible.split("\n")[0]
