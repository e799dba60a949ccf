"""The JSON objects that Claude Code writes, one a line."""

from typing import Any, TypeAlias

Frame: TypeAlias = dict[str, Any]


def blocks_of(content: str | list[Frame] | None) -> list[Frame]:
    """A message's or a tool result's content, which may be bare text."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []
