"""A three-way merge by line, in which changes that only touch do not conflict."""

from typing import NamedTuple

from weft_ls.authorship.differ import Difference, diff_lines
from weft_ls.authorship.formatting import has_words
from weft_ls.authorship.model import is_single_unit, split_lines


class Merged(NamedTuple):
    content: bytes | None
    conflicts: int
    """Each stands between git's conflict markers, under the labels given."""


def merge_lines(
    base: bytes | None,
    ours: bytes | None,
    theirs: bytes | None,
    labels: tuple[str, str] | None,
    *,
    keep_both: bool = False,
) -> Merged | None:
    """None where both changed a file that has no lines. With no labels, a conflict keeps ours alone.

    With `keep_both`, lines that both only added at one place of a file do not conflict.
    """
    if base == ours or ours == theirs:
        return Merged(theirs, 0)
    if base == theirs:
        return Merged(ours, 0)
    if any(map(is_single_unit, (base, ours, theirs))):
        return None
    ending = b"\r\n" if b"\r\n" in (ours or b"") else b"\n"
    old, *sides = (_ended_lines(content, ending) for content in (base, ours, theirs))
    merged: list[bytes] = []
    at = conflicts = 0
    for start, end, changes in _regions([diff_lines(old, side) for side in sides]):
        mine, other = (_applied(old, side, own, start, end) for side, own in zip(sides, changes, strict=True))
        merged += old[at:start]
        at = end
        if mine == other or not changes[1]:
            merged += mine
        elif not changes[0]:
            merged += other
        elif keep_both and old and start == end and (both := _both(mine, other)):
            merged += both
        elif labels is None:
            merged += mine
            conflicts += 1
        else:
            opening, closing = (label.encode() + ending for label in labels)
            merged += [b"<<<<<<< " + opening, *mine, b"=======" + ending, *other, b">>>>>>> " + closing]
            conflicts += 1
    content = b"".join(merged + old[at:])
    deciding = theirs if _is_ended(ours) == _is_ended(base) else ours
    return Merged(content if _is_ended(deciding) else content.removesuffix(ending), conflicts)


def with_endings_of(content: bytes | None, base: bytes | None) -> bytes | None:
    """Git or an editor may convert line endings, which is no change of anyone's."""
    if not content or not base or b"\0" in base:
        return base
    if b"\r" not in content and b"\r" not in base:
        return base
    crlf = content.count(b"\r\n")
    if crlf == 0:
        return base.replace(b"\r\n", b"\n") if base.count(b"\r\n") == base.count(b"\n") else base
    return base.replace(b"\n", b"\r\n") if crlf == content.count(b"\n") and b"\r\n" not in base else base


def _both(mine: list[bytes], other: list[bytes]) -> list[bytes] | None:
    """Two additions at one place. None where they look like two versions of one thing."""
    shorter, longer = sorted((mine, other), key=len)
    rest = iter(longer)
    if all(line in rest for line in shorter):
        return longer
    return None if any(map(has_words, {*mine} & {*other})) else mine + other


def _regions(differences: list[list[Difference]]) -> list[tuple[int, int, list[list[Difference]]]]:
    """Stretches of the base, each with both sides' changes to it."""
    regions: list[tuple[int, int, list[list[Difference]]]] = []
    for change, side in sorted((change, side) for side, own in enumerate(differences) for change in own):
        start, end, changes = regions[-1] if regions else (-1, -1, [])
        if change.old_start < end or start == end == change.old_end:
            regions[-1] = start, max(end, change.old_end), changes
        else:
            regions.append((change.old_start, change.old_end, [[], []]))
        regions[-1][2][side].append(change)
    return regions


def _applied(
    old: list[bytes], new: list[bytes], changes: list[Difference], start: int, end: int
) -> list[bytes]:
    lines = []
    for change in changes:
        lines += old[start : change.old_start] + new[change.new_start : change.new_end]
        start = change.old_end
    return lines + old[start:end]


def _ended_lines(content: bytes | None, ending: bytes) -> list[bytes]:
    return split_lines(content if _is_ended(content) else (content or b"") + ending)


def _is_ended(content: bytes | None) -> bool:
    return not content or content.endswith((b"\n", b"\r"))
