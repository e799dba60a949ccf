"""An agent's link to its card, which it does not have until it is bound."""

import dataclasses
import logging
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from weft_ls.protocol.agent_events import AgentEvent, Noted, Remembered
from weft_ls.protocol.agent_ports import Ports

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

logger = logging.getLogger(__name__)
_Memory = TypeVar("_Memory", bound="DataclassInstance")


class BaseLink:
    def __init__(self) -> None:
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

    def refuse_unchecked(self, error: Exception) -> str:
        """The gate fails closed. This says why on the card, and returns the agent's refusal."""
        self.report(Noted(f"Weft could not check a call, so it did not run: {error!r}"))
        return f"Weft could not check this call, so it did not run: {error!r}. Try it again."

    def silence(self) -> None:
        self._silent = True


class RememberingLink(BaseLink, Generic[_Memory]):
    """With what the card remembers for the agent's next process."""

    def __init__(self, shape: type[_Memory], remembered: Mapping[str, Any]) -> None:
        super().__init__()
        known = {entry.name for entry in dataclasses.fields(shape)}
        self.memory = shape(**{name: value for name, value in remembered.items() if name in known})

    def remember(self, **changes: Any) -> None:
        memory = dataclasses.replace(self.memory, **changes)
        if memory != self.memory:
            self.memory = memory
            self.report(Remembered(dataclasses.asdict(memory)))

    def lose_conversation(self, reason: str) -> None:
        """An empty memory makes the thread send a summary."""
        self.report(Remembered({}))
        self.report(Noted(f"The earlier conversation could not be resumed, so this is a new one. {reason}"))
