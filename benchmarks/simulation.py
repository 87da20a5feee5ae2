"""False alarms, power and coverage of the real decision code, on seeded made-up timings.

python benchmarks/simulation.py [--noise NAME ...] [--suites 1000]
"""

import argparse
import functools
import itertools
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from bot import config
from bot.compare.confirm import screen_and_confirm
from bot.compare.rounds import Rounds, Trial
from bot.results.evidence import UNKNOWN_MACHINE, Pair, Phase, Run
from bot.results.findings import Verdict
from bot.results.metrics import PHASES
from bot.results.report import Report
from bot.stats.soak import condense

THRESHOLD = 0.03
(CASE,) = config.expand(config.parse('[[benchmark]]\nname = "m"\nmodel = "m"', "laggard.toml"))
GATE, GENERATION_GATE = CASE.gate, replace(CASE, phases=PHASES).gate
LOADS, LOAD_NOISE, COLD_CHANCE, COLD_FACTOR = (0.01, 0.4, 5.0), 0.1, 0.05, 5
TURNS, CALLS, CALL, PAIR_SECONDS, TICK = 5, 2, 0.003, 0.14, 0.004
FOLD = np.pi / 2 / np.log(2)
SOAK_TURNS, SOAK_STEPS, SOAK_SECONDS, PAGE = 408, 24, 5.0, 4096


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
    size: int = 1
    """The model's. A large one's peak is a tenth higher in two processes of three."""


NOISES = {
    "as measured": Noise(),
    "heavy tails": Noise(call=0.03, freedom=2.5),
    "drift": Noise(drift=0.03),
    "bursts": Noise(burst=0.03),
    "two levels": Noise(switch=0.05),
    "process offsets": Noise(process=0.04),
    "preemption": Noise(preemption=40),
    "all at once": Noise(0.02, 0.01, 0.03, 2.5, 0.03, 0.03, 0.05, 40),
    "large model": Noise(order=0.045, size=300_000_000),
}


def pair(rng, noise, change, share, index, turns=TURNS):
    """Head is `change` slower on `share` of its calls. Only preemption shows in the waits."""
    slots = 2 * turns
    # A machine's speed wanders within bounds, so here the walk is folded back at a factor of 2.
    walk = np.cumsum(rng.normal(0, noise.drift, slots))
    level = np.arcsin(np.sin(walk * FOLD)) / FOLD
    level += np.log(1.4) * (np.cumsum(rng.random(slots) < noise.switch) % 2)
    level += np.log(2) * (rng.random(slots) < noise.burst)
    level = rng.permuted(level.reshape(turns, 2), axis=1).T.repeat(CALLS, axis=1)
    level += noise.process * rng.standard_t(noise.freedom, (2, 1))
    level += noise.call * rng.standard_t(noise.freedom, level.shape).clip(-30, 100)
    level[index % 2] += noise.order
    level[1] += np.log1p(change) * (rng.random(turns * CALLS) < share)
    seconds = CALL * np.exp(level)
    waits = TICK * rng.poisson(noise.preemption * seconds)
    peaks = rng.normal(5e7, 1e5, 2) * (rng.choice([1, 1.1, 1.1], 2) if noise.size > 1 else 1)
    sides = zip((seconds + waits).tolist(), waits.tolist(), peaks, strict=True)
    runs = [Run(own, waited, 0.01, 0.01, int(peak), noise.size) for own, waited, peak in sides]
    return Pair(*runs, PAIR_SECONDS)


def loaded(rng, noise, seconds, index):
    """An unchanged pair whose loads and first calls take that long, or far longer when cold."""

    def start():
        is_cold = rng.random() < COLD_CHANCE
        return seconds * rng.lognormal(0, LOAD_NOISE) * (COLD_FACTOR if is_cold else 1)

    made = pair(rng, noise, 0, 1.0, index)
    runs = (replace(run, load_time=start(), first_run=start()) for run in (made.base, made.head))
    return Pair(*runs, made.seconds)


def generated(rng, noise, index):
    """An unchanged pair whose samples have two phases, each with noise of its own."""
    pairs, runs = [pair(rng, noise, 0, 1.0, index) for _ in PHASES], []
    for parts in zip(*((each.base, each.head) for each in pairs), strict=True):
        samples, waits = np.sum([(part.samples, part.waits) for part in parts], axis=0).tolist()
        phases = {name: Phase(p.samples, p.waits) for name, p in zip(PHASES, parts, strict=True)}
        runs.append(replace(parts[0], samples=samples, waits=waits, phases=phases))
    return Pair(*runs, PAIR_SECONDS)


