"""Time `laggard merge` on 1,000 cases in 50 shards, as a whole process.

The reports are copies of one real comparison, renamed, so they have its size and its samples.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

from bot.commands import demo
from bot.formats import report_file
from bot.process.scratch_and_launchers import open_resources
from bot.results.matrix import Job
from bot.results.report import Report

LAGGARD = Path(sys.executable).with_name("laggard")


def shard_of(report: Report, shard: int, shards: int, cases: int) -> Report:
    def copies(items: list) -> list:
        names = (f"case-{number}" for number in range(shard - 1, cases, shards))
        return [replace(item, benchmark=name) for name in names for item in items]

    return replace(
        report,
        findings=copies(report.findings),
        measurements=copies(report.measurements),
        evidence=copies(report.evidence),
        job=Job(shard, shards),
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1000)
    parser.add_argument("--shards", type=int, default=50)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--report", type=Path, help="of one case. Default: the demo's slowdown")
    options = parser.parse_args()
    if options.report:
        report = report_file.load(options.report)
    else:
        with open_resources(lambda _step, _done: None) as resources:
            report = demo.record_project(resources, resources.scratch / "site")[1]
    with tempfile.TemporaryDirectory() as scratch:
        files = [Path(scratch, f"{shard}.json") for shard in range(1, options.shards + 1)]
        for shard, file in enumerate(files, 1):
            file.write_bytes(
                report_file.dump(shard_of(report, shard, options.shards, options.cases))
            )
        merged, seconds = Path(scratch, "merged.json"), []
        for _ in range(options.runs):
            start = time.perf_counter()
            done = subprocess.run(
                [LAGGARD, "merge", *files, "--json", merged], stdout=subprocess.DEVNULL
            )
            seconds.append(time.perf_counter() - start)
            assert done.returncode == report.exit_code
        assert len(report_file.load(merged).evidence) == options.cases
        size = sum(map(os.path.getsize, files))
    print(
        f"{options.cases:,} cases, {options.shards} shards, {size / 1e6:.0f} MB: median "
        f"{statistics.median(seconds):.2f} s, from {min(seconds):.2f} to {max(seconds):.2f}"
    )


if __name__ == "__main__":
    main()
