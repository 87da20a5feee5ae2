"""Why a case got slower, from a profile of each side."""

from dataclasses import dataclass, replace

from bot.build.target import Target
from bot.errors import BenchmarkError
from bot.explain import (
    cause_wording,
    model_or_runtime,
    node_names,
    operators,
    outputs_and_placement,
)
from bot.explain.added_time import Gain
from bot.results.explanation import Doubt
from bot.results.findings import Finding, worst_first
from bot.results.profile import Profile
from bot.workloads.workload import Workload

TIMED_BY_PROFILE = ("latency", "mean", "p95", "p99")


@dataclass(frozen=True)
class Explainer:
    workload: Workload
    base: Target
    head: Target

    def explain(self, findings: list[Finding], has_time: bool = True) -> list[Finding]:
        case, context = self.head.case, self.workload.context
        findings = outputs_and_placement.check(findings, self.workload, self.base, self.head)
        if not self.workload.has_profile(case) or not any(map(_is_slower, findings)):
            return findings
        if not has_time:
            context.notes.append(f"{case.name} was not profiled: the run's time was up.")
            return findings
        context.progress(f"Explaining {case.name}", 0.0)
        steps = {"profiled": self._with_operators, "run on both runtimes": self._with_split}
        for done, step in steps.items():
            try:
                findings = step(findings)
            except (BenchmarkError, OSError) as error:  # the verdict stands without its cause
                context.notes.append(f"{case.name} could not be {done}. {error}")
        return [replace(finding, why=cause_wording.why(finding)) for finding in findings]

    def _with_operators(self, findings: list[Finding]) -> list[Finding]:
        profiled = (*TIMED_BY_PROFILE, *self.head.case.reported[:1])
        timed = [f for f in worst_first(findings) if _is_slower(f) and f.metric in profiled]
        if timed:
            found = self._account(timed[0], frozenset())
            if found.explanation.doubt is Doubt.NOISE:
                found = self._account(timed[0], found.suspects, again=True)
            return [found.attach(finding) if finding in timed else finding for finding in findings]
        if not self.workload.profiles_its_samples:
            return findings
        untimed = operators.untimed(*self._profiles())
        return [replace(f, explanation=untimed) if _is_slower(f) else f for f in findings]

    def _account(
        self, slower: Finding, suspects: frozenset[str], again: bool = False
    ) -> operators.Account:
        base, head = self._profiles(again)
        by_mean, change = slower.metric in TIMED_BY_PROFILE[1:], slower.change or 0.0
        if usual := slower.base if self.workload.profiles_its_samples else None:
            increase = usual * change
        else:  # If inference made a whole command slower, it grew by at least the same fraction.
            gain = Gain.of(base.calls, head.calls, by_mean)
            increase = max(gain.change, gain.base * change)
        if not increase:
            raise BenchmarkError("The calls in its profile took no time.")
        return operators.account(
            base, head, increase, usual=usual, by_mean=by_mean, suspects=suspects
        )

    def _profiles(self, again: bool = False) -> list[Profile]:
        graphs = map(self.workload.graph, (self.base, self.head))
        found = self.workload.profiles(self.base, self.head, again)
        return list(map(node_names.annotate, found, graphs))

    def _with_split(self, findings: list[Finding]) -> list[Finding]:
        slower = list(filter(_is_slower, findings))
        splits = model_or_runtime.splits(slower, self.workload, self.base, self.head)
        return [replace(finding, split=splits.get(finding.metric)) for finding in findings]


def _is_slower(finding: Finding) -> bool:
    return finding.is_slowdown and bool(finding.base and finding.change and finding.change > 0)
