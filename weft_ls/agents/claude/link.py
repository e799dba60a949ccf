"""Claude Code's link to its card, and what the card remembers for it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from weft_ls.agents.link import RememberingLink


@dataclass(frozen=True)
class Memory:
    """What a new process needs in order to carry on."""

    session: str | None = None
    last_entry: str | None = None
    """The id of the agent's latest message in the session."""
    fork: bool = False
    """Set by a rewind: carry on in a copy of the session that ends at `last_entry`."""
    rules: list[str] = field(default_factory=list)
    """Allowed for this card, spelled as in a settings file."""
    directories: list[str] = field(default_factory=list)
    todos: dict[str, dict[str, str]] = field(default_factory=dict)
    """By id, since an update names only the id."""


class Link(RememberingLink[Memory]):
    def __init__(self, remembered: Mapping[str, Any]) -> None:
        super().__init__(Memory, remembered)
