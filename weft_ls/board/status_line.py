"""The `BOARD STATUS: column=… | stage=… | remaining=…` line with which an agent closes its turn."""

import re
from dataclasses import dataclass
from typing import Literal

_MARKER = "BOARD STATUS"
_DECORATION = " \t\r*_`>"
_FIELD = re.compile(r"(?:^|\|)\s*(column|stage|remaining)\s*=", re.IGNORECASE)
_FENCE = re.compile(r"\s*`{3,}\w*\s*")
_NOTHING = frozenset({"", "-", "none", "nothing", "n/a"})
_FIELD_LENGTH = 200


@dataclass(frozen=True)
class Status:
    column: Literal["needs-you", "review"]
    stage: str | None
    remaining: str | None


def split_status(text: str) -> tuple[str, Status | None]:
    """The text without its closing status line, and what that line says."""
    body, _, line = text.rstrip().rpartition("\n")
    if _FENCE.fullmatch(line):
        # Some models set it in a code block of its own.
        body, _, line = body.rpartition("\n")
        body, _, opening = body.rpartition("\n")
        if not _FENCE.fullmatch(opening):
            return text, None
    marker, colon, fields = line.strip(_DECORATION).partition(":")
    if marker.strip(_DECORATION) != _MARKER or not colon:
        return text, None
    parts = _FIELD.split(fields.strip(_DECORATION))
    values = {name.lower(): value.strip() for name, value in zip(parts[1::2], parts[2::2], strict=True)}
    # Any other column, Done included, is Review: only the person closes a card.
    needs_you = re.sub(r"[^a-z]", "", values.get("column", "").lower()) == "needsyou"
    return body.rstrip(), Status(
        "needs-you" if needs_you else "review", _said(values.get("stage")), _said(values.get("remaining"))
    )


def showable_length(streamed: str) -> int:
    """How much of a text that is still streaming cannot turn out to be its status line."""
    text = streamed.rstrip()
    lines = text.rsplit("\n", 3)[-3:]
    for first in range(len(lines)):
        if _may_become_status(lines[first:]):
            return len(text) - len("\n".join(lines[first:]))
    return len(streamed)


def _may_become_status(lines: list[str]) -> bool:
    if _FENCE.fullmatch(lines[0]):
        lines = lines[1:]
        if len(lines) == 2 and not lines[1].strip(_DECORATION):
            lines = lines[:1]
    return len(lines) < 2 and _MARKER.startswith("".join(lines).lstrip(_DECORATION)[: len(_MARKER)])


def _said(value: str | None) -> str | None:
    return None if value is None or value.lower().rstrip(".") in _NOTHING else value[:_FIELD_LENGTH]
