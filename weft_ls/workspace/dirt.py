"""Which files of a tree may differ from HEAD, asking git about no more than the file watcher makes it."""

import asyncio
import logging
import os
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from weft_ls.claims import File
from weft_ls.system.folder_watch import FolderWatch
from weft_ls.system.git import GitError, WorkTree
from weft_ls.workspace.phrases import spelled
from weft_ls.workspace.trees import Trees

_LITTER = frozenset(
    [
        ".git",
        ".hg",
        ".svn",
        ".venv",
        ".tox",
        ".nox",
        ".cache",
        ".mypy_cache",
        ".pytest_cache",
        ".ruff_cache",
        ".hypothesis",
        ".gradle",
        ".next",
        "__pycache__",
        "node_modules",
        ".DS_Store",
        ".coverage",
    ]
)
_LITTER_ENDINGS = (".swp", "~", ".log", ".pid", "nohup.out")
_MOST_HINTS = 100
_MOST_WATCHED_FOLDERS = 20_000
_MOST_NEWER_FOLDERS = 500

_log = logging.getLogger(__name__)


class Dirt(NamedTuple):
    paths: set[str]
    """Relative to the tree. Without git, every file."""
    within: set[str] | None
    """The only paths at or under which anything has changed since the last look. None for anywhere."""


def is_litter(path: str) -> bool:
    """What tools leave behind, which is nobody's work unless git tracks it."""
    return not _LITTER.isdisjoint(path.split("/")) or path.endswith(_LITTER_ENDINGS)


def is_nameable(path: str) -> bool:
    """A name that is not UTF-8 cannot go into the ledger."""
    return path.isascii() or spelled(path) == path


def walk(top: str, start: str, skipped: Collection[str] = ()) -> Iterator[tuple[str, list[str]]]:
    """Each folder from `start` down, as a prefix relative to `top`, with its files' names."""
    for folder, inner, names in os.walk(Path(top, start)):
        prefix = f"{folder}/"[len(top) + 1 :]
        inner[:] = [name for name in inner if name not in _LITTER and f"{prefix}{name}/" not in skipped]
        yield prefix, names