@dataclass(frozen=True)
class State:
    """What a side does only after many calls."""

    stall: float = 0.0
    """The calls' worth of time that every 300th takes more."""
    ageing: float = 0.0
    """How much slower the last call of a soak is than the first."""
    kept: int = 0
    """Bytes a call, up to a `limit`."""
    limit: float = np.inf


STEADY = State()
UNCHANGED = [STEADY, State(stall=300), State(ageing=1), State(kept=1000), State(0, 0, 1000, 2e5)]


def soak(rng, noise, states, index, _seconds):
    """`states` are the base's and the head's. Allocators add a few pages at random."""
    plain, calls = pair(rng, noise, 0, 1.0, index, SOAK_TURNS), np.arange(SOAK_TURNS * CALLS)
    runs, memory = [], []
    for run, state in zip((plain.base, plain.head), states, strict=True):
        factor = 1 + state.ageing * calls / len(calls) + state.stall * (calls % 300 == 299)
        samples = (np.array(run.samples) - run.waits) * factor + run.waits
        kept = np.minimum(state.kept * np.linspace(0, len(calls), SOAK_STEPS + 1), state.limit)
        runs.append(Run(samples.tolist(), run.waits, peak_memory=run.peak_memory + int(kept[-1])))
        memory.append((kept + PAGE * np.cumsum(rng.poisson(0.2, len(kept)))).astype(int).tolist())
    return condense(Pair(*runs, SOAK_SECONDS), memory, len(calls))


def stateful(rng, noise, base, head, gate=GATE, budget=3600):
    """The report on a benchmark whose short pairs show no change."""
    soaker = functools.partial(soak, rng, noise, (base, head))
    return report(functools.partial(pair, rng, noise, 0, 1.0), gate, budget, soaker)


def report(measure, gate=GATE, budget=3600, soaker=None):
    """On a pull request with one benchmark."""
    ((evidence, findings),) = decide({"f": measure}, gate, budget, soaker=soaker)
    return Report("", "base", "head", UNKNOWN_MACHINE, findings, [], [evidence], [])


def failed_checks(rng, noise, requests):
    """Of so many unchanged pull requests of each kind, those with an exit code other than 0."""
    failed, kinds = Counter(), zip(itertools.cycle(UNCHANGED), itertools.cycle(LOADS))
    for state, seconds in itertools.islice(kinds, requests):
        reports = {
            "loading": report(functools.partial(loaded, rng, noise, seconds)),
            "generating": report(functools.partial(generated, rng, noise), GENERATION_GATE),
            "soaked": stateful(rng, noise, state, state),
        }
        failed.update({kind: int(each.exit_code != 0) for kind, each in reports.items()})
    return failed


def decide(measures, gate=GATE, budget=3600, share=1.0, soaker=None):
    """The evidence and the findings of each benchmark. `measures` make their pairs, by name."""
    gates = {Trial(name, name, measure): gate for name, measure in measures.items()}
    soakers = dict.fromkeys(gates, soaker) if soaker else {}
    return screen_and_confirm(gates, Rounds(lambda: None, lambda *_: None), budget, share, soakers)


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
    parser.add_argument("--checks", type=int, default=1000, help="unchanged ones of each kind")
    parser.add_argument("--noise", nargs="+", choices=NOISES, default=list(NOISES))
    options = parser.parse_args()
    single, suites, slower = options.singles, options.suites, options.slower
    checks = options.checks
    for name in options.noise:
        rng, noise = np.random.default_rng(list(NOISES).index(name)), NOISES[name]
        covered, undecided = coverage(rng, noise, 4 * slower)
        print(
            f"{name:16} false comments: {false_comments(rng, noise, 1, single)} of {single} with 1,"
            f" {false_comments(rng, noise, 200, suites)} of {suites} with 200;"
            f" failed checks: {dict(failed_checks(rng, noise, checks))} of {checks} each;"
            f" confirmed {confirmed(rng, noise, slower)} of {slower};"
            f" one call in five {confirmed(rng, noise, slower, 0.5, 0.2, others=0)} of {slower};"
            f" coverage {covered:.1%}; inconclusive {undecided:.1%}",
            flush=True,
        )


if __name__ == "__main__":
    main()
