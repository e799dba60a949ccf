"""Operations on worktrees: moving into one, trial merges, and landing."""

from weft_ls.board.landing import landing_order
from weft_ls.landing.branches import local_branches, require_branch
from weft_ls.landing.queue import WAITING, stopped
from weft_ls.operations.board import require_rest
from weft_ls.operations.call import Call, handles
from weft_ls.operations.callers import require_person
from weft_ls.protocol import worktrees as w
from weft_ls.protocol.cards import Card
from weft_ls.protocol.errors import Misuse, WeftError
from weft_ls.protocol.messages import CardParams


@handles(w.ISOLATE)
async def isolate(call: Call, params: CardParams) -> Card:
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
        git = call.harbour.merger.git
        await require_branch(git, params.onto, await local_branches(git))
    waiting = [card for card in cards if card not in workspace.reviews.closing]
    try:
        for card in waiting:
            workspace.reviews.show_closing(card, WAITING)
        return w.Landings(outcomes=[await _land(call, card, waiting, params.onto) for card in cards])
    finally:
        for card in waiting:
            if workspace.reviews.closing.get(card) == WAITING:
                workspace.reviews.show_closing(card, None)


def _order(call: Call) -> list[int]:
    trials, cards = call.workspace.worktrees.trials, call.workspace.cards
    standing = [
        card for card, trial in trials.items() if trial.unlanded and cards.get(card).rests_in != "done"
    ]
    return landing_order({card: trials[card].convergence for card in standing})


def _rebase_on(call: Call, card: int, onto: str) -> None:
    worktrees = call.workspace.worktrees
    worktree = worktrees.of(card)
    if worktree is None:
        raise Misuse(f"Card {card} has no worktree, and so no base. `weft isolate {card}` gives it one.")
    if onto == worktree.branch:
        raise Misuse(f"{onto} is the card's own branch. Name the one that it is to land on.")
    if card not in call.workspace.reviews.closing:
        with worktrees.changing(worktree.id) as worktree:
            worktree.base = onto


async def _land(call: Call, card: int, waiting: list[int], onto: str | None) -> w.Outcome:
    workspace = call.workspace
    try:
        if card in waiting:
            waiting.remove(card)
            if workspace.reviews.closing.get(card) != WAITING:
                raise stopped(card)
            workspace.reviews.show_closing(card, None)
        await require_rest(call, card, "landed")
        if onto:
            _rebase_on(call, card, onto)
        committed = await call.closer.close(card, call.caller.environment)
    except WeftError as error:
        return w.Outcome(card=call.card(card), landed=False, text=str(error))
    base = f" on {worktree.base}" if (worktree := workspace.worktrees.of(card)) else ""
    made = [f"Landed{base} as {commit.id[:8]}." for commit in committed.commits] or [
        "It had nothing to land."
    ]
    trouble = [shown.trouble.text] if (shown := call.card(card)).trouble else []
    return w.Outcome(card=shown, landed=True, text=" ".join([*made, *committed.notes, *trouble]))
