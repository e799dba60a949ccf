"""Calls that are held by the person and not by a claim: by unsaved text, a pause, or a question."""

import contextlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from weft_ls.claims import File
from weft_ls.system.store import Store
from weft_ls.workspace.cards import Cards, card_of
from weft_ls.workspace.events import Events

_PAUSED = "paused"


@dataclass(frozen=True, eq=False)
class Hold:
    holder: str
    reason: Literal["unsaved", "paused", "claim", "worktree"]
    text: str
    """What the card shows."""
    file: File | None = None
    symbols: frozenset[str] = frozenset()
    on: frozenset[str] = frozenset()


class Holds:
    """A hold lasts only as long as its call, so only the pause is stored."""

    def __init__(self, store: Store, events: Events, cards: Cards) -> None:
        self._store = store
        self._events = events
        self._cards = cards
        self.all: list[Hold] = []

    @property
    def paused(self) -> bool:
        return bool(self._store.fact(_PAUSED))

    def set_paused(self, paused: bool) -> None:
        with self._store.transaction():
            self._store.set_fact(_PAUSED, _PAUSED if paused else "")
            self._events.publish("overview", "")

    @contextlib.contextmanager
    def holding(self, hold: Hold) -> Iterator[None]:
        self.all.append(hold)
        try:
            self._announce(hold)
            yield
        finally:
            self.all.remove(hold)
            self._announce(hold)

    def of(self, holder: str) -> list[Hold]:
        return [hold for hold in self.all if hold.holder == holder]

    def cards(self) -> set[int]:
        """Those that free their slot. A paused card does not, or a pause would start the whole queue."""
        return {card for hold in self.all if hold.reason != "paused" and (card := card_of(hold.holder))}

    def _announce(self, hold: Hold) -> None:
        with self._store.transaction(durable=False):
            if card := card_of(hold.holder):
                self._cards.touch(card)
            if hold.file:
                self._events.publish("file", str(hold.file.location))
