"""Reads from a file's journal which writes crossed each other, and what the file would hold with them all."""

import functools
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from weft_ls.authorship import PERSON, UNKNOWN, History, Version
from weft_ls.authorship.replaying import Step, contains, merge_versions
from weft_ls.claims import File
from weft_ls.workspace.journal import Entry, Journal, content_hash
from weft_ls.workspace.overwrites import Overwrite, is_certain

_WORD = re.compile(rb"[\w\x80-\xff]+")

_ENTRIES_SEARCHED = 16
_ENTRIES_TRACED = 50


@dataclass(eq=False)
class _Found:
    overwrite: Overwrite
    place: int | None
    """Its own entry, or the first that was built on it. None if it was gone before the ledger saw either."""
    before: int
    """The entry before which it is replayed."""
    missed: range = range(0)
    """The entries that its writer never had."""


class Crossings:
    """The journal must be up to the disk."""

    def __init__(self, journal: Journal, file: File, overwrites: list[Overwrite]) -> None:
        self._entries = journal.entries(file)
        self._read = functools.cache(journal.content)
        self._overwrites = overwrites
        self._found = sorted([*self._saves(), *self._late_writes()], key=lambda found: found.before)
        self._placed = {found.place: found for found in self._found if found.place is not None}
        floor = None
        for found in self._found:
            floor = self._floor(found, floor)
            found.missed = range(floor + 1, found.before)

    def uncredited(self) -> list[Entry]:
        """The entries that are the person's saves, and that the ledger entered before it knew."""
        return [
            self._entries[at]
            for at, found in self._placed.items()
            if not is_certain(self._entries[at]) and self._adds_only(found.overwrite, at)
        ]

    def missed_the_unexplained(self) -> bool:
        """Whether any of them met a version that may yet turn out to be a save, or an agent's."""
        first = min((found.missed.start for found in self._found), default=len(self._entries))
        return not all(map(is_certain, self._entries[first:]))

    def changes_by_others(self) -> Iterator[tuple[bytes | None, Version]]:
        """What the person's saves may have left out: each version, after the content that it replaced."""
        for at in range(max(min(found.missed.start for found in self._found), 1), len(self._entries)):
            if (entry := self._entries[at]).author != PERSON and not self._is_half_saved(at):
                version = Version(self._content(at), entry.author, entry.turn, bool(entry.inferred))
                yield self._content(at - 1), version
        for write in (found.overwrite for found in self._found if found.overwrite.author != PERSON):
            yield write.base, Version(write.content, write.author, write.turn)

    def plan(self, history: History) -> tuple[bytes | None, list[Step], list[str]]:
        """A version, the changes since then, and whose writes were crossed. The latest to write is last."""
        crossed = {found: authors for found in self._found if (authors := self._crossed(found, history))}
        if not crossed:
            return None, [], []
        start = max(self._whole_before(next(iter(crossed)).before), 0)
        steps: list[Step] = []
        old = self._content(start)
        for at in range(start + 1, len(self._entries) + 1):
            due = [found for found in crossed if found.before == at]
            steps += map(self._step, due)
            if at < len(self._entries) and not self._is_half_saved(at):
                if (own := self._placed.get(at)) and own in due:
                    old = self._content(at) if self._adds_only(own.overwrite, at) else own.overwrite.content
                if old != self._content(at):
                    entry = self._entries[at]
                    steps.append(Step(old, self._content(at), not _is_agents(entry)))
                old = self._content(at)
        authors = [author for each in crossed.values() for author in each]
        return self._content(start), steps, list(reversed(dict.fromkeys(reversed(authors))))

    def _saves(self) -> Iterator[_Found]:
        saves = [overwrite for overwrite in self._overwrites if overwrite.author == PERSON]
        found, ceiling = [], len(self._entries)
        while saves:
            bases, save = {content_hash(save.base) for save in saves}, saves.pop()
            among = self._since_the_person(ceiling)
            has_base = any(entry.hash in bases for entry in self._entries[:ceiling])
            place = self._place(save, bases, range(ceiling) if has_base else among)
            place = self._first_built_on(save, among) if place is None else place
            # Otherwise the editor only wrote out an agent's version that it had loaded.
            if place is None or not _is_agents(self._entries[place]):
                ceiling = ceiling if place is None else place
                found.append(_Found(save, place, ceiling))
        return reversed(found)

    def _since_the_person(self, end: int) -> range:
        """Saves are heard in order, so whatever resembles one before the person's last entry is older."""
        return range(next((at for at in reversed(range(end)) if self._entries[at].author == PERSON), 0), end)

    def _place(self, save: Overwrite, bases: set[str | None], among: range) -> int | None:
        wanted = content_hash(save.content)
        for at in reversed(among):
            entry = self._entries[at]
            if entry.hash in bases:
                # A save may bring an earlier text back, and must not be taken for that text's first time.
                if at == len(self._entries) - 1:
                    is_back = save.lagged or self._last(wanted, at) is not None
                else:
                    is_back = entry.author == PERSON and self._last(wanted, at) is not None
                return at if is_back and entry.hash == wanted else None
            if entry.hash == wanted:
                return at
        return None

    def _late_writes(self) -> Iterator[_Found]:
        for write in (overwrite for overwrite in self._overwrites if overwrite.author != PERSON):
            place = self._last(content_hash(write.content), len(self._entries))
            if place is None or self._entries[place].author != write.author:
                yield _Found(write, None, len(self._entries))
            else:
                yield _Found(write, place, place)

    def _floor(self, found: _Found, earlier: int | None) -> int:
        """The entry that it began from. The ledger need not have seen that version."""
        end = found.before
        if (base := self._last(content_hash(found.overwrite.base), end)) is not None:
            # The write that replaced it may have brought that very text back.
            is_back = found.place is None and base == end - 1 and _is_agents(self._entries[base])
            return base - 1 if is_back else base
        if earlier is not None:
            return earlier
        if found.overwrite.lagged or found.place is None:
            return max(min(end - 3, self._trace(found)[0]), -1)
        return end

    def _trace(self, found: _Found) -> tuple[int, Counter[bytes]]:
        """For a base that the journal lacks: the entry after which the file came to differ from it, and
        those of its lines that are gone although no entry removed them.
        """
        floor = last = self._whole_before(found.before)
        base, now = _lines(found.overwrite.base), _lines(self._content(last) if last >= 0 else None)
        come, gone = now - base, base - now
        for at in range(last, max(last - _ENTRIES_TRACED, 0), -1):
            if not (come or gone):
                break
            was = _lines(self._content(at - 1))
            added, removed, now = now - was, was - now, was
            if come & added or gone & removed:
                floor, come, gone = at - 1, come - added, gone - removed
        return floor, gone

    def _crossed(self, found: _Found, history: History) -> list[str]:
        """Nobody, where it only replaced changes by git or a program: the editor asks about those."""
        overwrite = found.overwrite
        missed = [self._entries[at] for at in found.missed if not self._is_half_saved(at)]
        if overwrite.author != PERSON:
            return [*(entry.author for entry in missed), overwrite.author]
        if found.place is None:
            return [entry.author for entry in missed if self._has_buried(entry, overwrite)]
        if not missed:
            return []
        # An agent's lines also arrive in versions by others: a stash that is popped, or an earlier merge.
        previous = Version(self._read(missed[-1].hash), UNKNOWN, head=self._entries[-1].head)
        owners = {author for author, _ in history.then(previous).authors_of_lines_lost(overwrite.base)}
        writers = [entry.author for entry in missed if entry.author != UNKNOWN]
        return [*sorted(owners - {PERSON, UNKNOWN}), *writers]

    def _has_buried(self, entry: Entry, save: Overwrite) -> bool:
        """What was only put down to a command, and differs in the save's own lines, is its formatter's."""
        if entry.author == UNKNOWN or not entry.inferred:
            return is_certain(entry)
        merged = merge_versions(save.base, save.content, self._read(entry.hash), None)
        return merged is not None and not merged.conflicts

    def _step(self, found: _Found) -> Step:
        overwrite = found.overwrite
        if overwrite.author != PERSON:
            return Step(overwrite.base, overwrite.content, wins=False)
        is_doubtful = overwrite.guessed or any(map(self._may_be_unwanted, found.missed))
        if (
            found is self._found[0]
            and found.place
            and self._last(content_hash(overwrite.base), found.place) is None
        ):
            # The journal may have been retold, and then says nothing of how the two came to differ.
            replaced = self._content(self._whole_before(found.place))
            is_doubtful |= _loses_words(overwrite.base, replaced) and bool(self._trace(found)[1])
        return Step(overwrite.base, overwrite.content, wins=True, merges=not is_doubtful)

    def _may_be_unwanted(self, at: int) -> bool:
        """A buffer is how people rescue text that a command wiped, so such a change is not made again."""
        if at == 0 or at in self._placed or self._is_half_saved(at):
            return False
        if not self._content(at):
            return True
        if is_certain(self._entries[at]):
            return False
        return _loses_words(self._content(self._whole_before(at)), self._content(at))

    def _first_built_on(self, save: Overwrite, among: range) -> int | None:
        """An agent or a formatter may read a save and write again before the ledger has looked."""
        floor = self._last(content_hash(save.base), among.stop) or 0
        for at in range(max(floor + 1, among.start), among.stop)[-_ENTRIES_SEARCHED:]:
            entry = self._entries[at]
            if not _is_agents(entry) and self._adds_only(save, at):
                return at
            if not is_certain(entry) and contains(self._content(at), save.base, save.content):
                return at
        return None

    def _adds_only(self, save: Overwrite, at: int) -> bool:
        """Whether all that is new in the entry is the save's. An agent's write enters what it meant first."""
        if self._content(at) == save.content:
            return True
        if at < 2 or not _is_agents(self._entries[at - 1]):
            return False
        contents = *map(self._content, (at - 2, at - 1, at)), save.content
        judged, meant, made, saved = map(_lines, contents)
        return saved + meant == made + judged

    def _is_half_saved(self, at: int) -> bool:
        """An editor empties the file, or moves it aside, before it writes."""
        if at == 0 or at in self._placed or is_certain(self._entries[at]):
            return False
        after = self._placed.get(at + 1)
        content = self._content(at)
        if after is None or after.overwrite.author != PERSON or content == after.overwrite.base:
            return False
        return (after.overwrite.content or b"").startswith(content or b"")

    def _whole_before(self, at: int) -> int:
        return at - 2 if self._is_half_saved(max(at - 1, 0)) else at - 1

    def _last(self, digest: str | None, end: int) -> int | None:
        return next((at for at in reversed(range(end)) if self._entries[at].hash == digest), None)

    def _content(self, at: int) -> bytes | None:
        return self._read(self._entries[at].hash)


def _is_agents(entry: Entry) -> bool:
    return is_certain(entry) and entry.author != PERSON


def _lines(content: bytes | None) -> Counter[bytes]:
    return Counter((content or b"").splitlines())


def _loses_words(old: bytes | None, new: bytes | None) -> bool:
    return bool(Counter(_WORD.findall(old or b"")) - Counter(_WORD.findall(new or b"")))
