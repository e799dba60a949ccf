"""An agent as the gate knows it: a card's, or one outside Weft."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from weft_ls.workspace.cards import holder_key
from weft_ls.workspace.workspace import Workspace

# An adapter always ends its calls; this only keeps a frozen agent from freezing everyone else.
_CARD_LEASE_SECONDS = 120.0


@dataclass(frozen=True)
class Turn:
    number: int
    began_at: float
    folder: Path
    active: bool
    """False once it has ended, when the agent may write no more."""


@dataclass(frozen=True)
class Actor:
    key: str
    """How the claim rules and the ledger name it."""
    turn: Callable[[], Turn]
    """Its latest turn."""
    waits: bool
    """False where a call cannot be held, so that it is refused instead."""
    lease_seconds: float
    """How long it may keep a file locked."""
    written: Callable[[str, str], None] = lambda call, diff: None


def card_actor(workspace: Workspace, card: int, written: Callable[[str, str], None]) -> Actor:
    def turn() -> Turn:
        record = workspace.cards.peek(card)
        return Turn(record.turn, record.turn_began_at, Path(record.folder), record.state == "working")

    return Actor(holder_key(card), turn, waits=True, lease_seconds=_CARD_LEASE_SECONDS, written=written)
