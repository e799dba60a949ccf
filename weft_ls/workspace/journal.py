"""The ledger's tables: files, and their versions."""

import stat
import time
from collections.abc import Iterable
from typing import NamedTuple

from weft_ls.authorship import UNKNOWN, Version
from weft_ls.claims import File
from weft_ls.system.store import Store
from weft_ls.workspace.contents import Contents
from weft_ls.workspace.contents import content_hash as content_hash

_CHANGES = (
    "versions new JOIN versions old "
    "ON old.id = (SELECT max(id) FROM versions WHERE file = new.file AND id < new.id)"
)
_ENTRIES = "SELECT id, hash, author, turn, inferred, head, mode, at FROM versions WHERE file = ?"


class Entry(NamedTuple):
    """A version without its content."""

    version: int
    hash: str | None
    author: str
    turn: int | None
    inferred: bool
    head: str | None
    mode: int | None
    at: float

    @property
    def executable(self) -> bool:
        return is_executable(self.mode)


class Dated(NamedTuple):
    version: Version
    mode: int | None
    at: float


class Change(NamedTuple):
    author: str
    before: str | None
    after: str | None
    """Hashes, like `before`."""


class StoredIntent(NamedTuple):
    file: File
    hash: str | None
    author: str
    turn: int | None


def is_executable(mode: int | None) -> bool:
    """The one bit of a mode that git records."""
    return bool((mode or 0) & stat.S_IXUSR)


