"""Operations that read the board and its threads, follow them, or wait for them."""

import asyncio
import contextlib

from weft_ls.automation.run_views import due_cards
from weft_ls.board.outside_text import readable
from weft_ls.operations.call import Call, handles
from weft_ls.operations.callers import is_person
from weft_ls.operations.prerequisites import due_after
from weft_ls.operations.views import card_views, overview
from weft_ls.protocol import messages as m
from weft_ls.protocol import operations
from weft_ls.protocol.base import Empty
from weft_ls.protocol.cards import Card


@handles(operations.BOARD)
async def board(call: Call, params: m.BoardParams) -> m.BoardPage:
    records, cursor = call.workspace.cards.page(params)
    around = overview(call.workspace, call.outside)
    return m.BoardPage(
        cards=card_views(call.workspace, records, call.caller.zone),
        next=cursor,
        overview=around
        if params.cursor is None
        and (
            around.outside
            or around.paused
            or around.services
            or around.schedules
            or around.copilot
            or around.github
        )
        else None,
    )


@handles(operations.CARD)
async def card(call: Call, params: m.CardParams) -> Card:
    return call.card(params.card)


@handles(operations.THREAD)
async def thread(call: Call, params: m.ThreadParams) -> m.ThreadPage:
    await call.adopter.mirror.catch_up(params.card)
    shown = call.card(params.card)
    items, cursor = call.workspace.transcript.page(params.card, params.limit, params.cursor)
    items = list(map(readable, items)) if is_person(call) else items
    return m.ThreadPage(card=shown, items=items, next=cursor)


@handles(operations.WATCH)
async def watch(call: Call, params: m.WatchParams) -> Empty:
    if call.caller.feed:
        call.caller.feed.watch(params)
    return Empty()


@handles(operations.WAIT)
async def wait(call: Call, params: m.WaitParams) -> m.WaitResult:
    cards = call.workspace.cards
    for named in params.cards:
        cards.get(named)
    waited_for = set(params.cards)

    def running() -> set[int]:
        busy = {*cards.in_column("running"), *call.workspace.reviews.closing, *due_cards(call.workspace)}
        copilot = call.workspace.copilot.card
        if copilot is not None and copilot in params.cards and cards.column(cards.get(copilot)) == "running":
            busy.add(copilot)
        busy |= call.workspace.firings.cards
        busy |= due_after(call, busy)
        if not params.cards:
            # The caller itself may be one of those that run outside Weft.
            found = filter(None, map(cards.find, busy))
            busy -= {record.id for record in found if record.elsewhere and not record.active}
        return busy.intersection(params.cards) if params.cards else busy

    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(params.timeout):
            while now := running():
                waited_for |= now
                await call.workspace.events.next_ring()
    if behind := list(call.workspace.resting.behind):
        await call.workspace.follower.catch_up(behind)
    records = filter(None, map(cards.find, params.cards or sorted(waited_for)))
    return m.WaitResult(
        cards=card_views(call.workspace, records, call.caller.zone),
        timed_out=bool(running()),
    )
