"""The ledger's tables: files, their versions, and contents compressed and addressed by hash."""

import hashlib
import time
import zlib
from typing import NamedTuple

from weft_ls.authorship import UNKNOWN, Version
from weft_ls.claims import File
from weft_ls.system.store import Store

_FAST_COMPRESSION = 1
_CHANGES = (
    "versions new JOIN versions old "
    "ON old.id = (SELECT max(id) FROM versions WHERE file = new.file AND id < new.id)"
)


class Latest(NamedTuple):
    version: int
    hash: str | None
    author: str
    inferred: bool


class Change(NamedTuple):
    author: str
    before: str | None
    after: str | None
    """Hashes, like `before`."""


class StoredIntent(NamedTuple):
    file: File
    hash: str
    author: str
    turn: int | None


def content_hash(content: bytes | None) -> str | None:
    return None if content is None else hashlib.sha256(content).hexdigest()


class Journal:
    def __init__(self, store: Store) -> None:
        self._store = store

    def latest(self, file: File) -> Latest | None:
        rows = self._store.rows(
            "SELECT id, hash, author, inferred FROM versions WHERE file = ? ORDER BY id DESC LIMIT 1",
            self._find(file),
        )
        return Latest(*rows[0]) if rows else None

    def append(self, file: File, version: Version, mode: int | None, at: float) -> None:
        self._store.write(
            "INSERT INTO versions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            self._find(file) or self._add(file),
            self.keep(version.content),
            mode,
            version.author,
            version.turn,
            version.inferred,
            version.head,
            at,
        )

    def versions_after(self, file: File, version: int, limit: int) -> list[tuple[int, Version]]:
        rows = self._store.rows(
            "SELECT id, packed, author, turn, inferred, head FROM versions LEFT JOIN contents USING (hash) "
            "WHERE file = ? AND id > ? ORDER BY id LIMIT ?",
            self._find(file),
            version,
            limit,
        )
        return [
            (version, Version(packed and zlib.decompress(packed), author, turn, bool(inferred), head))
            for version, packed, author, turn, inferred, head in rows
        ]

    def credit(self, version: int, author: str, turn: int | None) -> None:
        self._store.write(
            "UPDATE versions SET author = ?, turn = ?, inferred = 0 WHERE id = ?", author, turn, version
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

    def authors_between(self, file: File, older: str | None, newer: str | None) -> list[str]:
        """Who wrote the versions after the one with the hash `older`, up to `newer`. The latest is last."""
        return self._store.values(
            "WITH newer AS (SELECT max(id) AS id FROM versions WHERE file = ?1 AND hash IS ?3) "
            "SELECT author FROM versions, newer WHERE file = ?1 AND versions.id <= newer.id "
            "AND versions.id > (SELECT coalesce(max(older.id), 0) FROM versions older "
            "WHERE file = ?1 AND hash IS ?2 AND older.id < newer.id) "
            "GROUP BY author ORDER BY max(versions.id)",
            self._find(file),
            older,
            newer,
        )

    def content(self, digest: str | None) -> bytes | None:
        packed = self._store.value("SELECT packed FROM contents WHERE hash = ?", digest)
        return None if packed is None else zlib.decompress(packed)

    def first_content(self, file: File) -> bytes | None:
        return self.versions_after(file, 0, 1)[0][1].content

    def intend(self, file: File, content: bytes, author: str, turn: int | None) -> None:
        file_id = self._find(file)
        self._store.write(
            "REPLACE INTO intents VALUES (?, ?, ?, ?)", file_id, self.keep(content), author, turn
        )
        self._store.write("UPDATE files SET written_at = ? WHERE id = ?", time.time(), file_id)

    def drop_intent(self, file: File) -> None:
        self._store.write("DELETE FROM intents WHERE file = ?", self._find(file))

    def intents(self) -> list[StoredIntent]:
        rows = self._store.rows("SELECT tree, path, hash, author, turn FROM intents JOIN files ON id = file")
        return [StoredIntent(File(tree, path), *rest) for tree, path, *rest in rows]

    def keep(self, content: bytes | None) -> str | None:
        digest = content_hash(content)
        if content is not None and not self._store.value("SELECT 1 FROM contents WHERE hash = ?", digest):
            packed = zlib.compress(content, _FAST_COMPRESSION)
            self._store.write("INSERT INTO contents VALUES (?, ?)", digest, packed)
        return digest

    def _find(self, file: File) -> int | None:
        found: int | None = self._store.value("SELECT id FROM files WHERE tree = ? AND path = ?", *file)
        return found

    def _add(self, file: File) -> int:
        return self._store.write("INSERT INTO files VALUES (NULL, ?, ?, ?, NULL)", *file, time.time())
