"""Screen, then confirm: when a case has had enough pairs, and its verdict. See docs/method.md."""

import math
from dataclasses import dataclass, field, replace

from bot.results import changes
from bot.results.evidence import Evidence, Pair
from bot.results.findings import MOST_DOUBT, Finding, LimitState, Verdict, unsettled
from bot.results.metrics import DEFAULT_BUDGET, METRICS, Gate
from bot.stats.intervals import Looks
from bot.stats.verdicts import FIRST_LOOK, Stage, is_suspect, judge

FALSE_ALARM = 0.0005
"""For a whole comparison. Half of what is promised, as real noise is not quite normal."""
SCREENING = Stage(Looks(first=FIRST_LOOK), FALSE_ALARM, confirms=False)
RERUN_LOOKS = Looks(first=6)
FEWEST_PAIRS = 2
DEFAULT_BUDGET_PAIRS = 30
OVERTIME, OVERTIME_PAIRS = 3, 10
"""A case in too much doubt to pass may take so many budgets, or pairs if that is more."""


def case_budget(gate: Gate, pair_seconds: float) -> float:
    return gate.budget or max(DEFAULT_BUDGET, DEFAULT_BUDGET_PAIRS * pair_seconds)


@dataclass
class SequentialTest:
    """One case on its way to a verdict, as others add to its evidence."""

    evidence: Evidence
    gate: Gate
    findings: list[Finding] = field(default_factory=list)
    """As of the last look."""
    _looked: dict[Stage, int] = field(default_factory=dict)
    """Once the budget is spent, the number of pairs whose share of the error rate was used."""

    @property
    def pair_seconds(self) -> float:
        evidence = self.evidence
        return evidence.seconds / max(len(evidence.screening) + len(evidence.rerun), 1)

    def is_finished(self, stage: Stage) -> bool:
        count, is_spent = len(self._pairs(stage)), self._is_spent
        # A gross slowdown uses up the budget by being slow, and must still be confirmed.
        fewest = stage.looks.first if stage.confirms else FEWEST_PAIRS
        at_look = stage.looks.includes(count)
        if count < fewest or not (at_look or count == fewest or is_spent):
            return False
        if stage in self._looked and not (at_look and count > self._looked[stage]):
            return False
        findings = self.findings = self._judge(stage, self.gate.metrics)
        undecided = [
            finding.metric
            for finding in findings
            if (finding.gated and finding.verdict is Verdict.INCONCLUSIVE)
            or (is_suspect(finding) and not finding.confirmed)
        ]
        if is_spent and unsettled(findings) and self._has_overtime(count):
            self._looked[stage], is_spent = stage.looks.at_or_after(count)[1], False
        if not stage.confirms:
            # Of two loads, one may have met a cold cache.
            has_suspect = any(is_suspect(f) for f in findings if at_look or not f.floor)
            return is_spent or has_suspect or (at_look and not undecided)
        # Once there is an alert, only the median is worth more time.
        return is_spent or not undecided or (self._has_alert and "latency" not in undecided)

    def conclusion(self, rerun: Stage) -> list[Finding]:
        stage = rerun if len(self.evidence.rerun) >= FEWEST_PAIRS else SCREENING
        findings = self._judge(stage, list(METRICS))
        return [self._annotated(each) for each in findings if each.gated or each.interval]

    @property
    def _is_spent(self) -> bool:
        return self.evidence.seconds >= case_budget(self.gate, self.pair_seconds)

    @property
    def _has_alert(self) -> bool:
        return any(finding.is_alert for finding in self.findings)

    def _has_overtime(self, pairs: int) -> bool:
        budget = case_budget(self.gate, self.pair_seconds)
        return pairs < OVERTIME_PAIRS or self.evidence.seconds < OVERTIME * budget

    def _pairs(self, stage: Stage) -> list[Pair]:
        return self.evidence.rerun if stage.confirms else self.evidence.screening

    def _judge(self, stage: Stage, metrics: list[str]) -> list[Finding]:
        name, pairs = self.evidence.benchmark, self._pairs(stage)
        return [judge(name, pairs, metric, self.gate, stage) for metric in metrics]

    def _annotated(self, finding: Finding) -> Finding:
        unconfirmed = finding.verdict in (Verdict.SLOWER, Verdict.FASTER) and not finding.confirmed
        if not finding.gated or not (unconfirmed or finding.verdict is Verdict.INCONCLUSIVE):
            return finding
        finding = replace(finding, verdict=Verdict.INCONCLUSIVE)
        high = max(finding.interval[1] if finding.interval else math.inf, 0)
        ruled_out = changes.beyond(high, finding.metric)
        note = f"In {self.evidence.seconds:.1f} s, only {ruled_out} was ruled out."
        return replace(finding, note=f"{note} {self._remedy(finding)}")

    def _remedy(self, finding: Finding) -> str:
        if self._has_alert:
            return "Measuring stopped once another metric was confirmed."
        is_cut_short = not self._is_spent or (is_suspect(finding) and not self.evidence.rerun)
        key = "`budget` under [run]" if is_cut_short else "`budget`"
        if finding.limit_state is LimitState.BROKEN:
            return f"It seems to break its limit, which only a rerun can settle. Raise {key}."
        remedy = f"Raise {key}, or the threshold; `laggard calibrate` suggests one."
        if not finding.is_in_doubt:
            return remedy
        needed = changes.beyond(MOST_DOUBT * (finding.bar or 0.0), finding.metric)
        return f"To pass, {needed} must be ruled out. {remedy} A quieter runner helps too."


def rerun_stage(suspects: list[SequentialTest], share: float) -> Stage:
    """The rerun's data is fresh, so only the suspects need share the false-alarm rate."""
    tests = sum(len(suspect.gate.metrics) for suspect in suspects)
    return Stage(RERUN_LOOKS, FALSE_ALARM * share / max(tests, 1), confirms=True)
