"""Decides which lines of the weave HEAD is made of. Those have settled; the rest is uncommitted."""

from collections import Counter
from collections.abc import Iterator

from weft_ls.authorship.locating import NOWHERE, locate
from weft_ls.authorship.weave import Weave


def locate_head(head: list[bytes], weave: Weave, head_moved_at: int) -> list[int]:
    """The position in the weave of each line of HEAD, or NOWHERE for one that the journal never saw."""

    def seniority(position: int) -> float:
        return 1 / (1 + weave.lines[position].born.stamp.serial)

    if head == weave.first_version_texts():
        return weave.first_version_positions()
    attempts = []
    for guess in _guesses(head, weave, head_moved_at):
        found = locate(head, weave, guess, seniority)
        if not _misses_a_known_line(found, head, weave):
            return found
        attempts.append(found)
    return min(attempts, key=lambda found: found.count(NOWHERE))


def _guesses(head: list[bytes], weave: Weave, head_moved_at: int) -> Iterator[list[int]]:
    yield _lines_of_committed_edits(head, weave)
    # Moved lines leave no evidence, so the states that people commit whole are tried too.
    yield [
        position
        for position, line in enumerate(weave.lines)
        if line.born.stamp.serial < head_moved_at
        and (not line.died or line.died.stamp.serial >= head_moved_at)
    ]
    yield weave.present_positions


def _lines_of_committed_edits(head: list[bytes], weave: Weave) -> list[int]:
    """An edit is committed whole as a rule, so its distinctive lines vouch for its repeated ones."""
    in_head, counts = set(head), Counter(weave.texts)
    shared = [position for position, text in enumerate(weave.texts) if text in in_head]
    absent = [line for line, text in zip(weave.lines, weave.texts, strict=True) if text not in in_head]
    committed = {weave.lines[position].born for position in shared if counts[weave.texts[position]] == 1}
    refuted = {line.born for line in absent if not line.died}
    refuted.update(
        remover
        for position in weave.removed_positions
        if (remover := weave.lines[position].remover)
        and weave.texts[position] in in_head
        and counts[weave.texts[position]] == 1
    )
    committed |= {
        line.remover
        for line in absent
        if line.died and line.remover and (line.born in committed or not line.born.stamp.serial)
    } - refuted
    # An edit with no distinctive line goes the way of the rest of its version.
    versions = {0} | {edit.stamp.serial for edit in committed}
    expected = []
    for position in shared:
        line = weave.lines[position]
        if line.died and line.remover in committed and counts[weave.texts[position]] > 1:
            continue
        if line.born in committed or (line.born.stamp.serial in versions and line.born not in refuted):
            expected.append(position)
    return expected


def _misses_a_known_line(found: list[int], head: list[bytes], weave: Weave) -> bool:
    if NOWHERE not in found:
        return False
    missed = {text for text, position in zip(head, found, strict=True) if position == NOWHERE}
    counts = Counter(head)
    return any(counts[text] == 1 for text in missed.intersection(weave.texts))
