"""Checks a case's quality. One side's function, data or outputs judge both. See docs/quality.md."""

import math
from dataclasses import dataclass, replace

from bot.build.target import Target
from bot.config.quality import Cosine
from bot.errors import BenchmarkError
from bot.results.evidence import Measurement
from bot.results.findings import Finding, LimitState, Verdict
from bot.results.metrics import QUALITY
from bot.stats import scores
from bot.stats.sequential import RERUN_LOOKS
from bot.workloads.workload import Workload

LARGEST = 1e30
Result = tuple[list[Finding], float | None]
"""With the head's score."""


@dataclass(frozen=True)
class QualityCheck:
    workload: Workload
    head: Target
    measurements: list[Measurement]
    """It adds the head's score."""

    def against(self, base: Target) -> list[Finding]:
        return self._reported(base, checks_limit=True)

    def alone(self, checks_limit: bool) -> list[Finding]:
        return self._reported(None, checks_limit)

    def _reported(self, base: Target | None, checks_limit: bool) -> list[Finding]:
        case = self.head.case
        if not self.workload.has_quality(case):
            return []
        self.workload.context.progress(f"Scoring {case.name}", 0.0)
        try:
            findings, value = self._compared(base) if base else self._alone(checks_limit)
        except BenchmarkError as error:
            note = f"`quality` could not be scored. {error}"
            return [Finding(case.name, QUALITY, Verdict.FAILED, note=note)]
        if value is not None:
            self.measurements.append(Measurement(case.name, QUALITY, value, ""))
        return findings

    def _alone(self, checks_limit: bool) -> Result:
        head, settings = self.head, self.head.case.benchmark
        value, limit = self._score(head, head), settings.limits.get(QUALITY)
        if isinstance(settings.quality, Cosine) and settings.quality.against == "base":
            note = f"{head.case.own.name} has no `quality` without a base to be compared with."
            self.workload.context.notes += [note] * checks_limit
            return [], None
        if not checks_limit or limit is None or value >= limit:
            return [], value
        if (value := self._score(head, head, seed=1)) >= limit:
            return [], value
        broken = Finding(head.case.name, QUALITY, Verdict.SLOWER, confirmed=True, head=value)
        return [replace(broken, limit=limit, limit_state=LimitState.BROKEN)], value

    def _compared(self, base: Target) -> Result:
        if not (chosen := self._judge(base)):
            return [], None
        (judge, before), case = chosen, self.head.case
        gate = case.benchmark.threshold_of(QUALITY), case.benchmark.limits.get(QUALITY)

        def pair(seed: int) -> tuple[float, float]:
            return self._score(base, judge, seed), self._score(self.head, judge, seed)

        first = before, self._score(self.head, judge)
        finding = scores.judge(case.name, [first], *gate)
        if finding.verdict is not Verdict.UNCHANGED:
            rerun = [pair(1)]
            if rerun != [first]:
                rerun += map(pair, range(2, RERUN_LOOKS.first + 1))
            finding = scores.judge(case.name, rerun, *gate)
            finding = replace(
                finding, confirmed=finding.verdict in (Verdict.SLOWER, Verdict.FASTER)
            )
        is_replaced = case.proposed or (base.rubric != self.head.rubric and not case.retired)
        return [finding], self._by_its_own() if is_replaced and judge is base else finding.head

    def _judge(self, base: Target) -> tuple[Target, float] | None:
        """The base, so that a change cannot mark its own work, unless it cannot score itself."""
        try:
            return base, self._score(base, base)
        except BenchmarkError as error:
            if not (own := self._as_proposed()):  # the change takes a broken score away
                return None
            value = self._score(base, own)
            self.workload.context.notes.append(
                f"The head's `quality` scored both sides of {self.head.case.own.name}. {error}"
            )
            return own, value

    def _by_its_own(self) -> float | None:
        """What will judge after the merge must work too."""
        self.workload.context.notes.append(
            f"The base's `quality` scored both sides of {self.head.case.own.name}. "
            "The head's applies after the merge."
        )
        own = self._as_proposed()
        return replace(self, head=own)._alone(checks_limit=False)[1] if own else None

    def _as_proposed(self) -> Target | None:
        """The head with the `quality` that it asks for, if any."""
        case = self.head.case
        settings = (case.proposed or case.benchmark).quality
        return replace(self.head, case=case.with_settings(quality=settings)) if settings else None

    def _score(self, target: Target, judge: Target, seed: int = 0) -> float:
        value = self.workload.score(target, judge, seed)
        if math.isnan(value) or abs(value) > LARGEST:
            error = BenchmarkError(f"The score is {value}. Check the outputs that it comes from.")
            raise error.on(target.side)
        return value
