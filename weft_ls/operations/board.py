"""Operations that move, change, archive and delete cards."""

import time

from weft_ls.agents.picking import Pick
from weft_ls.authorship import PERSON
from weft_ls.board import wording
from weft_ls.board.record import CardRecord
from weft_ls.operations import sandboxing, turns
from weft_ls.operations.adoption import refuse_if_elsewhere
from weft_ls.operations.call import Call, handles
from weft_ls.operations.callers import is_person, require_person
from weft_ls.operations.prerequisites import change_prerequisites
from weft_ls.protocol import messages as m
from weft_ls.protocol import operations
from weft_ls.protocol.agent_ports import AgentError
from weft_ls.protocol.base import Empty
from weft_ls.protocol.cards import Card, Column
from weft_ls.protocol.errors import Misuse, Refused
from weft_ls.review.handing_over import hand_over, set_model
from weft_ls.threads.roster import pick_of, tuning
from weft_ls.workspace.cards import holder_key
from weft_ls.workspace.mail import Letter
from weft_ls.workspace.workspace import Workspace

_DAY_SECONDS = 24 * 3600


@handles(operations.MOVE)
async def move(call: Call, params: m.MoveParams) -> Card:
    if params.before is not None and params.column != "backlog":
        raise Misuse("Only Backlog has an order of its own, so `before` applies only there.")
    record = call.workspace.cards.get(params.card)
    if params.before is not None and not call.workspace.cards.is_in(params.before, "backlog"):
        anchor = call.workspace.cards.get(params.before)
        raise Misuse(f"Card {anchor.id} is not in Backlog, so no card can go before it there.")
    if params.column == "running":
        if not (record.active or record.working_elsewhere):
            await turns.ready_to_run(call, params.card)
            with call.workspace.store.transaction():
                turns.start(call, params.card, Letter(text=wording.CONTINUE))
                _tell_rules(call, params.card, "running")
        return call.card(params.card)
    if params.without_commit:
        await call.workspace.firings.settled(params.card)
    was_in = call.workspace.cards.column(record)
    await require_rest(call, params.card, "moved")
    if params.column == "done":
        require_person(call, "move a card to Done")
        if was_in != "done" and _rules_go_first(call, params):
            hint = "Its rules have a turn first. It goes on to Done when that ends."
            return call.card(params.card).model_copy(update={"hint": hint})
        if params.without_commit:
            _refuse_if_closing(call.workspace, params.card, "closed")
            call.closer.mark_done(params.card)
            await call.harbour.clear_away(params.card)
        else:
            await call.closer.close(params.card, call.caller.environment, with_tangled=params.with_tangled)
        return call.card(params.card)
    _refuse_if_closing(call.workspace, params.card, "moved")
    with call.workspace.store.transaction():
        with call.workspace.cards.changing(params.card) as record:
            if params.column == "backlog":
                record.position = _position(call.workspace, params)
            record.rests_in, record.moved_at, record.archived = params.column, time.time(), False
            _redraw_claims(call.workspace, params.card)
        if was_in != params.column:
            _tell_rules(call, params.card, params.column)
    return call.card(params.card)


def _tell_rules(call: Call, card: int, column: Column) -> None:
    if is_person(call):
        call.threads.offer_environment(card, call.caller.environment)
        if call.workspace.rules.moved(card, column):
            call.deliver(card)


def _rules_go_first(call: Call, params: m.MoveParams) -> bool:
    if params.card in call.workspace.reviews.closing:
        return False
    call.threads.offer_environment(params.card, call.caller.environment)
    with call.workspace.store.transaction():
        if is_sent := call.workspace.rules.before_done(params.card, commits=not params.without_commit):
            call.deliver(params.card)
    return is_sent


@handles(operations.UPDATE_CARD)
async def update_card(call: Call, params: m.UpdateCardParams) -> Card:
    changes = params.model_dump(
        exclude={"card", "after", "agent", "model", "sandbox", "network"}, exclude_none=True
    )
    sandboxing.check_change(call, params)
    if params.persona is not None:
        changes |= {"persona": call.workspace.personas.choose(params.persona), "persona_changed": True}
    if params.budget is not None:
        require_person(call, "change a card's budget")
    current, environment = pick_of(call.workspace.cards.get(params.card)), call.caller.environment
    pick = await call.threads.menu.pick(params.agent, params.model, environment, current)
    if (pick.agent, pick.provider) != (current.agent, current.provider) or (
        pick.provider and pick != current
    ):
        await _hand_over(call, params.card, pick)
    elif pick != current:
        changes["model"] = pick.model
    if params.tags is not None:
        changes |= {"tags": list(dict.fromkeys(params.tags)), "tagged": True}
    if params.title:
        changes |= {"title": " ".join(params.title.split()), "named": True}

    if params.after is not None:
        change_prerequisites(call, params.card, params.after)
    await sandboxing.change(call, params)
    before = call.workspace.cards.get(params.card)
    wanted = tuning(before.model_copy(update=changes))
    if wanted != tuning(before) and (agent := call.threads.agent(params.card)):
        try:
            await agent.tune(wanted)
        except AgentError as error:
            raise Refused(f"{error.problem.text} {error.problem.advice}") from error
    with call.workspace.cards.changing(params.card) as record:
        if "model" in changes and record.agent == pick.agent:
            set_model(record, pick)
        for name, value in changes.items():
            setattr(record, name, value)
        if params.title:
            _redraw_claims(call.workspace, params.card)
    is_paused = (
        record.problem and record.problem.kind == "budget" and call.card(params.card).column == "needs-you"
    )
    if params.budget is not None and is_paused and not call.threads.purse.pause(params.card, environment):
        return await turns.run(call, params)
    return call.card(params.card)


