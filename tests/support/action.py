"""The action's steps, with the inputs that action.yml gives each. tests/system runs the file."""

import itertools
import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import yaml

from bot.commands.action.__main__ import run_step
from support.github import TOKEN
from support.project import ROOT, Project, as_a_process

ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
STEPS = {step["id"]: step for step in ACTION["runs"]["steps"]}
RUN_IDS = itertools.count(1)


class Job:
    def __init__(self, team, event, env=None, **inputs):
        self.home, self.log, self.code = Path(tempfile.mkdtemp(dir=team.folder)), "", 0
        checkout = self.home / "checkout"
        self.python = sys.executable
        self.clone = Project(checkout) if event.is_bare else team.check_out(event, checkout)
        (self.home / "event").write_text(json.dumps(event.payload))
        (self.home / "output").touch()
        given = {name.replace("_", "-"): str(value) for name, value in inputs.items()}
        defaults = {name: about["default"] for name, about in ACTION["inputs"].items()}
        self.inputs = defaults | {"token": TOKEN} | given
        self.env = os.environ | {
            "GITHUB_EVENT_NAME": event.name,
            "GITHUB_EVENT_PATH": str(self.home / "event"),
            "GITHUB_SHA": event.commit,
            "GITHUB_REF": event.ref,
            "GITHUB_RUN_ID": str(next(RUN_IDS)),
            "GITHUB_REPOSITORY": "o/r",
            "GITHUB_API_URL": team.github.api_url,
            "GITHUB_SERVER_URL": team.github.url,
            "GITHUB_OUTPUT": str(self.home / "output"),
            "GITHUB_STEP_SUMMARY": str(self.home / "summary"),
            **(env or {}),
        }

    @property
    def outputs(self):
        written = re.findall(r"(\S+)<<(\w+)\n(.*)\n\2", (self.home / "output").read_text())
        return {name: value for name, _, value in written}

    @property
    def summary(self):
        return (self.home / "summary").read_text()

    @property
    def report(self):
        return json.loads(Path(self.outputs["report"]).read_text())

    def variables(self, step):
        values = {f"${{{{ inputs.{name} }}}}": value for name, value in self.inputs.items()}
        own = STEPS[step]["env"].items()
        return self.env | {name: values.get(value, str(self.home)) for name, value in own}

    def start(self, step):
        script = STEPS[step]["run"].replace("$LAGGARD_HOME/venv/bin/python", self.python)
        options = {"cwd": self.clone.path, "env": self.variables(step), "text": True}
        return subprocess.Popen(["bash", "-ec", script], stdout=subprocess.PIPE, **options)

    def execute(self, step):
        with self.start(step) as process:
            log = process.stdout.read()
        return process.returncode, log

    def execute_here(self, step):
        with as_a_process(self.clone.path, self.variables(step)) as log:
            code = run_step(STEPS[step]["run"].split()[-1])
        return code, log.getvalue()

    def step(self, name):
        """Whether it passed."""
        code, log = self.execute(name)
        self.code, self.log = code or self.code, self.log + log
        return not code

    def publish_again(self, **inputs):
        """As a later run that measured the same would."""
        self.code, self.env["GITHUB_RUN_ID"] = 0, str(next(RUN_IDS))
        self.inputs |= {name.replace("_", "-"): value for name, value in inputs.items()}
        self.step("publish")
        return self

    def run(self):
        measures = not self.inputs["reports"] and self.step("fetch") and not self.outputs
        is_measured = measures and self.step("measure")
        if is_measured and "suspects" in self.outputs and self.step("fetch-suspects"):
            self.step("confirm")
        is_part = self.inputs["shard"] or self.inputs["runner"]
        if self.inputs["reports"] or ("report" in self.outputs and not is_part):
            self.step("publish")
        print(self.log)  # noqa: T201 - pytest shows it when a test fails
        assert TOKEN not in self.log
        return self


def run(team, event, **inputs):
    return Job(team, event, **inputs).run()
