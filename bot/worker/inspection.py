"""What a session does besides taking time."""

from __future__ import annotations

from typing import Any


def configure(options: Any, job: dict[str, Any]) -> None:
    if "profile" in job:
        options.enable_profiling = True
        options.profile_file_prefix = job["profile"]


def inspect(session: Any, _feed: dict[str, Any]) -> dict[str, Any]:
    return {"path": session.end_profiling()}
