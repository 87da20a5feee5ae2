"""A change as people read it. In the data it is a ratio, positive for worse, for rates too."""

from bot.results.metrics import METRICS, QUALITY
from bot.words import percent

ALMOST_NOTHING = 1e-9


def of_value(change: float, metric: str) -> float:
    """By how much the value itself moved: a rate that is 150% worse has fallen by 60%."""
    return 1 / max(1 + change, ALMOST_NOTHING) - 1 if METRICS[metric].higher_is_better else change


def size(change: float, metric: str) -> str:
    """With its direction where more is better, as in "60% lower"."""
    moved = of_value(change, metric)
    direction = " lower" if moved < 0 else " higher"
    return f"{percent(moved)}%{direction * METRICS[metric].higher_is_better}"


def beyond(change: float, metric: str) -> str:
    """Whatever is worse than that change."""
    what = "a fall of more than" if METRICS[metric].higher_is_better else "a change above"
    return f"{what} {abs(of_value(change, metric)):.1%}"


def worse(change: float, metric: str, amount: str = "") -> str:
    """As in "12% slower". `amount` stands in for the percentage."""
    about, amount = METRICS[metric], amount or f"{percent(of_value(change, metric))}%"
    if metric == "latency":
        return f"{amount} slower"
    is_rate = about.higher_is_better and metric != QUALITY
    return f"{amount} {'lower' if is_rate else 'worse'} in {about.title}"
