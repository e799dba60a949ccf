"""Once lines are committed, the ledger remembers whose they were and forgets how they came about."""

import time
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

from weft_ls.authorship import PERSON, UNKNOWN, History, Hunk, Version, split_lines
from weft_ls.claims import File
from weft_ls.system.git import WorkTree
from weft_ls.system.store import Store
from weft_ls.workspace.holders import Holders
from weft_ls.workspace.journal import Dated, Entry
from weft_ls.workspace.ledger import Ledger

_DIGEST_BYTES = 4


@dataclass(frozen=True)
class Landing:
    author: str
    name: str
    """As it was then, for a card that has since been deleted."""
    head: str | None
    since: float
    until: float

    def explains(self, commit: str, authored_at: float) -> bool:
        """An amend or a rebase changes a commit's id, but not when it was authored."""
        return commit == self.head or self.since - 1 <= authored_at <= self.until + 1


class Landed:
    def __init__(
        self, store: Store, ledger: Ledger, holders: Holders, is_past_needed: Callable[[File], bool]
    ) -> None:
        self._is_past_needed = is_past_needed
        self._store = store
        self._ledger = ledger
        self._holders = holders

    def record(self, file: File, head: str | None, lines: Mapping[str, Iterable[bytes]]) -> None:
        """These authors' lines are in `head`."""
        entries = self._ledger.journal.entries(file)
        for author, written in lines.items():
            holder = None if author in (PERSON, UNKNOWN) else self._holders.get(author)
            digests = b"".join(sorted(set(map(_digest, written))))
            if holder and digests:
                since = min((entry.at for entry in entries if entry.author == author), default=time.time())
                row = file.path, head, since, time.time(), author, holder.name, digests
                self._store.write("INSERT INTO landed VALUES (?, ?, ?, ?, ?, ?, ?)", *row)

    def of_line(self, path: str, line: bytes) -> list[Landing]:
        """Those that had a line with this text, oldest first."""
        rows = self._store.rows(
            "SELECT author, name, head, since, until, lines FROM landed WHERE path = ? ORDER BY rowid", path
        )
        digest = _digest(line)
        return [
            Landing(*row[:-1])
            for row in rows
            if any(row[-1].startswith(digest, at) for at in range(0, len(row[-1]), _DIGEST_BYTES))
        ]

    async def head_moved(
        self,
        file: File,
        checkout: WorkTree,
        history: History,
        old: bytes | None,
        new: bytes | None,
        *,
        prune: bool,
    ) -> None:
        """`old` and `new` are the file at HEAD, before and after."""
        hunks = history.hunks(old)
        if all(hunk.author == UNKNOWN for hunk in hunks):
            return
        latest = self._ledger.journal.latest(file)
        current, committed = split_lines(history.content), set(split_lines(new))
        uncommitted = {at for hunk in history.hunks(new) for at in range(hunk.new_start, hunk.new_end)}
        lines: dict[str, list[bytes]] = defaultdict(list)
        for hunk in hunks:
            settled = (current[at] for at in range(hunk.new_start, hunk.new_end) if at not in uncommitted)
            lines[hunk.author] += filter(committed.__contains__, settled)
        head = await checkout.head()
        with self._store.transaction(durable=False):
            self.record(file, head, lines)
        if history.content != new or not prune or self._is_past_needed(file):
            return
        entries = self._ledger.journal.entries(file)
        # Stashed work is known again by the versions that had it, so those stay while there is a stash.
        may_be_stashed = any(entry.author == UNKNOWN or entry.inferred for entry in entries[1:])
        if may_be_stashed and await checkout.run("rev-parse", "--quiet", "--verify", "refs/stash", allow=1):
            return
        brief = _in_brief(old, history.content, hunks, entries)
        if len(brief) < len(entries) and self._ledger.journal.latest(file) == latest:
            self._ledger.rewrite(file, brief)
            self._store.shrink()


def _in_brief(
    old: bytes | None, new: bytes | None, hunks: tuple[Hunk, ...], entries: list[Entry]
) -> list[Dated]:
    """One version for each author, which is enough to know their lines if the commit is taken back."""
    last = {entry.author: entry for entry in entries}
    authors = sorted({hunk.author for hunk in hunks}, key=lambda author: last.get(author, entries[0]).version)
    old_lines, new_lines = split_lines(old), split_lines(new)
    head = last.get(authors[0], entries[0]).head
    versions = [Dated(Version(old, UNKNOWN, head=head), entries[0].mode, entries[0].at)]
    for count, author in enumerate(authors, start=1):
        lines = list(old_lines)
        for hunk in reversed(hunks):
            if hunk.author in authors[:count]:
                lines[hunk.old_start : hunk.old_end] = new_lines[hunk.new_start : hunk.new_end]
        entry = last.get(author, entries[0])
        content = new if count == len(authors) else b"".join(lines)
        version = Version(content, author, entry.turn, bool(entry.inferred), head)
        versions.append(Dated(version, entries[-1].mode, entry.at))
    return versions


def _digest(line: bytes) -> bytes:
    return zlib.crc32(line.strip()).to_bytes(_DIGEST_BYTES)