async def _hand_over(call: Call, card: int, pick: Pick) -> None:
    """The card's agent is not halted for one that could not start."""
    threads, environment = call.threads, call.caller.environment
    await call.adopter.resumer.refresh(card)
    refuse_if_elsewhere(call.workspace, card, "handed over")
    try:
        await threads.roster.ready(pick, threads.environment(card, environment))
    except AgentError:
        # The program or the key may have come since the card began.
        try:
            await threads.roster.ready(pick, environment)
        except AgentError as error:
            raise Refused(f"Card {card} stays as it is. {error} {error.problem.advice}") from error
        threads.change_environment(card, environment)
    await hand_over(call.workspace, threads, card, pick, environment)
    await call.adopter.resumer.refresh(card)


@handles(operations.ARCHIVE)
async def archive(call: Call, params: m.CardParams) -> Card:
    _refuse_if_closing(call.workspace, params.card, "archived")
    refuse_if_elsewhere(call.workspace, params.card, "archived")
    _archive(call.workspace, params.card)
    await call.threads.stop(params.card)
    await call.harbour.clear_away(params.card)
    return call.card(params.card)


@handles(operations.RESTORE)
async def restore(call: Call, params: m.CardParams) -> Card:
    with call.workspace.cards.changing(params.card) as record:
        if record.archived:
            record.archived, record.moved_at = False, time.time()
            _redraw_claims(call.workspace, params.card)
    return call.card(params.card)


@handles(operations.DELETE)
async def delete(call: Call, params: m.CardParams) -> Empty:
    _refuse_if_active(call.workspace.cards.get(params.card), "deleted")
    _refuse_if_closing(call.workspace, params.card, "deleted")
    if call.workspace.worktrees.of(params.card):
        refuse_if_elsewhere(call.workspace, params.card, "deleted")
    await call.threads.stop(params.card)
    await call.harbour.remove(params.card)
    await call.workspace.services.forget_card(params.card)
    await call.workspace.sandboxes.discard(call.workspace.cards.get(params.card))
    with call.workspace.store.transaction():
        _refuse_if_active(call.workspace.cards.get(params.card), "deleted")
        _refuse_if_closing(call.workspace, params.card, "deleted")
        _leave_edits_to_person(call.workspace, params.card)
        _leave_attempts(call.workspace, params.card)
        if worktree := call.workspace.worktrees.of(params.card):
            call.workspace.worktrees.delete(worktree)
        if call.workspace.conversations.of(params.card):
            call.workspace.outsiders.announce()
        call.workspace.prerequisites.forget_if_done(params.card)
        call.workspace.cards.delete(params.card)
        _redraw_claims(call.workspace, params.card)
    return Empty()


async def require_rest(call: Call, card: int, what: str) -> None:
    record = call.workspace.cards.get(card)
    # A card that only waits for a slot has nothing to lose by leaving the queue.
    if record.state == "queued" and not record.resuming:
        await call.threads.stop(card)
    _refuse_if_active(call.workspace.cards.get(card), what)
    refuse_if_elsewhere(call.workspace, card, what)


def archive_by_age(workspace: Workspace) -> None:
    if days := workspace.settings.current.archive_after_days:
        with workspace.store.transaction(durable=False):
            limit = time.time() - days * _DAY_SECONDS
            for old in workspace.cards.in_column("done", moved_before=limit):
                if (workspace.cards.get(old).adopted_at or 0) < limit:
                    _archive(workspace, old)


def _archive(workspace: Workspace, card: int) -> None:
    with workspace.cards.changing(card) as record:
        _refuse_if_active(record, "archived")
        record.archived = True
        _redraw_claims(workspace, card)
    _leave_attempts(workspace, card)


def _leave_attempts(workspace: Workspace, card: int) -> None:
    attempts = workspace.cards.get(card).attempts
    rest = [other for other in attempts if other != card]
    for each in attempts:
        with workspace.cards.changing(each) as record:
            record.attempts = rest if each != card and len(rest) > 1 else []


def _refuse_if_active(record: CardRecord, what: str) -> None:
    if record.active:
        raise Refused(
            f"Card {record.id} is in a turn and cannot be {what}. Stop it first: `weft stop {record.id}`."
        )


def _refuse_if_closing(workspace: Workspace, card: int, what: str) -> None:
    if step := workspace.reviews.closing.get(card):
        raise Refused(
            f"Card {card} is on its way to Done ({step.lower()}) and cannot be {what}. "
            f"`weft wait {card}` returns when that is over."
        )


def _leave_edits_to_person(workspace: Workspace, card: int) -> None:
    """Lines whose author is gone could not be reviewed, and would claim nothing."""
    author = holder_key(card)
    for file in workspace.ledger.journal.files_by([author]):
        for entry in workspace.ledger.journal.entries(file):
            if entry.author == author:
                workspace.ledger.credit(file, entry.version, PERSON, None)
        workspace.resting.forget(file)
        workspace.follower.follow(file)


def _position(workspace: Workspace, params: m.MoveParams) -> float:
    cards = workspace.cards
    if params.before is None:
        return cards.end_of_backlog()
    anchor = cards.get(params.before)
    if not cards.is_in(anchor.id, "backlog"):
        return cards.end_of_backlog()  # It left while this card was being stopped.
    return anchor.position if anchor.id == params.card else cards.room_before(anchor, params.card)


def _redraw_claims(workspace: Workspace, card: int) -> None:
    for file in {*workspace.live.files(), *workspace.resting.files_of(holder_key(card))}:
        workspace.events.publish("file", str(file.location))
