"""The agents that work in the repository without a card."""

import textwrap

from pydantic import BaseModel

from weft_ls.protocol.cards import Holder
from weft_ls.system.processes import ProcessId
from weft_ls.system.store import Store
from weft_ls.workspace.events import Events

_KEY = "outside:"
_TASK_LENGTH = 60
_SHORT_ID = 8


def outside_key(session: str) -> str:
    """How the claim rules and the ledger name a session."""
    return f"{_KEY}{session}"


class Outsider(BaseModel):
    id: str
    folder: str
    started_at: float
    seen_at: float
    program: str | None = None
    """Set where the id is that program's own, and means nothing to a person."""
    hooked: bool = False
    declared: bool = False
    """It was started by name, so it stays on the board while it holds nothing."""
    intent: str | None = None
    reason: str | None = None
    """That of its latest explicit claim, which stands in for an intent."""
    working: bool = False
    turn: int = 0
    turn_began_at: float = 0
    subagents_running: bool = False
    process: ProcessId | None = None
    status_file: str | None = None
    ended: bool = False

    @property
    def key(self) -> str:
        return outside_key(self.id)

    @property
    def holder(self) -> Holder:
        """Its name says what its task is."""
        task = " ".join((self.intent or self.reason or "").split())
        if len(task) > _TASK_LENGTH:
            task = f"{textwrap.wrap(task, _TASK_LENGTH - 1)[0]}…"
        if task:
            name = f"{self.program or self.id} ({task})"
        else:
            name = f"{self.program} {self.id[:_SHORT_ID]}" if self.program else self.id
        return Holder(kind="outside", id=self.id, name=name)


class Outsiders:
    """One that has ended stays in the store, since its uncommitted work still bears its name."""

    def __init__(self, store: Store, events: Events) -> None:
        self._store = store
        self._events = events
        stored = store.values("SELECT record FROM outsiders WHERE NOT ended ORDER BY rowid")
        self.present = {one.id: one for one in map(Outsider.model_validate_json, stored)}

    def find(self, session: str) -> Outsider | None:
        if session in self.present:
            return self.present[session]
        stored = self._store.value("SELECT record FROM outsiders WHERE id = ?", session)
        return Outsider.model_validate_json(stored) if stored else None

    def holder(self, key: str) -> Holder | None:
        outsider = self.find(key.removeprefix(_KEY)) if key.startswith(_KEY) else None
        return outsider.holder if outsider else None

    def save(self, outsider: Outsider, *, durable: bool = False) -> None:
        with self._store.transaction(durable=durable):
            record = outsider.model_dump_json()
            self._store.write("REPLACE INTO outsiders VALUES (?, ?, ?)", outsider.id, outsider.ended, record)
        if outsider.ended:
            self.present.pop(outsider.id, None)
        else:
            self.present[outsider.id] = outsider

    def announce(self) -> None:
        self._events.publish("overview", "")
