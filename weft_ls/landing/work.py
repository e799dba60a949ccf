"""What a worktree has that its base lacks."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from weft_ls.landing.branches import tip_of
from weft_ls.landing.tree_merge import TreeMerger
from weft_ls.protocol.cards import Tally
from weft_ls.review.git_writing import Git
from weft_ls.system.git import Status, WorkTree, read_numstat
from weft_ls.system.snapshots import snapshot_commit
from weft_ls.workspace.worktrees import WorktreeRecord


@dataclass(frozen=True)
class Work:
    tip: str
    """Of the base branch."""
    fork: str
    head: str
    snapshot: str
    """A commit of the folder as it is; `head` if nothing is uncommitted."""
    tree: str
    """The snapshot's, without any copied file."""


async def read_work(merger: TreeMerger, worktree: WorktreeRecord, *, committed_only: bool = False) -> Work:
    """Raises `Refused` if the base branch is gone."""
    checkout = WorkTree(Path(worktree.folder))
    paths = [] if committed_only else await uncommitted(worktree)
    if paths:
        snapshot = await snapshot_commit(checkout, paths, f"Unlanded work on {worktree.branch}")
        return await against_base(merger, worktree, await checkout.head() or "", snapshot)
    head = await Git(checkout.folder, os.environ).line("rev-parse", "HEAD")
    return await against_base(merger, worktree, head, head)


async def against_base(merger: TreeMerger, worktree: WorktreeRecord, head: str, snapshot: str) -> Work:
    """For a worktree that has been read, and a base that may have moved since."""
    tip = await tip_of(merger.git, worktree.base)
    fork = await fork_point(merger.git, worktree.start, tip, head)
    return Work(tip, fork, head, snapshot, await without_copies(merger, worktree, fork, snapshot))


async def uncommitted(worktree: WorktreeRecord) -> list[str]:
    return own_paths(worktree, await WorkTree(Path(worktree.folder)).status())


def own_paths(worktree: WorktreeRecord, statuses: Iterable[Status]) -> list[str]:
    """Less the copied files, and any repository that was cloned into it."""
    paths = [status.path for status in statuses]
    copies = set(copies_among(worktree, paths))
    return [path for path in dict.fromkeys(paths) if path not in copies and not path.endswith("/")]


def copies_among(worktree: WorktreeRecord, paths: Iterable[str]) -> list[str]:
    copied = set(worktree.copied)
    return (
        [path for path in paths if copied & {path, *map(str, PurePosixPath(path).parents)}] if copied else []
    )


async def without_copies(merger: TreeMerger, worktree: WorktreeRecord, fork: str, commit: str) -> str:
    """The commit's tree. A `git add --force` may have put copied files in it."""
    edits = (await merger.changes(fork, commit)).edits if worktree.copied else {}
    if copies := copies_among(worktree, (path for path, edit in edits.items() if edit.old is None)):
        return await merger.git.tree_with(commit, dict.fromkeys(copies))
    return await merger.tree_of(commit)


async def fork_point(git: Git, start: str, tip: str, head: str) -> str:
    """Commits that the base has since amended or dropped are not the card's to bring back."""
    if head in (start, tip):
        return head
    common = await git.line("merge-base", tip, head, allow=1)
    if not common or common == start:
        return start
    is_between = await git.is_ancestor(common, start) and await git.is_ancestor(start, head)
    return start if is_between else common


async def line_counts(git: Git, work: Work) -> dict[str, tuple[int, int]]:
    """The lines added to and removed from each file."""
    listed = await git.run("diff-tree", "-r", "-z", "--numstat", "--no-renames", work.fork, work.tree)
    return read_numstat(listed)


def tally(counts: dict[str, tuple[int, int]]) -> Tally | None:
    added, removed = (sum(count[side] for count in counts.values()) for side in (0, 1))
    return Tally(files=len(counts), added=added, removed=removed) if counts else None
