"""What a long history costs: the branch's size, `record`'s time on it, and the dashboard's.

python benchmarks/history.py FOLDER [--commits 1000 10000] [--benchmarks 100] [--repeats 5]

The results are made up, with the noise of real ones. FOLDER keeps each repository for later runs.
"""

import argparse
import hashlib
import random
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from speed import LAGGARD, timed

from bot import config
from bot.compare.workspace import Workspace
from bot.history import record, segments
from bot.history.recent import RecentHistory
from bot.history.store import branch, push, record_file
from bot.host.machine import describe
from bot.process.scratch_and_launchers import open_resources
from bot.results.evidence import Measurement
from bot.results.findings import Finding, Verdict
from bot.results.records import Alert, Record, Shape, State, StoredCase
from bot.results.report import Report

TYPICAL = {
    "latency": 1,
    "mean": 1.02,
    "stddev": 0.05,
    "min": 0.9,
    "max": 1.5,
    "p95": 1.1,
    "p99": 1.3,
    "samples_per_second": 1e5,
    "load_time": 9,
    "first_run": 3,
    "peak_memory": 2e10,
}
GATED = ("latency", "mean", "peak_memory")
START, SLOWDOWN_EVERY = 1_700_000_000, 150


def git(folder, *arguments, data=None):
    done = subprocess.run(["git", *arguments], cwd=folder, input=data, capture_output=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.decode()


def commit_stream(ref, number, files):
    who = f"test <test@example.com> {START + 3600 * number} +0000"
    parts = [f"commit refs/heads/{ref}\ncommitter {who}\ndata 6\nchange\n".encode()]
    for path, content in files.items():
        parts += [f"M 644 inline {path}\ndata {len(content)}\n".encode(), content, b"\n"]
    return b"".join(parts)


def made_up(rng, index, level=0.0):
    scale, wander = 0.002 * (1 + index) * (1 + level), rng.gauss(1, 0.1)
    values = {
        m: float(f"{scale * v * wander * rng.gauss(1, 0.02):.4g}") for m, v in TYPICAL.items()
    }
    changes = {}
    for metric in GATED:
        change, margin = rng.gauss(0, 0.004), rng.uniform(0.004, 0.02)
        changes[metric] = tuple(round(change + side * margin, 4) for side in (0, -1, 1))
    return values | {"model_size": 1e6 * (1 + index)}, changes


def records(commits, cases, machine):
    rng, segment = random.Random(0), segments.segment(cases[0], machine, "")
    controls, levels = [commits[0]] * len(cases), [0.0] * len(cases)
    for number, commit in enumerate(commits[1:], 1):
        slowed = rng.randrange(len(cases)) if number % SLOWDOWN_EVERY == 0 else None
        stored, alerts = {}, []
        for index, case in enumerate(cases):
            values, changes = made_up(rng, index, levels[index] + 0.1 * (index == slowed))
            offsets = dict.fromkeys(GATED, round(levels[index], 4)) | {"peak_memory": 0.0}
            control, verdict = controls[index], Verdict.UNCHANGED
            if index == slowed:
                changes |= dict.fromkeys(("latency", "mean"), (0.1, 0.09, 0.11))
                places = commits[number - 1], *[commit] * 4
                rest = 0.1, Shape.STEP, State.OPEN, segment, offsets["latency"]
                alerts.append(Alert(case.name, "latency", *places, *rest))
                controls[index], verdict = commit, Verdict.SLOWER
                levels[index] += 0.0953
            stored[case.name] = StoredCase(
                verdict, control, "", values, changes, segment, offsets, index == slowed, config.CPU
            )
        when = time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime(START + 3600 * number))
        yield Record(commit, config.DEFAULT_NAME, when, machine, stored, alerts)