class Journal:
    def __init__(self, store: Store) -> None:
        self.contents = Contents(store)
        self.content = self.contents.read
        self._store = store

    def latest(self, file: File) -> Entry | None:
        rows = self._store.rows(f"{_ENTRIES} ORDER BY id DESC LIMIT 1", self._find(file))
        return Entry(*rows[0]) if rows else None

    def entries(self, file: File) -> list[Entry]:
        return [Entry(*row) for row in self._store.rows(f"{_ENTRIES} ORDER BY id", self._find(file))]

    def files_by(self, authors: Iterable[str]) -> list[File]:
        query = "SELECT tree, path FROM files WHERE id IN (SELECT file FROM versions WHERE author = ?)"
        return sorted({File(*row) for author in authors for row in self._store.rows(query, author)})

    def authors_after(self, file: File, version: int) -> set[str]:
        query = "SELECT DISTINCT author FROM versions WHERE file = ? AND id > ?"
        return set(self._store.values(query, self._find(file), version))

    def files_in(self, tree: str) -> list[File]:
        return [File(*row) for row in self._store.rows("SELECT tree, path FROM files WHERE tree = ?", tree)]

    def last_version_in(self, tree: str) -> int | None:
        query = "SELECT max((SELECT max(id) FROM versions WHERE file = files.id)) FROM files WHERE tree = ?"
        last: int | None = self._store.value(query, tree)
        return last

    def forget(self, file: File) -> None:
        with self._store.transaction():
            self.drop_intent(file)
            undone = self._store.values(
                "SELECT hash FROM undos WHERE file = ? ORDER BY id DESC", self._find(file)
            )
            self._store.write("DELETE FROM undos WHERE file = ?", self._find(file))
            self.contents.release(undone)
            self.replace(file, [])
            self._store.write("DELETE FROM files WHERE id = ?", self._find(file))

    def keep(self, file: File, content: bytes | None) -> str | None:
        """Store a content that is close to the file's latest, and return its hash."""
        latest = self.latest(file)
        return self.contents.keep(content, latest.hash if latest else None)

    def append(self, file: File, version: Version, mode: int | None, at: float) -> None:
        self._store.write(
            "INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            self._find(file) or self._add(file),
            self.keep(file, version.content),
            mode,
            version.author,
            version.turn,
            version.inferred,
            version.head,
            at,
        )

    def replace(self, file: File, versions: list[Dated]) -> None:
        old = [entry.hash for entry in self.entries(file)]
        self._store.write("DELETE FROM versions WHERE file = ?", self._find(file))
        self.contents.release(reversed(old))
        for dated in versions:
            self.append(file, *dated)

    def versions_after(self, file: File, version: int, limit: int) -> list[tuple[int, Version]]:
        rows = self._store.rows(
            f"{_ENTRIES} AND id > ? ORDER BY id LIMIT ?", self._find(file), version, limit
        )
        return [
            (
                each.version,
                Version(self.content(each.hash), each.author, each.turn, bool(each.inferred), each.head),
            )
            for each in map(Entry._make, rows)
        ]

    def credit(self, version: int, author: str, turn: int | None, *, inferred: bool = False) -> None:
        self._store.write(
            "UPDATE versions SET author = ?, turn = ?, inferred = ? WHERE id = ?",
            author,
            turn,
            inferred,
            version,
        )

    def uncertain_after(self, file: File, version: int) -> list[tuple[int, str | None, str | None]]:
        """Each later version whose author is unknown or inferred: its id, the hash before it, and its own."""
        return self._store.rows(
            f"SELECT new.id, old.hash, new.hash FROM {_CHANGES} "
            "WHERE new.file = ? AND new.id > ? AND (new.author = ? OR new.inferred) ORDER BY new.id DESC",
            self._find(file),
            version,
            UNKNOWN,
        )

    def changes_since(self, file: File, moment: float, but: str) -> list[Change]:
        """What authors other than `but` have written since then. A move of HEAD is nobody's write."""
        rows = self._store.rows(
            f"SELECT new.author, old.hash, new.hash FROM {_CHANGES} "
            "WHERE new.file = ? AND new.at >= ? AND new.author != ? "
            "AND NOT (new.author = ? AND new.head IS NOT old.head) ORDER BY new.id",
            self._find(file),
            moment,
            but,
            UNKNOWN,
        )
        return [Change(*row) for row in rows]

    def unplaced_since(self, file: File, moment: float) -> list[Change]:
        """Changes by unknown authors with nothing sure before them: a file's first, or one as HEAD moved."""
        rows = self._store.rows(
            f"SELECT new.author, old.hash, new.hash FROM {_CHANGES.replace('JOIN', 'LEFT JOIN')} "
            "WHERE new.file = ? AND new.at >= ? AND new.author = ? "
            "AND (old.id IS NULL OR new.head IS NOT old.head) ORDER BY new.id",
            self._find(file),
            moment,
            UNKNOWN,
        )
        return [Change(*row) for row in rows]

    def first_content(self, file: File) -> bytes | None:
        return self.versions_after(file, 0, 1)[0][1].content

    def intend(self, file: File, content: bytes | None, author: str, turn: int | None) -> None:
        """A deletion is stored with an empty hash."""
        file_id = self._find(file)
        self._store.write(
            "REPLACE INTO intents VALUES (?, ?, ?, ?)", file_id, content_hash(content) or "", author, turn
        )
        self._store.write("UPDATE files SET written_at = ? WHERE id = ?", time.time(), file_id)
        self.keep(file, content)

    def drop_intent(self, file: File) -> None:
        intended = self._store.values("SELECT hash FROM intents WHERE file = ?", self._find(file))
        self._store.write("DELETE FROM intents WHERE file = ?", self._find(file))
        self.contents.release(intended)

    def intents(self) -> list[StoredIntent]:
        rows = self._store.rows(
            "SELECT tree, path, NULLIF(hash, ''), author, turn FROM intents JOIN files ON id = file"
        )
        return [StoredIntent(File(tree, path), *rest) for tree, path, *rest in rows]

    def _find(self, file: File) -> int | None:
        found: int | None = self._store.value("SELECT id FROM files WHERE tree = ? AND path = ?", *file)
        return found

    def _add(self, file: File) -> int:
        return self._store.write("INSERT INTO files VALUES (NULL, ?, ?, ?, NULL)", *file, time.time())
