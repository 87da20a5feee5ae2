"""Counts wrong verdicts on each device that this machine has, for unchanged and for 6% more work.

python benchmarks/devices.py [webgpu torch ...] [--trials 3]
"""

import argparse
import json
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

import device_work
from speed import LAGGARD

SIDES = {"base": (34, 0), "unchanged": (34, 1), "slower": (36, 0)}
GIT = ("git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com")


def commit_sides(folder, kind):
    subprocess.run([*GIT, "init", "-q"], cwd=folder, check=True)
    for side, (layers, seed) in SIDES.items():
        for name, content in device_work.files(kind, layers, seed).items():
            (folder / name).write_bytes(content)
        for step in (["add", "-A"], ["commit", "-qm", side], ["tag", side]):
            subprocess.run([*GIT, *step], cwd=folder, check=True)


def judge(folder, side):
    """The verdict and the seconds. Whatever else fails the check counts against it."""
    start, file = time.perf_counter(), folder / "report.json"
    file.unlink(missing_ok=True)
    command = [LAGGARD, "compare", "base", side, "--json", file]
    subprocess.run(command, cwd=folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    seconds, report = time.perf_counter() - start, json.loads(file.read_text())
    gated = [finding for finding in report["findings"] if finding["gated"]]
    worst = [
        f for bad in ("failed", "slower", "inconclusive") for f in gated if f["verdict"] == bad
    ]
    verdict = worst[0]["verdict"] if worst else "unchanged"
    if verdict != side:
        print(
            f"  truly {side}:", *(report["notes"] + [str(f) for f in worst or gated]), sep="\n    "
        )
    return verdict, seconds, report


def main(options):
    for kind in options.kinds or device_work.KINDS:
        if reason := device_work.missing(kind):
            print(f"{kind}: skipped, as {reason}.")
            continue
        with tempfile.TemporaryDirectory() as scratch:
            commit_sides(folder := Path(scratch), kind)
            for truth in ("unchanged", "slower") if options.trials else ():
                trials = [judge(folder, truth) for _ in range(options.trials)]
                verdicts, seconds, reports = zip(*trials, strict=True)
                changes = [report["findings"][0]["change"] or 0 for report in reports]
                print(
                    f"{kind} on {', '.join(reports[0]['machine']['gpus']) or 'the CPU'}, {truth}: "
                    f"{len(trials) - verdicts.count(truth)} wrong or undecided of {len(trials)}, "
                    f"{min(changes):+.1%} to {max(changes):+.1%}, "
                    f"{statistics.median(seconds):.1f} s",
                    flush=True,
                )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", help=", ".join(device_work.KINDS))
    parser.add_argument("--trials", type=int, default=3)
    main(parser.parse_args())