def build(remote, count, benchmarks):
    entry = '[[benchmark]]\nname = "model-{0}"\nmodel = "{0}.onnx"\n'
    text = "".join(map(entry.format, range(benchmarks)))
    remote.mkdir(parents=True)
    git(remote, "init", "--bare", "-b", "main")
    files = {config.DEFAULT_NAME: text.encode()}
    main = [commit_stream("main", n, {} if n else files) for n in range(count + 2)]
    git(remote, "fast-import", "--quiet", data=b"".join(main))
    commits = git(remote, "rev-list", "--reverse", "main~1").split()
    machine = describe()
    data = [commit_stream(branch.BRANCH, 0, {branch.MARKER: branch.ABOUT})]
    for number, each in enumerate(records(commits, config.expand(config.parse(text, "")), machine)):
        content, commit = record_file.dump(each), each.commit
        name = f"{commit[:2]}/{commit[2:4]}/{commit}/{hashlib.sha256(content).hexdigest()[:16]}"
        data.append(commit_stream(branch.BRANCH, number, {f"runs/{name}.json": content}))
    git(remote, "fast-import", "--quiet", data=b"".join(data))
    git(remote, "repack", "-adf")


def check_and_store():
    """All of `record` but the measuring."""
    with open_resources(lambda *_: None) as resources:
        workspace = Workspace(resources, Path.cwd())
        (data := record.data_branch(workspace)).fetch()
        history = RecentHistory(workspace, workspace.resolve("HEAD"), data)
        machine, reports = describe(), {}
        for index, case in enumerate(workspace.cases):
            control, (values, changes) = history.controls(case)[0], made_up(random, index)
            empty = Report(workspace.config_path, control, history.line[0], machine, [], [], [], [])
            report = reports.setdefault(control, empty)
            report.measurements.extend(Measurement(case.name, *item, "") for item in values.items())
            report.findings.extend(
                Finding(case.name, metric, Verdict.UNCHANGED, change, (low, high))
                for metric, (change, low, high) in changes.items()
            )
        checked = record.add_to_series(workspace, history, list(reports.values()), workspace.cases)
        assert not any(case.is_control for case in checked.record.cases.values())
        push.store(checked, record.data_branch(workspace))


def seconds_from_a_fresh_clone(remote):
    with tempfile.TemporaryDirectory() as clone:
        git(clone, "clone", "--depth=1", f"file://{remote}", ".")
        start = time.perf_counter()
        subprocess.run([sys.executable, __file__, "--inner", "."], cwd=clone, check=True)
        return time.perf_counter() - start


def dashboard_seconds(remote):
    """To build it from a fresh clone, to show its first screen, and to draw a chart."""
    from playwright.sync_api import sync_playwright

    with tempfile.TemporaryDirectory() as clone, sync_playwright() as driver:
        git(clone, "clone", "--depth=1", f"file://{remote}", ".")
        building = timed(clone, LAGGARD, "dashboard", "site")
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        start = time.perf_counter()
        page.goto(f"file://{clone}/site/index.html")
        link = page.locator("#benchmarks a").first
        link.wait_for()
        shown = time.perf_counter()
        link.click()
        page.get_by_role("button", name="All").wait_for()
        return building, shown - start, time.perf_counter() - shown


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--commits", type=int, nargs="+", default=[1000, 10_000])
    parser.add_argument("--benchmarks", type=int, default=100)
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--inner", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.inner:
        sys.exit(check_and_store())
    for count in options.commits:
        remote = options.folder.resolve() / f"{count}x{options.benchmarks}.git"
        if not remote.exists():
            build(remote, count, options.benchmarks)
        size = int(git(remote, "rev-list", "--disk-usage", "--objects", branch.BRANCH))
        took = statistics.median(seconds_from_a_fresh_clone(remote) for _ in range(options.repeats))
        print(f"{count:,} commits: {took:.2f} s, and {size / 1e6:.1f} MB packed")
        times = dashboard_seconds(remote)
        print(
            "  dashboard: built in {:.1f} s, shown in {:.2f} s, a chart in {:.1f} s".format(*times)
        )
