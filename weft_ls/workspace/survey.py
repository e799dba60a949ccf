"""Remembers a tree's uncommitted files between looks, so that a change comes with the text before it."""

import asyncio
import contextlib
import stat
import time
from typing import NamedTuple

from weft_ls.claims import File
from weft_ls.system.git import WorkTree
from weft_ls.workspace.dirt import Dirt, DirtFinder, is_nameable
from weft_ls.workspace.disk import is_behind_link, read_entry
from weft_ls.workspace.running import COARSEST_CLOCK_SECONDS
from weft_ls.workspace.trees import Trees

LARGEST_FILE_BYTES = 16 * 1024 * 1024
_REMEMBERED_BYTES = 128 * 1024 * 1024


class _Stamp(NamedTuple):
    inode: int
    size: int
    mode: int | None
    """None for a link."""
    written_at: int
    changed_at: int


class _Seen(NamedTuple):
    stamp: _Stamp | None
    """None for neither a regular file nor a link."""
    content: bytes | None = None
    kept: bool = True


class Difference(NamedTuple):
    file: File
    before: bytes | None = None
    mode: int | None = None
    known: bool = True
    """False where nothing says what the file held."""
    clean_at: tuple[WorkTree, str, str] | None = None
    """Where it was as committed: the checkout, the commit and the path there. Git then has `before`."""


class Survey:
    def __init__(self, trees: Trees, tree: str) -> None:
        self.finder = DirtFinder(trees, tree)
        self._trees = trees
        self._tree = tree
        self._seen: dict[str, _Seen] = {}
        self._bytes = 0
        self._looked_at: float | None = None

    async def look(self, also: set[str]) -> list[Difference]:
        """What has changed since the last look. `also` are files to look at whatever git says."""
        heads, began = dict(self.finder.heads), time.time()
        try:
            dirt = await self.finder.look()
            differences = await asyncio.to_thread(self._compare, dirt, also, heads)
        except BaseException:
            # Its hints are spent.
            self.finder.close()
            raise
        self._looked_at = began
        return differences

    def _compare(self, dirt: Dirt, also: set[str], heads: dict[WorkTree, str | None]) -> list[Difference]:
        if dirt.within is None:
            earlier = set(self._seen)
        else:
            folders = tuple(f"{path}/" for path in dirt.within)
            earlier = (
                {p for p in self._seen if p in dirt.within or p.startswith(folders)} if folders else set()
            )
        differences = []
        for path in sorted(filter(is_nameable, dirt.paths | earlier | also)):
            file, seen = File(self._tree, path), self._seen.get(path)
            stamp = _stamp(file)
            if seen and seen.stamp == stamp:
                continue
            self._remember(file, stamp)
            if stamp and stamp.size > LARGEST_FILE_BYTES:
                continue
            if seen:
                differences.append(
                    Difference(file, seen.content, seen.stamp.mode if seen.stamp else None, seen.kept)
                )
            elif path in dirt.paths and self._may_be_new(stamp):
                differences.append(self._as_committed(file, heads))
            else:
                differences.append(Difference(file, known=False))
        return differences

    def _may_be_new(self, stamp: _Stamp | None) -> bool:
        """A file also turns up, unchanged, when git stops ignoring it."""
        if self._looked_at is None:
            return False
        return stamp is None or stamp.changed_at / 1e9 + COARSEST_CLOCK_SECONDS > self._looked_at

    def _as_committed(self, file: File, heads: dict[WorkTree, str | None]) -> Difference:
        checkout, path = self._trees.checkout(file) or (None, "")
        commit = heads.get(checkout, self.finder.heads.get(checkout)) if checkout else None
        return Difference(file, clean_at=(checkout, commit, path) if checkout and commit else None)

    def _remember(self, file: File, stamp: _Stamp | None) -> None:
        self._bytes -= len(self._seen.get(file.path, _Seen(None)).content or b"")
        seen = _Seen(stamp, kept=stamp is None)
        if stamp and stamp.size <= min(LARGEST_FILE_BYTES, _REMEMBERED_BYTES - self._bytes):
            with contextlib.suppress(OSError):
                seen = _Seen(stamp, read_entry(file))
        self._seen[file.path] = seen
        self._bytes += len(seen.content or b"")


def _stamp(file: File) -> _Stamp | None:
    with contextlib.suppress(OSError):
        status = file.location.lstat()
        is_link = stat.S_ISLNK(status.st_mode)
        if (is_link or stat.S_ISREG(status.st_mode)) and not is_behind_link(file):
            mode = None if is_link else stat.S_IMODE(status.st_mode)
            return _Stamp(status.st_ino, status.st_size, mode, status.st_mtime_ns, status.st_ctime_ns)
    return None
