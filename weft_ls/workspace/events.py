"""What changed: stored with the change itself, and read by cursor."""

import asyncio
from collections import defaultdict
from collections.abc import Callable
from typing import Any, Literal

from weft_ls.protocol.errors import Refused
from weft_ls.system.store import Store

Topic = Literal["card", "item", "file", "overview"]

_KEPT = 50_000
_PRUNE_EVERY = 1_000
_FRAME_SECONDS = 1 / 30
_GATHER_SECONDS = 0.08


class Events:
    def __init__(self, store: Store, is_hectic: Callable[[], bool] = lambda: False) -> None:
        """While it `is_hectic`, readers wake once for many changes, unless one was worth an fsync."""
        self._store = store
        self._is_hectic = is_hectic
        self._gathering: asyncio.TimerHandle | None = None
        self._rung = asyncio.Event()
        self._rung_for_text = asyncio.Event()
        self._frame: asyncio.TimerHandle | None = None

    @property
    def latest(self) -> int:
        return self._store.value("SELECT max(id) FROM events") or 0

    def publish(self, topic: Topic, subject: int | str) -> None:
        with self._store.transaction(durable=False):
            event = self._store.write("INSERT INTO events (topic, subject) VALUES (?, ?)", topic, subject)
            if event % _PRUNE_EVERY == 0:
                self._store.write("DELETE FROM events WHERE id <= ?", event - _KEPT)
            self._store.on_commit(self.ring if self._store.is_durable else self._ring_soon)

    def since(self, cursor: int) -> tuple[int, dict[Topic, set[Any]]]:
        """The next cursor, and the subjects that changed under each topic."""
        rows = self._store.rows("SELECT id, topic, subject FROM events WHERE id > ? ORDER BY id", cursor)
        if rows and rows[0][0] > cursor + 1:
            raise Refused("This client fell too far behind the board. Connect again.")
        subjects: dict[Topic, set[Any]] = defaultdict(set)
        for _, topic, subject in rows:
            subjects[topic].add(subject)
        return (rows[-1][0] if rows else cursor), subjects

    def ring(self) -> None:
        """Wake the readers."""
        if self._gathering:
            self._gathering.cancel()
        self._gathering = None
        self._rung.set()
        self._rung = asyncio.Event()
        self._ring_for_text()

    def text_streamed(self) -> None:
        """It comes hundreds of times a second, so only those who show it wake, once a frame."""
        if self._frame is None:
            self._frame = asyncio.get_running_loop().call_later(_FRAME_SECONDS, self._ring_for_text)

    async def next_ring(self, *, or_text: bool = False) -> None:
        await (self._rung_for_text if or_text else self._rung).wait()

    def _ring_soon(self) -> None:
        if not self._is_hectic():
            self.ring()
        elif self._gathering is None:
            self._gathering = asyncio.get_running_loop().call_later(_GATHER_SECONDS, self.ring)

    def _ring_for_text(self) -> None:
        if self._frame:
            self._frame.cancel()
        self._frame = None
        self._rung_for_text.set()
        self._rung_for_text = asyncio.Event()
