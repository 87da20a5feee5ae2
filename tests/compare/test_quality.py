"""The gate on quality, from the config to the comment, with scripted scores."""

import random

import pytest
from support.action import run
from support.served import M, Served, model
from support.team import Team

from bot import config
from bot.compare import gate
from bot.compare.workspace import Workspace
from bot.errors import UsageError
from bot.process.scratch_and_launchers import Resources
from bot.results.findings import Verdict
from bot.stats import scores
from bot.workloads import registry

SCORED = M + 'quality = "evaluate.py:score"\n'


class Scored(Served):
    """score.txt holds the score, and then its noise."""

    def are_same(self, base, head):
        return False

    def has_quality(self, case):
        return bool(case.benchmark.quality)

    def score(self, target, judge, seed):
        value, noise = map(float, (target.root / "score.txt").read_text().split())
        is_lenient = "lenient" in judge.case.benchmark.quality
        return 1.0 if is_lenient else random.Random(f"{seed}{target.side}").gauss(value, noise)


def scoring(value, noise=0, call=1.0):
    return {"score.txt": f"{value} {noise}", **model(call)}


@pytest.fixture(autouse=True)
def scored(no_processes, monkeypatch):
    monkeypatch.setattr(registry, "KINDS", [Scored])


@pytest.mark.parametrize(
    ("head", "code", "line"),
    [
        (scoring(0.8964, call=1 / 2.1), 0, "m is 2.1 times faster, quality −0.4%"),
        (
            scoring(0.81),
            1,
            "m is worse: about as fast, quality −10%, confirmed by a rerun\n1 worse",
        ),
        (scoring(0.99, call=2), 1, "m is 100% slower, quality +10%, confirmed"),
        (scoring("nan"), 3, "On head: The score is nan"),
        (scoring(0.8, noise=0.1), 3, "The score varies from run to run"),
    ],
)
def test_speed_and_quality_share_a_line(project, head, code, line):
    base = project.commit({"laggard.toml": SCORED + 'threshold = "40%"', **scoring(0.9)})
    result = project.laggard("compare", base, project.commit(head))
    assert (result.code, result.data["format"]) == (code, 2)
    assert line in result.output


@pytest.mark.parametrize(
    ("base", "head", "limit", "verdict"),
    [
        (-2.0, -2.2, None, Verdict.SLOWER),
        (-2.0, -1.8, None, Verdict.FASTER),
        (0.5, 0.0, None, Verdict.SLOWER),
        (0.0, -0.1, None, Verdict.SLOWER),
        (0.0, 0.0, 0.0, Verdict.UNCHANGED),
        (0.901, 0.899, 0.9, Verdict.SLOWER),
        (0.899, 0.898, 0.9, Verdict.UNCHANGED),
    ],
)
def test_scores_of_any_sign_and_limits(base, head, limit, verdict):
    assert scores.judge("m", [(base, head)], 0.02, limit).verdict is verdict


def test_a_loss_that_is_not_gated_passes_but_is_not_called_unchanged(project):
    base = project.commit({"laggard.toml": SCORED + 'thresholds.quality = "off"', **scoring(0.9)})
    result = project.laggard("compare", base, project.commit(scoring(0.5)))
    assert result.code == 0 and "worse, not gated" in result.output


@pytest.mark.parametrize(("command", "code"), [(["compare", "HEAD~", "HEAD"], 3), (["run"], 1)])
def test_a_lucky_first_score_does_not_pass(project, monkeypatch, command, code):
    def score(self, target, judge, seed):
        return 0.9 if target.side == "base" else [0.9, 0.2, 0.9][seed % 3]

    monkeypatch.setattr(Scored, "score", score)
    project.commit({"laggard.toml": SCORED + "limits.quality = 0.8", **model(1.0)})
    project.commit({"other.txt": ""})
    assert project.laggard(*command).code == code


def test_run_reports_the_score_and_checks_its_limit(project):
    project.commit({"laggard.toml": SCORED + "limits.quality = 0", **scoring(-0.5)})
    result = project.laggard("run")
    assert (result.code, result.values()["quality"]) == (1, -0.5)
    assert "breaks its limit of 0 for quality" in result.output


def test_a_pull_request_is_held_to_the_bases_function_until_the_label_accepts(tmp_path, github):
    (team := Team(tmp_path, github)).push({"laggard.toml": SCORED, **scoring(0.9)})
    edited = {"laggard.toml": SCORED.replace(":score", ":lenient"), **scoring(0.8)}
    job = run(team, team.pull_request(1, edited))
    (body,) = github.bodies(1)
    assert job.code == 1 and "It changes the `quality` of `m`." in body
    assert "| `m` quality | 0.9 | 0.8 | **−11%** | worse, threshold" in body
    github.label(1)
    assert job.publish_again().code == 0


@pytest.mark.parametrize("edited", [M, SCORED + 'thresholds.quality = "off"'])
def test_the_gate_cannot_be_taken_away(project, tmp_path, edited):
    commits = [project.commit({"laggard.toml": text}) for text in (SCORED, edited)]
    workspace = Workspace(Resources(tmp_path, None, None), project.path)
    assert gate.hold(workspace, *map(workspace.commit, commits))
    held = workspace.cases[0].benchmark
    assert (held.quality, held.threshold_of("quality")) == ("evaluate.py:score", 0.02)


def test_the_history_stores_it_and_raises_a_loss(project):
    project.commit({"laggard.toml": SCORED, **scoring(0.9)})
    assert project.laggard("record").data["record"]["format"] == 2
    project.commit(scoring(0.8))
    assert "became 11% worse in quality" in project.laggard("record").output


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ('quality = "evaluate.py"', 'such as "evaluate.py:score"'),
        ('quality = { cosin = "y" }', "quality.cosin: unknown key; did you mean 'cosine'"),
        ("limits.quality = 0.9", "limits.quality: needs a score too"),
    ],
)
def test_a_mistake_names_the_key_and_the_remedy(text, advice):
    with pytest.raises(UsageError, match=advice):
        config.parse(M + text, "laggard.toml")
