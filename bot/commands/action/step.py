"""One step's inputs, files and outputs."""

import secrets
import shutil
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from bot import git, words
from bot.errors import LaggardError, UsageError
from bot.formats import report_file
from bot.publish import flame_graph, wording
from bot.publish.github import events
from bot.publish.markdown import summary
from bot.results.findings import Verdict, worst_of_each_case
from bot.results.report import Report

LOG_INTERVAL = 10


@dataclass
class Step:
    env: dict[str, str]
    annotations: list[str] = field(default_factory=list)
    last_logged: float = 0.0
    has_verdict: bool = False

    @property
    def report_path(self) -> Path:
        return Path(self.env["LAGGARD_HOME"], "report.json")

    @property
    def scratch(self) -> Path:
        return Path(self.env["LAGGARD_HOME"], "scratch")

    @property
    def credentials(self) -> git.Settings:
        return events.git_credentials(self.env, self.input("token"))

    @property
    def only(self) -> list[str]:
        return [name.strip() for name in self.input("only").splitlines() if name.strip()]

    @property
    def is_part(self) -> bool:
        """Whether another job merges and publishes this one's report."""
        return bool(self.input("shard") or self.input("runner"))

    def input(self, name: str) -> str:
        return self.env.get(f"LAGGARD_{name.upper().replace('-', '_')}", "").strip()

    def flag(self, name: str) -> bool:
        written = self.input(name).lower()
        if written not in ("true", "false"):
            raise UsageError(f"The input {name} must be true or false, not {written!r}.")
        return written == "true"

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
        self._append("GITHUB_STEP_SUMMARY", text)

    def output(self, outputs: dict[str, str]) -> None:
        for name, value in outputs.items():
            delimiter = secrets.token_hex(16)
            self._append("GITHUB_OUTPUT", f"{name}<<{delimiter}\n{value}\n{delimiter}")

    def keep(self, report: Report) -> Verdict:
        """Writes the report, and the outputs that describe it."""
        self.report_path.write_bytes(report_file.dump(report))
        if graph := flame_graph.write_beside(self.report_path, report):
            self.output({"flame-graph": str(graph)})
        cases = worst_of_each_case(report.findings)
        verdict = cases[0].verdict if cases else Verdict.UNCHANGED if report.base else Verdict.ADDED
        if verdict is Verdict.UNCHANGED and any(f.is_skipped for f in report.findings):
            verdict = Verdict.INCONCLUSIVE
        shown = "accepted" if cases and cases[0].accepted else verdict
        slower = len(worst_of_each_case(report.alerts))
        self.output({"verdict": shown, "slower": str(slower), "report": str(self.report_path)})
        self.has_verdict = True
        return verdict

    def conclude(
        self,
        report: Report,
        errors: Sequence[LaggardError] = (),
        pushed: str | None = None,
        remarks: Sequence[str] = (),
    ) -> int:
        """Writes the summary, and gives the step's exit code."""
        verdict = self.keep(report)
        self.summarize(summary.render(report, summary.SUMMARY_BYTES, "", pushed, remarks))
        # The job that merges judges a part's slowdown or doubt, as the label may cover it.
        is_excused = self.is_part or not self.flag("fail-on-slowdown")
        failures = report.with_verdict(Verdict.FAILED)
        has_failed = any(not (self.is_part and each.is_acceptable) for each in failures)
        status = 0 if is_excused and not has_failed else report.exit_code
        if report.exit_code or verdict is Verdict.INCONCLUSIVE:
            self.annotate("error" if status else "warning", wording.headline(report))
        for error in {str(error): error for error in errors}.values():
            status = self.fail(error)
        return status

    def skip(self, reason: str) -> int:
        self.summarize(f"Laggard did nothing: {reason}.")
        self.output({"verdict": "skipped"})
        return 0

    def annotate(self, level: str, message: str) -> None:
        escaped = message.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
        self.annotations.append(f"::{level} title=Laggard::{escaped}")

    def fail(self, error: Exception) -> int:
        self.annotate("error", str(error))
        self.summarize(summary.error(str(error)))
        if not self.has_verdict:
            self.output({"verdict": Verdict.FAILED})
        return getattr(error, "exit_code", LaggardError.exit_code)

    def _append(self, variable: str, text: str) -> None:
        with open(self.env[variable], "a", encoding="utf-8", errors="replace") as file:
            file.write(text + "\n")
