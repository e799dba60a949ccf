"""A file's journal folded into one immutable value, which answers who owns what."""

from dataclasses import dataclass, field, replace
from hashlib import sha256

from weft_ls.authorship.credit import Credit
from weft_ls.authorship.editing import apply_changes, changes_to
from weft_ls.authorship.hunks import uncommitted_hunks
from weft_ls.authorship.model import Hunk, Version, is_single_unit, split_lines
from weft_ls.authorship.revival import returned_to, with_hunks_revived
from weft_ls.authorship.weave import Stamp, Weave

_STATES_REMEMBERED = 8


@dataclass(frozen=True, eq=False, repr=False)
class History:
    """Start from `History()` and call `then` with each version, oldest first."""

    content: bytes | None = None
    authors: frozenset[str] = frozenset()
    _lines: Weave = field(default_factory=Weave)
    # An empty file has no line to own, so being there at all is tracked as a file of one line or none.
    _existence: Weave = field(default_factory=Weave)
    # The states left since a card last wrote, by content: an exact return to one needs no guessing.
    _recent_states: tuple[tuple[bytes | None, Weave], ...] = ()
    _length: int = 0
    _head: str | None = None
    _head_moved_at: int = 0

    def then(self, version: Version) -> "History":
        """This history with one more version. One that changes nothing is nobody's write."""
        moved_head = self._length > 0 and version.head != self._head
        head_moved_at = self._length if moved_head else self._head_moved_at
        if self._length and version.content == self.content:
            return replace(self, _head=version.head, _head_moved_at=head_moved_at)
        stamp = Stamp(self._length, version.author, version.turn, version.inferred, version.head, moved_head)
        existence = self._existence
        if (version.content is None) != (self.content is None):
            existence = _advanced(existence, _existence_of(version.content), stamp).pruned(stamp.serial)
        remembers = stamp.may_revive and self._length > 0 and not is_single_unit(self.content)
        states = ((self.content, self._lines), *self._recent_states) if remembers else ()
        return History(
            content=version.content,
            authors=self.authors if version.author in self.authors else self.authors | {version.author},
            _lines=self._lines_after(version.content, stamp).pruned(stamp.serial),
            _existence=existence,
            _recent_states=states[:_STATES_REMEMBERED],
            _length=self._length + 1,
            _head=version.head,
            _head_moved_at=head_moved_at,
        )

    def hunks(self, head: bytes | None) -> tuple[Hunk, ...]:
        """Every difference from `head`, the file's content at HEAD, in order and with its owner."""
        if head == self.content:
            return ()
        if head or self.content:
            return uncommitted_hunks(self._lines, _comparable_lines(head), self._head_moved_at)
        (hunk,) = uncommitted_hunks(self._existence, _existence_of(head), self._head_moved_at)
        return (replace(hunk, old_end=0, new_end=0),)

    def authors_of_lines_lost(self, after: bytes | None) -> frozenset[tuple[str, int | None]]:
        """The (author, turn) of the current lines, committed or not, that writing `after` would remove.

        A line that would only be reformatted is not lost, but formatting that would be taken back is.
        """
        weave, new = self._lines, _comparable_lines(after)
        if self.content == b"" and after is None:
            weave = self._existence
        positions = weave.present_positions()
        credit = Credit(settled=())
        stamps = []
        for (old_start, old_end, new_start, new_end), only_formatting in changes_to(weave, new, None):
            lines = [weave.lines[position] for position in positions[old_start:old_end]]
            if not only_formatting:
                stamps += [credit.for_line(line) for line in lines]
            elif (
                lines[0].sources and _texts_of_sources(weave, positions[old_start]) == new[new_start:new_end]
            ):
                stamps.append(lines[0].writer.stamp)
        return frozenset((stamp.author, stamp.turn) for stamp in stamps)

    def _lines_after(self, content: bytes | None, stamp: Stamp) -> Weave:
        for earlier_content, earlier in self._recent_states if stamp.may_revive else ():
            if earlier_content == content and (returned := returned_to(earlier, self._lines, stamp)):
                return returned
        return _advanced(self._lines, _comparable_lines(content), stamp)


def _advanced(weave: Weave, new: list[bytes], stamp: Stamp) -> Weave:
    changes = changes_to(weave, new, stamp.author)
    revived = with_hunks_revived(weave, changes, new, stamp) if stamp.may_revive else None
    return revived or apply_changes(weave, changes, new, stamp)


def _texts_of_sources(weave: Weave, position: int) -> list[bytes]:
    """What the line at `position` was reformatted from, which the weave holds just above it."""
    numbers = {source.number for source in weave.lines[position].sources}
    above = range(max(0, position - 4 * len(numbers)), position)
    return [weave.texts[each] for each in above if weave.lines[each].number in numbers]


def _comparable_lines(content: bytes | None) -> list[bytes]:
    """A single unit stands as its digest, so that the weave holds no old copies of large files."""
    if content and is_single_unit(content):
        return [b"\0" + sha256(content).hexdigest().encode()]
    return split_lines(content)


def _existence_of(content: bytes | None) -> list[bytes]:
    return [] if content is None else [b"exists"]
