"""Processes that end when Laggard does, even if it is killed."""

import contextlib
import os
import signal
import subprocess
from collections.abc import Iterator, Sequence
from typing import Any

STDERR = 2
# The pipe closes however Laggard dies. A group left with a stopped member gets SIGHUP first.
WATCHDOG = "trap '' HUP TERM; read -r line; kill -s KILL 0"


@contextlib.contextmanager
def guarded(command: Sequence[str | bytes], **options: Any) -> Iterator[subprocess.Popen[bytes]]:
    """Run in a process group that is killed on exit. By default it prints to the log."""
    with subprocess.Popen(
        ["/bin/sh", "-c", WATCHDOG], stdin=subprocess.PIPE, process_group=0
    ) as watchdog:
        options = {"stdin": subprocess.DEVNULL, "stdout": STDERR} | options
        process = subprocess.Popen(command, process_group=watchdog.pid, **options)
        try:
            yield process
        except BaseException:  # a timeout or an interrupt, so it may still be at work
            kill_descendants(process.pid)
            raise
        finally:
            os.killpg(watchdog.pid, signal.SIGKILL)
            process.wait()


def kill_descendants(pid: int) -> None:
    """Some leave the group, as `timeout` does. They can be found only while their parent lives."""
    import psutil  # it would delay the first launcher

    with contextlib.suppress(psutil.Error):
        for descendant in psutil.Process(pid).children(recursive=True):
            with contextlib.suppress(psutil.Error):
                descendant.kill()
