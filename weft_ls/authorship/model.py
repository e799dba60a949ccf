"""Versions, hunks, and the lines that a hunk counts in."""

from dataclasses import dataclass

from weft_ls.protocol.limits import PARSED_FILE_BYTES

UNKNOWN = "unknown"
PERSON = "person"


@dataclass(frozen=True)
class Version:
    """One entry of a file's journal. `content` is None for no file; `head` is the commit HEAD was at."""

    content: bytes | None
    author: str
    turn: int | None = None
    inferred: bool = False
    head: str | None = None


@dataclass(frozen=True)
class Hunk:
    """One author's change. Ranges index `split_lines` of HEAD (old) and of the current content (new)."""

    author: str
    turn: int | None
    inferred: bool
    old_start: int
    old_end: int
    new_start: int
    new_end: int


def split_lines(content: bytes | None) -> list[bytes]:
    """The lines of `content` with their endings. A binary or oversize file is one line."""
    if not content:
        return []
    if is_single_unit(content):
        return [content]
    return content.splitlines(keepends=True)


def is_single_unit(content: bytes | None) -> bool:
    """Whether `content` is binary or too large to be taken line by line."""
    return content is not None and (len(content) > PARSED_FILE_BYTES or b"\0" in content)
