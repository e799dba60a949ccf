"""The agents that work in the repository without a card."""

from weft_ls.protocol.cards import Holder
from weft_ls.system.store import Store
from weft_ls.workspace.events import Events


class Outsiders:
    def __init__(self, store: Store, events: Events) -> None:
        self._store = store
        self._events = events

    def holder(self, key: str) -> Holder | None:
        return None
