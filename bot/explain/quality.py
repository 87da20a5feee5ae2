"""Checks a case's quality. One side's function, data or outputs judge both. See docs/quality.md."""

import math
import statistics
from dataclasses import dataclass, replace

from bot.build.target import Target
from bot.config.quality import needs_base
from bot.errors import BenchmarkError
from bot.results.evidence import Measurement
from bot.results.findings import Finding, LimitState, Verdict
from bot.results.metrics import QUALITY
from bot.stats import scores
from bot.stats.sequential import RERUN_LOOKS
from bot.workloads.workload import Workload

LARGEST = 1e30
STEADY = 1e-5
"""Scores that agree so closely differ only by rounding, as on a GPU."""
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
        if needs_base(settings.quality):
            if checks_limit:
                self._note("{} has no `quality` without a base to be compared with.")
            return [], None
        if not checks_limit or limit is None:
            return [], value
        value = statistics.fmean(score for _, score in self._rerun(head, head))
        if value >= limit:
            return [], value
        broken = Finding(head.case.name, QUALITY, Verdict.SLOWER, confirmed=True, head=value)
        return [replace(broken, limit=limit, limit_state=LimitState.BROKEN)], value

    def _compared(self, base: Target) -> Result:
        if not (judge := self._judge(base)):
            return [], None
        case = self.head.case
        gate = case.benchmark.threshold_of(QUALITY), case.benchmark.limits.get(QUALITY)
        finding = scores.judge(case.name, self._rerun(base, judge), *gate)
        is_replaced = case.proposed or (base.rubric != self.head.rubric and not case.retired)
        return [finding], self._by_its_own() if is_replaced and judge is base else finding.head

    def _rerun(self, base: Target, judge: Target) -> list[tuple[float, float]]:
        """A pass is rerun too, as only another seed shows that it was not luck."""

        def pair(seed: int) -> tuple[float, float]:
            return self._score(base, judge, seed), self._score(self.head, judge, seed)

        first, second = pair(0), pair(1)
        if all(math.isclose(a, b, rel_tol=STEADY) for a, b in zip(first, second, strict=True)):
            return [second]
        return [second, *map(pair, range(2, RERUN_LOOKS.first + 1))]

    def _judge(self, base: Target) -> Target | None:
        """The base, so that a change cannot mark its own work, unless it cannot score itself."""
        try:
            self._score(base, base)
        except BenchmarkError as error:
            if not (own := self._as_proposed()):
                self._note(
                    "The base's `quality` of {} does not work, and the head has none.", error
                )
                return None
            if needs_base(settings := own.case.benchmark.quality):  # or the head would score 1
                own = replace(base, case=base.case.with_settings(quality=settings))
            self._score(base, own)
            self._note("The head's `quality` scored both sides of {}.", error)
            return own
        return base

    def _by_its_own(self) -> float | None:
        """What will judge after the merge must work too."""
        self._note(
            "The base's `quality` scored both sides of {}. The head's applies after the merge."
        )
        own = self._as_proposed()
        return replace(self, head=own)._alone(checks_limit=False)[1] if own else None

    def _as_proposed(self) -> Target | None:
        """The head with the `quality` that it asks for, if any."""
        case = self.head.case
        settings = (case.proposed or case.benchmark).quality
        return replace(self.head, case=case.with_settings(quality=settings)) if settings else None

    def _note(self, text: str, reason: object = "") -> None:
        self.workload.context.notes.append(
            f"{text.format(self.head.case.own.name)} {reason}".strip()
        )

    def _score(self, target: Target, judge: Target, seed: int = 0) -> float:
        value = self.workload.score(target, judge, seed)
        if math.isnan(value) or abs(value) > LARGEST:
            error = BenchmarkError(f"The score is {value}. Check the outputs that it comes from.")
            raise error.on(target.side)
        return value
