"""Works out what a version did to the present lines, and writes that into the weave."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from weft_ls.authorship.aligning import aligned
from weft_ls.authorship.differ import Difference, gaps_between
from weft_ls.authorship.formatting import has_words, reformatted_stretches
from weft_ls.authorship.model import UNKNOWN
from weft_ls.authorship.weave import Edit, Line, Stamp, Weave

_FURTHEST_SLIDE = 40
_DEEPEST_FORMATTING = 6


class Change(NamedTuple):
    """A difference between the present lines and a version's."""

    lines: Difference
    only_formatting: bool


def changes_to(weave: Weave, new: list[bytes], author: str | None) -> list[Change]:
    old = weave.present_texts
    return with_formatting_apart(_placed(aligned(old, new), weave, old, new, author), old, new)


def with_formatting_apart(differences: list[Difference], old: list[bytes], new: list[bytes]) -> list[Change]:
    changes = []
    for cluster in _clusters(differences, old):
        old_start, new_start = cluster[0].old_start, cluster[0].new_start
        before, after = old[old_start : cluster[-1].old_end], new[new_start : cluster[-1].new_end]
        stretches = reformatted_stretches(before, after)
        if not stretches:
            changes += [Change(difference, False) for difference in cluster]
            continue
        for gap in gaps_between(stretches, len(before), len(after)):
            changes.append(Change(gap.shifted(old_start, new_start), False))
        for each in stretches:
            if before[each.old_start : each.old_end] != after[each.new_start : each.new_end]:
                changes.append(Change(each.shifted(old_start, new_start), True))
    return sorted(changes)


def apply_changes(
    weave: Weave, changes: list[Change], new: list[bytes], stamp: Stamp, *, lines_revived: bool = False
) -> Weave:
    positions = weave.present_positions
    texts: list[bytes] = []
    lines: list[Line] = []
    present, in_first_version = bytearray(), bytearray()
    copied, number = 0, weave.next_number
    for (old_start, old_end, new_start, new_end), only_formatting in changes:
        removed, added = positions[old_start:old_end], new[new_start:new_end]
        # New lines go straight after the line before them, so they never part a removal from its replacement.
        end = positions[old_end - 1] + 1 if old_end else 0
        has_text = [bool(text.strip()) for text in added]
        edit = Edit(stamp, bool(added), only_spacing=not any(has_text), begins_blank=not all(has_text[:1]))
        shift = len(lines) - copied
        texts += weave.texts[copied:end]
        lines += weave.lines[copied:end]
        present += weave.present[copied:end]
        in_first_version += weave.in_first_version[copied:end] + bytes([stamp.serial == 0]) * len(added)
        for position in removed:
            line = weave.lines[position]
            remover = line.remover if _removal_returns(line, edit, lines_revived) else edit
            lines[position + shift] = line._replace(died=edit, remover=remover)
            present[position + shift] = 0
        sources = _sources([weave.lines[position] for position in removed]) if only_formatting else ()
        depth = max((source.formatting_depth + 1 for source in sources), default=0)
        texts += added
        lines += [
            Line(each, text, edit, edit, None, None, sources, depth)
            for each, text in enumerate(added, number)
        ]
        present += b"\1" * len(added)
        copied, number = end, number + len(added)
    return replace(
        weave,
        texts=texts + weave.texts[copied:],
        lines=lines + weave.lines[copied:],
        present=bytes(present) + weave.present[copied:],
        next_number=number,
        in_first_version=bytes(in_first_version) + weave.in_first_version[copied:],
        present_texts=new,
        longest_version=max(weave.longest_version, len(new)),
    )


def _removal_returns(line: Line, edit: Edit, lines_revived: bool) -> bool:
    if line.remover is None or edit.adds_lines or not edit.stamp.may_revive:
        return False
    if line.remover.stamp.is_unexplained and not edit.stamp.is_unexplained:
        return False
    return lines_revived or edit.stamp.is_unexplained or not line.remover.adds_lines


def _sources(reformatted: list[Line]) -> tuple[Line, ...]:
    """Two formatters that disagree would grow a chain for ever, so a long one loses its latest link."""
    sources = {}
    for line in reformatted:
        for source in line.sources if line.formatting_depth >= _DEEPEST_FORMATTING else (line,):
            sources[source.number] = source
    return tuple(sources.values())


def _clusters(differences: list[Difference], old: list[bytes]) -> Iterator[list[Difference]]:
    """Groups differences with only blanks and brackets between them, which match by chance in a re-wrap."""
    cluster: list[Difference] = []
    for difference in differences:
        between = range(cluster[-1].old_end, difference.old_start) if cluster else ()
        if any(has_words(old[index]) for index in between):
            yield cluster
            cluster = []
        cluster.append(difference)
    if cluster:
        yield cluster


def _placed(
    differences: list[Difference], weave: Weave, old: list[bytes], new: list[bytes], author: str | None
) -> list[Difference]:
    """Slides each insertion or removal among repeated lines to where its author most likely made it."""
    positions = weave.present_positions

    def writer(index: int) -> Edit:
        return weave.lines[positions[index]].writer

    def implausibility(option: Difference) -> tuple[int, bool, tuple[int, int], int]:
        of_others = sum(
            writer(index).stamp.author != author for index in range(option.old_start, option.old_end)
        )
        tears = _tears(option, writer, len(old))
        # A function put between two of one edit has its gap on the same side, so that either can go alone.
        is_out_of_step = bool(
            tears
            and option.old_start == option.old_end
            and writer(option.old_start).begins_blank
            and new[option.new_start].strip()
        )
        return tears, is_out_of_step, _awkwardness(option, old, new), of_others

    placed: list[Difference] = []
    for index, difference in enumerate(differences):
        floor = placed[-1].old_end if placed else 0
        ceiling = differences[index + 1].old_start if index + 1 < len(differences) else len(old)
        options = _slides(difference, old, new, floor, ceiling)
        placed.append(min(options, key=implausibility) if len(options) > 1 else difference)
    return placed


def _slides(
    difference: Difference, old: list[bytes], new: list[bytes], floor: int, ceiling: int
) -> list[Difference]:
    """Every equivalent place for `difference`, lowest first."""
    old_start, old_end, new_start, new_end = difference
    if old_start < old_end and new_start < new_end:
        return [difference]
    up = down = 0
    while up < min(_FURTHEST_SLIDE, old_start - floor) and old[old_end - up - 1] == new[new_end - up - 1]:
        up += 1
    while down < min(_FURTHEST_SLIDE, ceiling - old_end) and old[old_start + down] == new[new_start + down]:
        down += 1
    return [difference.shifted(by, by) for by in range(down, -up - 1, -1)]


def _tears(difference: Difference, writers: Callable[[int], Edit], line_count: int) -> int:
    """How many of the difference's edges, placed here, cut through what someone wrote in one piece."""
    return sum(
        writers(edge - 1) is writers(edge) and writers(edge).stamp.author != UNKNOWN
        for edge in {difference.old_start, difference.old_end}
        if 0 < edge < line_count
    )


def _awkwardness(difference: Difference, old: list[bytes], new: list[bytes]) -> tuple[int, int]:
    """Blocks of code start after a blank line, or else with one, and at their outermost indentation."""
    removes = difference.old_start < difference.old_end
    lines, start = (old, difference.old_start) if removes else (new, difference.new_start)
    first = lines[start]
    follows_blank = start == 0 or not lines[start - 1].strip()
    if not first.strip():
        return 1 + follows_blank, 0
    return (0 if follows_blank else 3), len(first) - len(first.lstrip())
