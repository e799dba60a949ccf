"""Codex's link to its card, and what the card remembers for it."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from weft_ls.agents.link import BaseLink
from weft_ls.protocol.agent_events import Remembered


@dataclass(frozen=True)
class Memory:
    """What a new process needs in order to carry on."""

    thread: str | None = None
    instructions: str | None = None
    """A digest of those that the thread last heard."""
    commands: list[str] = field(default_factory=list)
    """Allowed for this card."""


class Link(BaseLink):
    def __init__(self, remembered: Mapping[str, Any]) -> None:
        super().__init__()
        known = {entry.name for entry in dataclasses.fields(Memory)}
        self.memory = Memory(**{name: value for name, value in remembered.items() if name in known})

    def remember(self, **changes: Any) -> None:
        self.memory = dataclasses.replace(self.memory, **changes)
        self.report(Remembered(dataclasses.asdict(self.memory)))
