"""Reports from the real decision code, on made-up timings."""

import functools

import numpy as np
import simulation

from bot.results.evidence import Machine
from bot.results.matrix import Job
from bot.results.report import Report

MACHINE = Machine("Linux", "Xeon", 2, 8 * 10**9, [])


def compared(changes, job=None, seed=0, noise=None):
    """`changes` has each benchmark's true change."""
    rng, job, noise = np.random.default_rng(seed), job or Job(), noise or simulation.Noise()
    measures = {
        n: functools.partial(simulation.pair, rng, noise, by, 1) for n, by in changes.items()
    }
    decided = simulation.decide(measures, share=job.share)
    findings = [finding for _, own in decided for finding in own]
    evidence = [own for own, _ in decided]
    return Report("laggard.toml", "a" * 40, "b" * 40, MACHINE, findings, [], evidence, [], job=job)
