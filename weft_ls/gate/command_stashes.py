"""Stash entries that hold only one agent's work. Its claims wait for that work, which returns as its own."""

import contextlib
from pathlib import Path

from weft_ls.claims import File
from weft_ls.gate.command_stakes import stash_entries
from weft_ls.gate.gatehouse import Gatehouse
from weft_ls.shell import Effects
from weft_ls.system.git import GitError
from weft_ls.workspace.running import Command


class OwnStashes:
    def __init__(self, gatehouse: Gatehouse, holder: str) -> None:
        self._trees = gatehouse.workspace.trees
        self._stashing = gatehouse.shell.lapses.stashing
        self._holder = holder
        self._files: dict[str, set[File]] = {}
        """By entry."""
        self._earlier: list[str] = []

    def has(self, entry: str) -> bool:
        return entry in self._files

    async def before(self, command: Command, effects: Effects, folder: Path) -> None:
        stashes = any(reach.verb == "stash" for reach in effects.reaches)
        if command.approved or not (stashes or effects.unstashes):
            return
        self._earlier = await self._entries(folder, "*")
        returning = [entry for which in effects.unstashes for entry in await self._entries(folder, which)]
        if all(map(self.has, returning)):
            command.uses_stash, command.shuffles = True, effects.shuffles
            command.reached.update(*(self._files[entry] for entry in returning))
            self._stashing.add(self._holder)

    async def after(self, command: Command, effects: Effects, folder: Path) -> None:
        if self._holder not in self._stashing:
            return
        entries = await self._entries(folder, "*")
        # `git stash` succeeds with nothing to stash too, and then the latest entry is someone else's.
        if command.uses_stash and effects.stashes and entries and entries[0] not in self._earlier:
            self._files[entries[0]] = command.reached
        if not any(map(self.has, entries)):
            self.end_turn()

    def end_turn(self) -> None:
        self._stashing.discard(self._holder)

    async def _entries(self, folder: Path, which: str) -> list[str]:
        checkout = self._trees.checkout_around(folder)
        with contextlib.suppress(GitError):
            return await stash_entries(checkout, which) if checkout else []
        return []
