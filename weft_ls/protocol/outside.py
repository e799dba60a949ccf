"""Agents outside Weft: how they show on the board, and their operations."""

from weft_ls.protocol.base import Model
from weft_ls.protocol.cards import Action, Holder


class OutsideAgent(Model):
    """An agent, or a person at a terminal, that works in the repository without a card."""

    holder: Holder
    folder: str
    intent: str | None = None
    """Its task."""
    working: bool
    """False between its turns."""
    files: list[str]
    """The files and globs in which it holds live claims."""
    blocks: list[Holder] | None = None
    """Who waits for it."""
    started_at: str
    actions: list[Action] = []
