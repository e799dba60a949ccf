"""The ledger: every version of each file that an agent has gone for, with its author.

Whoever calls `reconcile`, `intend` or `settle` holds the file's lock.
"""

import asyncio
import fnmatch
import stat
from collections import OrderedDict
from pathlib import Path

from weft_ls.authorship import UNKNOWN, History, Version
from weft_ls.claims import File
from weft_ls.system.store import Store
from weft_ls.workspace.events import Events
from weft_ls.workspace.journal import Journal, content_hash
from weft_ls.workspace.trees import Trees

_SECRET_NAMES = (".env", ".env.*", "*.env", "*.pem", "*.key", "*.p12", "id_rsa", "id_ed25519", ".netrc")
_SAMPLE_ENDINGS = (".example", ".sample", ".template")
_CACHED_HISTORIES = 64
_VERSIONS_PER_STEP = 8


def is_secret(path: str) -> bool:
    name = Path(path).name
    return not name.endswith(_SAMPLE_ENDINGS) and any(fnmatch.fnmatch(name, glob) for glob in _SECRET_NAMES)


def as_recorded(file: File, content: bytes | None) -> bytes | None:
    """A secret file is recorded by its hash alone."""
    if content is None or not is_secret(file.path):
        return content
    return f"sha256:{content_hash(content)}\n".encode()


def read_disk(path: Path) -> bytes | None:
    """None where there is no regular file."""
    try:
        return path.read_bytes() if path.is_file() else None
    except FileNotFoundError:
        return None


class Ledger:
    def __init__(self, store: Store, events: Events, trees: Trees) -> None:
        self.journal = Journal(store)
        self._store = store
        self._events = events
        self._trees = trees
        self._histories: OrderedDict[File, tuple[int, History]] = OrderedDict()

    async def reconcile(self, file: File) -> bytes | None:
        """The file's bytes on disk. A difference from the ledger is entered with no known author."""
        head = await self._head(file)
        content = read_disk(file.location)
        self._enter(file, content, UNKNOWN, None, head)
        return content

    def intend(self, file: File, content: bytes, author: str, turn: int | None) -> None:
        """Stored before the agent acts, so that its write is credited even if the host dies."""
        with self._store.transaction():
            self.journal.intend(file, as_recorded(file, content) or b"", author, turn)

    async def settle(self, file: File, intended: bytes, author: str, turn: int, *, succeeded: bool) -> bool:
        """Enter what a tool call did, and return whether it wrote."""
        head = await self._head(file)
        content = read_disk(file.location)
        wrote = content == intended or (succeeded and self._differs(file, content))
        # The durable intent already covers a power cut.
        with self._store.transaction(durable=False):
            if wrote:
                self._enter(file, intended, author, turn, head)
            if content != intended:
                self._enter(file, content, UNKNOWN, None, head)
            self.journal.drop_intent(file)
        return wrote

    async def settle_cut_off(self) -> None:
        """Credit the writes that were under way when the last host died."""
        for file, intended, author, turn in self.journal.intents():
            head = await self._head(file)
            content = read_disk(file.location)
            with self._store.transaction():
                if content_hash(as_recorded(file, content)) == intended:
                    self._enter(file, content, author, turn, head)
                self.journal.drop_intent(file)

    async def history(self, file: File) -> tuple[int, History]:
        """The fold of the file's versions, and the id of the last one."""
        last, history = self._histories.get(file, (0, History()))
        while versions := self.journal.versions_after(file, last, _VERSIONS_PER_STEP):
            for _, version in versions:
                history = history.then(version)
            last = versions[-1][0]
            if len(versions) == _VERSIONS_PER_STEP:
                await asyncio.sleep(0)
        self._histories[file] = last, history
        self._histories.move_to_end(file)
        if len(self._histories) > _CACHED_HISTORIES:
            self._histories.popitem(last=False)
        return last, history

    def _enter(
        self, file: File, content: bytes | None, author: str, turn: int | None, head: str | None
    ) -> None:
        if not self._differs(file, content):
            return
        path = file.location
        mode = stat.S_IMODE(path.stat().st_mode) if content is not None and path.exists() else None
        with self._store.transaction(durable=False):
            self.journal.append(file, Version(as_recorded(file, content), author, turn, head=head), mode)
            self._events.publish("file", str(path))

    def _differs(self, file: File, content: bytes | None) -> bool:
        latest = self.journal.latest(file)
        return latest is None or latest.hash != content_hash(as_recorded(file, content))

    async def _head(self, file: File) -> str | None:
        checkout = self._trees.checkout(file)
        return await checkout[0].head() if checkout else None
