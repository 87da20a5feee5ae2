"""A made-up kind of benchmark, whole in this file: it reads its timings, and starts no process."""

import random

from bot.errors import BenchmarkError
from bot.results.evidence import Pair, Run
from bot.stats.soak import condense
from bot.workloads.workload import Workload

CONFIG = '[[benchmark]]\nname = "m"\ncommand = "scripted m.txt"\nthreshold = "5%"\n'
CALL, CALLS, NOISE = 0.001, 6, 1e-4
SOAK_CALLS, SOAK_STEPS, MEMORY = 240, 24, 1_000_000
STATEFUL = CONFIG.replace("m.txt", "m.txt state.txt")


def ages(stall=0.0, drift=0.0, leak=0):
    """For `STATEFUL`: seconds added to every 100th call, and to each call, and bytes kept."""
    return {"state.txt": f"{stall} {drift} {leak}"}


def slower(percent, file="m.txt"):
    """The files of a commit whose calls take that much longer than `CALL`."""
    return {file: str(CALL * (1 + percent / 100))}


class Scripted(Workload):
    """`command = "scripted FILE"`, where FILE holds the seconds of a call. See also `ages`."""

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
        return Run(samples, [0.0] * CALLS, peak_memory=MEMORY)

    def holds_state(self, base, head):
        return head.case.benchmark.command.endswith("state.txt")

    def soak(self, base, head, index, seconds):
        runs, memory = [], []
        for seed, target in enumerate((base, head), 2 * index):
            stall, drift, leak = map(float, (target.root / "state.txt").read_text().split())
            call = self.run(target, seed).samples[0]
            samples = [call + drift * n + stall * (n % 100 == 99) for n in range(SOAK_CALLS)]
            runs.append(Run(samples, [], peak_memory=MEMORY))
            memory.append([leak * n for n in range(0, SOAK_CALLS + 1, SOAK_CALLS // SOAK_STEPS)])
        return condense(Pair(*runs, seconds=0.5), memory, SOAK_CALLS)

    def share_runtime(self, base, head):
        return True
