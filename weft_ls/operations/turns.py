"""Operations on threads: starting, replying, continuing and stopping."""

import time
import uuid
from pathlib import Path

from weft_ls.board import wording
from weft_ls.board.record import CardRecord, title_from
from weft_ls.operations.call import Call, handles
from weft_ls.protocol import messages as m
from weft_ls.protocol import operations
from weft_ls.protocol.agent_ports import AgentError
from weft_ls.protocol.base import Empty
from weft_ls.protocol.cards import Card
from weft_ls.protocol.errors import Misuse, Refused
from weft_ls.system.address import PROJECT_FILE, require_utf8_name
from weft_ls.system.settings import project_trust
from weft_ls.workspace.mail import Letter


@handles(operations.CREATE_CARD)
async def create_card(call: Call, params: m.CreateCardParams) -> Card:
    workspace = call.workspace
    if not params.prompt.strip() and params.selection is None:
        raise Misuse("The prompt is empty. Say what the agent should do.")
    settings = workspace.settings.checked()
    now = time.time()
    record = CardRecord(
        uid=str(uuid.uuid4()),
        title=" ".join(params.title.split()) if params.title else _title(params),
        folder=str(require_utf8_name(_folder(call, params.folder))),
        agent=params.agent,
        mode=params.mode or settings.mode,
        model=None if params.model == "default" else params.model or settings.model,
        effort=params.effort or settings.effort,
        tags=list(dict.fromkeys(params.tags)),
        created_at=now,
        updated_at=now,
        moved_at=now,
    )
    letter = Letter(text=wording.with_selection(params.prompt, params.selection), images=params.images)
    ignored = _ignored_settings(workspace.trees.repository.root)
    with workspace.store.transaction():
        card = workspace.cards.add(record)
        workspace.outbox.put(card, letter)
        if ignored:
            note = f"Ignored in {PROJECT_FILE} until you run `weft trust`: {', '.join(ignored)}."
            workspace.transcript.add(card, "note", note)
        if not params.backlog:
            call.threads.deliver(card, call.caller.environment)
    return call.card(card)


@handles(operations.REPLY)
async def reply(call: Call, params: m.ReplyParams) -> Card:
    workspace, card = call.workspace, params.card
    await call.threads.stopped(card)
    record = workspace.cards.get(card)
    manner, text = wording.read_reply(params.text)
    empty = not (text.strip() or params.images or params.selection)
    if empty and not (manner == "interrupt" and record.state == "working"):
        raise Misuse("The reply is empty. Say what the agent should do.")
    if manner == "command":
        call.threads.commands.start(card, text, call.threads.environment(card, call.caller.environment))
        return call.card(card)

    if not record.active:
        workspace.settings.checked()
    letter = Letter(text=wording.with_selection(text, params.selection), images=params.images)
    stays_in_backlog = manner == "queue" and record.column(asking=False) == "backlog"
    with workspace.store.transaction():
        if not empty:
            workspace.outbox.put(card, letter, later=manner == "queue")
        if stays_in_backlog:
            workspace.cards.touch(card)
        else:
            call.threads.deliver(card, call.caller.environment, interrupt=manner == "interrupt")
    return call.card(card)


@handles(operations.RUN)
async def run(call: Call, params: m.CardParams) -> Card:
    await _ready_to_run(call, params.card)
    _start(call, params.card, Letter(text=wording.CONTINUE))
    return call.card(params.card)


@handles(operations.RETRY)
async def retry(call: Call, params: m.CardParams) -> Card:
    await _ready_to_run(call, params.card)
    last = call.workspace.transcript.last_of_kind(params.card, "user")
    _start(call, params.card, Letter(text=last.text, images=last.images or []) if last else None)
    return call.card(params.card)


@handles(operations.RESUME_ALL)
async def resume_all(call: Call, _: Empty) -> m.Cards:
    cards = call.workspace.cards
    call.workspace.settings.checked()
    unfinished = map(cards.get, sorted(cards.in_state("stopped") + cards.in_state("failed")))
    resumed = [
        record.id
        for record in unfinished
        if not record.archived and record.rests_in in ("needs-you", "review")
    ]
    for card in resumed:
        _start(call, card, Letter(text=wording.CONTINUE))
    return m.Cards(cards=[call.card(card) for card in resumed])


@handles(operations.STOP)
async def stop(call: Call, params: m.CardParams) -> Card:
    await call.threads.stop(params.card)
    return call.card(params.card)


@handles(operations.STOP_TASK)
async def stop_task(call: Call, params: m.StopTaskParams) -> Card:
    running = [task.id for task in call.workspace.cards.get(params.card).tasks]
    agent = call.threads.agent(params.card)
    if agent is None or params.task not in running:
        raise Refused(f"Card {params.card} runs no such task. Its tasks: {', '.join(running) or 'none'}.")
    try:
        await agent.stop_task(params.task)
    except AgentError as error:
        raise Refused(f"{error.problem.text} {error.problem.advice}") from error
    return call.card(params.card)


async def _ready_to_run(call: Call, card: int) -> None:
    await call.threads.stopped(card)
    if call.workspace.cards.get(card).active:
        raise Refused(f"Card {card} is already in a turn. Steer it with `weft reply {card} TEXT`.")
    call.workspace.settings.checked()


def _start(call: Call, card: int, letter: Letter | None) -> None:
    """A message that the agent never got goes out instead of `letter`."""
    with call.workspace.store.transaction():
        if letter and not call.workspace.outbox.has_due(card):
            call.workspace.outbox.put(card, letter, show=letter.text != wording.CONTINUE)
        call.threads.deliver(card, call.caller.environment)


def _ignored_settings(root: Path) -> list[str]:
    """Those that would have changed how a card runs."""
    if not (root / PROJECT_FILE).exists() or (trust := project_trust(root)).trusted:
        return []
    return [setting for setting in trust.settings if setting.startswith(("mode ", "claude_path "))]


def _title(params: m.CreateCardParams) -> str:
    selection = params.selection
    if params.prompt.strip() or selection is None:
        return title_from(params.prompt)
    place = f"{selection.symbol} in {selection.path}" if selection.symbol else selection.path
    return title_from(f"Look at {place}")


def _folder(call: Call, named: str | None) -> Path:
    trees = call.workspace.trees
    if named is None:
        return trees.tree_of(call.caller.folder) or trees.repository.root
    folder = call.caller.folder / named
    if "\0" in named or not folder.is_dir() or trees.tree_of(folder.resolve()) is None:
        raise Misuse(f"{named[:200]} is not a folder of the repository {trees.repository.root}.")
    return folder.resolve()
