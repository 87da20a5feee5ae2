"""Every command's time and peak memory, at a usual size and at ten times that.

python benchmarks/scaling.py FOLDER [--scales 1 10] [--groups models files stored]

FOLDER keeps the made-up data branches of history.py for later runs.
"""

import argparse
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import history
import workloads
from speed import LAGGARD, commit, configure, run

MODELS, CALIBRATED, COMMITS, BENCHMARKS, SHARDS = 10, 2, 1000, 20, 4
# A child's peak memory starts at its parent's size, so the parent has to be a small process.
STOPWATCH = """
import resource, subprocess, sys
done = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL)
print(done.returncode, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measure(folder, size, *arguments):
    start = time.perf_counter()
    answer = subprocess.check_output(
        [sys.executable, "-S", "-c", STOPWATCH, LAGGARD, *arguments], cwd=folder
    )
    seconds, (status, peak) = time.perf_counter() - start, map(int, answer.split())
    assert status == 0, arguments
    command = " ".join(arguments[:3])
    print(f"{command:36} {size:22} {seconds:6.2f} s {peak / 1e3:6.0f} MB", flush=True)


def write_models(folder, count, seed):
    for n in range(count):
        layer = workloads.attention if n % 3 else workloads.dense
        model = workloads.model(layer, rows=96, width=96 + 8 * (n % 10), layers=8, seed=seed)
        (folder / f"{n}.onnx").write_bytes(model.SerializeToString())


def models(folder, scale, _kept):
    count = MODELS * scale
    size = f"{count} models"
    write_models(folder, count, 0)
    commit(folder)
    measure(folder, size, "init")
    (folder / ".gitignore").write_text("*.json")
    commit(folder)
    (folder / "README.md").write_text("words")
    commit(folder)
    measure(folder, size, "compare", "HEAD~1", "HEAD")
    measure(folder, size, "run")
    write_models(folder, count, 1)
    measure(folder, size, "compare", "HEAD", "--json", "compared.json")
    measure(folder, size, "show", "compared.json")
    commit(folder)
    measure(folder, size, "record", "--json", "recorded.json")
    measure(folder, size, "publish", "recorded.json")
    configure(folder, [f"{n}.onnx" for n in range(CALIBRATED * scale)])
    measure(folder, f"{CALIBRATED * scale} models", "calibrate")


def files(folder, scale, _kept):
    rng, count = random.Random(scale), COMMITS * scale
    run(folder, "git", "init", "-b", "main")
    stream = b"".join(history.commit_stream("main", number, {}) for number in range(count))
    history.git(folder, "fast-import", "--quiet", data=stream)
    rows = [
        (each, f"model-{n}", round((1 + n) * rng.gauss(1, 0.01) * (1 + index // 500 % 2 / 10), 4))
        for index, each in enumerate(history.git(folder, "rev-list", "--reverse", "main").split())
        for n in range(BENCHMARKS)
    ]
    lines = "".join("{},{},{},ms\n".format(*row) for row in rows)
    (folder / "history.csv").write_text(f"commit,benchmark,value,unit\n{lines}")
    for command in ("show", "replay", "import"):
        measure(folder, f"{len(rows):,} rows", command, "history.csv")
    for session in range(SHARDS):
        entries = [
            {"name": f"test_{n}", "stats": {"data": [rng.uniform(1, 2) for _ in range(500)]}}
            for n in range(100 * scale)
        ]
        (folder / f"{session}.json").write_text(json.dumps({"benchmarks": entries}))
    measure(folder, f"{50_000 * scale:,} samples", "show", "0.json")
    measure(folder, f"{SHARDS} such files", "merge", *(f"{n}.json" for n in range(SHARDS)))


def stored(folder, scale, kept):
    count = COMMITS * scale
    if not (remote := kept / f"{count}x100.git").exists():
        history.build(remote, count, 100)
    run(folder, "git", "clone", "--depth=1", f"file://{remote}", ".")
    for command in ("replay", "dashboard"):
        measure(folder, f"{count:,} commits of 100", command)


if __name__ == "__main__":
    groups = {group.__name__: group for group in (models, files, stored)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scales", type=int, nargs="+", default=[1, 10])
    parser.add_argument("--groups", nargs="+", choices=groups, default=list(groups))
    options = parser.parse_args()
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    for name in options.groups:
        for scale in options.scales:
            with tempfile.TemporaryDirectory() as scratch:
                groups[name](Path(scratch), scale, options.folder.resolve())
