import contextlib
import signal
import subprocess
import time

import psutil
import pytest
from support import models
from support.project import CONFIG, LAGGARD

POINTER = "version https://git-lfs.github.com/spec/v1\noid sha256:" + "0" * 64 + "\nsize 9\n"
BAD = {
    "missing": (None, "", "no file missing.onnx"),
    "pointer": (POINTER, "", "Git LFS pointer"),
    "empty": ("", "", "is empty"),
    "corrupt": ("<html>404</html>", "", "could not be loaded"),
    "shapes": (models.needs_twelve_columns(), "", "{'x': [1, 128]}"),
    "axis": (models.dense(), "dims = { bacth = 2 }", "Its named axes: batch"),
    "input": (models.dense(), "ranges = { x = [0, 1] }", "Its inputs: x0"),
    "huge": (models.dense(), "dims = { batch = 1_000_000 }", "past the limit"),
    "hang": (models.endless(), 'timeout = "1 s"', "timed out"),
    "provider": (models.dense(), 'providers = "cuda"', "CUDAExecutionProvider was asked for"),
    "python": (models.dense(), 'python = "venv/bin/python"', "no interpreter"),
    "not-python": (models.dense(), 'python = "false"', "could not run the worker"),
    "setup": (models.dense(), 'setup = "exit 7"', "exit code 7"),
    "slow-setup": (models.dense(), 'setup = "sleep 99"\nsetup_timeout = "0.2 s"', "timed out"),
}


def test_each_bad_input_names_its_cause_and_spares_the_rest(project):
    config = "".join(
        f'[[benchmark]]\nname = "{name}"\nmodel = "{name}.onnx"\n{settings}\n'
        for name, (_, settings, _) in BAD.items()
    )
    files = {
        f"{name}.onnx": content for name, (content, _, _) in BAD.items() if content is not None
    }
    project.commit({"laggard.toml": config + CONFIG, "m.onnx": models.dense(), **files})
    result = project.laggard("run")
    assert result.code == 3
    for name, (_, _, cause) in BAD.items():
        assert result.finding(name)["verdict"] == "failed"
        assert cause in result.finding(name)["note"]
    assert result.values()["latency"] > 0


def test_a_hang_on_head_alone_fails(project):
    project.commit({"laggard.toml": CONFIG + 'timeout = "1 s"', "m.onnx": models.dense()})
    project.write({"m.onnx": models.endless()})
    result = project.laggard("compare")
    assert result.code == 3
    assert result.finding()["note"].startswith("On head: The model timed out")


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.02)
    return found


def is_gone(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.status() == psutil.STATUS_ZOMBIE
    return True


@pytest.fixture
def hung(project):
    """Laggard, with the base's worker stopped and the head's in an endless call."""
    project.commit({"laggard.toml": CONFIG, "m.onnx": models.looping(below=-10)})
    project.write({"m.onnx": models.endless()})
    with psutil.Popen([LAGGARD, "compare"], cwd=project.path, stdout=subprocess.PIPE) as laggard:

        def workers():
            found = []
            with contextlib.suppress(psutil.NoSuchProcess):
                launchers = [c for c in laggard.children() if "worker" in " ".join(c.cmdline())]
                found = [worker for launcher in launchers for worker in launcher.children()]
            return len(found) == 2 and sorted(found, key=lambda w: w.status() == "stopped")

        wait_for(workers)
        yield (
            laggard,
            wait_for(lambda: (found := workers()) and found[1].status() == "stopped" and found),
        )
        with contextlib.suppress(psutil.NoSuchProcess):
            laggard.kill()


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_no_process_outlives_laggard(hung, how, tmp_path):
    laggard, _ = hung
    family = laggard.children(recursive=True)
    laggard.send_signal(how)
    assert wait_for(lambda: all(map(is_gone, family)))
    if how != signal.SIGKILL:
        assert laggard.wait(60) == 130
        assert not list((tmp_path / "temp").glob("laggard-*"))


def test_a_crash_names_its_signal(hung):
    laggard, (busy, _) = hung
    busy.send_signal(signal.SIGSEGV)
    assert b"On head: The worker crashed with SIGSEGV" in laggard.communicate(timeout=60)[0]
    assert laggard.returncode == 3


def test_setup_does_not_outlive_laggard(project):
    project.commit({"laggard.toml": CONFIG + 'setup = "sleep 987 & wait"'})
    with psutil.Popen([LAGGARD, "run"], cwd=project.path) as laggard:

        def sleepers():
            with contextlib.suppress(psutil.NoSuchProcess):
                return [
                    child for child in laggard.children(recursive=True) if child.name() == "sleep"
                ]

        (sleeper,) = wait_for(sleepers)
        laggard.kill()
    assert wait_for(lambda: is_gone(sleeper))
