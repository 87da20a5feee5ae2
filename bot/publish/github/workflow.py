"""The files and log commands through which a step talks to its runner."""

import secrets
from collections.abc import Mapping


def append(path: str, text: str) -> None:
    with open(path, "a", encoding="utf-8", errors="replace") as file:
        file.write(text + "\n")


def set_outputs(path: str, outputs: Mapping[str, str]) -> None:
    for name, value in outputs.items():
        delimiter = secrets.token_hex(16)
        append(path, f"{name}<<{delimiter}\n{value}\n{delimiter}")


def annotation(level: str, message: str) -> str:
    escaped = message.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
    return f"::{level} title=Laggard::{escaped}"


def command_pause() -> tuple[str, str]:
    """Between these two lines, nothing in the log counts as a command."""
    token = secrets.token_hex(16)
    return f"::stop-commands::{token}", f"::{token}::"
