"""Moves a checked-out branch to another commit, under whatever is uncommitted there: wholly, or not at all.

The order is journal, files, index, ref. So the ref says whether it happened, and until then the journal
says how to take it back.
"""

import asyncio
import contextlib
import json
import os
from pathlib import Path

from pydantic import BaseModel

from weft_ls.authorship import UNKNOWN
from weft_ls.claims import File
from weft_ls.landing.steps import Blocked, Step, Write, contents_of, filter_anew, plan_writes, put, write_all
from weft_ls.landing.tree_merge import TreeMerger
from weft_ls.review.branch import Branch
from weft_ls.review.git_writing import Blob, Blobs, Git
from weft_ls.review.index import Restaging
from weft_ls.review.separating import merge
from weft_ls.system.git import SUBMODULE, GitError
from weft_ls.workspace.dirt import is_nameable
from weft_ls.workspace.disk import read_entry
from weft_ls.workspace.saving import discard_draft
from weft_ls.workspace.workspace import Workspace

_FACT = "carrying"
_SKIPPED = "--skip-worktree"


class _Journal(BaseModel):
    folder: str
    ref: str
    old: str
    new: str
    steps: list[Step]
    staged: dict[str, tuple[Blob | None, Blob | None]]
    """The index's entries, before and after."""
    flags: dict[str, list[str]] = {}
    """The paths that have each option of `git update-index`, which staging takes off."""


