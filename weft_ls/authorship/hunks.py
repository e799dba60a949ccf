"""Reads the uncommitted hunks off the weave."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import filterfalse
from typing import NamedTuple

from weft_ls.authorship.credit import Credit
from weft_ls.authorship.differ import Difference, diff_lines, gaps_between
from weft_ls.authorship.formatting import has_words
from weft_ls.authorship.locating import NOWHERE
from weft_ls.authorship.model import UNKNOWN, Hunk
from weft_ls.authorship.settling import locate_head
from weft_ls.authorship.weave import Edit, Stamp, Weave

_LONGEST_CANCELLATION = 200
_BEFORE_THE_JOURNAL = Edit(Stamp(0, UNKNOWN, None, inferred=False, head=None, moved_head=False))


def uncommitted_hunks(weave: Weave, head: list[bytes], head_moved_at: int) -> tuple[Hunk, ...]:
    current = weave.present_texts
    if current == head:
        return ()
    steps = _steps(weave, locate_head(head, weave, head_moved_at))
    blocks = _without_cancelling_blocks(_blocks(steps), head, current)
    return tuple(
        hunk for block in _without_lines_put_back(blocks, head, current) for hunk in _hunks_of(block)
    )


class _Step(NamedTuple):
    """One line added (`line` indexes the current lines) or removed (it indexes HEAD's)."""

    adds: bool
    line: int
    owner: Stamp
    edit: Edit


class _Block(NamedTuple):
    """Steps with no unchanged line between them."""

    span: Difference
    steps: list[_Step]


def _steps(weave: Weave, found: list[int]) -> list[_Step]:
    """In the weave's order, which is therefore the order that a commit of some of them has."""
    head_indexes = dict(zip(found, range(len(found)), strict=True))
    head_indexes.pop(NOWHERE, None)
    present = weave.present_positions
    added = list(filterfalse(head_indexes.__contains__, present))
    any_formatting = any(weave.lines[position].sources for position in added)
    credit = Credit({weave.lines[position].number for position in head_indexes} if any_formatting else ())
    additions = credit.for_additions(weave, added)
    replacements = credit.for_replacements(weave, additions, head_indexes)
    placed: list[tuple[float, _Step]] = [
        (position, _Step(True, bisect_left(present, position), stamp, weave.lines[position].writer))
        for position, stamp in additions.items()
    ]
    for position in weave.removed_positions:
        if position in head_indexes and (remover := weave.lines[position].remover):
            owner = replacements.get(remover, remover.stamp)
            placed.append((position, _Step(False, head_indexes[position], owner, remover)))
    if NOWHERE in found:
        placed += _removed_before_the_journal(found)
    return [step for _, step in sorted(placed)]


def _removed_before_the_journal(found: list[int]) -> Iterator[tuple[float, _Step]]:
    previous = -1
    for index, position in enumerate(found):
        if position == NOWHERE:
            yield previous + 0.5, _Step(False, index, _BEFORE_THE_JOURNAL.stamp, _BEFORE_THE_JOURNAL)
        else:
            previous = position


def _blocks(steps: list[_Step]) -> list[_Block]:
    starts: list[tuple[int, int, list[_Step]]] = []
    old_at = new_at = 0
    for step in steps:
        unchanged = step.line - (new_at if step.adds else old_at)
        old_at, new_at = old_at + unchanged, new_at + unchanged
        if unchanged or not starts:
            starts.append((old_at, new_at, []))
        starts[-1][2].append(step)
        old_at, new_at = old_at + (not step.adds), new_at + step.adds
    blocks = []
    for old_start, new_start, members in starts:
        added = sum(step.adds for step in members)
        span = Difference(old_start, old_start + len(members) - added, new_start, new_start + added)
        blocks.append(_Block(span, members))
    return blocks


def _without_cancelling_blocks(blocks: list[_Block], head: list[bytes], current: list[bytes]) -> list[_Block]:
    """Drops neighbours that add up to nothing, as when one of two blank lines goes and comes back below."""
    kept: list[_Block] = []
    latest_with_offset: dict[int, int] = {}
    for block in blocks:
        latest_with_offset[block.span.new_start - block.span.old_start] = len(kept)
        kept.append(block)
        offset = block.span.new_end - block.span.old_end
        index = latest_with_offset.get(offset, len(kept))
        if index >= len(kept):
            continue
        first, last = kept[index].span, block.span
        if (
            first.new_start - first.old_start == offset
            and last.old_end - first.old_start <= _LONGEST_CANCELLATION
            and head[first.old_start : last.old_end] == current[first.new_start : last.new_end]
        ):
            del kept[index:]
    return kept


def _without_lines_put_back(
    blocks: list[_Block], head: list[bytes], current: list[bytes]
) -> Iterator[_Block]:
    """One author's removed function and another's new one may well share a `return None`, and each keeps it.

    So equal lines cancel only if one is distinctive, or they are all that is left of an edit, or nobody else
    is involved.
    """
    counts: Counter[bytes] = Counter()
    totals = Counter((step.edit, step.adds) for block in blocks for step in block.steps)
    for block in blocks:
        span = block.span
        old, new = head[span.old_start : span.old_end], current[span.new_start : span.new_end]
        if not old or not new or set(old).isdisjoint(new):
            yield block
            continue
        counts = counts or Counter(head + current)
        removals = [step for step in block.steps if not step.adds]
        additions = [step for step in block.steps if step.adds]
        has_one_author = len({step.owner.author for step in block.steps}) == 1
        put_back = [
            run
            for run in gaps_between(diff_lines(old, new), len(old), len(new))
            if has_one_author
            or any(counts[text] == 2 and has_words(text) for text in old[run.old_start : run.old_end])
            or _is_all_they_did(removals[run.old_start : run.old_end], totals)
            or _is_all_they_did(additions[run.new_start : run.new_end], totals)
        ]
        rest = gaps_between(put_back, len(old), len(new))
        yield from _divided(block.steps, [gap.shifted(span.old_start, span.new_start) for gap in rest])


def _is_all_they_did(steps: list[_Step], totals: Counter[tuple[Edit, bool]]) -> bool:
    return sum(totals[each] for each in {(step.edit, step.adds) for step in steps}) == len(steps)


def _divided(steps: Iterable[_Step], spans: list[Difference]) -> list[_Block]:
    blocks = [_Block(span, []) for span in spans]
    old_starts, new_starts = [span.old_start for span in spans], [span.new_start for span in spans]
    for step in steps:
        index = bisect_right(new_starts if step.adds else old_starts, step.line) - 1
        if index >= 0 and step.line < (spans[index].new_end if step.adds else spans[index].old_end):
            blocks[index].steps.append(step)
    return blocks


def _hunks_of(block: _Block) -> Iterator[Hunk]:
    old_start = old_end = block.span.old_start
    new_start = new_end = block.span.new_start
    for index, step in enumerate(block.steps, start=1):
        old_end, new_end = old_end + (not step.adds), new_end + step.adds
        owner = _as_shown(step.owner)
        if index == len(block.steps) or _as_shown(block.steps[index].owner) != owner:
            yield Hunk(*owner, old_start, old_end, new_start, new_end)
            old_start, new_start = old_end, new_end


def _as_shown(stamp: Stamp) -> tuple[str, int | None, bool]:
    return stamp.author, stamp.turn, stamp.inferred
