"""A scripted model, whose times follow from its file and from how it is served."""

import random

from bot.errors import BenchmarkError, TimedOutError
from bot.results.evidence import Run
from support.scripted import CALL, CALLS, NOISE, Scripted

M = '[[benchmark]]\nname = "m"\nmodel = "m.onnx"\n'


def model(call=1.0, load=0.001, file="m.onnx"):
    """`call` is a multiple of the usual time, and `load` is in seconds."""
    return {file: f"{call} {load}"}


class Served(Scripted):
    def accepts(self, case):
        return True

    def are_same(self, base, head):
        return self._numbers(base) == self._numbers(head)

    def holds_state(self, base, head):
        return False

    def run(self, target, seed=0):
        case, rng, (call, load) = target.case, random.Random(seed), self._numbers(target)
        options = case.benchmark.provider_options.get(case.provider, {})
        if "wrong" in options or not call:
            raise BenchmarkError("It cannot be loaded.").on(target.side)
        if call > 1000:
            raise TimedOutError.after("model", 1).on(target.side)
        call *= CALL * (2 if case.benchmark.optimization == "none" else 1) / (case.threads or 8)
        samples = [call * options.get("cost", 1) * rng.gauss(1, NOISE) for _ in range(CALLS)]
        return Run(samples, [0.0] * CALLS, load * rng.gauss(1, NOISE), call, peak_memory=10**6)

    def _numbers(self, target):
        file = target.root / (target.case.benchmark.model or "m.onnx")
        return list(map(float, file.read_text().split())) if file.exists() else [0, 0]
