"""Gets a stored case ready for workers, and checks its expected outputs."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from bot.build.target import Subject
from bot.config import Case
from bot.errors import BenchmarkError
from bot.process.worker import Worker
from bot.worker import values
from bot.workloads.stored import expected_outputs, matching

Starter = Callable[[Case, Subject], AbstractContextManager[Worker]]


class Replays:
    """The check has a process of its own, as it would add to one side's peak memory."""

    def __init__(self, folder: Path, start: Starter, notes: list[str]) -> None:
        self._folder, self._start, self._notes = folder, start, notes
        self._feeds: dict[object, str] = {}
        self._checked: set[object] = set()

    def feed(self, case: Case, subject: Subject, job: dict[str, Any], is_head: bool) -> str:
        """The file that workers load. The base is not held to outputs that the head stores."""
        assert case.stored
        key = case.own.name, case.stored, case.provider, subject, is_head
        if key not in self._feeds:
            file = str(self._folder / f"feed-{len(self._feeds)}")
            if subject.program:
                values.save(file, matching.for_function(case.stored).feed)
            else:
                # Once, as a slowdown's explanation may put the base's model in the head's place.
                check = case.own.name, case.part, case.provider, case.runtime
                self._prepare(case, subject, job, file, is_head and check not in self._checked)
                self._checked |= {check} if is_head else set()
            self._feeds[key] = file
        return self._feeds[key]

    def _prepare(
        self, case: Case, subject: Subject, job: dict[str, Any], file: str, checks: bool
    ) -> None:
        assert case.stored
        with self._start(case, subject) as worker:
            signature = worker.ask("open", job=job)
            stored = matching.for_model(case.stored, **signature)
            values.save(file, stored.feed)
            if checks and stored.unchecked:
                raise BenchmarkError(
                    f"{case.stored.name} expects {', '.join(stored.unchecked)}, which the model "
                    f"has no output for. Remove it, or name it {', '.join(signature['outputs'])}."
                )
            if checks and stored.unused:
                self._notes.append(
                    f"{case.own.name} has no input or output for the stored "
                    f"{', '.join(stored.unused)}, which had no effect."
                )
            if not (checks and stored.expected):
                return
            worker.ask("replay", feed=file, outputs=(result := str(self._folder / "outputs")))
        outputs = values.load(result)
        for name, expected in stored.expected.items():
            allowed = expected_outputs.Tolerance(
                case.benchmark.tolerance, signature["outputs"][name]
            )
            if difference := expected_outputs.difference(outputs[name], expected, allowed):
                raise BenchmarkError(
                    f"The output {name!r} is not the one in {case.stored.name}: {difference}. "
                    "If the change is meant, store the new outputs, or raise `tolerance`."
                )
