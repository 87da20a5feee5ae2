"""laggard.toml: its schema, how it is read, and the cases that it expands to."""

from bot.config.cases import Case
from bot.config.reading import DEFAULT_NAME, key, parse, read
from bot.config.schema import Benchmark, Config
from bot.config.sharding import assign
from bot.config.sweeps import expand, of_models
from bot.config.values import CPU, CUDA, TENSORRT

__all__ = [
    "CPU",
    "CUDA",
    "DEFAULT_NAME",
    "TENSORRT",
    "Benchmark",
    "Case",
    "Config",
    "assign",
    "expand",
    "key",
    "of_models",
    "parse",
    "read",
]
