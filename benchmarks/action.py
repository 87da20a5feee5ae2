"""What the action adds to the measuring, on a runner that has run it before.

PYTHONPATH=tests python benchmarks/action.py [REPEATS]

Each repeat runs the action's steps for a pull request with new weights and no slowdown, against
the loopback GitHub, and then `laggard compare` on the same two commits.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

from support import models
from support.action import Job
from support.github import GitHub
from support.project import CONFIG, LAGGARD, ROOT
from support.team import Team


def timed(function, *arguments, **options):
    started = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - started


def one_job(team, event):
    job = Job(team, event)
    runner = {"RUNNER_OS": "Linux", "RUNNER_TEMP": job.home, "RUNNER_TOOL_CACHE": team.folder}
    env = job.env | runner | {"GITHUB_ACTION_PATH": ROOT, "LAGGARD_PYTHON": sys.executable}
    install = ["bash", ROOT / ".github/scripts/install.sh"]
    seconds = {"install": timed(subprocess.run, install, env=env | {"GITHUB_OUTPUT": os.devnull})}
    job.python = str(next(job.home.glob("laggard.*/venv/bin/python")))
    seconds |= {step: timed(job.step, step) for step in ("fetch", "measure", "publish")}
    assert job.outputs["verdict"] == "unchanged", job.log
    compare = [LAGGARD, "compare", team.first.commit, event.commit]
    alone = timed(subprocess.run, compare, cwd=team.project.path, capture_output=True, check=True)
    return seconds | {"compare": alone, "added": sum(seconds.values()) - alone}


def main(folder, repeats):
    with GitHub(folder / "github") as github:
        team = Team(folder, github)
        team.first = team.push({"laggard.toml": CONFIG, "m.onnx": models.dense()})
        event, times = team.pull_request(1, {"m.onnx": models.dense(1)}), defaultdict(list)
        one_job(team, event)  # fills the cache
        for _ in range(repeats):
            for name, seconds in one_job(team, event).items():
                times[name].append(seconds)
    for name, values in times.items():
        print(f"{name:8} {statistics.median(values):5.2f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), int(sys.argv[1]) if sys.argv[1:] else 5)
