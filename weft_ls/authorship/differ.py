"""A line differ that is minimal for small edits and near linear for any input.

Myers' search runs first, on a budget. Past it, the texts are cut at lines that occur once in each (as in
patience diff), and where there are none the search goes on from the furthest point that it reached.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_SEARCH_BUDGET = 32
_DEEPEST_CUT = 4


class Difference(NamedTuple):
    """`old[old_start:old_end]` gives way to `new[new_start:new_end]`."""

    old_start: int
    old_end: int
    new_start: int
    new_end: int

    def shifted(self, old_by: int, new_by: int) -> "Difference":
        return Difference(
            self.old_start + old_by, self.old_end + old_by, self.new_start + new_by, self.new_end + new_by
        )


def diff_lines(old: list[bytes], new: list[bytes]) -> list[Difference]:
    """The differences in order, with at least one equal line between any two."""
    return _differences(_equal_runs(old, new, 0, 0, 0), old, new)


def diff_around_unique_lines(old: list[bytes], new: list[bytes]) -> list[Difference]:
    """As `diff_lines`, but it keeps the lines that occur once on each side, whatever that costs."""
    return _differences(_runs_around(unique_anchors(old, new), old, new, 1), old, new)


def gaps_between(matches: Iterable[Difference], old_length: int, new_length: int) -> Iterator[Difference]:
    """The non-empty stretches that ordered `matches` leave uncovered."""
    old_at = new_at = 0
    for match in (*matches, Difference(old_length, old_length, new_length, new_length)):
        if match.old_start > old_at or match.new_start > new_at:
            yield Difference(old_at, match.old_start, new_at, match.new_start)
        old_at, new_at = match.old_end, match.new_end


def unique_anchors(old: list[bytes], new: list[bytes]) -> list[tuple[int, int]]:
    """The longest ordered series of (old, new) indexes of lines that occur once on each side."""
    old_counts, new_counts = Counter(old), Counter(new)
    new_indexes = {line: index for index, line in enumerate(new) if new_counts[line] == 1}
    pairs = [
        (i, new_indexes[line]) for i, line in enumerate(old) if line in new_indexes and old_counts[line] == 1
    ]
    tails: list[int] = []
    lengths = []
    for _, new_index in pairs:
        length = bisect_left(tails, new_index)
        tails[length : length + 1] = [new_index]
        lengths.append(length)
    anchors: list[tuple[int, int]] = []
    for pair, length in zip(reversed(pairs), reversed(lengths), strict=True):
        if length == len(tails) - len(anchors) - 1:
            anchors.append(pair)
    return anchors[::-1]


def _differences(runs: list[Difference], old: list[bytes], new: list[bytes]) -> list[Difference]:
    differences: list[Difference] = []
    for gap in gaps_between(runs, len(old), len(new)):
        while differences and (joined := _joined(differences[-1], gap, old, new)):
            differences.pop()
            gap = joined
        differences.append(gap)
    return differences


def _equal_runs(old: list[bytes], new: list[bytes], old_at: int, new_at: int, depth: int) -> list[Difference]:
    prefix = _run_length(old, new, 0, 0)
    suffix = _run_length(old[prefix:][::-1], new[prefix:][::-1], 0, 0)
    old_end, new_end = len(old) - suffix, len(new) - suffix
    middle = _middle_runs(old[prefix:old_end], new[prefix:new_end], depth)
    runs = [
        Difference(0, prefix, 0, prefix),
        *(run.shifted(prefix, prefix) for run in middle),
        Difference(old_end, len(old), new_end, len(new)),
    ]
    return [run.shifted(old_at, new_at) for run in runs if run.old_start < run.old_end]


def _middle_runs(old: list[bytes], new: list[bytes], depth: int) -> list[Difference]:
    if not old or not new or (old[len(old) // 2] not in new and set(old).isdisjoint(new)):
        return []
    runs, old_at, new_at = _search(old, new, 0, 0)
    if (old_at, new_at) == (len(old), len(new)):
        return runs
    if depth < _DEEPEST_CUT and (anchors := unique_anchors(old, new)):
        return _runs_around(anchors, old, new, depth + 1)
    while old_at < len(old) and new_at < len(new):
        further, old_at, new_at = _search(old, new, old_at, new_at)
        runs += further
    return runs


def _runs_around(
    anchors: list[tuple[int, int]], old: list[bytes], new: list[bytes], depth: int
) -> list[Difference]:
    runs = []
    old_at = new_at = 0
    for old_index, new_index in anchors:
        if old_index < old_at:
            continue
        runs += _equal_runs(old[old_at:old_index], new[new_at:new_index], old_at, new_at, depth)
        length = _run_length(old, new, old_index, new_index)
        old_at, new_at = old_index + length, new_index + length
        runs.append(Difference(old_index, old_at, new_index, new_at))
    return runs + _equal_runs(old[old_at:], new[new_at:], old_at, new_at, depth)


_Trail = tuple[int, int, int, "_Trail"] | None


def _search(
    old: list[bytes], new: list[bytes], old_at: int, new_at: int
) -> tuple[list[Difference], int, int]:
    """Myers' greedy search from a point: the equal runs on the best path, and where that path ends."""
    old_length, new_length = len(old), len(new)
    frontier: dict[int, tuple[int, _Trail]] = {old_at - new_at: (old_at, None)}
    last_diagonal = old_length - new_length
    for edits in range(_SEARCH_BUDGET + 1):
        if edits:
            frontier = _one_edit_further(frontier, old_length, new_length)
        for diagonal, (x, trail) in frontier.items():
            y = x - diagonal
            if x < old_length and y < new_length and old[x] == new[y]:
                length = _run_length(old, new, x, y)
                frontier[diagonal] = (x + length, (x, y, length, trail))
        if last_diagonal in frontier and frontier[last_diagonal][0] == old_length:
            best = last_diagonal
            break
    else:
        best = max(frontier, key=lambda each: (2 * frontier[each][0] - each, -abs(each - last_diagonal)))
    reached, trail = frontier[best]
    runs = []
    while trail:
        x, y, length, trail = trail
        runs.append(Difference(x, x + length, y, y + length))
    return runs[::-1], reached, reached - best


