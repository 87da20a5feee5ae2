"""Recording real models, through the command and the action."""

from support import models
from support.action import run
from support.project import CONFIG


def test_records_hold_summaries_and_never_change(project, tmp_path):
    first = project.commit({"laggard.toml": CONFIG, "m.onnx": models.dense()})
    remote = project.add_remote(tmp_path / "remote.git")
    assert project.laggard("record").code == 0
    second = project.commit({"README.md": "words"})
    result = project.laggard("record")
    assert (result.code, result.finding()["note"][:12]) == (0, "Not compared")
    record = {record["commit"]: record for record in remote.records()}[second]
    assert (record["cases"], record["control"], record["verdict"]) == (
        ["m"],
        [first],
        ["unchanged"],
    )
    assert record["values"]["latency"][0] > 0
    assert remote.git("diff", "--name-status", "laggard-data~1", "laggard-data")[:7] == "A\truns/"
    assert project.git("branch", "--all") == "* main"


def test_a_slower_model_that_was_pushed_is_told_with_its_cause(team, github):
    github.merge(6, (event := team.push({"m.onnx": models.slow()})).commit)
    assert (run(team, event).code, github.places) == (1, [6])
    (body,) = github.bodies(6)
    assert "Softplus" in body
    (alert,) = [alert for record in team.remote.records() for alert in record["alerts"]]
    assert (alert["state"], alert["operators"][0][1]) == ("open", "Softplus")
