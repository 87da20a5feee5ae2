"""A profile that a benchmark wrote. If it cannot be read, that is this benchmark's fault alone."""

from pathlib import Path

from bot.errors import BenchmarkError, UsageError
from bot.formats import profiles
from bot.results.profile import Profile


def read_profile(file: Path) -> Profile:
    try:
        found = profiles.read_profile(file)
    except UsageError as error:
        raise BenchmarkError(str(error).replace(f"{file.parent}/", "")) from None
    if found is None:
        raise BenchmarkError(f"{file.name} is neither an ONNX Runtime trace nor an Arm NN profile.")
    return found