def _one_edit_further(
    frontier: dict[int, tuple[int, _Trail]], old_length: int, new_length: int
) -> dict[int, tuple[int, _Trail]]:
    further = {k + 1: (x + 1, trail) for k, (x, trail) in frontier.items() if x < old_length}
    for diagonal, point in frontier.items():
        rival = further.get(diagonal - 1)
        if point[0] - diagonal < new_length and (rival is None or rival[0] <= point[0]):
            further[diagonal - 1] = point
    return further


def _run_length(old: list[bytes], new: list[bytes], old_at: int, new_at: int) -> int:
    """How many lines are equal from here. Gallops, so that long runs are compared as slices, in C."""
    limit = min(len(old) - old_at, len(new) - new_at)
    length, stride = 0, 1
    while length < limit and stride:
        end = min(length + stride, limit)
        if old[old_at + length : old_at + end] == new[new_at + length : new_at + end]:
            length, stride = end, min(stride * 2, 256)
        else:
            limit, stride = end - 1, (end - length) // 2
    return length


def _joined(first: Difference, second: Difference, old: list[bytes], new: list[bytes]) -> Difference | None:
    """One difference for two, if `second` only adds or only removes and can slide up to `first`.

    The greedy search tears an inserted function in two at a blank line that it happens to match.
    """
    between = second.old_start - first.old_end
    if between > _SEARCH_BUDGET or (second.old_start < second.old_end and second.new_start < second.new_end):
        return None
    old_end, new_end = second.old_end - between, second.new_end - between
    if old[old_end : second.old_end] != new[new_end : second.new_end]:
        return None
    return Difference(first.old_start, old_end, first.new_start, new_end)