class Carrier:
    def __init__(self, workspace: Workspace, merger: TreeMerger) -> None:
        self._workspace = workspace
        self._merger = merger

    async def rehearse(self, git: Git, old: str, new: str) -> None:
        """Raises `Blocked` where `carry` would, as the files are now."""
        await self._writes(git, old, new, await self._flags(git, old, new))

    async def carry(self, git: Git, ref: str, old: str, new: str, *, files: str | None = None) -> bool:
        """False, with nothing changed, if the checkout is no longer on `ref` at `old`. Raises `Blocked`.

        `files` is a tree for the folder, where that is to differ from `new`.
        """
        workspace, wanted = self._workspace, Branch(git, ref, old)
        paths = (await self._merger.changes(old, files or new)).edits
        touched = sorted(File(str(git.folder), path) for path in paths)
        async with contextlib.AsyncExitStack() as locks:
            for file in touched:
                await locks.enter_async_context(workspace.locks.of(file.location))
            if await Branch.read(git) != wanted:
                return False
            for file in self._in_the_ledger(touched):
                await workspace.ledger.reconcile(file)
            flags = await self._flags(git, old, new)
            writes = await self._writes(git, old, files or new, flags)
            journal = _Journal(
                folder=str(git.folder),
                ref=ref,
                old=old,
                new=new,
                steps=[write.step for write in writes],
                staged=await self._staging(git, old, new),
                flags=flags,
            )
            # Once begun, it is not cut off by a client that leaves.
            moving = asyncio.ensure_future(self._move(wanted, journal, writes, touched))
            try:
                return await asyncio.shield(moving)
            finally:
                await asyncio.wait([moving])

    async def recover(self) -> None:
        """Take back a move that a dead host left half done."""
        if stored := self._workspace.store.fact(_FACT):
            journal = _Journal.model_validate(json.loads(stored))
            git = Git(Path(journal.folder), os.environ)
            if git.folder.is_dir():
                is_moved = await git.is_ancestor(journal.new, journal.ref)
                is_backwards = await git.is_ancestor(journal.new, journal.old)
                if not is_moved or (is_backwards and await git.line("rev-parse", journal.ref) == journal.old):
                    await self._take_back(git, journal)
            self._workspace.store.set_fact(_FACT, "")

    def _in_the_ledger(self, files: list[File]) -> list[File]:
        return [
            file for file in files if is_nameable(file.path) and self._workspace.ledger.journal.latest(file)
        ]

    async def _flags(self, git: Git, old: str, new: str) -> dict[str, list[str]]:
        edits = (await self._merger.changes(old, new)).edits
        listed = await git.listed(["ls-files", "-v", "--stage", "-z"], list(edits))
        tags = {path: fields[0] for fields, path in listed if path in edits}
        return {
            _SKIPPED: [path for path, tag in tags.items() if tag in "Ss"],
            "--assume-unchanged": [path for path, tag in tags.items() if tag.islower()],
        }

    async def _writes(self, git: Git, old: str, new: str, flags: dict[str, list[str]]) -> list[Write]:
        outside_sparse = {path for path in flags[_SKIPPED] if not os.path.lexists(git.folder / path)}
        every = (await self._merger.changes(old, new)).edits
        edits = {path: edit for path, edit in every.items() if path not in outside_sparse}
        writes, obstacles = await plan_writes(self._workspace, self._merger, git, edits)
        if obstacles:
            raise Blocked(" ".join(obstacles))
        return writes

    async def _staging(self, git: Git, old: str, new: str) -> dict[str, tuple[Blob | None, Blob | None]]:
        edits = (await self._merger.changes(old, new)).edits
        staged, restaging = await git.staged(edits), Restaging(self._workspace, git, {})
        before, after = ({path: edit[side] for path, edit in edits.items()} for side in (0, 1))
        for path, edit in edits.items():
            if staged[path] not in edit and any(blob and blob.mode == SUBMODULE for blob in edit):
                raise Blocked(f"Another commit of the submodule {path} is staged.")
        learnt = await restaging.over(before, staged, after)
        if restaging.overlapping:
            raise Blocked(f"There are staged changes to the same lines of {min(restaging.overlapping)}.")
        return {path: (staged[path], learnt[path]) for path in edits}

    async def _move(
        self, branch: Branch, journal: _Journal, writes: list[Write], touched: list[File]
    ) -> bool:
        workspace, git = self._workspace, branch.git
        # Not pydantic's JSON, which refuses a file name that is not UTF-8.
        workspace.store.set_fact(_FACT, json.dumps(journal.model_dump()))
        try:
            await asyncio.to_thread(write_all, git.folder, writes)
            for path, blob in (await git.staged(journal.staged)).items():
                if blob != journal.staged[path][0]:
                    raise Blocked(f"{path} was staged just now.")
            await _stage(git, journal, {path: after for path, (_, after) in journal.staged.items()})
            if await git.line("symbolic-ref", "--quiet", "HEAD", allow=1) != journal.ref:
                raise GitError("HEAD was switched meanwhile.")
            await git.run("update-ref", "-m", "weft: land", journal.ref, journal.new, journal.old)
        except (GitError, OSError, Blocked):
            # If this fails too, the journal stays for the next start.
            await self._take_back(git, journal)
            await self._settle(touched)
            if await Branch.read(git) == branch:
                raise
            return False
        with contextlib.suppress(GitError, OSError):
            await filter_anew(git, writes)
        await self._settle(touched)
        with contextlib.suppress(GitError, OSError):
            for path, (_, after) in journal.staged.items():
                if after and after.mode == SUBMODULE:
                    (git.folder / path).mkdir(parents=True, exist_ok=True)
            await git.run("update-index", "-q", "--unmerged", "--refresh", allow=1)
        return True

    async def _settle(self, touched: list[File]) -> None:
        """A move of HEAD is nobody's write."""
        workspace = self._workspace
        workspace.store.set_fact(_FACT, "")
        for file in self._in_the_ledger(touched):
            await workspace.ledger.enter_disk(file, UNKNOWN, None)
            workspace.follower.follow(file)
        with workspace.store.transaction(durable=False):
            for file in set(touched).intersection(workspace.buffers.open_files()):
                workspace.buffers.notice(file)
                workspace.events.publish("file", str(file.location))

    async def _take_back(self, git: Git, journal: _Journal) -> None:
        """Whatever was typed since stays, and so do files that a commit has since taken in."""
        committed = set(await git.differing(journal.old, "HEAD"))
        for step in reversed([step for step in journal.steps if step.path not in committed]):
            before, after = await contents_of(git, step)
            file = File(str(git.folder), step.path)
            discard_draft(file.location)
            current = read_entry(file)
            if current != before or before == after:
                restored = await merge(self._workspace, step.path, after, current, before)
                if restored:
                    put(file, restored.content, step.after, step.before)
        staged = await git.staged(journal.staged.keys() - committed)
        changed = {
            path: journal.staged[path] for path, blob in staged.items() if blob == journal.staged[path][1]
        }
        await _stage(git, journal, {path: old for path, (old, new) in changed.items() if old != new})


async def _stage(git: Git, journal: _Journal, blobs: Blobs) -> None:
    await git.stage(blobs)
    for option, paths in journal.flags.items():
        if text := b"".join(os.fsencode(path) + b"\0" for path in paths if blobs.get(path)):
            await git.run("update-index", option, "-z", "--stdin", text=text)
