"""A made-up kind of benchmark, whole in this file: it reads its timings, and starts no process."""

import random

from bot.errors import BenchmarkError
from bot.results.evidence import Pair, Run
from bot.workloads.workload import Workload

CONFIG = '[[benchmark]]\nname = "m"\ncommand = "scripted m.txt"\nthreshold = "5%"\n'
CALL, CALLS, NOISE = 0.001, 6, 1e-4


def slower(percent, file="m.txt"):
    """The files of a commit whose calls take that much longer than `CALL`."""
    return {file: str(CALL * (1 + percent / 100))}


class Scripted(Workload):
    """`command = "scripted FILE"`, where FILE holds the seconds of a call."""

    def accepts(self, case):
        return (case.benchmark.command or "").startswith("scripted ")

    def pair(self, base, head, index):
        return Pair(self.run(base, 2 * index), self.run(head, 2 * index + 1), seconds=0.1)

    def run(self, target, seed=0):
        file, rng = target.root / target.case.benchmark.command.split()[1], random.Random(seed)
        try:
            seconds = float(file.read_text())
        except (OSError, ValueError):
            raise BenchmarkError("Its script cannot be read.").on(target.side) from None
        samples = [seconds * rng.gauss(1, NOISE) for _ in range(CALLS)]
        return Run(samples, [0.0] * CALLS, peak_memory=1_000_000)

    def share_runtime(self, base, head):
        return True
