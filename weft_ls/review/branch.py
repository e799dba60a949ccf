"""Puts a commit on the checked-out branch, and tells the index, without taking back anything of anyone's."""

import contextlib
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Self

from weft_ls.protocol.errors import Refused
from weft_ls.review.git_writing import Blob, Blobs, Git
from weft_ls.review.running import Ran, run_program
from weft_ls.system.address import git_folder_of
from weft_ls.system.git import UNDER_WAY, GitError
from weft_ls.workspace.workspace import Workspace

_PUSH_SECONDS = 300

Restaged = Mapping[str, tuple[Blob | None, Blob | None]]
"""The index's entries, before and after."""


@dataclass(frozen=True)
class Branch:
    """HEAD at one moment."""

    git: Git
    name: str
    """In full; empty where HEAD is detached."""
    head: str | None

    @classmethod
    async def read(cls, git: Git) -> Self:
        """Refuses where git is in the middle of something."""
        own = git_folder_of(git.folder) or git.folder / await git.line("rev-parse", "--git-dir")
        for name, work in UNDER_WAY.items():
            if (own / name).exists():
                raise Refused(f"A {work} is under way in {git.folder}. Finish or abort it, then try again.")
        with contextlib.suppress(GitError):
            head, name = (await git.line("rev-parse", "HEAD", "--symbolic-full-name", "HEAD", "--")).split(
                "\n"
            )[:2]
            if name.startswith("refs/heads/"):
                return cls(git, name, head)
        name = await git.line("symbolic-ref", "--quiet", "HEAD", allow=1)
        return cls(git, name, await git.line("rev-parse", "--quiet", "--verify", "HEAD", allow=1) or None)

    @property
    def label(self) -> str:
        return self.name.removeprefix("refs/heads/") or "a detached HEAD"

    async def advance(
        self,
        tree: str,
        message: bytes,
        paths: list[str],
        restaged: Callable[[Blobs, Blobs, Blobs], Awaitable[Blobs]],
        beginning: Callable[[str, Restaged], None],
    ) -> str | None:
        """The new commit, or None where HEAD has moved meanwhile. `paths` are those that it changes.

        `beginning` is told of the commit and the index just before anything changes.
        """
        git = self.git
        commit = await git.commit_tree(tree, filter(None, [self.head]), message)
        old, new = await git.blobs_in(self.head, paths), await git.blobs_in(tree, paths)
        staged = await git.staged(paths)
        while True:
            learnt = await restaged(old, staged, new)
            if await self.read(git) != self:
                return None
            staged, earlier = await git.staged(paths), staged
            if staged == earlier:
                break
        change = {path: (staged[path], learnt[path]) for path in paths}
        beginning(commit, change)
        # The index first: a commit by the person in between then holds these lines and cannot revert them.
        await git.stage(learnt)
        subject = message.partition(b"\n")[0].decode(errors="replace")
        try:
            await git.run("update-ref", "-m", f"commit: {subject}", "HEAD", commit, self.head or "")
        except GitError:
            if await self.unstage(change) == self:
                raise
            return None
        # Until then, git's plumbing takes these files for changed.
        with contextlib.suppress(GitError):
            await git.run("update-index", "-q", "--unmerged", "--refresh", allow=1)
        return commit

    async def unstage(self, change: Restaged) -> Self:
        """For a commit on this HEAD that was not made. What has changed since stays. Returns HEAD now."""
        git, now = self.git, await self.read(self.git)
        old, at_head = await git.blobs_in(self.head, change), await git.blobs_in(now.head, change)
        in_index = await git.staged(change)
        await git.stage(
            {
                path: before
                for path, (before, after) in change.items()
                if (at_head[path], in_index[path]) == (old[path], after)
            }
        )
        return now

    async def push(self, workspace: Workspace) -> Ran:
        """To the branch of the same name. The refspec is spelled out, so that no setting can force it."""
        if not self.name:
            return Ran(False, "HEAD is detached, so there is no branch to push.")
        remote = await self.git.line("for-each-ref", "--format=%(push:remotename)", self.name) or "origin"
        command = ["git", "push", "--no-mirror", "--", remote, f"{self.name}:{self.name}"]
        environment = {**self.git.environment, "GIT_TERMINAL_PROMPT": "0"}
        return await run_program(workspace, command, self.git.folder, environment, _PUSH_SECONDS)
