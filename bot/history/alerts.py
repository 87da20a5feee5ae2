"""From the commits that a rerun blames to alerts."""

import math
from dataclasses import replace

from bot.explain import cause_wording
from bot.history import wording
from bot.history.bisect import Culprit
from bot.history.detect.detector import DIGITS
from bot.history.detect.newest_commit import Newest
from bot.results.findings import Finding, LimitState
from bot.results.records import Alert, State
from bot.results.report import Report
from bot.words import LONGEST_NAME

MOST_OPERATORS = 8


def raise_alerts(
    found: list[Culprit], suspect: Alert, newest: Newest, reported: list[Alert]
) -> tuple[list[Report], list[Alert], list[str]]:
    """The reports of new culprits, the earlier alerts that have grown, and a note on each."""
    culprits, updates, notes = [], [], []
    levels = newest.track.levels.get(suspect.last_good, {}) | {suspect.metric: suspect.level}
    for culprit in found:
        own = []
        for finding in culprit.findings:
            alert = _alert(suspect, culprit, finding, levels.get(finding.metric, 0.0))
            levels[alert.metric] = alert.level + math.log1p(alert.change)
            same = [
                a for a in reported if (a.first_slow, a.metric) == (alert.first_slow, alert.metric)
            ]
            if same:  # on another kind of runner
                kept = {key: getattr(same[-1], key) for key in ("state", "raised_at", "origin")}
                newest.watch.confirm(replace(alert, **kept))
                notes.append(f"{wording.sentence(alert)} That has been reported.")
            elif (settled := newest.watch.confirm(alert)).raised_at != newest.commit:
                updates.append(settled)
                notes.append(wording.sentence(settled))
            else:
                own.append(wording.sentence(alert))
        if own:
            notes += own
            culprits.append(replace(culprit.report, measurements=[], notes=own))
    return culprits, updates, notes


def _alert(suspect: Alert, culprit: Culprit, finding: Finding, level: float) -> Alert:
    return replace(
        suspect,
        metric=finding.metric,
        last_good=culprit.report.base or "",
        first_slow=culprit.first_slow,
        last_slow=culprit.report.head,
        change=round(finding.change or 0.0, DIGITS),
        shape=culprit.shape,
        state=State.OPEN,
        level=round(level, DIGITS),
        limit=finding.limit if finding.limit_state is LimitState.BROKEN else None,
        origin=f"{suspect.segment} {suspect.benchmark}",
        cause=cause_wording.why(finding),
        operators=tuple(
            (each.name[:LONGEST_NAME], each.op_type, float(f"{each.change:.3g}"))
            for each in finding.operators[:MOST_OPERATORS]
        ),
    )
