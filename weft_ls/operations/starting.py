"""Creating a card."""

import time
import uuid
from pathlib import Path
from typing import NamedTuple

from weft_ls.board import trust_wording, wording
from weft_ls.board.record import CardRecord, title_from
from weft_ls.landing.branches import plan_worktree
from weft_ls.operations import sandboxing
from weft_ls.operations.call import Call, handles
from weft_ls.operations.callers import require_person
from weft_ls.protocol import messages as m
from weft_ls.protocol import operations
from weft_ls.protocol.cards import Card
from weft_ls.protocol.errors import Misuse, Refused
from weft_ls.system.address import PROJECT_FILE, require_utf8_name
from weft_ls.system.settings import untrusted_settings
from weft_ls.workspace.mail import Letter
from weft_ls.workspace.workspace import Workspace
from weft_ls.workspace.worktrees import WorktreeRecord

_BUSY_CARDS = 3
_ABOUT_MONEY = ("card_budget", "daily_budget", "prices")


class NewCard(NamedTuple):
    record: CardRecord
    letter: Letter
    notes: list[str]
    worktree: WorktreeRecord | None


@handles(operations.CREATE_CARD)
async def create_card(call: Call, params: m.CreateCardParams) -> Card:
    is_unasked = not (params.backlog or call.caller.is_editor)
    is_unasked = is_unasked and (await call.threads.trust.status(call.caller.folder)).due
    card = await add_card(call, params)
    busy = (
        0 if call.workspace.worktrees.of(card) else busy_cards(call.workspace, _folder(call, params.folder))
    )
    if not params.backlog:
        with call.workspace.store.transaction():
            call.threads.deliver(card, call.caller.environment)
    hint = (
        f"{busy} other cards are working in this tree. If this task is large, "
        f"`weft isolate {card}` moves it to a worktree of its own."
    )
    hints = [*([trust_wording.UNASKED] if is_unasked else []), *([hint] if busy else [])]
    return call.card(card).model_copy(update={"hint": " ".join(hints) or None})


async def add_card(call: Call, params: m.CreateCardParams) -> int:
    """To Backlog. Unless it is to stay there, its worktree is made now, so that a failure leaves no card."""
    new = await prepare_card(call, params)
    card = store_card(call.workspace, new)
    if call.caller.is_editor and not params.backlog:
        call.threads.trust.attend(card)
    if new.worktree:
        keeper = call.harbour.keeper
        try:
            async with keeper.locks[card]:
                await keeper.give(card, new.worktree)
                waits = params.backlog or call.workspace.prerequisites.unmet(new.record)
                # Whether its set-up command runs depends on the answer.
                if not (waits or await call.threads.trust.will_ask(card)):
                    await keeper.ensure(card, call.caller.environment)
        except BaseException:
            await withdraw(call, card)
            raise
    return card


async def prepare_card(call: Call, params: m.CreateCardParams) -> NewCard:
    """Makes every check, and changes nothing."""
    workspace = call.workspace
    if not params.prompt.strip() and params.selection is None:
        raise Misuse("The prompt is empty. Say what the agent should do.")
    settings = workspace.settings.checked()
    if params.budget is not None and settings.card_budget and not 0 < params.budget <= settings.card_budget:
        require_person(call, "give a card more than the usual budget")
    folder = require_utf8_name(_folder(call, params.folder))
    after = workspace.prerequisites.checked(params.after)
    planned = await _planned_worktree(workspace, folder, params)
    pick = await call.threads.menu.pick(params.agent, params.model, call.caller.environment)
    now = time.time()
    record = CardRecord(
        uid=str(uuid.uuid4()),
        title=" ".join(params.title.split()) if params.title else _title(params),
        named=bool(params.title),
        folder=str(folder),
        agent=pick.agent,
        enforcement=call.threads.roster.kind(pick.agent).enforcement,
        mode=params.mode or settings.mode,
        sandbox=settings.sandbox if params.sandbox is None else params.sandbox,
        network=settings.sandbox_network if params.network is None else params.network,
        model=pick.model,
        provider=pick.provider,
        effort=params.effort or settings.effort,
        persona=workspace.personas.choose(params.persona),
        budget=params.budget,
        after=after,
        tags=list(dict.fromkeys(params.tags)),
        created_at=now,
        updated_at=now,
        moved_at=now,
    )
    await sandboxing.check_new(call, record, params)
    letter = Letter(
        text=wording.with_selection(params.prompt, params.selection),
        images=params.images,
        typed=params.prompt,
    )
    relevant = (
        "mode",
        "claude_path",
        "agents",
        "providers",
        "rules",
        *_ABOUT_MONEY,
        "sandbox",
        *(["sandbox_network", "sandbox_writable"] if record.sandbox else []),
        *(["worktree_setup"] if planned else []),
    )
    ignored = untrusted_settings(workspace.trees.repository.root, *relevant)
    note = f"Ignored in {PROJECT_FILE} until you run `weft trust`: {', '.join(ignored)}."
    return NewCard(record, letter, [note] if ignored else [], planned)


def store_card(workspace: Workspace, new: NewCard) -> int:
    """All but its worktree."""
    with workspace.store.transaction():
        card = workspace.cards.add(new.record)
        workspace.outbox.put(card, new.letter)
        for note in new.notes:
            workspace.transcript.add(card, "note", note)
    return card


async def withdraw(call: Call, card: int) -> None:
    """Take back a card that has never run."""
    call.workspace.cards.delete(card)
    await call.harbour.keeper.forget(card)


def busy_cards(workspace: Workspace, folder: Path) -> int:
    """How many are in a turn in the folder's tree, if those are enough to suggest a worktree; otherwise 0."""
    cards, trees = workspace.cards, workspace.trees
    active = [*cards.in_state("working"), *cards.in_state("queued")] if trees.repository.common else []
    active = [card for card in active if card != workspace.copilot.card]
    here = sum(trees.tree_of(Path(cards.get(card).folder)) == trees.tree_of(folder) for card in active[:100])
    return here if here >= _BUSY_CARDS else 0


async def _planned_worktree(
    workspace: Workspace, folder: Path, params: m.CreateCardParams
) -> WorktreeRecord | None:
    if params.worktree is False and (params.branch or params.base):
        raise Misuse("Only a worktree has a branch and a base. Leave those out, or give the card a worktree.")
    # Where its prerequisites land is where it finds their work.
    bases = {each.base for each in map(workspace.worktrees.of, params.after) if each}
    base = params.base or (bases.pop() if len(bases) == 1 else None)
    if params.worktree or params.branch or params.base:
        return await plan_worktree(workspace, folder, params.branch, base)
    if params.worktree is None and workspace.settings.current.worktree:
        try:
            return await plan_worktree(workspace, folder, base=base)
        except Refused:
            # The setting may be the user's, for every project, and this one has no commit to start from.
            checkout = workspace.trees.checkout_around(folder)
            if checkout and await checkout.head():
                raise
    return None


def _title(params: m.CreateCardParams) -> str:
    selection = params.selection
    if params.prompt.strip() or selection is None:
        return title_from(params.prompt)
    place = f"{selection.symbol} in {selection.path}" if selection.symbol else selection.path
    return title_from(f"Look at {place}")


def _folder(call: Call, named: str | None) -> Path:
    trees = call.workspace.trees
    if named is None:
        return call.tree
    folder = call.caller.folder / named
    if "\0" in named or not folder.is_dir() or trees.tree_of(folder.resolve()) is None:
        raise Misuse(f"{named[:200]} is not a folder of the repository {trees.repository.root}.")
    return folder.resolve()
