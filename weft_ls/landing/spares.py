"""The warm pool: worktrees that are checked out and set up before any card wants them."""

import logging
from collections.abc import Mapping
from pathlib import Path

from weft_ls.landing.branches import tip_of
from weft_ls.landing.workshop import Workshop
from weft_ls.protocol.errors import Refused, WeftError
from weft_ls.review.git_writing import Git
from weft_ls.system.address import git_folder_of
from weft_ls.system.background import Background
from weft_ls.system.git import GitError
from weft_ls.workspace.workspace import Workspace
from weft_ls.workspace.worktrees import WorktreeRecord

_log = logging.getLogger(__name__)


class Spares:
    def __init__(self, workspace: Workspace, workshop: Workshop) -> None:
        self._workspace = workspace
        self._worktrees = workspace.worktrees
        self._workshop = workshop
        self._filling = Background()
        self._wanted: tuple[str, Mapping[str, str]] | None = None

    def give(self, worktree: int) -> bool:
        """Hand a spare's folder to a card's worktree, if one is ready."""
        for spare in self._worktrees.spares():
            if spare.state == "ready" and git_folder_of(Path(spare.folder)):
                with self._worktrees.changing(worktree) as record:
                    record.folder, record.port = spare.folder, spare.port
                    record.copied, record.sources, record.prepared = (
                        spare.copied,
                        spare.sources,
                        spare.prepared,
                    )
                    self._worktrees.delete(spare)
                return True
        return False

    def refill(self, base: str, environment: Mapping[str, str]) -> None:
        """In the background: make up their number, and bring each up to the base."""
        self._wanted = base, environment
        if not self._filling:
            self._filling.start(self._fill())

    async def stop(self) -> None:
        await self._filling.cancel()

    async def _fill(self) -> None:
        while self._wanted:
            (base, environment), self._wanted = self._wanted, None
            size = self._workspace.settings.current.worktree_pool
            try:
                tip = await tip_of(Git(self._workshop.root, environment), base)
                while await self._improve(size, tip, environment):
                    pass
            except (WeftError, GitError, OSError) as error:
                _log.warning("No spare worktree could be made: %s", error)

    async def _improve(self, size: int, tip: str, environment: Mapping[str, str]) -> bool:
        """One step. Returns whether there was any to take."""
        spares = self._worktrees.spares()
        stale = next((spare for spare in spares if not self._is_good(spare, tip)), None)
        if len(spares) > size:
            await self.remove(spares[-1])
        elif stale or len(spares) < size:
            await self._make_ready(stale or self._worktrees.add(WorktreeRecord()), tip, environment)
        return stale is not None or len(spares) != size

    def _is_good(self, spare: WorktreeRecord, tip: str) -> bool:
        is_there = (spare.state, spare.start) == ("ready", tip) and git_folder_of(Path(spare.folder))
        return bool(is_there) and not self._workshop.set_up_is_due(spare)

    async def _make_ready(self, spare: WorktreeRecord, tip: str, environment: Mapping[str, str]) -> None:
        with self._worktrees.changing(spare.id) as record:
            record.state, record.start = "planned", tip
        if spare.state != "ready" or not git_folder_of(Path(spare.folder)):
            await self._workshop.make(spare.id, tip)
        await self._workshop.fill(spare.id, environment, tip, "--detach", tip)
        await self._workshop.set_up(self._worktrees.get(spare.id), environment)
        with self._worktrees.changing(spare.id) as record:
            record.state = "ready"

    async def remove(self, spare: WorktreeRecord) -> None:
        if spare not in self._worktrees.spares():
            raise Refused("It has just been taken or renewed.")
        with self._worktrees.changing(spare.id) as record:
            record.state = "planned"
        await self._workshop.discard(spare)
        self._worktrees.delete(spare)
