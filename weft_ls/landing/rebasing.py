"""Replays a worktree's commits on its base, by symbol and in the object store alone."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path

from weft_ls.landing.tree_merge import MARKER_LABELS, TreeMerger, Unmerged
from weft_ls.landing.work import Work, copies_among, without_copies
from weft_ls.review.git_writing import Git
from weft_ls.workspace.disk import read_disk
from weft_ls.workspace.worktrees import WorktreeRecord

_ANY_MARKER = re.compile(rb"^(?:<{7}|>{7}) ", re.MULTILINE)
_OWN_MARKER = re.compile("^(?:<{{7}} {}|>{{7}} {})".format(*MARKER_LABELS).encode(), re.MULTILINE)


@dataclass(frozen=True)
class Rebased:
    head: str
    conflicts: dict[str, Unmerged] = field(default_factory=dict)
    marked: str | None = None
    """With conflicts: the tree of all the rest on top of `head`, if markers can show each."""
    message: bytes = b""
    """That of the commits which are only in `marked`."""


async def rebase(merger: TreeMerger, git: Git, worktree: WorktreeRecord, work: Work) -> Rebased:
    """The result is always the trial merge.

    From the first commit that will not apply alone, the rest become one.
    """
    if work.fork == work.tip and not await _holds_copies(git, worktree, work):
        return Rebased(work.head)
    listed = await git.line(
        "rev-list", "--reverse", "--first-parent", "--parents", f"{work.fork}..{work.head}"
    )
    commits = [line.split() for line in listed.splitlines()]
    head, rest = work.tip, [commit for commit, *_ in commits]
    for commit, *parents in commits[:-1]:
        if len(parents) != 1:
            break
        old, new = [await without_copies(merger, worktree, work.fork, each) for each in (parents[0], commit)]
        step = await merger.merge(old, head, new)
        if step.conflicts:
            break
        head = await _commit_like(merger, git, [rest.pop(0)], await git.tree_with(head, step.blobs), head)
    whole = await merger.merge(work.fork, work.tip, work.tree)
    if not whole.conflicts:
        return Rebased(
            await _commit_like(merger, git, rest, await git.tree_with(work.tip, whole.blobs), head)
        )
    marked = {path: each.marked for path, each in whole.conflicts.items() if each.marked}
    if len(marked) < len(whole.conflicts):
        return Rebased(work.head, whole.conflicts)
    tree = await git.tree_with(work.tip, {**whole.blobs, **marked})
    return Rebased(head, whole.conflicts, tree, await _messages(git, rest))


def still_marked(worktree: WorktreeRecord, unmerged: Iterable[str] = ()) -> list[str]:
    """Of the files that a landing marked, and of those that git did. A file may show markers on purpose."""
    markers = dict.fromkeys(worktree.marked, _OWN_MARKER) | dict.fromkeys(unmerged, _ANY_MARKER)
    return [
        path
        for path, marker in markers.items()
        if marker.search(read_disk(Path(worktree.folder, path)) or b"")
    ]


async def amended(merger: TreeMerger, git: Git, commit: str, tree: str) -> str:
    parents = (await git.line("rev-parse", f"{commit}^@")).split()
    return await _commit_like(merger, git, [commit], tree, *parents)


async def _commit_like(merger: TreeMerger, git: Git, commits: list[str], tree: str, *parents: str) -> str:
    """With their messages and the last one's author. The parent itself, where nothing is left to commit."""
    if not commits or tree == await merger.tree_of(parents[0]):
        return parents[0]
    told = await git.line(
        "log", "-1", "--no-show-signature", "--date=raw", "--format=%an%n%ae%n%ad", commits[-1]
    )
    author = zip(("GIT_AUTHOR_NAME", "GIT_AUTHOR_EMAIL", "GIT_AUTHOR_DATE"), told.split("\n"), strict=True)
    as_author = replace(git, environment={**git.environment, **dict(author)})
    return await as_author.commit_tree(tree, parents, await _messages(git, commits))


async def _messages(git: Git, commits: list[str]) -> bytes:
    """A merge's is left out, unless there is no other."""
    command = "log", "--no-walk=unsorted", "--no-show-signature", "-z", "--format=%B"
    listed = await git.run(*command, "--no-merges", *commits) or await git.run(*command, *commits)
    return b"\n\n".join(dict.fromkeys(each.strip() for each in listed.split(b"\0") if each.strip())) + b"\n"


async def _holds_copies(git: Git, worktree: WorktreeRecord, work: Work) -> bool:
    """In any commit, even if a later one takes them out."""
    options = "--format=", "--name-only", "-z", "--no-renames", "--no-show-signature"
    listed = await git.run("log", *options, f"{work.fork}..{work.head}") if worktree.copied else b""
    return bool(copies_among(worktree, (path.strip("\n") for path in os.fsdecode(listed).split("\0"))))
