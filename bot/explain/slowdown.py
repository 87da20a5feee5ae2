"""Why a case got slower, from a profile of each side."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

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
from bot.explain.code import lines
from bot.results.evidence import Pair
from bot.results.explanation import Doubt, Explanation
from bot.results.findings import Finding, worst_first
from bot.results.profile import Profile
from bot.workloads.workload import Workload

TIMED_BY_PROFILE = ("latency", "mean", "p95", "p99")
QUEUEING = 0.25
"""Past this slowdown, that of one call need not be as large as that of several callers."""


@dataclass(frozen=True)
class Explainer:
    workload: Workload
    base: Target
    head: Target
    soaks: Sequence[Pair] = field(default=(), kw_only=True)
    """Those that confirmed the findings, if soaks did."""

    def explain(self, findings: list[Finding], has_time: bool = True) -> list[Finding]:
        case, context = self.head.case, self.workload.context
        findings = outputs_and_placement.check(findings, self.workload, self.base, self.head)
        # A profile of the first calls would not show what only a soak does.
        has_operators = self.workload.has_profile(case) and not self.soaks
        can_tell = has_operators or self.workload.has_stacks(case)
        if not can_tell or not any(map(_is_slower, findings)):
            return findings
        if not has_time:
            context.notes.append(f"{case.name} was not profiled: the run's time was up.")
            return findings
        context.progress(f"Explaining {case.name}", 0.0)
        steps = {"profiled by line": self._with_lines}
        steps |= {"profiled": self._with_operators, "run on both runtimes": self._with_split}
        steps["profiled while loading"] = self._with_stage
        for done, step in steps.items():
            try:
                findings = step(findings)
            except (BenchmarkError, OSError) as error:  # the verdict stands without its cause
                context.notes.append(f"{case.name} could not be {done}. {error}")
        return [replace(finding, why=cause_wording.why(finding)) for finding in findings]

    def _with_lines(self, findings: list[Finding]) -> list[Finding]:
        profiler = functools.partial(self.workload.stacks, self.base, self.head)
        return lines.explain(findings, list(filter(_is_slower, findings)), profiler, self.soaks)

    def _with_operators(self, findings: list[Finding]) -> list[Finding]:
        if not (self.workload.has_profile(self.head.case) or lines.is_in_runtime(findings)):
            return findings
        profiled = (*TIMED_BY_PROFILE, *self.head.case.reported[:1])
        timed = [f for f in worst_first(findings) if _is_slower(f) and f.metric in profiled]
        if self.head.case.phases and (by_phase := self._by_phase(findings, bool(timed))):
            # The whole gets the cause of the phase that added most to it.
            by_phase |= dict.fromkeys((f.metric for f in timed), next(iter(by_phase.values())))
            return [by_phase[f.metric].attach(f) if f.metric in by_phase else f for f in findings]
        if timed and not self.head.case.phases:
            found = self._settled_account(timed[0])
            return [found.attach(finding) if finding in timed else finding for finding in findings]
        if not self.workload.profiles_its_samples:
            return findings
        untimed = operators.untimed(*self._profiles())
        return [replace(f, explanation=untimed) if _is_slower(f) else f for f in findings]

    def _by_phase(self, findings: list[Finding], is_slower: bool) -> dict[str, operators.Account]:
        """By metric, the phase that added most first. `is_slower` is of the whole."""
        values = {finding.metric: finding for finding in findings}
        first = values["first_token"].base or 0.0 if "first_token" in values else 0.0
        seconds = {"first_token": first, "per_token": (values["latency"].base or 0.0) - first}
        grown = [f for f in findings if f.metric in self.head.case.phases and (f.change or 0) > 0]
        grown.sort(key=lambda finding: -(finding.change or 0.0) * seconds[finding.metric])
        accounts = {}
        for finding in list(filter(_is_slower, grown)) or grown[:is_slower]:
            sides = (_in_phase(target, finding.metric) for target in (self.base, self.head))
            by_file = {
                name: Explainer(self.workload, *own)._settled_account(finding)
                for name, own in self.workload.by_file(*sides).items()
            }
            file, found = min(by_file.items(), key=lambda each: each[1].explanation.left_over)
            detail = replace(found.explanation, phase=finding.metric, file=file)
            accounts[finding.metric] = replace(found, explanation=detail)
        return accounts

    def _settled_account(self, slower: Finding) -> operators.Account:
        found = self._account(slower, frozenset())
        if found.explanation.doubt is Doubt.NOISE:
            return self._account(slower, found.suspects, again=True)
        return found

    def _with_stage(self, findings: list[Finding]) -> list[Finding]:
        load = next((f for f in findings if f.metric == "load_time" and _is_slower(f)), None)
        if not (load and (before := self.workload.load_stages(self.base))):
            return findings
        after = self.workload.load_stages(self.head)
        stage = max(((name, after[name] - before[name]) for name in after), key=lambda s: s[1])
        detail = replace(load.explanation or Explanation(0.0), stage=stage)
        return [replace(f, explanation=detail) if f is load else f for f in findings]

    def _account(
        self, slower: Finding, suspects: frozenset[str], again: bool = False
    ) -> operators.Account:
        base, head = self._profiles(again)
        by_mean, change = slower.metric in TIMED_BY_PROFILE[1:], slower.change or 0.0
        # Callers that wait for each other multiply a slowdown, and the profile has only one.
        is_sample = self.workload.profiles_its_samples and self.head.case.callers < 2
        if usual := slower.base if is_sample else None:
            increase = usual * change
            # An encoder and its decoder share the prompt's time.
            is_shared = "encoder" in self.head.stages and slower.metric != "per_token"
            usual = None if is_shared else usual
        elif slower.code:
            increase = slower.code.increase
        else:  # If inference made a whole command slower, it grew by at least the same fraction.
            gain = Gain.of(base.calls, head.calls, by_mean)
            least = gain.base * (min(change, QUEUEING) if self.head.case.callers > 1 else change)
            increase = max(gain.change, least)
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


def _in_phase(target: Target, phase: str) -> Target:
    return replace(target, case=replace(target.case, phases=(phase,)))


def _is_slower(finding: Finding) -> bool:
    return finding.is_slowdown and bool(finding.base and finding.change and finding.change > 0)
