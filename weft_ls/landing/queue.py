"""Cards land one at a time. A stop or a new turn takes a card out of the queue, or ends its check."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Coroutine
from typing import Any

from weft_ls.protocol.errors import Refused
from weft_ls.workspace.cards import Cards

WAITING, SETTING_UP, CHECKING = "Waiting to land", "Setting up", "Running the check"


def stopped(card: int) -> Refused:
    return Refused(f"The landing of card {card} was stopped, so nothing has landed.")


class LandingQueue:
    def __init__(self, cards: Cards) -> None:
        self._cards = cards
        self._front = asyncio.Lock()
        self._halts: dict[int, asyncio.Event] = {}

    @contextlib.asynccontextmanager
    async def at_the_front(self, card: int) -> AsyncIterator[None]:
        self._halts[card] = asyncio.Event()
        async with contextlib.AsyncExitStack() as leaving:
            leaving.callback(self._halts.pop, card)
            await self.unless_halted(card, leaving.enter_async_context(self._front))
            self.refuse_if_halted(card)
            yield

    def halt(self, card: int) -> None:
        if card in self._halts:
            self._halts[card].set()

    async def unless_halted(self, card: int, work: Coroutine[Any, Any, object]) -> None:
        working, halted = asyncio.create_task(work), asyncio.create_task(self._halts[card].wait())
        try:
            await asyncio.wait([working, halted], return_when=asyncio.FIRST_COMPLETED)
        finally:
            halted.cancel()
            working.cancel()
            await asyncio.wait([working])
        if working.cancelled():
            self.refuse_if_halted(card)
        working.result()

    def refuse_if_halted(self, card: int) -> None:
        if self._cards.get(card).active:
            raise Refused(f"Card {card} began another turn, so nothing has landed.")
        if self._halts[card].is_set():
            raise stopped(card)
