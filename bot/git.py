"""Git, called as a program. The user's repository is only ever read."""

import json
import os
import re
import subprocess
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from bot.errors import GitError, UsageError

Settings = Sequence[tuple[str, str]]

FULL_HASH = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")
TIMEOUT = 1800
# Set inside hooks, where they would turn every command on the user's repository.
LOCATING = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
INHERITED = r"^(http|credential|url|filter)\.|^lfs\..*(url|access)$|^core\.sshcommand$"
REMOTE_KEYS = ("pushurl", "lfsurl", "promisor", "partialclonefilter")


def environment() -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name not in LOCATING}


@dataclass(frozen=True)
class Repo:
    path: Path
    settings: Settings = ()
    """Config that goes through the environment, so that no credential is written to disk."""

    def run(self, *arguments: str, stdin: str = "", **variables: str) -> str:
        output = self.pipe(*arguments, stdin=stdin.encode(errors="surrogateescape"), **variables)
        return output.decode(errors="surrogateescape").removesuffix("\n")

    def pipe(self, *arguments: str, stdin: bytes = b"", **variables: str) -> bytes:
        env = environment() | {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"} | variables
        first = int(env.get("GIT_CONFIG_COUNT") or 0)
        for index, (key, value) in enumerate(self.settings, first):
            env |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
        env["GIT_CONFIG_COUNT"] = str(first + len(self.settings))
        try:
            done = subprocess.run(
                ["git", "--literal-pathspecs", *arguments],
                cwd=self.path,
                env=env,
                input=stdin,
                capture_output=True,
                timeout=TIMEOUT,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise GitError(f"Cannot run git, version 2.31 or newer: {error}") from None
        if done.returncode:
            raise GitError(f"git {arguments[0]} failed: {os.fsdecode(done.stderr).strip()}")
        return done.stdout

    def query(self, *arguments: str, stdin: str = "") -> str | None:
        """For questions whose answer may be "there is none"."""
        try:
            return self.run(*arguments, stdin=stdin)
        except GitError:
            return None

    def entries(self, command: str, *arguments: str) -> list[str]:
        return self.run(command, "-z", *arguments).split("\0")[:-1]

    def find_commit(self, revision: str) -> str | None:
        return self.query(
            "rev-parse", "--verify", "-q", "--end-of-options", f"{revision}^{{commit}}"
        )

    def parents(self, commit: str) -> list[str]:
        """Read from the object, because a shallow clone hides them from rev-list."""
        header = self.run("cat-file", "commit", commit).partition("\n\n")[0]
        return [line.split()[1] for line in header.split("\n") if line.startswith("parent ")]

    def read(self, commit: str, path: str) -> str | None:
        """Follows links, as a checkout would."""
        found = self.query("cat-file", "--batch", "--follow-symlinks", stdin=f"{commit}:{path}\n")
        header, _, content = (found or "").partition("\n")
        return content if re.fullmatch(r"\w+ blob \d+", header) else None

    def ignores(self, path: str) -> bool:
        return bool(
            self.query("ls-files", "--others", "--ignored", "--exclude-standard", "--", path)
        )

    def remote(self) -> str | None:
        remotes = self.run("remote").split()
        return "origin" if "origin" in remotes else next(iter(remotes), None)

    def remote_url(self) -> str | None:
        if not (remote := self.remote()):
            return None
        url = self.run("config", f"remote.{remote}.url")
        return url if ":" in url else os.path.abspath(self.path / url)

    def beside(self, path: Path, credentials: Settings = ()) -> "Repo":
        """An empty scratch repository at `path` with this one's remote and logins."""
        local = self.query("config", "-z", "--local", "--includes", "--get-regexp", INHERITED) or ""
        settings = [(k, v) for k, _, v in (item.partition("\n") for item in local.split("\0")) if k]
        if url := self.remote_url():
            settings.append(("remote.origin.url", url))
            for key in REMOTE_KEYS:
                if value := self.query("config", f"remote.{self.remote()}.{key}"):
                    settings.append((f"remote.origin.{key}", value))
        return create(
            path, [*settings, *credentials], self.run("rev-parse", "--show-object-format")
        )

    def borrow(self, path: Path, credentials: Settings = ()) -> "Repo":
        """The same, with this one's objects."""
        is_new = not path.exists()
        scratch = self.beside(path, credentials)
        if is_new:
            source = self.path / self.run("rev-parse", "--git-common-dir")
            (path / "objects/info/alternates").write_text(f"{source / 'objects'}\n")
            if (shallow := source / "shallow").exists():
                (path / "shallow").write_bytes(shallow.read_bytes())
        return scratch

    def fetch(self, commit: str, depth: int = 1) -> None:
        self.run("fetch", "-q", "--no-tags", f"--depth={depth}", "--", "origin", commit)


def create(path: Path, settings: Settings, hash_name: str = "sha1") -> Repo:
    """A bare scratch repository, made unless it is there."""
    quiet = [("core.hooksPath", os.devnull), ("gc.auto", "0"), ("maintenance.auto", "false")]
    repo = Repo(path, [*settings, *quiet, ("safe.bareRepository", "all")])
    if not path.exists():
        path.mkdir(parents=True)
        repo.run("init", "-q", "--bare", "--template=", f"--object-format={hash_name}")
    return repo


def trust_other_owners(file: Path) -> None:
    """In a container job the checkout is another user's. Older git reads this from files only."""
    shared = os.environ.get("XDG_CONFIG_HOME", "~/.config")
    named = os.environ.get("GIT_CONFIG_GLOBAL")
    theirs = [named] if named else [f"{shared}/git/config", "~/.gitconfig"]
    includes = (json.dumps(os.path.expanduser(path), ensure_ascii=False) for path in theirs)
    lines = ["[include]", *(f"path = {path}" for path in includes), "[safe]", "directory = *"]
    file.write_text("\n".join(lines) + "\n")
    os.environ["GIT_CONFIG_GLOBAL"] = str(file)


def discover(folder: Path) -> Repo:
    try:
        return Repo(Path(Repo(folder).run("rev-parse", "--show-toplevel")))
    except GitError as error:
        raise UsageError(
            f"This needs a git checkout, unless you compare two model files. {error}"
        ) from None
