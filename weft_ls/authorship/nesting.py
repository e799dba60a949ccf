"""Which line each line is indented under, so that no commit or undo leaves one under a stranger.

It goes by indentation alone, and so holds for any language, for YAML and for nested lists.
"""

import re
from collections import defaultdict, deque
from collections.abc import Iterator, Set
from typing import NamedTuple

from weft_ls.authorship.stack import Layer, Row, Stack

_COMMENTS = (b"#", b"//", b"/*", b"* ", b"*/")
_OPENER = re.compile(rb"([:(\[{])\s*(?:(?:#|//).*)?$")


class Stray(NamedTuple):
    row: Row
    belongs_under: Row | None
    falls_under: Row | None
    """None is the top level."""


def indentation(line: bytes) -> int | None:
    """None for a blank line or a comment, which may stand anywhere."""
    text = line.lstrip()
    return len(line) - len(text) if text and not text.startswith(_COMMENTS) else None


def strays(stack: Stack, applied: Set[Layer]) -> Iterator[Stray]:
    """The rows that these layers would put under another line than now, or than when they were written."""
    rows = stack.rows
    depths = [indentation(row.text) for row in rows]
    originals = _originals(rows, depths)
    now = _parents(rows, depths, stack.layers)
    at_birth: dict[int, dict[int, int | None]] = {}
    for at, parent in _parents(rows, depths, applied).items():
        original = originals.get(parent, parent)
        if at in now and originals.get(now[at], now[at]) == original:
            continue
        born = rows[at].born
        serial = born.serial if born else -1
        if serial not in at_birth:
            at_birth[serial] = _parents(rows, depths, {one for one in stack.layers if one.serial <= serial})
        first = at_birth[serial].get(at, parent)
        if originals.get(first, first) != original:
            yield Stray(rows[at], *(None if each is None else rows[each] for each in (first, parent)))


def _parents(rows: list[Row], depths: list[int | None], applied: Set[Layer]) -> dict[int, int | None]:
    parents: dict[int, int | None] = {}
    enclosing: list[tuple[int, int]] = []
    for at, (row, depth) in enumerate(zip(rows, depths, strict=True)):
        if depth is not None and row.shows(applied):
            while enclosing and enclosing[-1][0] >= depth:
                enclosing.pop()
            parents[at] = enclosing[-1][1] if enclosing else None
            enclosing.append((depth, at))
    return parents


def _originals(rows: list[Row], depths: list[int | None]) -> dict[int | None, int]:
    """For a line that only rewords another, as a new signature does, the first of that lineage."""
    originals: dict[int | None, int] = {}
    replaced: dict[tuple[Layer, int, bytes | None], deque[int]] = defaultdict(deque)
    for at, (row, depth) in enumerate(zip(rows, depths, strict=True)):
        if depth is None or not (row.born or row.killed):
            continue
        opener = found[1] if (found := _OPENER.search(row.text.rstrip())) else None
        if row.born and (earlier := replaced[row.born, depth, opener]):
            originals[at] = earlier.popleft()
        if row.killed:
            replaced[row.killed, depth, opener].append(originals.get(at, at))
    return originals
