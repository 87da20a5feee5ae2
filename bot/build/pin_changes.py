"""Whether a change moved the project's onnxruntime requirement."""

import fnmatch
import re
from collections.abc import Callable, Iterable, Sequence

from bot.build.checkouts import Diff

DEPENDENCY_FILE = re.compile(
    r"(requirements|constraints).*\.(txt|in)$|Dockerfile[^/]*$|(^|/)"
    r"(pyproject\.toml|(poetry|uv|pdm|Pipfile|requirements.*)\.lock|pylock.*\.toml|pixi\.toml"
    r"|setup\.(py|cfg)|Pipfile|environment.*\.ya?ml)$"
)
NOT_THE_PROJECT = re.compile(r"(^|/)(examples?|samples?|demos?|docs?|third_party|vendor)/")
PIN = re.compile(
    r"""(?<![\w/.-])(onnxruntime(?:[-_](?!extensions|tools|genai)[a-z]+)?)(?![\w/.-])
    (?: "\s+version\s*=\s*"([^"]+)                             # a lock file's entry
      | "?\s*[=:]\s*(?:\{[^}]*?version"?\s*[=:]\s*)?"([^"]+)   # Poetry and Pipenv
      | (?:\[[\w, ]*\])?[ (]*((?:[=<>~!]=?=?\ *[\w.*+]+[, ]*)+)  # a requirement
    )?""",
    re.VERBOSE | re.IGNORECASE,
)


def changed_pins(diff: Diff, config: str, patterns: Sequence[str] | None) -> list[str]:
    """The files concerned. `patterns` are the config's own choice of files to watch."""

    def is_watched(path: str) -> bool:
        if patterns is not None:
            return any(fnmatch.fnmatchcase(path, pattern) for pattern in patterns)
        return path == config or bool(
            DEPENDENCY_FILE.search(path) and not NOT_THE_PROJECT.search(path)
        )

    base, head, paths = diff.base, diff.head, list(filter(is_watched, diff.paths))
    before, after = _pins(base.read, paths), _pins(head.read, paths)
    pins_before, pins_after = set().union(*before.values()), set().union(*after.values())
    if pins_before == pins_after:
        return []
    if not pins_before or not pins_after:
        # Taking up the runtime, or giving it up, is no change of version. Nor is repeating a pin.
        others = set(filter(is_watched, base.mirror.modes(base.label, "-r"))) - set(paths)
        elsewhere = set().union(*_pins(base.read, others).values())
        if not elsewhere or pins_before | pins_after <= elsewhere:
            return []
    return [path for path in paths if before[path] != after[path]]


def _pins(read: Callable[[str], str | None], paths: Iterable[str]) -> dict[str, set[str]]:
    pins = {}
    for path in paths:
        text = re.sub(r"(^|\s)#.*", "", read(path) or "")
        found = ("".join(groups).lower().replace("_", "-") for groups in PIN.findall(text))
        pins[path] = {re.sub(r"[\s,]", "", pin) for pin in found}
    return pins
