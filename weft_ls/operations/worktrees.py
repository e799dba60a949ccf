"""Operations on worktrees: moving into one, trial merges, landing, and clearing up."""

import asyncio
import contextlib
import os
from pathlib import Path

from weft_ls.board.landing import landing_order
from weft_ls.landing.branches import local_branches, require_branch
from weft_ls.landing.keeper import SAVED_REFS
from weft_ls.operations.board import require_rest
from weft_ls.operations.call import Call, handles
from weft_ls.operations.callers import require_person
from weft_ls.protocol import worktrees as w
from weft_ls.protocol.cards import Card
from weft_ls.protocol.errors import Misuse, Refused, WeftError
from weft_ls.protocol.messages import CardParams
from weft_ls.review.scratch import scratch_folder
from weft_ls.system.git import GitError
from weft_ls.workspace.cards import holder_key
from weft_ls.workspace.worktree_environment import temp_folder
from weft_ls.workspace.worktrees import WorktreeRecord

_BLOCK_BYTES = 512


@handles(w.ISOLATE)
async def isolate(call: Call, params: CardParams) -> Card:
    if call.card(params.card).closing:
        raise Refused(f"Card {params.card} is on its way to Done, and cannot be moved.")
    await call.harbour.isolate(params.card, call.caller.environment)
    return call.card(params.card)


@handles(w.CONVERGE)
async def converge(call: Call, params: w.ConvergeParams) -> w.Converged:
    converger = call.harbour.converger
    call.workspace.settings.checked()
    await converger.refresh(thorough=True)
    if params.checks:
        await converger.checks.drain()
        await converger.refresh(thorough=True)
    cards = [
        call.card(each.card) for each in call.workspace.worktrees.not_removed() if each.card and each.folder
    ]
    return w.Converged(cards=cards, order=_order(call))


@handles(w.LAND)
async def land(call: Call, params: w.LandParams) -> w.Landings:
    workspace = call.workspace
    require_person(call, "land a card")
    if params.all == bool(params.cards):
        raise Misuse("Name the cards to land, or land them all with `--all`. `weft converge` lists them.")
    workspace.settings.checked()
    cards = [workspace.cards.get(card).id for card in dict.fromkeys(params.cards)]
    if params.all:
        await call.harbour.converger.refresh(thorough=True)
        records = map(workspace.cards.get, _order(call))
        cards = [
            each.id
            for each in records
            if each.state == "finished" and workspace.cards.column(each) == "review" and not each.attempts
        ]
    if params.onto:
        require_branch(params.onto, await local_branches(call.harbour.merger.git))
    waiting = [card for card in cards if card not in workspace.reviews.closing]
    try:
        for card in waiting:
            workspace.reviews.show_closing(card, "Waiting to land")
        return w.Landings(outcomes=[await _land(call, card, waiting, params.onto) for card in cards])
    finally:
        for card in waiting:
            workspace.reviews.show_closing(card, None)


@handles(w.GC)
async def collect(call: Call, params: w.GcParams) -> w.Collected:
    workspace, harbour = call.workspace, call.harbour
    require_person(call, "clear worktrees away")
    for card in params.cards:
        if workspace.worktrees.of(workspace.cards.get(card).id) is None:
            raise Misuse(f"Card {card} has no worktree. `weft gc --dry-run` lists those that have.")
    if not (params.dry_run or params.cards):
        await harbour.keeper.spares.stop()
    uses = []
    for worktree in [each for each in workspace.worktrees.not_removed() if each.folder]:
        record = workspace.cards.find(worktree.card or 0)
        removable = record is None or (not record.active and (record.archived or record.rests_in == "done"))
        wanted = not params.dry_run and (worktree.card in params.cards if params.cards else removable)
        size = await asyncio.to_thread(_size, worktree, scratch_folder(workspace, Path(worktree.folder)))
        text, removed = workspace.holders.who(holder_key(record.id)) if record else "A spare", False
        try:
            if wanted:
                await (harbour.remove(record.id) if record else harbour.keeper.spares.remove(worktree))
                removed = True
        except (WeftError, GitError) as error:
            text += f". It stays. {error}"
        if record and (now := workspace.worktrees.of(record.id)) and (now.notice or now.saved):
            text += f". {now.notice or f'What had not landed is in {now.saved}.'}"
        uses.append(
            w.DiskUse(
                folder=worktree.folder,
                card=worktree.card,
                text=text,
                bytes=size,
                removable=removable,
                removed=removed,
            )
        )
    git = harbour.merger.git
    saved = (
        await git.line("for-each-ref", "--format=%(refname)", SAVED_REFS)
        if workspace.trees.repository.common
        else ""
    )
    return w.Collected(worktrees=uses, saved=saved.splitlines())


def _order(call: Call) -> list[int]:
    trials, cards = call.workspace.worktrees.trials, call.workspace.cards
    standing = [
        card for card, trial in trials.items() if trial.unlanded and cards.get(card).rests_in != "done"
    ]
    return landing_order({card: trials[card].convergence for card in standing})


async def _land(call: Call, card: int, waiting: list[int], onto: str | None) -> w.Outcome:
    workspace = call.workspace
    if card in waiting:
        waiting.remove(card)
        workspace.reviews.show_closing(card, None)
    try:
        await require_rest(call, card, "landed")
        if onto and (worktree := workspace.worktrees.of(card)):
            with workspace.worktrees.changing(worktree.id) as worktree:
                worktree.base = onto
        committed = await call.closer.close(card, call.caller.environment)
    except WeftError as error:
        return w.Outcome(card=call.card(card), landed=False, text=str(error))
    base = f" on {worktree.base}" if (worktree := workspace.worktrees.of(card)) else ""
    made = [f"Landed{base} as {commit.id[:8]}." for commit in committed.commits] or [
        "It had nothing to land."
    ]
    trouble = [shown.trouble.text] if (shown := call.card(card)).trouble else []
    return w.Outcome(card=shown, landed=True, text=" ".join([*made, *committed.notes, *trouble]))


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
