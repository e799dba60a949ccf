"""Moves a card out of the shared tree: its own changes go with it, and nobody else's."""

import os
from pathlib import Path

from weft_ls.authorship import Version, with_endings_of
from weft_ls.authorship.stack import Layer
from weft_ls.board import wording
from weft_ls.claims import File
from weft_ls.gate import Gatehouse
from weft_ls.landing.branches import plan_worktree
from weft_ls.landing.keeper import Keeper
from weft_ls.landing.work import uncommitted
from weft_ls.protocol.errors import Refused
from weft_ls.review import undoing
from weft_ls.review.files import ChangedFile, changed_files
from weft_ls.review.git_writing import Git
from weft_ls.review.planning import Plan, Planned, plan_commit
from weft_ls.review.separating import Parted, alone, merge
from weft_ls.system.git import WorkTree
from weft_ls.system.snapshots import keep_commit, snapshot_commit
from weft_ls.threads import Threads
from weft_ls.threads.grounds import Environment
from weft_ls.workspace import phrases
from weft_ls.workspace.cards import holder_key
from weft_ls.workspace.disk import is_secret
from weft_ls.workspace.workspace import Workspace
from weft_ls.workspace.worktrees import WorktreeRecord


async def isolate(
    gatehouse: Gatehouse, keeper: Keeper, threads: Threads, card: int, environment: Environment
) -> None:
    """Raises `WeftError`, with the card and its changes where they were."""
    workspace, author = gatehouse.workspace, holder_key(card)
    if workspace.worktrees.of(card):
        raise Refused(f"Card {card} already has a worktree.")
    _refuse_if_closing(workspace, card)
    old = workspace.cards.get(card).folder
    planned = await plan_worktree(workspace, Path(old))
    # Before the agent is stopped for nothing.
    await _own_changes(workspace, card)
    async with threads.suspended(card), keeper.locks[card]:
        if workspace.worktrees.of(card):
            return
        _refuse_if_closing(workspace, card)
        if workspace.cards.get(card).turn == 0:
            await keeper.give(card, planned)
            return
        worktree = await _move(gatehouse, keeper, card, planned, environment)
        gatehouse.end_turn(author, finished=True)
        # A resumed conversation keeps the system prompt that it began with.
        text = wording.MOVED_TO_A_WORKTREE.format(old=old) + keeper.instructions(worktree)
        with workspace.cards.changing(card) as record:
            record.briefing = "\n\n".join(filter(None, [record.briefing, text.strip()]))


def _refuse_if_closing(workspace: Workspace, card: int) -> None:
    if card in workspace.reviews.closing:
        raise Refused(f"Card {card} is on its way to Done, and cannot be moved.")


async def _move(
    gatehouse: Gatehouse, keeper: Keeper, card: int, planned: WorktreeRecord, environment: Environment
) -> WorktreeRecord:
    """The changes are in the worktree before they leave the shared tree, so a crash leaves them in both."""
    workspace, author = gatehouse.workspace, holder_key(card)
    old = workspace.cards.get(card).folder
    shared = Git(workspace.trees.tree_of(Path(old)) or keeper.workshop.root, os.environ)
    worktree = await keeper.give(card, planned)
    try:
        plan = await _own_changes(workspace, card)
        worktree = await keeper.ensure(card, environment, await shared.line("rev-parse", "HEAD"))
        own = [each for each in plan.files if each.changed.file.tree == str(shared.folder)]
        for each in own:
            await _write(workspace, File(worktree.folder, each.changed.file.path), each, author)
        moved = {each.changed.file for each in own}

        def choose(changed: ChangedFile) -> frozenset[Layer]:
            return changed.by([author]) if changed.file in moved else frozenset()

        undone = await undoing.undo(gatehouse, [author], choose, inferred=True)
    except BaseException as error:
        await _abandon(workspace, keeper, card, worktree.id, old)
        if isinstance(error, Refused):
            raise Refused(
                str(error).replace("Nothing was undone.", f"Card {card} stays where it is.")
            ) from error
        raise
    if undone.paths:
        workspace.undos.drop(workspace.undos.latest(author) or 0)
        keeper.say(card, f"It took its changes to {phrases.listed(undone.paths)} out of the shared tree.")
    keeper.say(card, *(note for note in plan.notes if note.startswith("Left out")), *undone.notes)
    return worktree


async def _own_changes(workspace: Workspace, card: int) -> Plan:
    authors = [holder_key(card)]
    plan = await plan_commit(workspace, await changed_files(workspace, authors), authors)
    if plan.tangles:
        reasons = " ".join(tangle.text for tangle in plan.tangles)
        raise Refused(f"Card {card} cannot leave the shared tree alone. {reasons} Commit those lines first.")
    return plan


async def _write(workspace: Workspace, file: File, planned: Planned, author: str) -> None:
    """Turn by turn, so that each can still be read and undone alone."""
    changed = planned.changed
    turns = sorted({layer.turn or 0 for layer in planned.layers})
    async with workspace.locks.of(file.location):
        current = await workspace.ledger.reconcile(file)
        versions = []
        # The ledger has only the hash of a secret file.
        if is_secret(file.path):
            versions, turns = [Version(changed.on_disk, author, turns[-1] or None)], []
        for turn in turns:
            layers = frozenset(layer for layer in planned.layers if (layer.turn or 0) <= turn)
            parted = Parted(planned.content) if turn == turns[-1] else await alone(workspace, changed, layers)
            if isinstance(parted, Parted):
                # The worktree's file is the shared one at HEAD, unless a submodule stands at another commit.
                base = (
                    with_endings_of(current, changed.head) if changed.on_disk == changed.current else current
                )
                merged = await merge(workspace, file.path, base, current, parted.content)
                if merged is None:
                    raise Refused(
                        f"Nothing was undone. {file.path} differs in the worktree, in the same lines."
                    )
                versions.append(Version(merged.content, author, turn or None))
        is_own_mode = changed.executable(planned.layers) is not None
        await workspace.ledger.write(file, *versions, mode=changed.latest.mode if is_own_mode else None)
    workspace.follower.follow(file)


async def _abandon(workspace: Workspace, keeper: Keeper, card: int, worktree_id: int, old: str) -> None:
    """What was written there is saved all the same, since an undo may have failed half way."""
    worktree = workspace.worktrees.get(worktree_id)
    if worktree.exists and (paths := await uncommitted(worktree)):
        commit = await snapshot_commit(WorkTree(Path(worktree.folder)), paths, "A move that was given up")
        await keep_commit(WorkTree(keeper.workshop.root), commit)
    await keeper.forget(card)
    with workspace.cards.changing(card) as record:
        record.folder = old
        keeper.say(card, f"The move was given up, so it still works in {old}.")
