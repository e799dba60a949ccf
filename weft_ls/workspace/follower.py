"""Keeps the ledger and the resting claims up to the disk and HEAD. The file watcher is only its hint."""

import asyncio
import logging
from collections import defaultdict
from pathlib import Path

import watchfiles

from weft_ls.claims import File
from weft_ls.system.git import GitError, WorkTree
from weft_ls.system.settings import file_stamp
from weft_ls.workspace.ledger import Ledger
from weft_ls.workspace.locks import FileLocks
from weft_ls.workspace.resting import RestingClaims, RestingFile
from weft_ls.workspace.trees import Trees

_GATHER_SECONDS = 0.05
_UNWATCHED_SECONDS = 5.0

_log = logging.getLogger(__name__)


class Follower:
    def __init__(self, trees: Trees, locks: FileLocks, ledger: Ledger, resting: RestingClaims) -> None:
        self._trees = trees
        self._locks = locks
        self._ledger = ledger
        self._resting = resting
        self._stamps: dict[File, object] = {}
        self._hinted = asyncio.Event()
        self._one_at_a_time = asyncio.Lock()

    def follow(self, file: File) -> None:
        """The ledger has something new about this file."""
        self._resting.files.setdefault(file, RestingFile())
        self._hinted.set()

    async def catch_up(self) -> set[Path]:
        """Returns the folders in which the next change will show."""
        by_checkout: dict[WorkTree | None, dict[str, File]] = defaultdict(dict)
        for file in self._resting.files:
            checkout, path = self._trees.checkout(file) or (None, file.path)
            by_checkout[checkout][path] = file
        watched = [file.location for file in self._resting.files]
        async with self._one_at_a_time:
            for checkout, files in by_checkout.items():
                try:
                    if checkout:
                        watched += await checkout.head_files()
                        await checkout.blobs(files)
                    for file in files.values():
                        await self._catch_up_on(file)
                except (GitError, OSError) as error:
                    _log.warning("Resting claims may be out of date: %s", error)
        return {next(folder for folder in path.parents if folder.is_dir()) for path in watched}

    async def run(self) -> None:
        watched: set[Path] = set()
        stop_watching = asyncio.Event()
        async with asyncio.TaskGroup() as watchers:
            while True:
                self._hinted.clear()
                folders = await self.catch_up()
                if folders != watched:
                    stop_watching.set()
                    watched, stop_watching = folders, asyncio.Event()
                    watchers.create_task(self._watch(watched, stop_watching))
                    # Once more, for whatever happens before the new watch is in place.
                    self._hinted.set()
                await self._hinted.wait()
                await asyncio.sleep(_GATHER_SECONDS)

    async def _catch_up_on(self, file: File) -> None:
        lock = self._locks.of(file.location)
        stamp = file_stamp(file.location)
        # A locked file is being written; the gate settles it and hints again.
        if not lock.locked() and self._stamps.get(file, ()) != stamp:
            async with lock:
                await self._ledger.reconcile(file)
            self._stamps[file] = stamp
        await self._resting.refresh(file)

    async def _watch(self, folders: set[Path], stop: asyncio.Event) -> None:
        while not stop.is_set():
            try:
                async for _ in watchfiles.awatch(
                    *folders, watch_filter=None, recursive=False, stop_event=stop, debounce=200
                ):
                    self._hinted.set()
            except (OSError, RuntimeError) as error:
                _log.warning("Files cannot be watched, so they are checked every few seconds: %s", error)
                self._hinted.set()
                await asyncio.sleep(_UNWATCHED_SECONDS)
