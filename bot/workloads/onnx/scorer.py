"""Scores a model's quality, in processes of its own."""

import contextlib
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from bot.build.builder import require_file
from bot.build.target import Target
from bot.config.quality import Cosine
from bot.errors import BenchmarkError
from bot.process import environment
from bot.process.launchers import Launcher
from bot.process.watchdog import kill_descendants
from bot.process.worker import Worker
from bot.workloads.onnx import session_settings
from bot.workloads.onnx.sessions import Sessions

CRASH = "The function crashed with {}. The log has its output."


@dataclass(frozen=True)
class Scorer:
    sessions: Sessions
    _known: dict[object, float] = field(default_factory=dict)
    """A function brings its own inputs, so one score serves every size in a sweep."""

    def score(self, target: Target, judge: Target, seed: int) -> float:
        settings = judge.case.benchmark.quality
        if isinstance(settings, Cosine):
            return self._cosine(target, judge, settings)
        case = target.case
        served = target.files, target.python, target.side, case.provider, case.threads
        if (key := (served, case.own.name, settings, judge.scoring, seed)) not in self._known:
            self._known[key] = self._by_function(target, judge, str(settings), seed)
        return self._known[key]

    def _by_function(self, target: Target, judge: Target, function: str, seed: int) -> float:
        assert judge.scoring
        root, path = judge.scoring.root, function.rpartition(":")[0]
        with contextlib.ExitStack() as cleanup:
            with target.blamed():
                require_file(root / path, path, "Commit it, or correct `quality`.")
                variables = environment.for_user_code(judge.scoring, target.python, 0, None)
                launcher = Launcher(target.python, "quality:Scoring", cwd=root, env=variables)
                cleanup.callback(launcher.close)
                launcher.wait_until_ready()
            timeout = target.case.benchmark.timeout
            worker = Worker(launcher, timeout, "function", CRASH, (target.side, root))
            cleanup.callback(worker.close)
            cleanup.callback(lambda: kill_descendants(worker.pid) if worker.is_open else None)
            worker.ask("open", job=self._job(target, seed))
            return float(worker.ask("score", function=function, seed=seed)["score"])

    def _cosine(self, target: Target, judge: Target, settings: Cosine) -> float:
        from bot.workloads.onnx import cosine  # numpy takes 0.1 s to import

        with tempfile.TemporaryDirectory(dir=self.sessions.context.scratch) as folder:
            run = self._replayed if settings.against == "stored" else self._beside
            calls = run(target, judge, folder)
        with target.blamed():
            return min(cosine.similarity(settings, *tensors) for tensors in calls)

    def _beside(self, target: Target, judge: Target, folder: str) -> list[tuple[Any, Any, Any]]:
        """For each checked call: the target's outputs, the judge's, and their common inputs."""
        from bot.worker import value_file

        is_judge = target.side == judge.side
        for side in [judge] if is_judge else [judge, target]:
            with self.sessions.sampler(side) as sampler:
                sampler.worker.ask("inspect", exchange=folder, keeps=True)
        calls = []
        for file in Path(folder).rglob("call"):
            first = value_file.load(str(file))
            if not (is_judge or (second := file.with_name("second")).exists()):
                raise BenchmarkError(
                    "The two sides cannot be fed the same inputs, so they have no cosine. "
                    "Score them with a function instead."
                )
            outputs = first["outputs"] if is_judge else value_file.load(str(second))
            calls.append((outputs, first["outputs"], first["feed"]))
        return calls

    def _replayed(self, target: Target, judge: Target, folder: str) -> list[tuple[Any, Any, Any]]:
        """The target's outputs, the stored ones, and the stored inputs."""
        from bot.worker import value_file
        from bot.workloads.stored import matching

        with self.sessions.worker(target) as worker:
            signature, file = worker.ask("open", job=self._job(target, 0)), judge.expected
            with target.blamed():
                if not (file and (stored := matching.for_model(file, **signature)).expected):
                    raise BenchmarkError(
                        'against = "stored" needs expected outputs. Store them with `inputs`.'
                    )
            value_file.save(f"{folder}/feed", stored.feed)
            worker.ask("replay", feed=f"{folder}/feed", outputs=f"{folder}/outputs")
        return [(value_file.load(f"{folder}/outputs"), stored.expected, stored.feed)]

    def _job(self, target: Target, seed: int) -> dict[str, Any]:
        session = session_settings.describe(target, [], self.sessions.context.scratch)
        return self.sessions.job(target) | session | {"seed": seed}