class DirtFinder:
    def __init__(self, trees: Trees, tree: str) -> None:
        self.heads: dict[WorkTree, str | None] = {}
        """At the last look, of the tree's checkout and of those inside it."""
        self._trees = trees
        self._tree = tree
        self._watch: FolderWatch | None = None
        self._watchable = True
        self._watched: set[str] = set()
        self._ignored: set[str] = set()
        self._newer: set[str] = set()
        """The watched folders that were made or moved since the watch began."""
        self._missed: set[str] = set()
        """Those that were made too late for the last look to watch them."""

    @property
    def is_watching(self) -> bool:
        return self._watch is not None

    async def look(self) -> Dirt:
        top = self._trees.checkout(File(self._tree, "any"))
        heads = {checkout: await checkout.head() for checkout in self.heads}
        hints = await self._hints()
        if hints is not None and heads != self.heads:
            hints = await self._with_moves(hints, heads)
        if hints is None or len(hints) > _MOST_HINTS:
            paths = await self._everything(top[0] if top else None)
            return Dirt(paths, None)
        if top is None:
            return Dirt(await asyncio.to_thread(self._files_under, hints), hints)
        self.heads |= heads
        paths = set()
        for checkout, pathspecs in self._pathspecs(hints).items():
            paths |= await self._status(checkout, pathspecs)
        return Dirt(paths, hints)

    def close(self) -> None:
        watch, self._watch = self._watch, None
        if watch:
            watch.close()

    async def _hints(self) -> set[str] | None:
        """None where the watcher cannot narrow the look."""
        if (watch := self._watch) is None:
            return None
        try:
            changed = {path[len(self._tree) + 1 :] for path in await asyncio.to_thread(watch.changes)}
            hints = {path for path in changed | self._missed if path and not self._is_left_out(path)}
            if not any(path.endswith(".gitignore") for path in hints):
                hints = {path for path in hints if hints.isdisjoint(_folders_above(path))}
                if await self._follow_folders(watch, hints):
                    return {path for path in hints if f"{path}/" not in self._ignored}
        except (OSError, RuntimeError, UnicodeError) as error:
            _log.info("Git is asked about all of %s: %s", self._tree, error)
        self.close()
        return None

    async def _follow_folders(self, watch: FolderWatch, hints: set[str]) -> bool:
        """A watch follows no folder through a removal or a move. False if it is better to begin anew."""
        made = {path for path in hints if _is_folder(f"{self._tree}/{path}")}
        known = (self._watched, self._ignored)
        outdated = tuple(f"{p}/" for p in hints if p in made or any(f"{p}/" in each for each in known))
        self._missed = set()
        if not outdated:
            return True
        if len(outdated) > _MOST_HINTS:
            return False
        newer = self._newer
        self._watched, self._newer, self._ignored = (
            {path for path in paths if not path.startswith(outdated)}
            for paths in (self._watched, newer, self._ignored)
        )
        for checkout, pathspecs in self._pathspecs(made).items():
            found = await checkout.status(pathspecs, ignored=True)
            self._ignored |= {self._prefix(checkout) + path for path, code in found if code == "!!"}
        self._newer |= (added := await asyncio.to_thread(self._folders_under, made))
        self._watched |= added
        if len(self._newer) > _MOST_NEWER_FOLDERS or len(self._watched) > _MOST_WATCHED_FOLDERS:
            return False
        if added or self._newer != newer:
            await asyncio.to_thread(watch.also_watch, [str(Path(self._tree, f)) for f in self._newer])
            self._missed = {f[:-1] for f in await asyncio.to_thread(self._folders_under, made) - added}
        return True

    async def _with_moves(self, hints: set[str], heads: dict[WorkTree, str | None]) -> set[str] | None:
        """A move of HEAD can make a file differ from it, though nothing wrote to that file."""
        for checkout, now in heads.items():
            if (before := self.heads[checkout]) == now:
                continue
            if not (before and now):
                return None
            try:
                listed = await checkout.run("diff-tree", "-r", "-z", "--name-only", before, now, "--")
            except GitError:
                return None  # The old commit may have been pruned.
            hints |= {self._prefix(checkout) + path for path in os.fsdecode(listed).split("\0") if path}
        return hints

    async def _everything(self, checkout: WorkTree | None) -> set[str]:
        if self._watch is None and self._watchable:
            # The watch comes first, so that no change falls between the two.
            self._ignored = await checkout.ignored() if checkout else set()
            await asyncio.to_thread(self._begin_watch)
        self.heads = {known: await known.head() for known in self.heads if known.folder.is_dir()}
        return (
            await self._status(checkout, []) if checkout else await asyncio.to_thread(self._files_under, [""])
        )

    def _begin_watch(self) -> None:
        self._watched = self._folders_under([""])
        self._newer, self._missed = set(), set()
        self._watchable = len(self._watched) <= _MOST_WATCHED_FOLDERS
        try:
            if self._watchable:
                self._watch = FolderWatch(self._tree, [str(Path(self._tree, f)) for f in self._watched])
        except (OSError, RuntimeError, UnicodeError) as error:
            # A folder that went away meanwhile is no reason to give up.
            self._watchable = isinstance(error, FileNotFoundError)
            _log.warning("%s cannot be watched, so git is asked about all of it: %s", self._tree, error)

    async def _status(self, checkout: WorkTree, pathspecs: list[str]) -> set[str]:
        self.heads.setdefault(checkout, await checkout.head())
        prefix = self._prefix(checkout)
        paths = set()
        for path, code in await checkout.status(pathspecs):
            if code == "??" and is_litter(path):
                continue
            location = f"{checkout.folder}/{path}"
            if not os.access(f"{location}/.git", os.F_OK):
                paths.add(prefix + path)
            elif self._trees.tree_of(Path(location)) == Path(self._tree):
                inner = self._trees.checkout_around(Path(location))
                paths |= await self._status(inner, []) if inner and inner is not checkout else set()
        return paths

    def _pathspecs(self, paths: Iterable[str]) -> dict[WorkTree, list[str]]:
        by_checkout = defaultdict(list)
        for path in paths:
            if found := self._trees.checkout(File(self._tree, path)):
                by_checkout[found[0]].append(f":(literal){found[1]}")
        return by_checkout

    def _prefix(self, checkout: WorkTree) -> str:
        return f"{checkout.folder}/"[len(self._tree) + 1 :]

    def _folders_under(self, starts: Iterable[str]) -> set[str]:
        starts = [start for start in starts if f"{start}/" not in self._ignored]
        return {prefix for start in starts for prefix, _ in walk(self._tree, start, self._ignored)}

    def _files_under(self, starts: Iterable[str]) -> set[str]:
        paths = {start for start in starts if Path(self._tree, start).is_file()}
        for start in starts:
            paths |= {prefix + name for prefix, names in walk(self._tree, start) for name in names}
        return {path for path in paths if not is_litter(path)}

    def _is_left_out(self, path: str) -> bool:
        if not _LITTER.isdisjoint(path.split("/")):
            return True
        return path in self._ignored or any(f"{folder}/" in self._ignored for folder in _folders_above(path))


def _folders_above(path: str) -> Iterator[str]:
    while path := path.rpartition("/")[0]:
        yield path


def _is_folder(path: str) -> bool:
    """Git never looks behind a link."""
    return os.path.isdir(path) and not os.path.islink(path)  # noqa: PTH112, PTH114 - they never raise
