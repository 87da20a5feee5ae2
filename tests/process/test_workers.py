import contextlib
import subprocess
import sys

import pytest
from support.project import Project

from bot.errors import TimedOutError
from bot.process.launchers import Launcher, Launchers
from bot.process.worker import Worker


def test_a_launcher_serves_one_round():
    with contextlib.closing(Launchers()) as launchers:
        first = launchers.get(None)
        assert launchers.get(None) is first
        launchers.next_round()
        assert launchers.get(None) is not first


def test_a_call_that_hangs_in_slices_times_out(tmp_path):
    project = Project(tmp_path)
    project.write({"f.py": "import time\ndef prepare():\n    time.sleep(99)"})
    with contextlib.closing(Launcher(None, "function:Function", cwd=tmp_path)) as launcher:
        launcher.wait_until_ready()
        with contextlib.closing(Worker(launcher, timeout=0.2)) as worker:
            worker.request("load", job={"function": "f.py:prepare", "cpus": [], "feed": ""})
            with pytest.raises(TimedOutError):
                while worker.resume(0.01) is None:
                    pass


def test_nothing_heavy_is_imported_before_the_first_worker_starts():
    code = (
        "import sys, bot.compare.entry_points; print({'numpy', 'onnx', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
