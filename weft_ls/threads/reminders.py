"""Hands a card's agent its facts. One that it may not have got is told again in the next turn."""

from weft_ls.protocol import agent_events as events
from weft_ls.workspace.cards import holder_key
from weft_ls.workspace.workspace import Workspace


class Reminders:
    def __init__(self, workspace: Workspace, card: int) -> None:
        self._recall = workspace.recall
        self._cards = workspace.cards
        self._card = card
        self._holder = holder_key(card)
        self._is_unanswered = False

    def begin_turn(self) -> None:
        self._is_unanswered = False
        self._recall.settle_sent(self._holder, received=False)

    def take(self) -> list[str]:
        note = self._recall.take(self._holder, self._cards.peek(self._card).turn)
        self._is_unanswered |= note is not None
        return [note] if note else []

    def observe(self, event: events.AgentEvent) -> None:
        if isinstance(event, events.Noted) and event.forgets:
            self.start_over()
        elif self._is_unanswered and isinstance(event, events.Spoke | events.CallBegan):
            self._is_unanswered = False
            self._recall.settle_sent(self._holder, received=True)

    def start_over(self) -> None:
        self._recall.start_over(self._holder)
