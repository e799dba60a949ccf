"""Gives hunks back to their owners when they return: a stash popped, a branch switched back, an undo."""

from collections import Counter
from dataclasses import replace
from itertools import compress, groupby

from weft_ls.authorship.differ import Difference, diff_lines, gaps_between
from weft_ls.authorship.editing import Change, apply_changes, with_formatting_apart
from weft_ls.authorship.formatting import has_words
from weft_ls.authorship.locating import NOWHERE, locate
from weft_ls.authorship.model import UNKNOWN
from weft_ls.authorship.weave import Edit, Line, Stamp, Weave

_ATTEMPTS = 4


def returned_to(earlier: Weave, weave: Weave, stamp: Stamp) -> Weave | None:
    """`weave` with exactly the lines of an `earlier` state present, or None if some were pruned."""
    edit = Edit(stamp)
    then = {line.number: line for line in earlier.lines}
    lines = []
    for line in weave.lines:
        was = then.get(line.number)
        if was and not was.died:
            line = _revived(line, edit) if line.died else line
        elif not line.died:
            line = line._replace(died=edit, remover=was.remover if was else edit)
        elif was and was.remover and was.remover is not line.remover and was.remover.stamp.author != UNKNOWN:
            line = line._replace(remover=was.remover)
        lines.append(line)
    present = bytes([line.died is None for line in lines])
    if present.count(1) != earlier.present.count(1):
        return None
    return weave.with_lines(lines, present)


def with_hunks_revived(
    weave: Weave, earlier: list[Weave], changes: list[Change], new: list[bytes], stamp: Stamp
) -> Weave | None:
    """The weave after a version that brings back removed lines, or None if it brings back none."""
    added = {text for change in changes for text in new[change.lines.new_start : change.lines.new_end]}
    removed = weave.removed_positions
    if added.isdisjoint(map(weave.texts.__getitem__, removed)):
        return None

    def recency(position: int) -> float:
        line = weave.lines[position]
        if line.died:
            return line.died.stamp.serial / stamp.serial
        return 0.0 if line.remover else 1.0

    guess = _nearest_state(weave, earlier, new) if stamp.is_unexplained else weave.present_positions

    searched = weave
    for _ in range(_ATTEMPTS if stamp.is_unexplained else 1):
        found = locate(new, searched, guess, recency)
        returning = _convincing_returns(weave, removed, found, new)
        refused = {each for each in found if each != NOWHERE and not weave.present[each]}.difference(
            returning
        )
        if not refused:
            break
        # A refused line may have crowded out a twin that really is returning, so search without it.
        searched = replace(
            searched, texts=[b"" if at in refused else text for at, text in enumerate(searched.texts)]
        )
        guess = [each for each in found if each != NOWHERE and each not in refused]
    if not returning:
        return None
    edit = Edit(stamp)
    lines, present = list(weave.lines), bytearray(weave.present)
    for position in returning:
        lines[position], present[position] = _revived(lines[position], edit), 1
    weave = weave.with_lines(lines, bytes(present))
    rest = with_formatting_apart(_differences_left(weave, found, new), weave.present_texts, new)
    return apply_changes(weave, rest, new, stamp, lines_revived=True)


def _nearest_state(weave: Weave, earlier: list[Weave], new: list[bytes]) -> list[int]:
    """The positions of the lines of whichever known state `new` differs from least."""

    def distance(positions: list[int]) -> int:
        differences = diff_lines([weave.texts[position] for position in positions], new)
        return sum(each.old_end - each.old_start + each.new_end - each.new_start for each in differences)

    wanted = set(new)
    unwanted = {weave.lines[each].born for each in weave.present_positions if weave.texts[each] not in wanted}

    def with_later_work(state: Weave) -> list[int]:
        """A stash is popped on top of whatever was pulled or written meanwhile."""
        numbers = {line.number for line in compress(state.lines, state.present)}
        return [
            position
            for position, line in enumerate(weave.lines)
            if line.number in numbers
            or (line.number >= state.next_number and not line.died and line.born not in unwanted)
        ]

    guesses = [weave.present_positions, *map(with_later_work, earlier), weave.first_version_positions()]
    return min(guesses, key=distance)


def _revived(line: Line, edit: Edit) -> Line:
    assert line.died is not None
    born, died = line.born.stamp, line.died.stamp
    # When HEAD moved after the line was written, and again after someone chose to remove it, both were most
    # likely committed. Bringing it back is then new work, not the return of a hunk.
    was_settled = born.head != died.head or born.author == UNKNOWN
    if was_settled and not died.is_unexplained and died.head != edit.stamp.head:
        return line._replace(died=None, writer=edit, sources=(), formatting_depth=0)
    if edit.stamp.inferred and edit.stamp.author != UNKNOWN:
        line = line._replace(revival=(line.remover or line.died, edit))
    # A stash removes uncommitted lines, and that removal is no hunk to be revived in its turn.
    was_shelved = died.is_unexplained and not was_settled
    return line._replace(died=None, remover=None if was_shelved else line.remover)


def _convincing_returns(weave: Weave, removed: list[int], found: list[int], new: list[bytes]) -> list[int]:
    """Leaves out the blank line or `return None` of new work that happens to match a removed one.

    Lines that left together return if one of them is distinctive, or if all are back with nothing new beside.
    """

    def departure(position: int) -> tuple[Edit, Edit | None]:
        return weave.lines[position].born, weave.lines[position].died

    def is_added(index: int) -> bool:
        return found[index] == NOWHERE or not weave.present[found[index]]

    counts = Counter(new)
    returns: dict[tuple[Edit, Edit | None], list[int]] = {}
    distinctive, beside_new_work = set(), set()
    added = [index for index in range(len(new)) if is_added(index)]
    for _, neighbours in groupby(enumerate(added), key=lambda pair: pair[1] - pair[0]):
        run = [found[index] for _, index in neighbours]
        has_new_work = NOWHERE in run
        for position in run:
            if position == NOWHERE:
                continue
            group, text = departure(position), weave.texts[position]
            returns.setdefault(group, []).append(position)
            if has_new_work:
                beside_new_work.add(group)
            if counts[text] == 1 and has_words(text):
                distinctive.add(group)
    sizes = Counter(map(departure, removed))
    return [
        position
        for group, positions in returns.items()
        if group in distinctive or (len(positions) == sizes[group] and group not in beside_new_work)
        for position in positions
    ]


def _differences_left(weave: Weave, found: list[int], new: list[bytes]) -> list[Difference]:
    """Each gap is diffed afresh, since a line refused its return may have a twin that is present."""
    old = weave.present_texts
    indexes = {position: index for index, position in enumerate(weave.present_positions)}
    pairs = [(indexes[position], index) for index, position in enumerate(found) if position in indexes]
    return [
        difference.shifted(gap.old_start, gap.new_start)
        for gap in gaps_between((Difference(i, i + 1, j, j + 1) for i, j in pairs), len(old), len(new))
        for difference in diff_lines(old[gap.old_start : gap.old_end], new[gap.new_start : gap.new_end])
    ]
