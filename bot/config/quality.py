"""`quality`: the user's own score, or the cosine similarity of some outputs."""

from collections.abc import Iterable
from typing import Annotated, Any, Literal, TypeGuard

from pydantic import BaseModel, ConfigDict, WrapValidator

from bot.config.values import LISTED, Text, function
from bot.results.outputs import by_importance

THRESHOLD = 0.02
"""Its own, as `threshold` is raised for a runner's noise, which a score does not have."""


class Cosine(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, defer_build=True)

    cosine: Annotated[list[Text], LISTED] = []
    """The outputs. With none, the main one."""
    against: Literal["base", "stored"] = "base"
    pooled: bool = False

    def outputs(self, present: Iterable[str]) -> list[str]:
        return self.cosine or by_importance(present)[:1]


def needs_base(quality: object) -> bool:
    return isinstance(quality, Cosine) and quality.against == "base"


def replaces_stored_check(quality: object) -> TypeGuard[Cosine]:
    return isinstance(quality, Cosine) and quality.against == "stored"


def _function_or_table(written: Any, _union: object) -> Cosine | str:
    if isinstance(written, dict) or written == "cosine":
        return Cosine.model_validate({} if written == "cosine" else written)
    if not (isinstance(written, str) and ".py:" in written and "\0" not in written):
        raise ValueError(
            'write a file and a function in it, such as "evaluate.py:score", or "cosine", '
            'or a table such as { cosine = "logits" }'
        )
    return function(written.strip())


Quality = Annotated[Cosine | str | None, WrapValidator(_function_or_table)]
