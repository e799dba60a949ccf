"""The JSON objects that Claude Code writes, one a line."""

import json
from typing import Any, TypeAlias

import orjson

Frame: TypeAlias = dict[str, Any]


def parse(line: bytes) -> Frame | None:
    try:
        record = orjson.loads(line)
    except ValueError:
        try:
            # JavaScript cuts strings in the middle of a surrogate pair, which nothing downstream could store.
            lenient = json.dumps(json.loads(line.decode(errors="replace")), ensure_ascii=False)
            record = orjson.loads(lenient.encode(errors="replace"))
        except (ValueError, RecursionError):
            return None
    return record if isinstance(record, dict) else None


def blocks_of(content: str | list[Frame] | None) -> list[Frame]:
    """A message's or a tool result's content, which may be bare text."""
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []
