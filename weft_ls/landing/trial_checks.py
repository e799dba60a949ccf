"""Runs the project's check on trial merges, one at a time, in scratch checkouts."""

import asyncio
from typing import Literal

from weft_ls.landing.workshop import Workshop
from weft_ls.review.running import Ran, run_check
from weft_ls.review.scratch import check_out
from weft_ls.system.background import Background
from weft_ls.system.git import GitError
from weft_ls.threads import Threads
from weft_ls.threads.grounds import Environment
from weft_ls.workspace.workspace import Workspace
from weft_ls.workspace.worktrees import Checked, WorktreeRecord


class TrialChecks:
    def __init__(self, workspace: Workspace, workshop: Workshop, threads: Threads) -> None:
        self.environment: Environment | None = None
        """The latest client's, for a card that has not run since this host started. No check runs before."""
        self._workspace = workspace
        self._workshop = workshop
        self._threads = threads
        self._running = Background()
        self._due: dict[int, tuple[object, asyncio.Task[None]]] = {}
        self._one_at_a_time = asyncio.Lock()

    def result(
        self, card: int, worktree: WorktreeRecord, tip: str, tree: str | None
    ) -> tuple[Literal["due", "passed", "failed"] | None, str | None]:
        """With the output of a failure. A check that is due is started, in place of any outdated one."""
        settings, record = self._workspace.settings.current, self._workspace.cards.get(card)
        command, known = settings.check if settings.trial_checks else None, worktree.checked
        if known and (known.tree, known.command) == (tree, command):
            return ("passed", None) if known.passed else ("failed", known.output or None)
        environment = self.environment and self._threads.environment(card, self.environment)
        if (
            not (command and tree and environment)
            or record.active
            or record.rests_in == "done"
            or record.archived
        ):
            self.cancel(card)
            return None, None
        # A landing has the machine to itself, and its check is the one that counts.
        if self._workspace.worktrees.present.keys() & self._workspace.reviews.closing.keys():
            return "due", None
        if self._due.get(card, (None,))[0] != (tree, command):
            self.cancel(card)
            self._due[card] = (
                (tree, command),
                self._running.start(self._check(worktree, tip, tree, command, environment)),
            )
        return "due", None

    def cancel(self, *cards: int) -> None:
        """By default all of them."""
        for card in self._due.keys() & (cards or self._due.keys()):
            self._due.pop(card)[1].cancel()

    async def drain(self) -> None:
        await self._running.drain()

    async def stop(self) -> None:
        await self._running.cancel()

    async def _check(
        self, worktree: WorktreeRecord, tip: str, tree: str, command: str, environment: Environment
    ) -> None:
        workspace, card = self._workspace, worktree.card or 0
        async with self._one_at_a_time:
            try:
                git = self._workshop.git(worktree, environment)
                scratch = await check_out(workspace, git, tree, tip, links=worktree.copied)
                ran = await run_check(workspace, command, scratch.folder, git.environment, worktree.card)
            except (GitError, OSError) as error:
                ran = Ran(False, str(error))
        self._due.pop(card, None)
        if workspace.worktrees.of(card):
            with workspace.worktrees.changing(worktree.id, durable=False) as record:
                record.checked = Checked(tree=tree, command=command, passed=ran.passed, output=ran.output)
