"""Names, counts and percentages as people read them. Backticks mark names."""

import re
from dataclasses import dataclass

LONGEST_NAME = 200


@dataclass(frozen=True)
class Grid:
    """A table whose first `texts` columns hold text, and the rest numbers."""

    header: list[str]
    rows: list[list[str]]
    texts: int = 1


def printable(text: str) -> str:
    """One line, with nothing that a terminal would obey or that reorders text."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else " " for char in text)


def name(text: str) -> str:
    return "`" + (printable(text[:LONGEST_NAME]).replace("`", "'") or " ") + "`"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def label(side: str) -> str:
    return side[:7] if re.fullmatch(r"[0-9a-f]{40,64}", side) else side


def percent(fraction: float) -> str:
    value = abs(fraction) * 100
    return f"{value:,.0f}" if value >= 9.95 else f"{value:.1f}"


def signed(fraction: float) -> str:
    return ("−" if fraction < 0 else "+") + percent(fraction)
