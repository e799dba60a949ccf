"""Measuring worktrees, and clearing them away."""

import asyncio
import contextlib
import os
from pathlib import Path

from weft_ls.landing.keeper import SAVED_REFS
from weft_ls.operations.call import Call, handles
from weft_ls.operations.callers import require_person
from weft_ls.protocol import worktrees as w
from weft_ls.protocol.errors import Misuse, Refused, WeftError
from weft_ls.review.scratch import scratch_folder
from weft_ls.system.git import GitError
from weft_ls.workspace.cards import holder_key
from weft_ls.workspace.worktree_environment import temp_folder
from weft_ls.workspace.worktrees import WorktreeRecord

_BLOCK_BYTES = 512


@handles(w.GC)
async def collect(call: Call, params: w.GcParams) -> w.Collected:
    workspace, harbour = call.workspace, call.harbour
    require_person(call, "clear worktrees away")
    for card in params.cards:
        if workspace.worktrees.of(workspace.cards.get(card).id) is None:
            raise Misuse(f"Card {card} has no worktree. `weft gc --dry-run` lists those that have.")
    if not (params.dry_run or params.cards):
        await harbour.keeper.spares.stop()
    uses = [await _collect(call, each, params) for each in workspace.worktrees.not_removed() if each.folder]
    saved = ""
    if workspace.trees.repository.common:
        saved = await harbour.merger.git.line("for-each-ref", "--format=%(refname)", SAVED_REFS)
    return w.Collected(worktrees=uses, saved=saved.splitlines())


async def _collect(call: Call, worktree: WorktreeRecord, params: w.GcParams) -> w.DiskUse:
    workspace, harbour, card = call.workspace, call.harbour, worktree.card
    # First, as the card may begin a turn while its folder is measured.
    size = await asyncio.to_thread(_size, worktree, scratch_folder(workspace, Path(worktree.folder)))
    record = workspace.cards.find(card or 0)
    removable = not card or bool(
        record and not record.active and (record.archived or record.rests_in == "done")
    )
    removed = not params.dry_run and (card in params.cards if params.cards else removable)
    notes = []
    try:
        if removed and card in workspace.reviews.closing:
            raise Refused("It is on its way to Done.")
        if removed and card:
            notes = await harbour.remove(card)
        elif removed:
            await harbour.keeper.spares.remove(worktree)
        elif worktree.notice:
            notes = [worktree.notice]
    except (WeftError, GitError, OSError) as error:
        notes, removed = [f"It stays. {error}"], False
    whose = workspace.holders.who(holder_key(card)) if card else "A spare"
    return w.DiskUse(
        folder=worktree.folder,
        card=card,
        text=f"{whose}. {' '.join(notes)}" if notes else whose,
        bytes=size,
        removable=removable,
        removed=removed,
    )


def _size(worktree: WorktreeRecord, scratch: Path) -> int:
    """Blocks that a copy still shares with its original are counted too, as no file system tells of them."""
    blocks = {}
    for top in (worktree.folder, temp_folder(worktree), scratch):
        for folder, _, names in os.walk(top):
            for name in (".", *names):
                with contextlib.suppress(OSError):
                    status = Path(folder, name).lstat()
                    blocks[status.st_dev, status.st_ino] = status.st_blocks
    return sum(blocks.values()) * _BLOCK_BYTES
