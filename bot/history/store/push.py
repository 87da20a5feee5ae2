"""Push the records of a report to the data branch."""

import tempfile
from pathlib import Path

from bot import git
from bot.errors import GitError, LaggardError, UsageError
from bot.formats import report_file
from bot.history.store.branch import BRANCH, DataBranch
from bot.results.report import Report


def store(report: Report, branch: DataBranch) -> str:
    """Says what was done. If the push fails, the report is kept in a file."""
    if not report.records:
        raise UsageError(
            "This report holds no record. `laggard record --json` writes one that does."
        )
    try:
        branch.add(*report.records)
    except LaggardError as error:
        with tempfile.NamedTemporaryFile(prefix="laggard-", suffix=".json", delete=False) as file:
            file.write(report_file.dump(report))
        raise GitError(
            f"The results were not stored. {error}\nIn a workflow, add `contents: write` under "
            f"`permissions:`. To try again: laggard publish {file.name}"
        ) from None
    return f"Stored {report.head[:7]} on {BRANCH}."


def store_file(file: Path) -> str:
    report = report_file.load(file)
    with tempfile.TemporaryDirectory(prefix="laggard-") as scratch:
        return store(report, DataBranch(git.discover(Path.cwd()), Path(scratch, "data")))
