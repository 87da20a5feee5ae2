"""Whole-process times: a suite beside asv, a docs-only change, and latency beside a bare loop.

python benchmarks/speed.py suite|docs|latency [--repeats 5] [--models FILE ...]

`suite` needs asv and virtualenv in this environment.
"""

import argparse
import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import workloads

LAGGARD = Path(sys.executable).with_name("laggard")
SUITE = 20
SESSION = """
import os, sys, time, numpy as np, onnxruntime as ort
def load(path):
    options = ort.SessionOptions()
    options.intra_op_num_threads = 1
    session = ort.InferenceSession(path, options)
    return session, {i.name: np.random.rand(*i.shape).astype("f") for i in session.get_inputs()}
"""
ASV_BENCHMARK = f"""{SESSION}
class Suite:
    params = list(range({SUITE}))
    def setup(self, n): self.session, self.feed = load(f"{{os.environ['ASV_ENV_DIR']}}/{{n}}.onnx")
    def time_run(self, n): self.session.run(None, self.feed)
"""
ASV_CONFIG = {
    "version": 1,
    "project": "suite",
    "repo": ".",
    "branches": ["main"],
    "environment_type": "virtualenv",
    "matrix": {"req": {"onnxruntime": []}},
    "build_command": [],
    "install_command": ["/bin/cp -R {build_dir}/models/. {env_dir}"],
    "uninstall_command": [],
}
BARE_LOOP = f"""{SESSION}
session, feed = load(sys.argv[1])
seconds, until = [], time.perf_counter() + 1
while (start := time.perf_counter()) < until or len(seconds) < 5:
    session.run(None, feed)
    seconds.append(time.perf_counter() - start)
print(np.median(seconds[2:]))
"""


def run(folder, *command):
    environment = os.environ | {"ORT_DISABLE_TELEMETRY": "1", "HOME": str(folder)}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    if done.returncode > 1 and "SIGNIFICANTLY" not in done.stdout:
        sys.exit(done.stdout + done.stderr)
    return done.stdout


def timed(folder, *command):
    start = time.perf_counter()
    run(folder, *command)
    return time.perf_counter() - start


def commit(folder):
    run(folder, "git", "init", "-b", "main")
    run(folder, "git", "add", "-A")
    run(folder, "git", "-c", "user.name=b", "-c", "user.email=b@example.com", "commit", "-m", "b")


def configure(folder, models):
    entries = (f'[[benchmark]]\nname = "{i}"\nmodel = "{path}"\n' for i, path in enumerate(models))
    (folder / "laggard.toml").write_text("".join(entries))


def write_suite(folder, seed):
    (folder / "models").mkdir(exist_ok=True)
    for n in range(SUITE):
        layer = workloads.attention if n % 2 else workloads.dense
        model = workloads.model(layer, rows=32 + 4 * n, width=64 + 8 * n, layers=6, seed=seed)
        (folder / f"models/{n}.onnx").write_bytes(model.SerializeToString())
    configure(folder, [f"models/{n}.onnx" for n in range(SUITE)])


def suite(folder, options):
    (folder / "benchmarks").mkdir()
    (folder / "benchmarks/__init__.py").touch()
    (folder / "benchmarks/suite.py").write_text(ASV_BENCHMARK)
    (folder / "asv.conf.json").write_text(json.dumps(ASV_CONFIG))
    for seed in range(2):
        write_suite(folder, seed)
        commit(folder)
    asv = [sys.executable, "-m", "asv"]
    run(folder, *asv, "machine", "--yes")
    commands = {
        "laggard": [LAGGARD, "compare", "HEAD~1", "HEAD"],
        "asv": [*asv, "continuous", "--factor", "1.03", "--interleave-rounds", "HEAD~1", "HEAD"],
    }
    run(folder, *commands["asv"], "--quick")  # builds its environment
    seconds = [[timed(folder, *c) for c in commands.values()] for _ in range(options.repeats)]
    for tool, times in zip(commands, zip(*seconds, strict=True), strict=True):
        low, usual, high = (f(times) / SUITE for f in (min, statistics.median, max))
        print(f"{tool:8} {usual:.2f} s a benchmark, from {low:.2f} to {high:.2f}")


def docs(folder, options):
    if options.models:
        (folder / "models").mkdir()
        copies = [Path(shutil.copy(model, folder / "models")) for model in options.models]
        configure(folder, [copy.relative_to(folder) for copy in copies])
    else:
        write_suite(folder, 0)
    commit(folder)
    (folder / "README.md").write_text("words")
    commit(folder)
    for head in (["HEAD"], []):
        times = [timed(folder, LAGGARD, "compare", "HEAD~1", *head) for _ in range(options.repeats)]
        print(f"head {'committed' if head else 'uncommitted'}: {statistics.median(times):.2f} s")


def latency(folder, options):
    commit(folder)
    for model in options.models:
        configure(folder, [model.absolute()])
        ratios = []
        for _ in range(options.repeats):
            run(folder, LAGGARD, "run", "--json", "run.json")
            ours = json.loads((folder / "run.json").read_text())["measurements"][0]["value"]
            ratios.append(
                ours / float(run(folder, sys.executable, "-c", BARE_LOOP, model.absolute()))
            )
        print(
            f"{model.name}: {ours * 1e3:.3f} ms, {statistics.median(ratios) - 1:+.1%} from a loop"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("benchmark", choices=["suite", "docs", "latency"])
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--models", nargs="+", type=Path, default=[])
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        {"suite": suite, "docs": docs, "latency": latency}[arguments.benchmark](
            Path(scratch), arguments
        )
