"""Splits a new version into lines by reusing those of the last, which is most of the cost of a small edit."""

from collections.abc import Callable


def resplit(before: bytes, lines_before: list[bytes], after: bytes) -> list[bytes]:
    """`after.splitlines(keepends=True)`, given that of `before`. Unchanged lines are the same objects."""
    shorter = min(len(before), len(after))
    prefix = _longest(shorter, lambda start, end: before[start:end] == after[start:end])
    suffix = _longest(
        shorter - prefix,
        lambda start, end: before[-end : len(before) - start] == after[-end : len(after) - start],
    )
    # Cutting only after a line feed can never part a carriage return from one.
    start = after.rfind(b"\n", 0, prefix) + 1
    end = after.find(b"\n", len(after) - suffix) + 1 or len(after)
    lines_above = after.count(b"\n", 0, start)
    if after.find(b"\r", 0, start) >= 0:
        lines_above += after.count(b"\r", 0, start) - after.count(b"\r\n", 0, start)
    replaced = before[start : end + len(before) - len(after)].splitlines()
    lines = list(lines_before)
    lines[lines_above : lines_above + len(replaced)] = after[start:end].splitlines(keepends=True)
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
