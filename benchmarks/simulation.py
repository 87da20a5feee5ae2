"""False alarms, power and coverage of the real decision code, on seeded made-up timings.

python benchmarks/simulation.py [--noise NAME ...] [--suites 1000]
"""

import argparse
import functools
import itertools
from collections import Counter
from dataclasses import dataclass

import numpy as np

from bot.compare.confirm import screen_and_confirm
from bot.compare.rounds import Rounds, Trial
from bot.results.evidence import Pair, Run
from bot.results.findings import Verdict
from bot.results.metrics import Gate

THRESHOLD = 0.03
GATE = Gate(THRESHOLD, dict.fromkeys(("latency", "mean", "peak_memory"), THRESHOLD))
TURNS, CALLS, CALL, PAIR_SECONDS, TICK = 5, 2, 0.003, 0.14, 0.004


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
    preemption: float = 0.0
    """Waits of one scheduler tick, for each second of a call."""


NOISES = {
    "as measured": Noise(),
    "heavy tails": Noise(call=0.03, freedom=2.5),
    "drift": Noise(drift=0.03),
    "bursts": Noise(burst=0.03),
    "two levels": Noise(switch=0.05),
    "process offsets": Noise(process=0.04),
    "preemption": Noise(preemption=40),
    "all at once": Noise(0.02, 0.01, 0.03, 2.5, 0.03, 0.03, 0.05, 40),
}


def pair(rng, noise, change, share, index):
    """Head is `change` slower on `share` of its calls. Only preemption shows in the waits."""
    slots = 2 * TURNS
    level = np.cumsum(rng.normal(0, noise.drift, slots))
    level += np.log(1.4) * (np.cumsum(rng.random(slots) < noise.switch) % 2)
    level += np.log(2) * (rng.random(slots) < noise.burst)
    level = rng.permuted(level.reshape(TURNS, 2), axis=1).T.repeat(CALLS, axis=1)
    level += noise.process * rng.standard_t(noise.freedom, (2, 1))
    level += noise.call * rng.standard_t(noise.freedom, level.shape).clip(-30, 100)
    level[index % 2] += noise.order
    level[1] += np.log1p(change) * (rng.random(TURNS * CALLS) < share)
    seconds = CALL * np.exp(level)
    waits = TICK * rng.poisson(noise.preemption * seconds)
    sides = zip((seconds + waits).tolist(), waits.tolist(), rng.normal(5e7, 1e5, 2), strict=True)
    runs = [Run(samples, waited, 0.01, 0.01, int(peak), 1) for samples, waited, peak in sides]
    return Pair(*runs, PAIR_SECONDS)


def decide(measures, gate=GATE, budget=3600, share=1.0):
    """The evidence and the findings of each benchmark. `measures` make their pairs, by name."""
    gates = {Trial(name, name, measure): gate for name, measure in measures.items()}
    return screen_and_confirm(gates, Rounds(lambda: None, lambda *_: None), budget, share)


def compare(rng, noise, changes, share=1.0):
    """One pull request. Returns each benchmark's findings by metric."""
    measures = [functools.partial(pair, rng, noise, change, share) for change in changes]
    decided = decide({str(index): measure for index, measure in enumerate(measures)})
    return [{finding.metric: finding for finding in findings} for _, findings in decided]


def has_alert(findings):
    return any(finding.is_alert for finding in findings.values())


def false_comments(rng, noise, benchmarks, requests):
    return sum(any(map(has_alert, compare(rng, noise, [0] * benchmarks))) for _ in range(requests))


def confirmed(rng, noise, requests, change=2 * THRESHOLD, share=1.0, others=19):
    """One slower benchmark among unchanged ones."""
    changes = [change] + [0] * others
    return sum(has_alert(compare(rng, noise, changes, share)[0]) for _ in range(requests))


def coverage(rng, noise, requests):
    """The share of intervals that hold the true change, and of unchanged cases left undecided."""
    covered, undecided, unchanged = Counter(), 0, 0
    for change in itertools.islice(itertools.cycle((0, 0.015, 0, 0.045, 0, 0.06)), requests):
        (findings,) = compare(rng, noise, [change])
        for metric in ("latency", "mean"):
            low, high = findings[metric].interval
            covered[metric] += low <= change <= high
        if change == 0:
            unchanged += 1
            undecided += any(
                f.gated and f.verdict is Verdict.INCONCLUSIVE for f in findings.values()
            )
    return min(covered.values()) / requests, undecided / unchanged


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--singles", type=int, default=2000, help="requests with 1 benchmark")
    parser.add_argument("--suites", type=int, default=20, help="requests with 200 benchmarks")
    parser.add_argument("--slower", type=int, default=100, help="requests with a slowdown")
    parser.add_argument("--noise", nargs="+", choices=NOISES, default=list(NOISES))
    options = parser.parse_args()
    single, suites, slower = options.singles, options.suites, options.slower
    for name in options.noise:
        rng, noise = np.random.default_rng(list(NOISES).index(name)), NOISES[name]
        covered, undecided = coverage(rng, noise, 4 * slower)
        print(
            f"{name:16} false comments: {false_comments(rng, noise, 1, single)} of {single} with 1,"
            f" {false_comments(rng, noise, 200, suites)} of {suites} with 200;"
            f" confirmed {confirmed(rng, noise, slower)} of {slower};"
            f" one call in five {confirmed(rng, noise, slower, 0.5, 0.2, others=0)} of {slower};"
            f" coverage {covered:.1%}; inconclusive {undecided:.1%}",
            flush=True,
        )


if __name__ == "__main__":
    main()
