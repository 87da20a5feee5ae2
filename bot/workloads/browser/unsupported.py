"""The settings that a browser cannot honour."""

from bot.config import Case
from bot.errors import BenchmarkError


def refuse(case: Case) -> None:
    settings = case.benchmark
    options = settings.provider_options.get(case.provider, {})
    given = {
        "`generate`": settings.generate,
        "`stream`": settings.stream,
        "`between` in `dims`": settings.traffic,
        "`concurrency`": settings.concurrency,
        "`libraries`": settings.libraries,
        "`session_options`": settings.session_options,
        "`runtimes`": settings.runtimes,
        "`io_binding`": settings.io_binding,
        "`device`": settings.device,
        "a function as `quality`": isinstance(settings.quality, str),
        **{f"`provider_options.{case.provider}.{key}`": key != "package" for key in options},
    }
    if keys := [key for key, value in given.items() if value]:
        raise BenchmarkError(
            f"{case.provider} runs in a browser, which cannot have {' or '.join(keys)}. "
            f"Remove that, or give {case.provider} a benchmark of its own without it."
        )
    if case.phases:
        raise BenchmarkError(
            f"This model would be timed as a generation, which {case.provider} cannot do. "
            "Set generate = false to time single calls."
        )
