"""Saves and late writes that may have crossed another write, kept until the file holds both changes."""

from collections import Counter
from dataclasses import dataclass

from weft_ls.authorship import PERSON, UNKNOWN
from weft_ls.claims import File
from weft_ls.system.store import Store
from weft_ls.workspace.buffers import Buffers, Save
from weft_ls.workspace.disk import is_secret
from weft_ls.workspace.journal import Entry, Journal, content_hash
from weft_ls.workspace.ledger import as_recorded
from weft_ls.workspace.locks import FileLocks
from weft_ls.workspace.running import RunningCommands

_VERSIONS_COMPARED = 50
_FILE = "(SELECT id FROM files WHERE tree = ? AND path = ?)"


@dataclass(frozen=True)
class Overwrite:
    """A file's whole text, written on the strength of `base`. Both are as the ledger records them."""

    base: bytes | None
    content: bytes | None
    author: str = PERSON
    turn: int | None = None
    lagged: bool = True
    """False if the disk was last seen to hold `base`."""
    guessed: bool = False
    """`base` is only the likeliest version."""


def is_certain(entry: Entry) -> bool:
    """Whether Weft saw who wrote it."""
    return entry.author != UNKNOWN and not entry.inferred


class Overwrites:
    def __init__(
        self, store: Store, journal: Journal, locks: FileLocks, running: RunningCommands, buffers: Buffers
    ) -> None:
        self.waiting: set[File] = set()
        """The files that lack a change for now, since they have unsaved text or cannot be written."""
        self._store = store
        self._journal = journal
        self._locks = locks
        self._running = running
        self._buffers = buffers
        self._secrets: dict[File, dict[bytes | None, bytes | None]] = {}

    def is_contested(self, file: File, base: bytes | None) -> bool:
        """Whether a write may have come, or may yet come, between that version and a save."""
        if self._locks.of(file.location).locked() or self.awaits_late_write(file) or file in self.files():
            return True
        entries, wanted = self._journal.entries(file), content_hash(as_recorded(file, base))
        since = max((at for at, entry in enumerate(entries) if entry.hash == wanted), default=-3)
        authors = {entry.author for entry in entries[since + 1 :]}
        return bool(authors - {UNKNOWN} or self._running.author_of(file))

    def awaits_late_write(self, file: File) -> bool:
        return any(edit.file == file for edit in self._running.late_edits)

    def may_need_past(self, file: File) -> bool:
        """Whether a merge, now or at a buffer's next save, may have to read the file's earlier versions."""
        return self._buffers.any_lags(file) or file in self.files()

    def take(self, save: Save) -> None:
        """At once, and without the lock: by the time that is free, the save may be nowhere else."""
        file = save.file
        base = save.base if save.knows_base else self._likeliest_base(save)
        lagged = base != save.previous
        if not (lagged or save.is_replaced or self.is_contested(file, base)):
            return
        base, content = as_recorded(file, base), as_recorded(file, save.content)
        if is_secret(file.path):
            self._secrets.setdefault(file, {})[content] = save.content
        self.add(file, Overwrite(base, content, lagged=lagged, guessed=not save.knows_base))

    def add(self, file: File, overwrite: Overwrite) -> None:
        """Nobody has written to a file that the ledger does not know."""
        self._store.write(
            "INSERT INTO overwrites SELECT NULL, id, ?, ?, ?, ?, ?, ? FROM files WHERE tree = ? AND path = ?",
            *vars(overwrite).values(),
            *file,
        )

    def files(self) -> set[File]:
        query = "SELECT tree, path FROM files WHERE id IN (SELECT file FROM overwrites)"
        return {File(*row) for row in self._store.rows(query)}

    def of(self, file: File) -> list[Overwrite]:
        """Oldest first."""
        columns = "base, content, author, turn, lagged, guessed"
        rows = self._store.rows(f"SELECT {columns} FROM overwrites WHERE file = {_FILE} ORDER BY id", *file)
        return [Overwrite(*row) for row in rows]

    def in_full(self, file: File, recorded: bytes | None) -> bytes | None:
        """The text of a secret file's save is kept in memory alone. None once it is gone."""
        return self._secrets.get(file, {}).get(recorded) if is_secret(file.path) else recorded

    def drop(self, file: File, count: int) -> None:
        """The oldest."""
        self._store.write(
            f"DELETE FROM overwrites WHERE id IN (SELECT id FROM overwrites WHERE file = {_FILE} "
            "ORDER BY id LIMIT ?)",
            *file,
            count,
        )
        if file not in self.files() and not self.awaits_late_write(file):
            self._secrets.pop(file, None)

    def _likeliest_base(self, save: Save) -> bytes | None:
        """Of the versions that the buffer may have been loaded from, the closest; of equals the latest."""
        if is_secret(save.file.path):
            return save.base
        hashes = [entry.hash for entry in self._journal.entries(save.file)]
        opened_on = content_hash(save.base)
        while hashes and hashes.pop() != opened_on:
            continue
        saved = _lines_and_words(save.content)

        def distance(content: bytes | None) -> list[int]:
            pairs = zip(saved, _lines_and_words(content), strict=True)
            return [(own - other).total() + (other - own).total() for own, other in pairs]

        earlier = map(self._journal.content, reversed(hashes[-_VERSIONS_COMPARED:]))
        return min((save.base, *earlier), key=distance)


def _lines_and_words(content: bytes | None) -> tuple[Counter[bytes], Counter[bytes]]:
    return Counter((content or b"").splitlines()), Counter((content or b"").split())
