"""Puts together changes to one file that were made without sight of each other."""

import codecs
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from weft_ls.authorship.differ import diff_lines
from weft_ls.authorship.merging import Merged, merge_lines, with_endings_of
from weft_ls.authorship.model import PERSON, Version, split_lines

_WIDE_CODECS = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}


@dataclass(frozen=True)
class Step:
    """One writer's change, from the version that it began with."""

    base: bytes | None
    content: bytes | None
    wins: bool
    """Its side of a conflict stays."""
    merges: bool = True
    """False where `base` is too doubtful to merge on unasked, so that any difference is a conflict."""
    stops: tuple[bytes | None, ...] = ()
    """The versions on its way, on any of which others may have built."""


def replay(start: bytes | None, steps: Iterable[Step], labels: tuple[str, str] | None) -> Merged:
    """With no labels, a conflict keeps the winning side alone. So does a file that has no lines."""
    whole, conflicts = start, 0
    for step in _joined(steps):
        base = next((stop for stop in reversed(step.stops) if contains(whole, step.base, stop)), step.base)
        ours, theirs = (step.content, whole) if step.wins else (whole, step.content)
        merged = merge_versions(base, ours, theirs, labels)
        if merged is None or not (step.merges or labels or merged == (ours, 0)):
            merged = Merged(ours, 1)
        whole, conflicts = merged.content, conflicts + merged.conflicts
    return Merged(whole, conflicts)


def merge_versions(
    base: bytes | None, ours: bytes | None, theirs: bytes | None, labels: tuple[str, str] | None
) -> Merged | None:
    """As `merge_lines`, for files as editors save them: in UTF-16, or with their line endings changed."""
    versions = base, ours, theirs
    if len(set(versions)) < len(versions):
        return merge_lines(*versions, labels)
    marks = {(version or b"")[:2] for version in versions}
    if len(marks) == 1 and (codec := _WIDE_CODECS.get(marks.pop())):
        try:
            base, ours, theirs = ((version or b"").decode(codec).encode() for version in versions)
        except UnicodeError:
            return None
        merged = merge_versions(base, ours, theirs, labels)
        return merged and merged._replace(content=(merged.content or b"").decode().encode(codec))
    if b"\n" in (ours or b""):
        base, theirs = with_endings_of(ours, base), with_endings_of(ours, theirs)
    return merge_lines(base, ours, theirs, labels, keep_both=True)


def in_parts(
    current: bytes | None, merged: bytes, changes: Iterable[tuple[bytes | None, Version]]
) -> list[Version]:
    """Versions that lead from `current` to `merged`, so that each line comes back as its author's.

    Each change is a version, after the content that it replaced. What none of them explains is the person's.
    """
    old, new = split_lines(current), split_lines(merged)
    differences = diff_lines(old, new)
    going = {at for each in differences for at in range(each.old_start, each.old_end)}
    coming = {at for each in differences for at in range(each.new_start, each.new_end)}
    parts = []
    for before, version in changes:
        left = len(going) + len(coming)
        was, became = (Counter(map(_bare, split_lines(each))) for each in (before, version.content))
        going -= _among(old, going, was - became)
        coming -= _among(new, coming, became - was)
        if len(going) + len(coming) < left:
            lines, done = [], 0
            for old_start, old_end, new_start, new_end in differences:
                lines += old[done:old_start] + [old[at] for at in range(old_start, old_end) if at in going]
                lines += [new[at] for at in range(new_start, new_end) if at not in coming]
                done = old_end
            parts.append(replace(version, content=b"".join(lines + old[done:])))
    return [*parts, Version(merged, PERSON)] if going or coming or not parts else parts


def contains(whole: bytes | None, base: bytes | None, changed: bytes | None) -> bool:
    """Whether `whole` already has the change from `base` to `changed`."""
    return changed != base and merge_versions(base, whole, changed, None) == (whole, 0)


def _among(lines: list[bytes], positions: set[int], wanted: Counter[bytes]) -> set[int]:
    found = set()
    for at in sorted(positions):
        if wanted[_bare(lines[at])] > 0:
            wanted[_bare(lines[at])] -= 1
            found.add(at)
    return found


def _bare(line: bytes) -> bytes:
    return line.rstrip(b"\r\n")


def _joined(steps: Iterable[Step]) -> list[Step]:
    """A run of saves is one change, or a line that each of them altered would conflict once for each."""
    joined: list[Step] = []
    for step in steps:
        last = joined[-1] if joined else None
        if last and last.wins and step.wins and step.base == last.content:
            stops, merges = (*last.stops, last.content), last.merges and step.merges
            joined[-1] = replace(last, content=step.content, stops=stops, merges=merges)
        else:
            joined.append(step)
    return joined
