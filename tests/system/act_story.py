"""A team's week with the real action.yml. test_act.py runs this in a network namespace."""

import json
import os
import subprocess
import sys
from pathlib import Path

from support import models
from support.github import LOGIN, TOKEN, GitHub
from support.project import CONFIG, ROOT, Project
from support.team import Team

CHECK_OUT = f"""
      - name: Check out as actions/checkout does
        run: |
          git init -q . && git remote add origin "$GITHUB_SERVER_URL/o/r"
          git -c http.extraheader="{LOGIN}" fetch -q --depth=1 origin "$GITHUB_SHA"
          git checkout -q --detach "$GITHUB_SHA"
"""
KEEP_OUTPUTS = """
      - if: always()
        env:
          OUTPUTS: ${{ toJSON(steps.laggard.outputs) }}
        run: echo "$OUTPUTS" > "$OUT/outputs"
"""
SNAPSHOT = "(env | grep -v ^GITHUB_ | sort; find . -type f -exec cksum {} + | sort)"
ONE_JOB = f"""
on: [push, pull_request]
jobs:
  benchmark:
    runs-on: self-hosted
    steps: {CHECK_OUT}
      - run: {SNAPSHOT} > "$OUT/before"
      - id: laggard
        uses: example/laggard@main
        with:
          wheels: WHEELS
      - if: always()
        run: {SNAPSHOT} > "$OUT/after" {KEEP_OUTPUTS}
"""
# A folder stands in for the artifact actions, which act would have to download.
MATRIX = f"""
on: pull_request
jobs:
  measure:
    runs-on: self-hosted
    strategy:
      matrix:
        shard: [1, 2, 3]
    steps: {CHECK_OUT}
      - id: laggard
        uses: example/laggard@main
        with:
          wheels: WHEELS
          shard: ${{{{ matrix.shard }}}}/3
      - run: install -D "${{{{ steps.laggard.outputs.report }}}}" "$OUT/reports/$$/report.json"
  publish:
    needs: measure
    runs-on: self-hosted
    steps:
      - id: laggard
        uses: example/laggard@main
        with:
          wheels: WHEELS
          reports: ${{{{ env.OUT }}}}/reports {KEEP_OUTPUTS}
"""
# Each side's export looks for the token in itself and in every ancestor up to the runner.
EXPORT = f"""
pid=$$
until [ "$(cat /proc/$pid/comm)" = act ]; do
  if grep -aq {TOKEN} /proc/$pid/environ /proc/$pid/cmdline; then exit 9; fi
  pid=$(awk '/^PPid/ {{ print $2 }}' /proc/$pid/status)
done
cp source.bin m.onnx
"""


def act(team, event, action, workflow):
    """The job's success, and the action's outputs."""
    out = team.folder / f"{event.name}-{event.commit}"
    Project(out).write({"workflow.yml": workflow, "event.json": json.dumps(event.payload)})
    team.project.git("checkout", "--detach", event.commit)
    variables = {
        "GITHUB_REPOSITORY": "o/r",
        "GITHUB_API_URL": team.github.api_url,
        "GITHUB_SERVER_URL": team.github.url,
        "GITHUB_REF": event.ref,
        "OUT": out,
        "SHA_REF": event.commit,
    }
    command = [
        *("act", event.name, "-W", out / "workflow.yml", "-e", out / "event.json"),
        *("-P", "self-hosted=-self-hosted", "--action-offline-mode", "--no-cache-server"),
        *("--artifact-server-addr", "127.0.0.1", "--container-daemon-socket", "-"),
        *("--local-repository", f"example/laggard@main={action}", "-s", f"GITHUB_TOKEN={TOKEN}"),
        *(f"--env={name}={value}" for name, value in variables.items()),
    ]
    environment = os.environ | {
        "ACT_DISABLE_VERSION_CHECK": "1",
        "DOCKER_HOST": f"unix://{team.folder}/absent.sock",
        "XDG_CACHE_HOME": str(team.folder / "cache"),
        "XDG_CONFIG_HOME": str(team.folder / "config"),
    }
    passed = subprocess.run(command, cwd=team.project.path, env=environment).returncode == 0
    if (out / "before").exists():
        assert (out / "before").read_text() == (out / "after").read_text()
    return passed, json.loads((out / "outputs").read_text())


def main(folder, wheels):
    action = Project(folder / "action")
    tracked = (
        Project(ROOT).git("ls-files", "--cached", "--others", "--exclude-standard").split("\n")
    )
    action.write({path: (ROOT / path).read_bytes() for path in tracked if (ROOT / path).exists()})
    with GitHub(folder / "github") as github:
        team = Team(folder, github)

        def job(event, workflow=ONE_JOB):
            passed, outputs = act(team, event, action.path, workflow.replace("WHEELS", str(wheels)))
            return passed, outputs["verdict"]

        files = {"laggard.toml": CONFIG + 'setup = "sh export.sh"', "export.sh": EXPORT}
        first = team.push({**files, "source.bin": models.dense(), "bot/__init__.py": "1/0"})
        assert job(first) == (True, "added")

        assert job(team.pull_request(1, {"source.bin": models.slow()})) == (False, "slower")
        (body,) = github.bodies(1)
        assert "slower, confirmed by a rerun" in body

        assert job(team.pull_request(1, {"source.bin": models.dense(1)})) == (True, "unchanged")
        (body,) = github.bodies(1)
        assert "Resolved" in body

        merged = team.push({"source.bin": models.slow()})
        github.merge(3, merged.commit)
        assert job(merged) == (False, "slower")
        assert len(github.bodies(3)) == 1
        assert {record["commit"] for record in team.remote.records()} == {
            first.commit,
            merged.commit,
        }

        three = "".join(CONFIG.replace('"m', f'"{name}') for name in "abc")
        team.push({"laggard.toml": three} | {f"{name}.onnx": models.dense() for name in "abc"})
        event = team.pull_request(4, {"a.onnx": models.slow(), "c.onnx": models.slow()})
        assert job(event, MATRIX) == (False, "slower")
        (body,) = github.bodies(4)
        assert "2 slower · 1 unchanged" in body


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
