"""Keeps users' text from acting as Markdown, HTML, a link or a mention."""

import re

from bot.words import printable

WORD_JOINER = "\u2060"
# GitHub finds these after it has removed backslashes, so only a character inside breaks them.
LIVE = re.compile(r"@|#(?=\d)|:(?=//|\w+:)|www(?=\.)|GH(?=-\d)", re.IGNORECASE)
CODE = re.compile(r"(?<!`)(`[^`]+`)(?!`)")
MARKUP = re.compile(r"[\\`*_\[\]<>|~&$#]")


def text(line: str) -> str:
    """What stands between a pair of backticks becomes code, and the rest plain text."""
    parts = CODE.split(printable(line))
    return "".join(part if index % 2 else _plain(part) for index, part in enumerate(parts))


def cell(line: str) -> str:
    """In a table a pipe needs its backslash even inside code."""
    return re.sub(r"\\*\|", r"\\|", text(line))


def _plain(content: str) -> str:
    return MARKUP.sub(r"\\\g<0>", LIVE.sub(rf"\g<0>{WORD_JOINER}", content))
