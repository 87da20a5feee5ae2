"""action.yml and the example workflows, beyond what their linters check."""

import re
import tomllib

import pytest
import yaml
from support.action import ACTION, STEPS
from support.project import ROOT


@pytest.mark.parametrize("file", sorted(ROOT.glob("*/workflows/*.yml")), ids=lambda file: file.name)
def test_a_workflow_uses_real_inputs_and_keeps_pull_requests_from_writing(file):
    for job in yaml.safe_load(file.read_text())["jobs"].values():
        if job.get("permissions", {}).get("contents") == "write":
            assert job["if"] == "github.event_name == 'push'"
        for step in job["steps"]:
            if re.match(r"OWNER/laggard|\./", step.get("uses", "")):
                assert step.get("with", {}).keys() <= ACTION["inputs"].keys()
            if step.get("uses", "").startswith("actions/checkout"):
                assert step["with"]["persist-credentials"] is False


def test_no_step_has_both_the_token_and_the_users_code():
    holders = {name for name, step in STEPS.items() if "inputs.token" in str(step)}
    assert holders == {"fetch", "fetch-suspects", "publish"}


def test_the_manual_lists_every_input_and_output():
    listed = re.findall(r"^\| `([\w-]+)` \|", (ROOT / "docs/action.md").read_text(), re.MULTILINE)
    assert {*ACTION["inputs"], *ACTION["outputs"]} <= set(listed)


def test_the_action_installs_every_dependency_that_its_steps_use():
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    pinned = re.findall(
        r"^([\w-]+)==", (ROOT / "config/requirements.txt").read_text(), re.MULTILINE
    )
    unused = {"plotly", "python-dateutil"}  # for the dashboard, and for other tools' histories
    assert {line.partition(">")[0].lower() for line in needed} - set(pinned) == unused
