"""What can go wrong. Each message names the cause and the remedy."""

import contextlib
from collections.abc import Iterator
from pathlib import Path

INTERRUPTED = 130


class LaggardError(Exception):
    exit_code = 3


class UsageError(LaggardError):
    """The command line, the config or the workflow is wrong."""

    exit_code = 2


class FormatError(UsageError):
    """A file of results is not what it should be."""


class GitError(LaggardError):
    """Git failed."""


class GitHubError(LaggardError):
    """GitHub refused a request or could not be reached."""


class RefusedError(GitHubError):
    """The token may not do this, or what it was meant for is gone."""


class BenchmarkError(LaggardError):
    """One benchmark cannot be measured. The others go on."""

    side = ""
    """Which of two sides it is about, if that is known."""

    def on(self, side: str, root: Path | None = None) -> "BenchmarkError":
        """Said of that side. `root` is its scratch folder, whose name would mean nothing."""
        message = str(self).replace(f"{root}/", "") if root else str(self)
        blamed = type(self)(f"On {side}: {message}" if side else message)
        blamed.side = side
        return blamed


class MissingFileError(BenchmarkError):
    """A side lacks a file, as it is not committed or `setup` failed."""


class MissingPartError(BenchmarkError):
    """A side has that benchmark, but not that one of its many models."""


class ServingError(BenchmarkError):
    """A side's file of session options, or one of its libraries, cannot be used."""


class WorkerKilledError(BenchmarkError):
    """A worker ran out of memory, or was killed as if it had."""


class TimedOutError(BenchmarkError):
    """A model, a function or a command was past its `timeout`."""

    @classmethod
    def after(cls, what: str, seconds: float) -> "TimedOutError":
        remedy = "If it needs longer, raise `timeout`."
        return cls(f"The {what} timed out: no answer in {seconds:g} s. {remedy}")


@contextlib.contextmanager
def blaming(side: str, root: Path | None = None) -> Iterator[None]:
    try:
        yield
    except BenchmarkError as error:
        raise error.on(side, root) from None
