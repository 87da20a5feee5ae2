"""One step's inputs, files and outputs."""

import contextlib
import shutil
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from bot import git
from bot.errors import LaggardError, UsageError
from bot.flows.workshop import open_workshop
from bot.flows.workspace import Workspace
from bot.github import events, workflow
from bot.model.findings import Verdict
from bot.render import markdown, words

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

    @contextlib.contextmanager
    def workspace(self) -> Iterator[Workspace]:
        config = self.env["LAGGARD_CONFIG"].strip()
        only = [name.strip() for name in self.env["LAGGARD_ONLY"].splitlines() if name.strip()]
        with open_workshop(self.progress, self.scratch) as workshop:
            yield Workspace(
                workshop, Path.cwd(), Path(config) if config else None, only, self.credentials
            )

    def clear_scratch(self) -> None:
        """Git obeys the config in a scratch repository, and the user's code can write to it."""
        shutil.rmtree(self.scratch, ignore_errors=True)
        if self.scratch.exists():
            self.scratch.rename(tempfile.mkdtemp(dir=self.scratch.parent))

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
