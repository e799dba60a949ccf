"""An agent's link to its card, which it does not have until it is bound."""

import logging

from weft_ls.protocol.agent_events import AgentEvent
from weft_ls.protocol.agent_ports import Ports

logger = logging.getLogger(__name__)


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

    def silence(self) -> None:
        self._silent = True
