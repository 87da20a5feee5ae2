"""What can go wrong. Each message names the cause and the remedy."""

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


class MissingModelError(BenchmarkError):
    """A side has no model, because it has no such file or because `setup` failed."""


class WorkerKilledError(BenchmarkError):
    """A worker ran out of memory, or was killed as if it had."""


class TimedOutError(BenchmarkError):
    """A model, a function or a command was past its `timeout`."""

    @classmethod
    def after(cls, what: str, seconds: float) -> "TimedOutError":
        remedy = "If it needs longer, raise `timeout`."
        return cls(f"The {what} timed out: no answer in {seconds:g} s. {remedy}")
