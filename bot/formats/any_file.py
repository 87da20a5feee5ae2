"""Read any file of results that Laggard knows."""

from pathlib import Path

from bot.formats import report_file, text
from bot.formats.harnesses import read_session
from bot.formats.histories import History, parse_history
from bot.formats.profiles import read_profile
from bot.results.metrics import METRICS
from bot.results.other_tools import Listing, Result
from bot.results.profile import Profile
from bot.results.report import Report
from bot.words import counted


def read_anything(path: Path) -> Profile | Report | Listing:
    if path.is_file() and (profile := read_profile(path)):  # a pipe can be read only once
        return profile
    with text.reading(path):
        content = text.decode(text.read_bytes(path))
        if report_file.is_own(content):
            return report_file.parse(content)
        if history := parse_history(content):
            return _latest(history)
        format, session = read_session(content)
    return Listing.of(format, session.results, [], session.notes)


def _latest(history: History) -> Listing:
    rows, notes = history
    results = []
    for row in {(row.benchmark, row.metric): row for row in rows}.values():
        metric = METRICS[row.metric]
        results.append(
            Result(row.benchmark, row.metric, metric.unit, metric.higher_is_better, row.value)
        )
    commits = counted(len({row.commit for row in rows}), "commit")
    about = f"Each is the latest in a history of {commits}."
    return Listing.of("history", results, [], [about, *notes])
