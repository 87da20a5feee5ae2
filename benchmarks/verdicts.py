"""Counts wrong verdicts on the workloads: each against other weights, and against more layers.

python benchmarks/verdicts.py tiny attention [--trials 40] [--threads 2]
"""

import argparse
import json
import statistics
import tempfile
from collections import Counter
from pathlib import Path

import workloads
from speed import LAGGARD, timed

SIDES = {
    "base": (workloads.BASE_LAYERS, 0),
    "unchanged": (workloads.BASE_LAYERS, 1),
    "slower": (workloads.SLOW_LAYERS, 0),
}


def judge(folder, side):
    """The verdict and the seconds. An alert on any metric would be a comment."""
    options = ["--config", "laggard.toml", "--json", "report.json"]
    seconds = timed(folder, LAGGARD, "compare", "base.onnx", f"{side}.onnx", *options)
    findings = json.loads((folder / "report.json").read_text())["findings"]
    alerts = any(f["gated"] and f["verdict"] == "slower" for f in findings)
    return "slower" if alerts else findings[0]["verdict"], seconds


def main(folder, options):
    config = f'[[benchmark]]\nname = "m"\nmodel = "base.onnx"\nthreads = {options.threads}\n'
    (folder / "laggard.toml").write_text(config)
    for name in options.workloads:
        for side, (layers, seed) in SIDES.items():
            model = workloads.model(*workloads.WORKLOADS[name], layers, seed)
            (folder / f"{side}.onnx").write_bytes(model.SerializeToString())
        for truth in ("unchanged", "slower"):
            verdicts, seconds = zip(
                *(judge(folder, truth) for _ in range(options.trials)), strict=True
            )
            counts = dict(Counter(verdicts))
            print(f"{name}, truly {truth}: {counts}, {statistics.median(seconds):.1f} s")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="+", choices=workloads.WORKLOADS)
    parser.add_argument("--trials", type=int, default=40)
    parser.add_argument("--threads", type=int, default=1)
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), parser.parse_args())
