"""The three-way merge of lines, and the pieces that every merge yields."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import starmap
from operator import attrgetter
from typing import NamedTuple, TypeVar

from weft_ls.authorship.differ import Difference, diff_lines

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_Value = TypeVar("_Value")


class Clash(NamedTuple):
    """Whole lines on which the sides disagree, and the symbols that they belong to."""

    base: str
    ours: str
    theirs: str
    names: frozenset[str] = frozenset()

    def replace(self, old: str, new: str) -> "Clash":
        base, ours, theirs = (text.replace(old, new) for text in (self.base, self.ours, self.theirs))
        return Clash(base, ours, theirs, self.names)


Piece = str | Clash


class Stretch(NamedTuple):
    """Changes with nothing unchanged between them: ours, then theirs."""

    start: int
    end: int
    changes: tuple[list[Difference], list[Difference]]

    def meetings(self) -> Iterator[tuple[Difference, Difference]]:
        """Each change of ours with each of theirs that it overlaps or touches."""
        ours, theirs = self.changes
        for mine in ours:
            first = bisect_left(theirs, mine.old_start, key=attrgetter("old_end"))
            last = bisect_right(theirs, mine.old_end, key=attrgetter("old_start"))
            yield from ((mine, other) for other in theirs[first:last])

    def on_side(self, side: int) -> range | None:
        """Where a side has this stretch, if it changed it."""
        own = self.changes[side]
        if not own:
            return None
        first, last = own[0], own[-1]
        return range(first.new_start - first.old_start + self.start, last.new_end + self.end - last.old_end)


def changed(base: _Value, ours: _Value, theirs: _Value) -> _Value:
    """What the side that changed a value made of it; ours, if both did."""
    return theirs if ours == base else ours


def split(text: str) -> list[str]:
    """With their endings, and numbered as an outline numbers them."""
    return _LINE.findall(text)


def differences(old: Iterable[str], new: Iterable[str]) -> list[Difference]:
    return diff_lines(*([item.encode("utf-8", "surrogatepass") for item in items] for items in (old, new)))


def stretches(ours: list[Difference], theirs: list[Difference]) -> list[Stretch]:
    found: list[Stretch] = []
    for change, side in sorted((change, side) for side, own in enumerate((ours, theirs)) for change in own):
        if found and change.old_start <= found[-1].end:
            found[-1] = found[-1]._replace(end=max(found[-1].end, change.old_end))
        else:
            found.append(Stretch(change.old_start, change.old_end, ([], [])))
        found[-1].changes[side].append(change)
    return found


def are_apart(one: Difference, other: Difference) -> bool:
    """Whether one lies before the other, even if directly."""
    return (one.old_end <= other.old_start) != (other.old_end <= one.old_start)


def merge_lines(
    base: str, ours: str, theirs: str, *, adjacent: bool = False, merges_nothing: bool = False
) -> list[Piece]:
    old, *sides = map(split, (base, ours, theirs))
    pieces: list[Piece] = []
    reached = 0
    for stretch in stretches(differences(old, sides[0]), differences(old, sides[1])):
        pieces.append("".join(old[reached : stretch.start]))
        reached = stretch.end
        was = "".join(old[stretch.start : stretch.end])
        edits = [
            [(change, lines[change.new_start : change.new_end]) for change in own]
            for own, lines in zip(stretch.changes, sides, strict=True)
        ]
        mine, other = (_applied(old, stretch, own) for own in edits)
        if mine == other or (was in (mine, other) and not merges_nothing):
            pieces.append(changed(was, mine, other))
        elif adjacent and all(starmap(are_apart, stretch.meetings())):
            pieces.append(_applied(old, stretch, sorted(edits[0] + edits[1])))
        else:
            pieces.append(Clash(was, mine, other))
    return [*pieces, "".join(old[reached:])]


def _applied(old: list[str], stretch: Stretch, edits: Sequence[tuple[Difference, list[str]]]) -> str:
    lines: list[str] = []
    reached = stretch.start
    for change, added in edits:
        lines += old[reached : change.old_start] + added
        reached = change.old_end
    return "".join(lines + old[reached : stretch.end])
