"""The steps of action.yml. `fetch` and `publish` hold the token; only `measure` runs user code."""

import os
import shutil
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from bot import git
from bot.errors import GitHubError, LaggardError, UsageError
from bot.flows import proposal, record
from bot.flows.compare import compare
from bot.flows.comparison import Comparison
from bot.flows.workshop import Workshop, open_workshop
from bot.flows.workspace import Workspace
from bot.formats import report_file
from bot.github import events, workflow
from bot.model.findings import Verdict, worst_of_each_case
from bot.model.report import Report
from bot.render import markdown, words
from bot.store.branch import DataBranch

# Through these, `setup` could change the job's later steps.
RUNNER_FILES = ("GITHUB_ENV", "GITHUB_PATH", "GITHUB_OUTPUT", "GITHUB_STATE", "GITHUB_STEP_SUMMARY")
INTERRUPTED = 130
LOG_INTERVAL = 10


@dataclass
class Step:
    env: dict[str, str]
    annotations: list[str] = field(default_factory=list)
    last_logged: float = 0.0

    @property
    def report_path(self) -> Path:
        return Path(self.env["LAGGARD_HOME"], "report.json")

    @property
    def scratch(self) -> Path:
        return Path(self.env["LAGGARD_HOME"], "scratch")

    @property
    def credentials(self) -> git.Settings:
        return events.git_credentials(self.env, self.env.get("LAGGARD_TOKEN", ""))

    @property
    def fails_on_slowdown(self) -> bool:
        written = self.env["LAGGARD_FAIL_ON_SLOWDOWN"].strip().lower()
        if written not in ("true", "false"):
            raise UsageError(f"The input fail-on-slowdown must be true or false, not {written!r}.")
        return written == "true"

    def workspace(self, workshop: Workshop) -> Workspace:
        config = self.env["LAGGARD_CONFIG"].strip()
        only = [name.strip() for name in self.env["LAGGARD_ONLY"].splitlines() if name.strip()]
        return Workspace(
            workshop, Path.cwd(), Path(config) if config else None, only, self.credentials
        )

    def progress(self, doing: str, _done: float) -> None:
        if time.monotonic() - self.last_logged > LOG_INTERVAL:
            self.last_logged = time.monotonic()
            print(words.printable(doing), flush=True)

    def summarize(self, text: str) -> None:
        workflow.append(self.env["GITHUB_STEP_SUMMARY"], text)

    def output(self, outputs: dict[str, str]) -> None:
        workflow.set_outputs(self.env["GITHUB_OUTPUT"], outputs)

    def annotate(self, level: str, message: str) -> None:
        self.annotations.append(workflow.annotation(level, message))

    def fail(self, error: Exception) -> int:
        self.annotate("error", str(error))
        self.summarize(markdown.error(str(error)))
        self.output({"verdict": Verdict.FAILED})
        return getattr(error, "exit_code", LaggardError.exit_code)


def fetch(step: Step, activity: events.Proposal | events.Landed) -> int:
    _ = step.fails_on_slowdown  # a wrong input should not wait for the measuring
    with open_workshop(step.progress, step.scratch) as workshop:
        workspace = step.workspace(workshop)
        if isinstance(activity, events.Proposal):
            base, head = proposal.sides(workspace, activity)
            failures = Comparison(workspace, base, head, workspace.cases).download()
        else:
            branch = record.data_branch(workspace)
            branch.fetch()
            failures = record.Recording(workspace, activity.commit, branch).download()
    for failure in dict.fromkeys(failures):
        step.annotate("warning", failure)
    return 0


def measure(step: Step, activity: events.Proposal | events.Landed) -> int:
    for name in RUNNER_FILES:
        os.environ.pop(name, None)
    try:
        with open_workshop(step.progress, step.scratch) as workshop:
            workspace = step.workspace(workshop)
            if isinstance(activity, events.Proposal):
                report = compare(workspace, *proposal.sides(workspace, activity), workspace.cases)
            else:
                branch = record.data_branch(workspace)
                report = record.Recording(workspace, activity.commit, branch).measure()
    finally:
        shutil.rmtree(step.scratch, ignore_errors=True)
    step.report_path.write_bytes(report_file.dump(report))
    _present(step, report, activity.pushed if isinstance(activity, events.Proposal) else None)
    return 0


def publish(step: Step, activity: events.Proposal | events.Landed) -> int:
    report = report_file.load(step.report_path)
    status = 0 if report.exit_code == 1 and not step.fails_on_slowdown else report.exit_code
    if report.record:
        try:
            branch = DataBranch(git.discover(Path.cwd()), step.scratch, step.credentials)
            record.store(report, branch)
        except LaggardError as error:  # a refused push must not hide a slowdown
            status = step.fail(error)
    _comment(step, activity, report)
    return status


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


def _comment(step: Step, activity: events.Proposal | events.Landed, report: Report) -> None:
    number = activity.number if isinstance(activity, events.Proposal) else None
    if not (number or report.culprits):
        return
    from bot.flows import publish as flow  # PyGithub is slow to import
    from bot.github.comments import Comments

    env = step.env
    if not env["LAGGARD_TOKEN"]:
        raise UsageError("The input token is empty. Leave it out to use the workflow's own.")
    comments = Comments(
        env["GITHUB_API_URL"], env["GITHUB_REPOSITORY"], env["LAGGARD_TOKEN"], env["LAGGARD_AUTHOR"]
    )
    job = " ".join([env["LAGGARD_ID"], *sorted(env["LAGGARD_ONLY"].split())])
    if not (number and isinstance(activity, events.Proposal)):
        step.output({"comment-url": flow.comment_on_culprits(comments, report, job) or ""})
        return
    try:
        address = flow.comment_on_pull_request(comments, number, report, job, activity.pushed)
        step.output({"comment-url": address or ""})
    except GitHubError:
        if not activity.read_only:
            raise
        step.annotate("warning", "This run's token cannot comment. The job summary has the result.")


STEPS: dict[str, Callable[[Step, events.Proposal | events.Landed], int]] = {
    "fetch": fetch,
    "measure": measure,
    "publish": publish,
}


def _run(name: str, step: Step) -> int:
    try:
        activity = events.activity(step.env)
        if isinstance(activity, events.Skipped):
            step.summarize(f"Laggard measured nothing: {activity.reason}.")
            step.output({"verdict": "skipped"})
            return 0
        git.trust_other_owners(Path(step.env["LAGGARD_HOME"], "gitconfig"))
        return STEPS[name](step, activity)
    except KeyboardInterrupt:
        return INTERRUPTED
    except Exception as error:
        if not isinstance(error, LaggardError | OSError):
            sys.excepthook(*sys.exc_info())
        return step.fail(error)


def main() -> None:
    # One stream, or the user's output could overtake the line that pauses workflow commands.
    os.dup2(sys.stdout.fileno(), sys.stderr.fileno())
    step = Step(dict(os.environ))
    os.environ.pop("LAGGARD_TOKEN", None)
    pause, resume = workflow.command_pause()
    print(pause, flush=True)
    status = _run(sys.argv[1], step)
    print("", resume, *step.annotations, sep="\n")
    sys.exit(status)


if __name__ == "__main__":
    main()
