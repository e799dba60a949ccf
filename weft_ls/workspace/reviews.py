"""What is stored about the review of each card's work."""

import contextlib
from collections.abc import Iterator
from typing import Any

import orjson
from pydantic import BaseModel

from weft_ls.protocol.review import ChangelogEntry, Comment
from weft_ls.system.store import Store
from weft_ls.workspace.cards import Cards


class Review(BaseModel):
    kept: list[str] = []
    """The ids of the hunks that the person accepted."""
    looks: list[float] = []
    """When the person last looked at the diff, and the time before."""
    comments: list[Comment] = []
    last_comment: int = 0
    message: str | None = None
    """What was written for a commit that was refused."""
    changelog: list[ChangelogEntry] = []


class Reviews:
    def __init__(self, store: Store, cards: Cards) -> None:
        self._store = store
        self._cards = cards
        self.closing: dict[int, str] = {}
        """What each card that is on its way to Done is waiting for."""
        self.committing: frozenset[str] = frozenset()
        """The authors whose lines are being committed."""

    def of(self, card: int) -> Review:
        stored = self._store.value("SELECT record FROM reviews WHERE card = ?", card)
        return Review.model_validate_json(stored) if stored else Review()

    def all(self) -> list[Review]:
        return list(
            map(Review.model_validate_json, self._store.values("SELECT record FROM reviews ORDER BY card"))
        )

    @contextlib.contextmanager
    def changing(self, card: int) -> Iterator[Review]:
        with self._cards.changing(card) as record:
            review = self.of(card)
            yield review
            record.comments = len(review.comments)
            self._store.write("REPLACE INTO reviews VALUES (?, ?)", card, review.model_dump_json())

    def show_closing(self, card: int, step: str | None) -> None:
        if step is None:
            self.closing.pop(card, None)
        else:
            self.closing[card] = step
        self._cards.touch(card)

    def keep_memory(self, card: int, turn: int, memory: dict[str, Any]) -> None:
        """What the agent remembered as the turn began, which is where a rewind to it forks."""
        self._store.write("INSERT OR IGNORE INTO turns VALUES (?, ?, ?)", card, turn, orjson.dumps(memory))

    def memory(self, card: int, turn: int) -> dict[str, Any] | None:
        stored = self._store.value("SELECT memory FROM turns WHERE card = ? AND turn = ?", card, turn)
        return None if stored is None else dict(orjson.loads(stored))
