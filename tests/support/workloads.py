"""Real workloads on real processes, without a repository."""

import contextlib

from bot import config
from bot.build.target import Target
from bot.process.launchers import Launchers
from bot.process.scratch_and_launchers import Resources
from bot.workloads.registry import Workloads
from support import models
from support.project import CONFIG, Project


@contextlib.contextmanager
def open_workloads(scratch):
    with contextlib.closing(Launchers()) as launchers:
        yield Workloads(Resources(scratch, launchers, lambda *_: None))


def two_models(folder, settings=""):
    """The base's and the head's target, which do the same work."""
    Project(folder).write({"base.onnx": models.dense(0), "head.onnx": models.dense(1)})
    (case,) = config.expand(config.parse(CONFIG + settings, ""))
    return [Target(case, side, None, (folder / f"{side}.onnx",)) for side in ("base", "head")]
