"""Codex's link to its card, and what the card remembers for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from weft_ls.agents.link import RememberingLink


@dataclass(frozen=True)
class Memory:
    """What a new process needs in order to carry on."""

    thread: str | None = None
    instructions: str | None = None
    """A digest of those that the thread last heard."""
    commands: list[str] = field(default_factory=list)
    """Allowed for this card."""


class Link(RememberingLink[Memory]):
    def __init__(self, remembered: Mapping[str, Any]) -> None:
        super().__init__(Memory, remembered)
