"""Keeps the ledger and the resting claims up to the disk and HEAD. The file watcher is only its hint."""

import asyncio
import contextlib
import logging
from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection
from pathlib import Path

import watchfiles

from weft_ls.claims import File
from weft_ls.system.git import GitError, WorkTree
from weft_ls.system.settings import file_stamp
from weft_ls.workspace.events import Events
from weft_ls.workspace.ledger import Ledger
from weft_ls.workspace.live_claims import LiveClaims
from weft_ls.workspace.locks import FileLocks
from weft_ls.workspace.lull import Lull
from weft_ls.workspace.resting import RestingClaims, RestingFile
from weft_ls.workspace.trees import Trees

# Long enough for a save to end, so that the ledger seldom takes in half a file.
_GATHER_SECONDS = 0.1
# During a run of edits, live claims draw the marks, and only the cards' counts of lines wait.
_MOST_GATHERINGS = 10
# The watcher wakes at this pace, whether or not anything happens.
_BRISK_MILLISECONDS = 10
_IDLE_MILLISECONDS = 200
_UNWATCHED_SECONDS = 5.0
_UNWATCHED = (
    "Files cannot be watched, so they are checked every few seconds: %s. "
    "On Linux, raise fs.inotify.max_user_watches and max_user_instances."
)

_log = logging.getLogger(__name__)


class Follower:
    def __init__(
        self,
        trees: Trees,
        locks: FileLocks,
        ledger: Ledger,
        resting: RestingClaims,
        live: LiveClaims,
        events: Events,
        lull: Lull,
    ) -> None:
        self.caught_up_on: Callable[[Collection[File]], Awaitable[None]] | None = None
        self._trees = trees
        self._locks = locks
        self._ledger = ledger
        self._resting = resting
        self._live = live
        self._events = events
        self._lull = lull
        self._stamps: dict[File, object] = {}
        self._due: set[File] | None = None
        """None for all of them."""
        self._leads: dict[str, File | None] = {}
        """The file that a change at each path is about. None where it may be about any."""
        self._has_warned = False
        self._hinted = asyncio.Event()
        self._hurried = asyncio.Event()
        self._one_at_a_time = asyncio.Lock()

    def follow(self, file: File) -> None:
        """The ledger has something new about this file."""
        self._resting.files.setdefault(file, RestingFile())
        self._resting.behind.add(file)
        self._hint(file)

    def hurry(self) -> None:
        """A turn's live claims are going, and resting ones must take their place."""
        if self._resting.behind:
            self._hurried.set()

    async def forget(self, tree: str) -> None:
        """A worktree is gone, and the ledger's part of it goes too."""
        async with self._one_at_a_time:
            followed = [file for file in self._resting.files if file.tree == tree]
            for file in {*followed, *self._ledger.journal.files_in(tree)}:
                self._ledger.forget(file)
                self._resting.drop(file)
                self._stamps.pop(file, None)
            self._trees.forget(tree)
        self._hint(None)

    async def catch_up(self, only: Collection[File] | None = None) -> None:
        async with self._one_at_a_time:
            # A tree that was deleted says nothing about its files.
            files = [
                file for file in (self._resting.files if only is None else only) if Path(file.tree).is_dir()
            ]
            for checkout, by_path in self._by_checkout(files).items():
                try:
                    if checkout:
                        await checkout.blobs(by_path)
                    for file in by_path.values():
                        await self._catch_up_on(file)
                    if self.caught_up_on:
                        await self.caught_up_on(by_path.values())
                except (GitError, OSError) as error:
                    _log.warning("Resting claims may be out of date: %s", error)

    async def run(self) -> None:
        watched: set[Path] = set()
        pace = 0
        stop_watching = asyncio.Event()
        async with asyncio.TaskGroup() as watchers:
            while True:
                self._hinted.clear()
                self._hurried.clear()
                due, self._due = self._due, set()
                await self.catch_up(due)
                folders = watched
                if due is None or any(str(file.location) not in self._leads for file in due):
                    folders = await self._folders_to_watch()
                if folders != watched or (folders and self._pace != pace):
                    stop_watching.set()
                    watched, pace, stop_watching = folders, self._pace, asyncio.Event()
                    watchers.create_task(self._watch(watched, pace, stop_watching))
                    # Once more, for whatever happens before the new watch is in place.
                    self._hint(None)
                await self._hinted.wait()
                await self._gather()

    async def _gather(self) -> None:
        for _ in range(_MOST_GATHERINGS):
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_GATHER_SECONDS):
                    await self._hurried.wait()
            if self._hurried.is_set() or not self._lull.is_in_a_run():
                break
        await self._lull.wait()

    @property
    def _pace(self) -> int:
        """Only live claims are drawn in files that no editor has open, and so wait for the watcher."""
        return _BRISK_MILLISECONDS if self._live.files() else _IDLE_MILLISECONDS

    def _redraw(self, file: File) -> None:
        """Marks are placed by the text on disk, so they need not wait for the ledger."""
        if self._live.rules.live_in(file) and not self._locks.of(file.location).locked():
            with contextlib.suppress(OSError):
                if not self._ledger.is_up_to_date(file):
                    self._events.publish("file", str(file.location))

    def _hint(self, file: File | None) -> None:
        if file is None:
            self._due = None
        elif self._due is not None:
            self._due.add(file)
        self._hinted.set()

    def _by_checkout(self, files: Collection[File]) -> dict[WorkTree | None, dict[str, File]]:
        by_checkout: dict[WorkTree | None, dict[str, File]] = defaultdict(dict)
        for file in files:
            checkout, path = self._trees.checkout(file) or (None, file.path)
            by_checkout[checkout][path] = file
        return by_checkout

    async def _folders_to_watch(self) -> set[Path]:
        """Those in which the next change will show."""
        leads: dict[Path, File | None] = {file.location: file for file in self._resting.files}
        for checkout in filter(None, self._by_checkout(self._resting.files)):
            with contextlib.suppress(GitError, OSError):
                leads |= dict.fromkeys(await checkout.head_files())
        parents = {path.parent for path in leads}
        above = {str(folder): None for parent in parents for folder in (parent, *parent.parents)}
        self._leads = above | {str(path): file for path, file in leads.items()}
        return {next(folder for folder in (path, *path.parents) if folder.is_dir()) for path in parents}

    async def _catch_up_on(self, file: File) -> None:
        lock = self._locks.of(file.location)
        stamp = file_stamp(file.location)
        # A locked file is being written; the gate settles it and hints again.
        if not lock.locked() and self._stamps.get(file, ()) != stamp:
            async with lock:
                await self._ledger.reconcile(file)
            self._stamps[file] = stamp
        await self._resting.refresh(file)

    async def _watch(self, folders: set[Path], pace: int, stop: asyncio.Event) -> None:
        while not stop.is_set():
            try:
                async for changes in watchfiles.awatch(
                    *folders,
                    watch_filter=None,
                    recursive=False,
                    stop_event=stop,
                    step=pace,
                    debounce=200,
                    yield_on_timeout=True,
                ):
                    for path in self._leads.keys() & {path for _, path in changes}:
                        self._hint(file := self._leads[path])
                        if file:
                            self._redraw(file)
                    if pace != self._pace:
                        self._hinted.set()
            except (OSError, RuntimeError) as error:
                if not self._has_warned:
                    _log.warning(_UNWATCHED, error)
                self._has_warned = True
                self._hint(None)
                await asyncio.sleep(_UNWATCHED_SECONDS)
