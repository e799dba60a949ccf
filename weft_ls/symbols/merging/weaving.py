"""The order of what the two sides put at one place. Each side's own order is kept."""

import re
from itertools import accumulate

from weft_ls.authorship.differ import Difference, gaps_between
from weft_ls.symbols.merging.imports import TYPE_CHECKING_HEADER
from weft_ls.symbols.merging.lines import differences
from weft_ls.symbols.merging.units import Entry, Role, Unit
from weft_ls.symbols.names import MODULE_DOCSTRING

_Block = list[Entry]

_CONTINUATION = re.compile(r"\s*(?:[\]})]|(?:else|elif|except|finally|end)\b|#\s*(?:el|endif))")
_OPENS = re.compile(r"(?:#\s*if(?:n?def)? .*|namespace\b.*\{|extern .*\{)\s*")
_CLOSES = re.compile(r"#\s*endif|\}")
_ACCESS = re.compile(r"\s*(?:private|protected|public):?\s*")
_ENTRY_POINT = re.compile(r"if __name__ ==")
_HEADING, _FUTURE, _IMPORT, _DEFINITION, _CODE, _LAST = range(6)


def weave(ours: list[Entry], theirs: list[Entry], *, by_place: bool, is_top: bool = False) -> list[Entry]:
    """`by_place` puts first what replaced earlier lines, even before what is nested deeper."""
    if not (ours and theirs):
        return ours + theirs
    mine, other = _blocks(ours), _blocks(theirs)
    changes = differences(map(_identity, mine), map(_identity, other))
    woven: list[Entry] = []
    reached = Difference(0, 0, 0, 0)
    for same in [*gaps_between(changes, len(mine), len(other)), None]:
        ours_end, theirs_end = (same.old_start, same.new_start) if same else (len(mine), len(other))
        apart = mine[reached.old_end : ours_end], other[reached.new_end : theirs_end]
        woven += _interleaved(*apart, by_place, is_top and not woven)
        if same:
            for one, two in zip(mine[same.old_start : same.old_end], other[same.new_start :], strict=False):
                woven += _as_one(one, two, by_place)
            reached = same
    return woven


def _blocks(entries: list[Entry]) -> list[_Block]:
    """What nothing may come between: a statement with its comments, its body and its later clauses."""
    blocks: list[_Block] = []
    still_open = 0
    for entry in entries:
        text = entry.unit.text
        if blocks and (still_open or _continues(blocks[-1], entry.unit)):
            blocks[-1].append(entry)
        else:
            blocks.append([entry])
        still_open = max(still_open - bool(_CLOSES.match(text)), 0) + bool(_OPENS.fullmatch(text))
    return blocks


def _continues(block: _Block, unit: Unit) -> bool:
    first, last = block[0].unit, block[-1].unit
    if _ACCESS.fullmatch(first.text) and unit.depth >= first.depth:
        return True
    if unit.depth > first.depth or (unit.depth == first.depth and _CONTINUATION.match(unit.text)):
        return True
    if unit.role is last.role is Role.CODE:
        return unit.names == last.names and not _ENTRY_POINT.match(unit.text)
    return (
        last.role is Role.TRIVIA
        and not (unit.gap or _CONTINUATION.match(last.text))
        and unit.depth == last.depth
    )


def _identity(block: _Block) -> str:
    first = block[0].unit
    if first.role is Role.DEFINITION or first.text.strip() == "import (":
        return first.key
    if TYPE_CHECKING_HEADER.fullmatch(first.text):
        return "\0for types"
    return "\0".join(entry.unit.key for entry in block)


def _as_one(ours: _Block, theirs: _Block, by_place: bool) -> list[Entry]:
    shared = len(ours) if [e.unit.key for e in ours] == [e.unit.key for e in theirs] else 1
    for mine, other in zip(ours[:shared], theirs, strict=False):
        mine.places[2] = other.places[2]
    return ours[:shared] + weave(ours[shared:], theirs[shared:], by_place=by_place)


def _interleaved(ours: list[_Block], theirs: list[_Block], by_place: bool, is_top: bool) -> list[Entry]:
    queues = [list(zip(own, _ranks(own, is_top), strict=True))[::-1] for own in (ours, theirs)]
    woven: list[Entry] = []
    while all(queues):
        mine, other = (_precedence(*queue[-1], by_place) for queue in queues)
        woven += queues[other < mine].pop()[0]
    return woven + [entry for queue in queues for block, _ in reversed(queue) for entry in block]


def _precedence(block: _Block, rank: int, by_place: bool) -> tuple[float, int, int, bool, bool, str]:
    """Members stay in their class, and imports in their group and in alphabetical order."""
    first, last = block[0].unit, block[-1].unit
    place = block[0].position if by_place else 0
    if rank != _IMPORT:
        return place, -first.depth, rank, False, False, ""
    if last.role is not Role.IMPORT or last.depth != first.depth:
        return place, -first.depth, rank, True, True, "~"
    source, member = last.imported[0].source, last.imported[-1].member
    module = source.partition('"')[2] or source.replace("from .", "from ~")
    return place, -first.depth, rank, bool(first.gap), source != "import", f"{module} {member}".lower()


def _ranks(blocks: list[_Block], is_top: bool) -> list[int]:
    """Nothing ranks later than what follows it, and code stays with the definition above it."""
    ranks: list[int] = []
    for block in blocks:
        rank = _rank(block, is_top and set(ranks) <= {_HEADING})
        ranks.append(_DEFINITION if rank == _CODE and _DEFINITION in ranks else rank)
    return list(accumulate(reversed(ranks), min))[::-1]


def _rank(block: _Block, is_top: bool) -> int:
    units = [entry.unit for entry in block]
    first = next((unit for unit in units if unit.role is not Role.TRIVIA), None)
    if (is_top and units[0].text.startswith("#!")) or (first and MODULE_DOCSTRING in first.names):
        return _HEADING
    if _ACCESS.fullmatch(units[0].text) or (first and _ENTRY_POINT.match(first.text)):
        return _LAST
    if first is None:
        return _HEADING if is_top else _DEFINITION
    if first.role is Role.IMPORT:
        return _FUTURE if first.imported[0].source == "from __future__" else _IMPORT
    return _DEFINITION if first.role is Role.DEFINITION else _CODE
