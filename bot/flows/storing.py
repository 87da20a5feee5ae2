"""Push the records of a report to the data branch."""

import tempfile

from bot.errors import GitError, LaggardError, UsageError
from bot.formats import report_file
from bot.model.report import Report
from bot.store.branch import DataBranch


def store(report: Report, branch: DataBranch) -> None:
    """If the push fails, the report is kept in a file."""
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
