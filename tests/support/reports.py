"""Reports from the real decision code, on made-up timings."""

import functools

import numpy as np
import simulation

from bot.results.evidence import Evidence, Machine
from bot.results.matrix import Job
from bot.results.report import Report
from bot.stats import sequential

MACHINE = Machine("Linux", "Xeon", 2, 8 * 10**9, [])


def compared(changes, job=None, seed=0, noise=None):
    """`changes` has each benchmark's true change."""
    rng, job, noise = np.random.default_rng(seed), job or Job(), noise or simulation.Noise()
    inquiries = [
        sequential.Inquiry(
            Evidence(name), simulation.GATE, functools.partial(simulation.pair, rng, noise, by, 1)
        )
        for name, by in changes.items()
    ]
    sequential.investigate(inquiries, 3600, lambda: None, lambda *_: None, job.share)
    findings = [finding for inquiry in inquiries for finding in inquiry.findings]
    evidence = [inquiry.evidence for inquiry in inquiries]
    return Report("laggard.toml", "a" * 40, "b" * 40, MACHINE, findings, [], evidence, [], job=job)
