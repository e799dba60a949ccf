"""Who did what lately: the ledger's writes, and what outside sessions did besides."""

import time

from weft_ls.authorship import UNKNOWN
from weft_ls.claims import File
from weft_ls.protocol.limits import PAGE_SIZE
from weft_ls.protocol.outside import Happening
from weft_ls.symbols import WHOLE_FILE, decode
from weft_ls.workspace import phrases
from weft_ls.workspace.disk import is_secret
from weft_ls.workspace.transcript import timestamp
from weft_ls.workspace.workspace import Workspace

_TEXT_LENGTH = 400
_WRITES = (
    "SELECT at, author, tree, path, hash, "
    "(SELECT hash FROM versions old WHERE old.file = new.file AND old.id < new.id ORDER BY old.id DESC) "
    "FROM versions new JOIN files ON files.id = new.file WHERE author != ? ORDER BY new.id DESC LIMIT ?"
)


class ActivityLog:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._store = workspace.store

    def add(self, holder: str, kind: str, text: str) -> None:
        """`text` follows the holder's name in a sentence."""
        with self._store.transaction(durable=False):
            values = time.time(), holder, kind, text[:_TEXT_LENGTH]
            newest = self._store.write("INSERT INTO happenings VALUES (NULL, ?, ?, ?, ?)", *values)
            self._store.write("DELETE FROM happenings WHERE id <= ?", newest - PAGE_SIZE)

    async def latest(self, limit: int) -> list[Happening]:
        """The newest is last."""
        found: list[tuple[float, Happening]] = []
        logged = self._store.rows(
            "SELECT at, holder, kind, text FROM happenings ORDER BY id DESC LIMIT ?", limit
        )
        for at, key, kind, text in reversed(logged):
            if holder := self._workspace.holders.get(key):
                found.append((at, Happening(at=timestamp(at), holder=holder, kind=kind, text=text)))
        for at, key, tree, path, after, before in reversed(self._store.rows(_WRITES, UNKNOWN, limit)):
            if holder := self._workspace.holders.get(key):
                symbols = await self._touched(path, before, after)
                verb = "deleted" if after is None else "created" if before is None else "changed"
                text = f"{verb} {phrases.where(File(tree, path), symbols if verb == 'changed' else ())}"
                wrote = Happening(
                    at=timestamp(at), holder=holder, kind="wrote", text=text, path=path, symbols=symbols
                )
                found.append((at, wrote))
        return [happening for _, happening in sorted(found, key=lambda entry: entry[0])[-limit:]]

    async def _touched(self, path: str, before: str | None, after: str | None) -> list[str]:
        if is_secret(path):
            return [WHOLE_FILE]
        old, new = (decode(self._workspace.ledger.journal.content(digest)) for digest in (before, after))
        return sorted(await self._workspace.parser.touched(path, old, new))
