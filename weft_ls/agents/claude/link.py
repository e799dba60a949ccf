"""An agent's link to its card, which a spare does not have yet, and what the card remembers for it."""

import dataclasses
import logging
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from weft_ls.protocol.agent_events import AgentEvent, Remembered
from weft_ls.protocol.agent_ports import Ports

logger = logging.getLogger(__name__)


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


class Link:
    def __init__(self, remembered: Mapping[str, Any]) -> None:
        known = {entry.name for entry in dataclasses.fields(Memory)}
        self.memory = Memory(**{name: value for name, value in remembered.items() if name in known})
        self._ports: Ports | None = None
        self._early: list[AgentEvent] = []
        self._silent = False

    @property
    def ports(self) -> Ports:
        if self._ports is None:
            raise RuntimeError("This agent has no card yet.")
        return self._ports

    def bind(self, ports: Ports) -> None:
        self._ports = ports
        early, self._early = self._early, []
        for event in early:
            self.report(event)

    def report(self, event: AgentEvent) -> None:
        if self._silent:
            return
        if self._ports is None:
            self._early.append(event)
            return
        try:
            self._ports.thread.report(event)
        except Exception:
            # The events after it, `Rested` among them, must still arrive.
            logger.exception("The thread could not take %s", type(event).__name__)

    def remember(self, **changes: Any) -> None:
        memory = dataclasses.replace(self.memory, **changes)
        if memory != self.memory:
            self.memory = memory
            self.report(Remembered(dataclasses.asdict(memory)))

    def silence(self) -> None:
        self._silent = True
