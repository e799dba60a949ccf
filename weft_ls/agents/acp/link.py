"""An ACP agent's link to its card, and what the card remembers for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from weft_ls.agents.link import RememberingLink


@dataclass(frozen=True)
class Memory:
    session: str | None = None
    folder: str | None = None
    usual_model: str | None = None
    """The one that the session began with, before the card's own was set."""
    cost: float = 0.0
    """The session's so far, since agents report only that."""
    allowed: list[str] = field(default_factory=list)
    """The commands and tools that the person has allowed for this card."""


class Link(RememberingLink[Memory]):
    def __init__(self, remembered: Mapping[str, Any]) -> None:
        super().__init__(Memory, remembered)
