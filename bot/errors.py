"""What can go wrong. Each message names the cause and the remedy."""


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


class MissingModelError(BenchmarkError):
    """A side has no model, because it has no such file or because `setup` failed."""


class WorkerKilledError(BenchmarkError):
    """A worker ran out of memory, or was killed as if it had."""
