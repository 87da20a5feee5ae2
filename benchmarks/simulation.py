"""False alarms, power and coverage of the real decision code, on seeded made-up timings.

python benchmarks/simulation.py [--scale 0.1]
"""

import argparse
import functools
import itertools
from dataclasses import dataclass

import numpy as np

from bot.analysis import sequential
from bot.model import Evidence, Gate, Pair, Run, Verdict

THRESHOLD = 0.03
GATE = Gate(THRESHOLD, dict.fromkeys(("latency", "mean", "peak_memory"), THRESHOLD))
TURNS, CALLS, CALL, PAIR_SECONDS = 5, 2, 0.003, 0.14


@dataclass(frozen=True)
class Noise:
    """Standard deviations on the log scale, and chances for each turn."""

    process: float = 0.007
    order: float = 0.005
    call: float = 0.015
    freedom: float = 30
    drift: float = 0.0
    burst: float = 0.0
    switch: float = 0.0


NOISES = {
    "as measured": Noise(),
    "heavy tails": Noise(call=0.03, freedom=2.5),
    "drift": Noise(drift=0.03),
    "bursts": Noise(burst=0.03),
    "two levels": Noise(switch=0.05),
    "process offsets": Noise(process=0.04),
    "all at once": Noise(0.02, 0.01, 0.03, 2.5, 0.03, 0.03, 0.05),
}


def pair(rng, noise, change, share, index):
    """Head is `change` slower on `share` of its calls. No disturbance is flagged as preemption."""
    slots = 2 * TURNS
    level = np.cumsum(rng.normal(0, noise.drift, slots))
    level += np.log(1.4) * (np.cumsum(rng.random(slots) < noise.switch) % 2)
    level += np.log(2) * (rng.random(slots) < noise.burst)
    level = rng.permuted(level.reshape(TURNS, 2), axis=1).T.repeat(CALLS, axis=1)
    level += noise.process * rng.standard_t(noise.freedom, (2, 1))
    level += noise.call * rng.standard_t(noise.freedom, level.shape).clip(-30, 100)
    level[index % 2] += noise.order
    level[1] += np.log1p(change) * (rng.random(TURNS * CALLS) < share)
    memory = rng.normal(5e7, 1e5, 2)
    runs = [
        Run(samples, [], 0.01, 0.01, int(peak), 1)
        for samples, peak in zip((CALL * np.exp(level)).tolist(), memory, strict=True)
    ]
    return Pair(*runs, PAIR_SECONDS)


def compare(rng, noise, changes, share=1.0):
    """One pull request. Returns each benchmark's findings by metric."""
    inquiries = [
        sequential.Inquiry(
            Evidence(str(i)), GATE, functools.partial(pair, rng, noise, change, share)
        )
        for i, change in enumerate(changes)
    ]
    sequential.investigate(inquiries, 3600, lambda: None, lambda *_: None)
    return [{finding.metric: finding for finding in inquiry.findings} for inquiry in inquiries]


def has_alert(findings):
    return any(finding.is_alert for finding in findings.values())


def false_comments(rng, noise, benchmarks, requests):
    return sum(any(map(has_alert, compare(rng, noise, [0] * benchmarks))) for _ in range(requests))


def confirmed(rng, noise, requests, change=2 * THRESHOLD, share=1.0):
    """One slower benchmark in a suite of 20."""
    changes = [change] + [0] * 19
    return sum(has_alert(compare(rng, noise, changes, share)[0]) for _ in range(requests))


def coverage(rng, noise, requests):
    """The share of intervals that hold the true change, and of unchanged cases left undecided."""
    covered = undecided = unchanged = 0
    for change in itertools.islice(itertools.cycle((0, 0.015, 0, 0.045, 0, 0.06)), requests):
        (findings,) = compare(rng, noise, [change])
        low, high = findings["latency"].interval
        covered += low <= change <= high
        if change == 0:
            unchanged += 1
            undecided += any(
                f.gated and f.verdict is Verdict.INCONCLUSIVE for f in findings.values()
            )
    return covered / requests, undecided / unchanged


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scale", type=float, default=1.0, help="multiplies every count")
    parser.add_argument("--noise", nargs="+", choices=NOISES, default=list(NOISES))
    options = parser.parse_args()
    single, suites, slower = (round(count * options.scale) for count in (3000, 150, 200))
    for name in options.noise:
        rng, noise = np.random.default_rng(list(NOISES).index(name)), NOISES[name]
        covered, undecided = coverage(rng, noise, 4 * slower)
        print(
            f"{name:16} false comments: {false_comments(rng, noise, 1, single)} of {single} with 1,"
            f" {false_comments(rng, noise, 200, suites)} of {suites} with 200;"
            f" confirmed {confirmed(rng, noise, slower)} of {slower};"
            f" coverage {covered:.1%}; inconclusive {undecided:.1%}",
            flush=True,
        )


if __name__ == "__main__":
    main()
