"""A kind of workload that is one file, support/scripted.py, needs nothing else."""

import pytest
from support.action import run
from support.scripted import CONFIG, slower


@pytest.mark.parametrize(
    ("percent", "verdict"), [(20, "slower"), (1, "unchanged"), (-20, "faster")]
)
def test_it_gets_verdicts(project, no_processes, percent, verdict):
    project.commit({"laggard.toml": CONFIG, **slower(0)})
    project.write(slower(percent))
    finding = project.laggard("compare").finding()
    assert finding["verdict"] == verdict
    assert finding["change"] == pytest.approx(percent / 100, abs=1e-3)


def test_it_gets_a_history_and_a_comment(scripted_team, github):
    team = scripted_team
    assert run(team, team.first).code == 0
    assert run(team, team.pull_request(1, slower(20))).code == 1
    assert "`m` is 20% slower, confirmed by a rerun" in github.bodies(1)[0]
    assert run(team, pushed := team.push(slower(20))).code == 1
    (alert,) = [alert for record in team.remote.records() for alert in record["alerts"]]
    assert (alert["state"], alert["first_slow"]) == ("open", pushed.commit)
