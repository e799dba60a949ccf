"""Makes a worktree's folder and gets it ready to run, whether for a card or as a spare."""

import asyncio
import os
import secrets
import shutil
from collections.abc import Mapping
from pathlib import Path

from weft_ls.board import wording
from weft_ls.board.landing import slug
from weft_ls.landing import includes, submodules
from weft_ls.protocol.errors import Refused
from weft_ls.review.git_writing import Git
from weft_ls.review.running import run_program
from weft_ls.review.scratch import scratch_folder
from weft_ls.system.address import git_folder_of
from weft_ls.system.ports import reserve_ports
from weft_ls.workspace.workspace import Workspace
from weft_ls.workspace.worktree_environment import in_worktree, temp_folder
from weft_ls.workspace.worktrees import WorktreeRecord

_NAME_LENGTH = 24
_SHOWN_OUTPUT = 3000


class Workshop:
    def __init__(self, workspace: Workspace) -> None:
        self.root = workspace.trees.repository.root
        self._workspace = workspace
        self._listing = asyncio.Lock()
        """Git's list of worktrees does not bear two writers."""

    def git(self, worktree: WorktreeRecord, environment: Mapping[str, str]) -> Git:
        return Git(Path(worktree.folder), in_worktree(environment, worktree, self.root))

    async def make(self, worktree: int, commit: str) -> WorktreeRecord:
        """An empty worktree whose HEAD is detached at the commit."""
        name = f"{slug(self.root.name)[:_NAME_LENGTH].rstrip('-') or 'tree'}-{secrets.token_hex(3)}"
        with self._workspace.worktrees.changing(worktree) as record:
            record.folder = record.folder or str(
                self._workspace.store.path.with_name("worktrees").resolve() / name
            )
            record.copied, record.sources, record.prepared, record.checked = [], {}, "", None
        await self.discard(record)
        Path(record.folder).mkdir(parents=True)
        with self._workspace.worktrees.changing(worktree) as record:
            record.port = reserve_ports(Path(record.folder))
        async with self._listing:
            await Git(self.root, os.environ).run(
                "worktree", "add", "--no-checkout", "--detach", record.folder, commit
            )
        return record

    async def fill(self, worktree: int, environment: Mapping[str, str], head: str, *where: str) -> list[str]:
        """Check out `where`, which is at `head`, with its submodules and the included files.

        Returns what is missing, in words.
        """
        record = self._workspace.worktrees.get(worktree)
        git = self.git(record, environment)
        # A spare keeps what its set-up did, to a copied file too, while the base and that file stand still.
        is_warm = bool(record.prepared or record.copied) and await git.line("rev-parse", "HEAD") == head
        force = [] if is_warm else ["--force"]
        await git.run("checkout", "--quiet", *force, "--no-recurse-submodules", *where, "--")
        complaints = await submodules.check_out(git, self.root)
        listed = await includes.listed(self.root)
        tracked = os.fsdecode(await git.run("ls-files", "-z") if listed else b"").split("\0")
        occupied = {step for path in tracked for step in (path, *map(str, Path(path).parents))}
        wanted = [path for path in listed if path not in occupied]
        sources = await asyncio.to_thread(lambda: {path: includes.stamp(self.root / path) for path in wanted})
        stale = [path for path in wanted if not (is_warm and record.sources.get(path) == sources[path])]
        with self._workspace.worktrees.changing(worktree) as record:
            record.copied, record.sources = sorted({*wanted, *record.copied} - occupied), {}
            record.prepared = record.prepared if is_warm and not stale else ""
        await includes.copy(self._workspace, stale, git.folder)
        with self._workspace.worktrees.changing(worktree) as record:
            record.sources = sources
        return complaints

    def set_up_is_due(self, worktree: WorktreeRecord) -> str | None:
        """The command, unless it has passed since the worktree last took up its base."""
        command = self._workspace.settings.current.worktree_setup
        return command if command and worktree.prepared != f"{worktree.start} {command}" else None

    async def set_up(self, worktree: WorktreeRecord, environment: Mapping[str, str]) -> None:
        """Raises `Refused`."""
        if command := self.set_up_is_due(worktree):
            git, seconds = self.git(worktree, environment), self._workspace.settings.current.check_seconds
            words = await self._workspace.sandboxes.confine(
                worktree.card, ["/bin/sh", "-c", command], git.environment, tree=git.folder, installing=True
            )
            ran = await run_program(
                self._workspace, words, git.folder, git.environment, seconds, worktree.card
            )
            if not ran.passed:
                output = f"\n{wording.fenced(ran.output[-_SHOWN_OUTPUT:])}\n" if ran.output else ""
                raise Refused(f"The worktree's set-up command `{command}` failed.{output}")
            with self._workspace.worktrees.changing(worktree.id) as record:
                record.prepared = f"{worktree.start} {command}"

    async def discard(self, worktree: WorktreeRecord) -> None:
        """With all that is in it. Raises `GitError` for one that the person has locked."""
        if not worktree.folder:
            return
        folder, git = Path(worktree.folder), Git(self.root, os.environ)
        await self._workspace.services.clear(folder)
        if git_folder_of(folder) is None:
            await asyncio.to_thread(shutil.rmtree, folder, ignore_errors=True)
        async with self._listing:
            if f"worktree {folder}\n" in await git.line("worktree", "list", "--porcelain"):
                await git.run("worktree", "remove", "--force", str(folder))
        for each in (folder, temp_folder(worktree), scratch_folder(self._workspace, folder).parent):
            await asyncio.to_thread(shutil.rmtree, each, ignore_errors=True)

    def set_aside(self, worktree: WorktreeRecord, paths: list[str]) -> Path:
        """For what no commit can hold. Returns the folder where it is now."""
        kept = self._workspace.store.path.with_name("kept") / f"{worktree.card}-{secrets.token_hex(3)}"
        for path in paths:
            (kept / path).parent.mkdir(parents=True, exist_ok=True)
            Path(worktree.folder, path).rename(kept / path)
        return kept
