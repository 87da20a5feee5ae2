"""One benchmark at a time on a host."""

import contextlib
import fcntl
import os
import time
from collections.abc import Iterator

from bot.errors import LaggardError
from bot.progress import Progress

# Not TMPDIR, which differs between jobs. A folder, because any user can lock one that they can
# read, while Linux refuses to open another user's file in /tmp for writing.
DEFAULT_PATH = "/tmp/laggard.lock"
LONGEST_WAIT = 4 * 3600
POLL = 0.1


@contextlib.contextmanager
def host_lock(progress: Progress) -> Iterator[None]:
    path = os.environ.get("LAGGARD_LOCK", DEFAULT_PATH)
    try:
        with contextlib.suppress(FileExistsError):
            os.mkdir(path)
            os.chmod(path, 0o755)
        descriptor = os.open(path, os.O_RDONLY)
    except OSError as error:
        raise LaggardError(
            f"Cannot open the lock {path}: {error.strerror}. Set LAGGARD_LOCK to another folder."
        ) from None
    try:
        deadline = time.monotonic() + LONGEST_WAIT
        while not _try_lock(descriptor):
            if time.monotonic() > deadline:
                raise LaggardError(f"Another job has held {path} for 4 hours. End that job.")
            progress("Waiting for another benchmark on this host", 0.0)
            time.sleep(POLL)
        yield
    finally:
        os.close(descriptor)


def _try_lock(descriptor: int) -> bool:
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
