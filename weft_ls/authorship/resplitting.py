"""Splits only the lines around a change, since splitting them all is most of the cost of a small edit."""

from collections.abc import Callable
from typing import NamedTuple


class Window(NamedTuple):
    """Whole lines, outside which two contents are the same."""

    start: int
    """In bytes."""
    lines_above: int
    old: list[bytes]
    new: list[bytes]


def window(before: bytes, after: bytes, context: int = 0) -> Window:
    """With at least `context` equal lines on either side, where there are that many."""
    shorter = min(len(before), len(after))
    prefix = _longest(shorter, lambda start, end: before[start:end] == after[start:end])
    suffix = _longest(
        shorter - prefix,
        lambda start, end: before[-end : len(before) - start] == after[-end : len(after) - start],
    )
    start, end = prefix + 1, len(after) - suffix
    # Cutting only after a line feed can never part a carriage return from one.
    for _ in range(context + 1):
        start = after.rfind(b"\n", 0, max(start - 1, 0)) + 1
        end = after.find(b"\n", end) + 1 or len(after)
    lines_above = after.count(b"\n", 0, start)
    if after.find(b"\r", 0, start) >= 0:
        lines_above += after.count(b"\r", 0, start) - after.count(b"\r\n", 0, start)
    old, new = before[start : end + len(before) - len(after)], after[start:end]
    return Window(start, lines_above, old.splitlines(keepends=True), new.splitlines(keepends=True))


def resplit(before: bytes, lines_before: list[bytes], after: bytes) -> list[bytes]:
    """`after.splitlines(keepends=True)`, given that of `before`. Unchanged lines are the same objects."""
    _, lines_above, old, new = window(before, after)
    lines = list(lines_before)
    lines[lines_above : lines_above + len(old)] = new
    return lines


def _longest(limit: int, is_equal_between: Callable[[int, int], bool]) -> int:
    known = 0
    while known < limit:
        middle = (known + limit + 1) // 2
        if is_equal_between(known, middle):
            known = middle
        else:
            limit = middle - 1
    return known
