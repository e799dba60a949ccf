"""Clears a card's worktree away, after saving whatever of it has not landed."""

import filecmp
import os
from pathlib import Path

from weft_ls.authorship import UNKNOWN
from weft_ls.landing import submodules
from weft_ls.landing.branches import find_tip
from weft_ls.landing.keeper import SAVED_REFS, Keeper
from weft_ls.landing.work import fork_point, uncommitted
from weft_ls.protocol.errors import Refused
from weft_ls.review.git_writing import Git
from weft_ls.system.git import WorkTree
from weft_ls.system.snapshots import snapshot_commit
from weft_ls.threads import Threads
from weft_ls.workspace import phrases
from weft_ls.workspace.workspace import Workspace
from weft_ls.workspace.worktrees import WorktreeRecord


async def remove(workspace: Workspace, keeper: Keeper, threads: Threads, card: int) -> None:
    """Raises `Refused` or `GitError`, with the worktree left where it is."""
    if workspace.worktrees.of(card) is None:
        return
    await threads.stop(card)
    async with keeper.locks[card]:
        worktree = await keeper.inspect(card)
        if worktree.state == "removed" or not worktree.folder:
            return
        saved, notes = worktree.saved, list[str]()
        if worktree.exists:
            refuse_if_in_use(workspace, worktree)
            saved, notes = await _save(workspace, keeper, card, worktree)
        elif worktree.state == "missing" and os.path.lexists(worktree.folder):
            notes = [f"What was left in it is in {keeper.workshop.set_aside(worktree, ['.'])}."]
        with workspace.worktrees.changing(worktree.id) as record:
            record.snapshot = saved or record.snapshot
        await keeper.workshop.discard(worktree)
        await workspace.follower.forget(worktree.folder)
        if await _drop_branch(Git(keeper.workshop.root, os.environ), worktree) is False:
            notes.append(f"The branch {worktree.branch} stays.")
        with workspace.worktrees.changing(worktree.id) as record:
            record.state, record.saved, record.notice = "removed", saved, None
            keeper.place(card, keeper.workshop.root, worktree.inside)
            notes = [f"What had not landed is in {saved}.", *notes] if saved else notes
            keeper.say(card, " ".join(["Its worktree was removed.", *notes]))


def refuse_if_in_use(workspace: Workspace, worktree: WorktreeRecord) -> None:
    if unsaved := [file.path for file in workspace.buffers.unsaved_files() if file.tree == worktree.folder]:
        raise Refused(
            f"An editor has unsaved text in its worktree: {phrases.listed(unsaved)}. Save or revert it first."
        )
    if holders := {
        each.holder for each in workspace.live.rules.holdings() if each.file.tree == worktree.folder
    }:
        who = phrases.sentence(workspace.holders.who(*holders))
        raise Refused(f"{who} is working in the worktree of card {worktree.card}. Wait for that to end.")


async def _save(
    workspace: Workspace, keeper: Keeper, card: int, worktree: WorktreeRecord
) -> tuple[str | None, list[str]]:
    git, notes = Git(Path(worktree.folder), os.environ), []
    if (await git.path_of("locked")).exists():
        raise Refused(f"Its worktree is locked. Run `git worktree unlock {worktree.folder}` first.")
    if given := await submodules.hand_over(git, keeper.workshop.root, f"{SAVED_REFS}/{card}"):
        notes.append(
            f"Work in the submodule {phrases.listed(given)} is under {SAVED_REFS}/ in the main checkout's."
        )
    saved, paths = None, await uncommitted(worktree)
    if paths or not await _has_landed(git, worktree, await git.line("rev-parse", "HEAD")):
        message = f"Unlanded work on {worktree.branch}"
        saved = await keeper.save(card, await snapshot_commit(WorkTree(git.folder), paths, message))
    if loose := await _beyond_git(workspace, worktree):
        kept = keeper.workshop.set_aside(worktree, loose)
        notes.append(f"What no commit can hold is in {kept}: {phrases.listed(loose)}.")
    return saved, notes


async def _beyond_git(workspace: Workspace, worktree: WorktreeRecord) -> list[str]:
    """Ignored files that someone wrote, copies that were changed, and repositories cloned into it."""
    folder, root, journal = Path(worktree.folder), workspace.trees.repository.root, workspace.ledger.journal
    checkout = WorkTree(folder)
    written = [
        file.path
        for file in journal.files_in(worktree.folder)
        if workspace.trees.checkout(file) == (workspace.trees.checkout_around(folder), file.path)
        and file.location.is_file()
        and any(entry.author != UNKNOWN and not entry.inferred for entry in journal.entries(file))
    ]
    copies = [path for path in worktree.copied if (folder / path).is_file()]
    _, changed, gone = filecmp.cmpfiles(folder, root, copies)
    clones = [status.path.rstrip("/") for status in await checkout.status() if status.path.endswith("/")]
    return sorted({*await checkout.ignored_among(written), *changed, *gone, *clones})


async def _has_landed(git: Git, worktree: WorktreeRecord, commit: str) -> bool:
    tip = await find_tip(git, worktree.base)
    return tip is not None and await fork_point(git, worktree.start, tip, commit) == commit


async def _drop_branch(git: Git, worktree: WorktreeRecord) -> bool | None:
    """Only one of Weft's own that has nothing of its own. None if there is no such branch."""
    tip = await find_tip(git, worktree.branch)
    if tip is None:
        return None
    is_spent = not worktree.is_named and await _has_landed(git, worktree, tip)
    return is_spent and await git.succeeds("branch", "--delete", "--force", worktree.branch)
