"""The steps that fetch, with the token, and those that measure, without it."""

import contextlib
import os
from collections.abc import Iterator

from bot.action import landed
from bot.action.step import Step
from bot.errors import LaggardError
from bot.flows import proposal
from bot.flows.compare import compare
from bot.flows.comparison import Comparison
from bot.flows.workspace import Workspace
from bot.formats import report_file
from bot.github import events
from bot.model.findings import Verdict, worst_of_each_case
from bot.model.report import Report
from bot.render import markdown, words

# Through these, `setup` could change the job's later steps.
RUNNER_FILES = ("GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STATE", "GITHUB_STEP_SUMMARY")


def fetch(step: Step, activity: events.Proposal | events.Landed) -> int:
    _ = step.fails_on_slowdown  # a wrong input should not wait for the measuring
    with step.workspace() as workspace:
        if isinstance(activity, events.Proposal):
            base, head = proposal.sides(workspace, activity)
            _warn(step, Comparison(workspace, base, head, workspace.cases).download())
        else:
            _warn(step, landed.fetch(workspace, activity.commit))
    return 0


def measure(step: Step, activity: events.Proposal | events.Landed) -> int:
    with _running_user_code(step) as workspace:
        if isinstance(activity, events.Proposal):
            report = compare(workspace, *proposal.sides(workspace, activity), workspace.cases)
        else:
            report = landed.measure(workspace, activity.commit)
    step.report_path.write_bytes(report_file.dump(report))
    if landed.has_suspects(report):
        step.output({"suspects": "true", "report": str(step.report_path)})
    else:
        _present(step, report, activity.pushed if isinstance(activity, events.Proposal) else None)
    return 0


def fetch_suspects(step: Step, _activity: events.Proposal | events.Landed) -> int:
    step.clear_scratch()
    with step.workspace() as workspace:
        _warn(step, landed.fetch_suspects(workspace, report_file.load(step.report_path)))
    return 0


def confirm(step: Step, _activity: events.Proposal | events.Landed) -> int:
    with _running_user_code(step) as workspace:
        report = landed.confirm(workspace, report_file.load(step.report_path))
    step.report_path.write_bytes(report_file.dump(report))
    _present(step, report, None)
    return 0


@contextlib.contextmanager
def _running_user_code(step: Step) -> Iterator[Workspace]:
    for name in RUNNER_FILES:
        os.environ.pop(name, None)
    try:
        with step.workspace() as workspace:
            yield workspace
    finally:
        step.clear_scratch()


def _warn(step: Step, failures: list[str]) -> None:
    for failure in dict.fromkeys(failures):
        step.annotate("warning", failure)


def _present(step: Step, report: Report, pushed: str | None) -> None:
    import rich

    from bot.render import terminal

    rich.print(terminal.report(report))
    step.summarize(markdown.render(report, markdown.SUMMARY_BYTES, pushed=pushed))
    cases = worst_of_each_case(report.findings)
    verdict = cases[0].verdict if cases else Verdict.UNCHANGED if report.base else Verdict.ADDED
    slower = len(worst_of_each_case(report.alerts))
    step.output({"verdict": verdict, "slower": str(slower), "report": str(step.report_path)})
    if report.exit_code or verdict is Verdict.INCONCLUSIVE:
        fails = report.exit_code == LaggardError.exit_code or (slower and step.fails_on_slowdown)
        step.annotate("error" if fails else "warning", words.headline(report))
