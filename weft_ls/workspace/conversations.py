"""Which of Claude Code's own conversations each card shows, and which are never to get a card."""

from pydantic import BaseModel

from weft_ls.system.store import Store


class Followed(BaseModel):
    """A conversation whose transcript is read into a card's thread."""

    session: str
    card: int
    home: str
    """Claude Code's config folder."""
    file: str
    offset: int = 0
    """The thread holds everything before this byte."""
    known: int = 0
    """What lies before this byte is no news, whether or not it has been read."""
    shared: bool = False
    """Weft's agent has worked in it too, and what that writes is in the thread already."""
    theirs: bool = True
    """It was last worked on outside Weft."""
    changed_at: float = 0.0
    """When that was."""
    title: str = ""
    """The card's title, as far as it came from the transcript."""
    calls: dict[str, int] = {}
    """The item of each tool call that has no result yet."""


class Conversations:
    """A row outlives its card, which is how a deleted card stays gone."""

    def __init__(self, store: Store) -> None:
        self._store = store

    def sessions(self) -> set[str]:
        return set(self._store.values("SELECT session FROM conversations"))

    def known_sizes(self) -> dict[str, int]:
        """Of those that have a card."""
        return dict(self._store.rows("SELECT session, known FROM conversations WHERE card IS NOT NULL"))

    def card_of(self, session: str) -> int | None:
        card: int | None = self._store.value("SELECT card FROM conversations WHERE session = ?", session)
        return card

    def of(self, card: int) -> Followed | None:
        stored = self._store.value("SELECT record FROM conversations WHERE card = ?", card)
        return Followed.model_validate_json(stored) if stored else None

    def save(self, followed: Followed) -> None:
        with self._store.transaction(durable=False):
            self._store.write(
                "UPDATE conversations SET card = NULL WHERE card = ? AND session != ?",
                followed.card,
                followed.session,
            )
            self._store.write(
                "REPLACE INTO conversations VALUES (?, ?, ?, ?)",
                followed.session,
                followed.card,
                followed.known,
                followed.model_dump_json(exclude_defaults=True),
            )

    def pass_over(self, session: str) -> None:
        """No card shows it from now on."""
        with self._store.transaction(durable=False):
            self._store.write("REPLACE INTO conversations VALUES (?, NULL, 0, '')", session)

    def forget(self, session: str) -> None:
        self._store.write("DELETE FROM conversations WHERE session = ?", session)

    def remembered_by_cards(self) -> dict[str, int]:
        """The session that each card's agent would resume."""
        query = "SELECT json_extract(record, '$.memory.session') AS session, id FROM cards WHERE session > ''"
        return dict(self._store.rows(query))

    def cards_open_elsewhere(self) -> list[int]:
        return self._store.values("SELECT id FROM cards WHERE json_extract(record, '$.elsewhere') NOT NULL")
