"""A rate reads as what happened to it, though its `change` is a ratio."""

from support.publishing import report, slower

from bot.history.wording import sentence
from bot.publish import wording
from bot.publish.markdown import comment, summary
from bot.results.records import Alert, Shape, State


def test_a_rate_that_falls_from_200_to_80_is_60_percent_lower():
    fall = slower(change=1.5, metric="throughput", base=200, head=80, threshold=0.25)
    result = report(fall, trends={"m": [0.0, 0.0, 1.0]})
    body = summary.render(result, 10_000, extra=comment.remarks(result, None, ""))
    assert "`m` is 60% lower in throughput" in body
    assert "**60% lower** (\u221260 to \u221260) | slower, threshold 20% lower" in body
    assert "`██▁` 50% lower over 3 commits" in body
    alert = Alert("m", "throughput", *"abbbb", 1.5, Shape.STEP, State.OPEN)
    assert "became 60% lower in throughput" in sentence(alert)


def test_the_time_per_token_is_also_shown_as_a_rate():
    values = wording.values(slower(metric="per_token", base=0.02, head=0.04))
    assert values == ("20.0 ms (50.0 tokens/s)", "40.0 ms (25.0 tokens/s)")
