"""Derive the statements of an edited text by parsing only those around the edit.

If a run of whole statements in a valid text is replaced by another that is valid at the same indentation,
the result is valid and everything outside the run parses as before. Nothing else is assumed: where no
such run is found, the caller parses the whole file.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterator
from operator import attrgetter
from typing import NamedTuple

from weft_ls.symbols.python.source import has_lone_backslash, holds_code
from weft_ls.symbols.syntax import Block, Version, shifted
from weft_ls.symbols.text import Difference, difference, indentation

_START, _END = attrgetter("start"), attrgetter("end")


class _Place(NamedTuple):
    """A block, the lines it may grow into, and the way down to it as (statement, block) indexes."""

    path: tuple[tuple[int, int], ...]
    block: Block
    origin: int
    room: range
    indent: str


class _Run(NamedTuple):
    """The statements `first:last` of a block, and their lines with the gaps on either side."""

    place: _Place
    first: int
    last: int
    lines: range


def splice(
    earlier: Version, lines: list[str], parse: Callable[[list[str]], Block | None], most_characters: int
) -> Block | None:
    """Try the runs around the edit from the smallest up, parsing `most_characters` at most in all."""
    edit = difference(earlier.lines, lines)
    if not edit.size:
        return earlier.statements
    module = _Place((), earlier.statements, 0, range(len(earlier.lines)), "")
    runs = [run for place in _places(module, earlier.lines, edit) for run in _runs(place, edit)]
    for run in sorted(runs, key=lambda run: len(run.lines)):
        start, end = run.lines.start, run.lines.stop + edit.growth
        if _is_continued(lines, start) or _is_continued(lines, end):
            continue
        if _is_continued(earlier.lines, run.lines.stop):
            continue
        most_characters -= sum(map(len, lines[start:end]))
        if most_characters < 0:
            return None
        if has_lone_backslash(lines[start:end]):
            return None
        parsed = _parse_indented(lines[start:end], run.place.indent, parse)
        if parsed is None:
            continue
        block = run.place.block
        replacement = shifted(parsed, start - run.place.origin)
        block = block[: run.first] + replacement + shifted(block[run.last :], edit.growth)
        if block or not run.place.path:
            return _rebuild(earlier.statements, run.place.path, block, edit.growth)
    return None


def _places(place: _Place, lines: list[str], edit: Difference) -> Iterator[_Place]:
    """This block, and every block within it that has room for the whole edit."""
    yield place
    index = bisect_right(place.block, edit.start - place.origin, key=_START) - 1
    # An insertion just above a statement may as well be the end of the one before.
    for candidate in range(max(index - 1, 0), index + 1):
        statement = place.block[candidate]
        origin = place.origin + statement.start
        for block_index, block in enumerate(statement.blocks):
            first_line = origin + block[0].start
            room = _with_gaps(lines, first_line, origin + block[-1].end)
            if not room.start <= edit.start <= edit.old_end <= room.stop:
                continue
            if block[0].opens_line and not _is_continued(lines, first_line):
                path = (*place.path, (candidate, block_index))
                inner = _Place(path, block, origin, room, indentation(lines[first_line]))
                yield from _places(inner, lines, edit)


def _with_gaps(lines: list[str], start: int, end: int) -> range:
    # A header ends with a colon, on a line that looks like a comment if a string in it closes there.
    while start and not holds_code(lines[start - 1]) and ":" not in lines[start - 1]:
        start -= 1
    while end < len(lines) and not holds_code(lines[end]):
        end += 1
    return range(start, end)


def _runs(place: _Place, edit: Difference) -> Iterator[_Run]:
    """The statements that the edit overlaps, alone and with a neighbour that it may extend or decorate."""
    block, origin = place.block, place.origin
    overlapped_first = bisect_right(block, edit.start - origin, key=_END)
    overlapped_last = bisect_left(block, edit.old_end - origin, key=_START)
    for first in sorted({overlapped_first, max(overlapped_first - 1, 0)}):
        for last in sorted({overlapped_last, min(overlapped_last + 1, len(block))}):
            if _shares_a_line(block, first) or _shares_a_line(block, last):
                continue
            start = origin + block[first - 1].end if first else place.room.start
            end = origin + block[last].start if last < len(block) else place.room.stop
            yield _Run(place, first, last, range(start, end))


def _shares_a_line(block: Block, index: int) -> bool:
    return 0 < index < len(block) and block[index].start < block[index - 1].end


def _is_continued(lines: list[str], line: int) -> bool:
    return line > 0 and lines[line - 1].endswith("\\")


def _parse_indented(
    lines: list[str], indent: str, parse: Callable[[list[str]], Block | None]
) -> Block | None:
    # A statement on either side stands in for the neighbours: the run must neither lean on nor swallow them.
    fenced = [indent + "pass", *lines, indent + "pass"]
    if not indent:
        statements = parse(fenced)
        return statements and shifted(statements[1:-1], -1)
    statements = parse(["if 1:", *fenced])
    if statements is None or len(statements) != 1 or len(statements[0].blocks) != 1:
        return None
    return shifted(statements[0].blocks[0][1:-1], -2)


def _rebuild(block: Block, path: tuple[tuple[int, int], ...], innermost: Block, growth: int) -> Block:
    if not path:
        return innermost
    index, block_index = path[0]
    statement = block[index]
    blocks = (
        *statement.blocks[:block_index],
        _rebuild(statement.blocks[block_index], path[1:], innermost, growth),
        *(shifted(later, growth) for later in statement.blocks[block_index + 1 :]),
    )
    statement = statement._replace(length=blocks[-1][-1].end, blocks=blocks)
    return (*block[:index], statement, *shifted(block[index + 1 :], growth))
