"""The alerts of a history, in words."""

from bot.results import changes
from bot.results.records import Alert, Replay, Shape, State
from bot.words import counted, label, name, printable

FROM_NOTHING = 1e6


def sentence(alert: Alert) -> str:
    worse = changes.worse(alert.change, alert.metric, "far" * (alert.change >= FROM_NOTHING))
    first, last = (name(label(commit)) for commit in (alert.first_slow, alert.last_slow))
    when = {
        Shape.STEP: f" at {first}",
        Shape.GRADUAL: f" gradually, from {first} to {last}",
        Shape.RANGE: f" somewhere from {first} to {last}; no single commit could be confirmed",
    }[alert.shape]
    fix = f" That was fixed by {name(label(alert.updated_at))}." * (alert.state is State.FIXED)
    return f"{name(alert.benchmark)} became {worse}{when}.{fix}"


def replayed(replay: Replay) -> str:
    """Each alert as it stands at the end."""
    final = {(alert.benchmark, alert.key): alert for alert in replay.alerts + replay.updates}
    lines = [f"{printable(label(a.raised_at))}  {sentence(a)}" for a in final.values()]
    scope = f"{counted(replay.commits, 'commit')} of {counted(replay.benchmarks, 'benchmark')}"
    total = f"{counted(len(replay.alerts), 'alert')} in {scope}."
    rerun = " `record` reruns each before it tells anyone." * bool(replay.alerts)
    return "\n".join([*lines, *map(printable, replay.notes), total + rerun])
