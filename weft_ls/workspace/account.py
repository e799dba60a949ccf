"""What all of a user's hosts share: which models are at their limits, and what each day has cost."""

import logging
from pathlib import Path

from weft_ls.board.resets import Mark
from weft_ls.protocol.errors import Refused
from weft_ls.system import locations, schema
from weft_ls.system.store import Store

_log = logging.getLogger(__name__)


class Account:
    """A model is named by its id. `claude:*` stands for all of that agent's."""

    def __init__(self) -> None:
        self._store: Store | None = None

    @property
    def store(self) -> Store:
        if self._store is None:
            try:
                self._store = Store(locations.user_store_file(), schema.USER)
            except Refused as error:
                _log.warning("This host keeps limits and the day's spend to itself. %s", error)
                self._store = Store(Path(":memory:"), schema.USER)
        return self._store

    def close(self) -> None:
        if self._store:
            self._store.close()

    def has_limits(self, now: float) -> bool:
        return bool(self.store.value("SELECT 1 FROM limits WHERE until > ?", now))

    def limit(self, model: str, now: float) -> Mark | None:
        marks = filter(None, map(self.mark, (model, all_models(model))))
        return max((mark for mark in marks if mark.until > now), key=lambda mark: mark.until, default=None)

    def mark(self, model: str) -> Mark | None:
        """One that has run out stays, until the model answers again."""
        rows = self.store.rows("SELECT until, known, strikes FROM limits WHERE model = ?", model)
        return next((Mark(until, bool(known), strikes) for until, known, strikes in rows), None)

    def set_mark(self, model: str, mark: Mark) -> None:
        self.store.write(
            "REPLACE INTO limits VALUES (?, ?, ?, ?)", model, mark.until, mark.known, mark.strikes
        )

    def lift(self, model: str, *, ended_by: float = float("inf")) -> None:
        for name in (model, all_models(model)):
            if (mark := self.mark(name)) and mark.until <= ended_by:
                self.store.write("DELETE FROM limits WHERE model = ? AND until = ?", name, mark.until)


def all_models(model: str) -> str:
    return f"{model.partition(':')[0]}:*"
