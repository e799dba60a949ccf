"""The weave: a file's present lines and its removed ones, in one order, each with who wrote and removed it.

Every version of the journal is a subsequence of the weave, and so is a commit of some of its hunks. That is
what lets HEAD be matched to the very lines it was made from, instead of to lines that merely look alike.
"""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import compress
from typing import NamedTuple

from weft_ls.authorship.model import PERSON, UNKNOWN

_REMOVED_LINES_KEPT = 1000
_REMOVALS_BETWEEN_PRUNINGS = 500
_VERSIONS_KEPT_WHOLE = 4
_NEGATE = bytes.maketrans(b"\0\1", b"\1\0")


class Stamp(NamedTuple):
    """A version without its content. `serial` is its place in the journal, from 0."""

    serial: int
    author: str
    turn: int | None
    inferred: bool
    head: str | None
    moved_head: bool

    @property
    def is_unexplained(self) -> bool:
        """Whether a tool such as git may have written it, rather than an author typing."""
        return self.inferred or self.author == UNKNOWN

    @property
    def may_revive(self) -> bool:
        return self.is_unexplained or self.author == PERSON


@dataclass(eq=False, slots=True, frozen=True)
class Edit:
    """One contiguous change of one version. Lines that came and went together share the object."""

    stamp: Stamp
    adds_lines: bool = False
    only_spacing: bool = False
    begins_blank: bool = False


class Line(NamedTuple):
    """`born` and `died` say what happened; `writer` and `remover` say who is credited with it.

    They differ once a line has come back. A present line keeps its last `remover`, in case that removal
    comes back too. `sources` are the lines that this one is a reformatting of.
    """

    number: int
    text: bytes
    born: Edit
    writer: Edit
    died: Edit | None = None
    remover: Edit | None = None
    sources: tuple["Line", ...] = ()
    formatting_depth: int = 0
    revival: tuple[Edit, Edit] | None = None
    """A removal, and the edit by which a card's command took it back."""


@dataclass(frozen=True)
class Weave:
    """The first four fields are columns, indexed by position. No list is ever changed in place."""

    texts: list[bytes] = field(default_factory=list)
    lines: list[Line] = field(default_factory=list)
    present: bytes = b""
    in_first_version: bytes = b""
    present_texts: list[bytes] = field(default_factory=list)
    next_number: int = 0
    longest_version: int = 0
    prune_above: int = _REMOVED_LINES_KEPT

    @cached_property
    def present_positions(self) -> list[int]:
        return list(compress(range(len(self.present)), self.present))

    @cached_property
    def removed_positions(self) -> list[int]:
        return list(compress(range(len(self.present)), self.present.translate(_NEGATE)))

    def with_lines(self, lines: list[Line], present: bytes) -> "Weave":
        """The same lines in the same order, after some have gone or come back."""
        return replace(self, lines=lines, present=present, present_texts=list(compress(self.texts, present)))

    def first_version_texts(self) -> list[bytes]:
        return list(compress(self.texts, self.in_first_version))

    def first_version_positions(self) -> list[int]:
        return list(compress(range(len(self.texts)), self.in_first_version))

    def pruned(self, serial: int) -> "Weave":
        """Forgets old removed lines. If HEAD has one after all, its deletion falls to UNKNOWN."""
        if self.present.count(0) <= self.prune_above:
            return self
        as_many_as_two_versions = 2 * self.longest_version + _REMOVED_LINES_KEPT
        allowances = {"committed": as_many_as_two_versions, "shelved": as_many_as_two_versions}
        candidates: dict[str, list[tuple[int, int]]] = defaultdict(list)
        for position, line in enumerate(self.lines):
            # The first version is the likeliest content of HEAD, and it does not grow.
            if (
                line.died
                and line.born.stamp.serial
                and serial - line.died.stamp.serial >= _VERSIONS_KEPT_WHOLE
            ):
                candidates[_likely_fate(line.born.stamp, line.died.stamp)].append(
                    (line.died.stamp.serial, position)
                )
        kept = bytearray(b"\1" * len(self.lines))
        for fate, removed in candidates.items():
            for _, position in sorted(removed)[: -allowances.get(fate, _REMOVED_LINES_KEPT)]:
                kept[position] = 0
        present = bytes(compress(self.present, kept))
        return replace(
            self,
            texts=list(compress(self.texts, kept)),
            lines=list(compress(self.lines, kept)),
            present=present,
            in_first_version=bytes(compress(self.in_first_version, kept)),
            prune_above=present.count(0) + _REMOVALS_BETWEEN_PRUNINGS,
        )


def _likely_fate(born: Stamp, died: Stamp) -> str:
    if born.head != died.head or (born.moved_head and born.is_unexplained):
        return "committed"
    return "shelved" if born.is_unexplained or died.is_unexplained else "overwritten"
