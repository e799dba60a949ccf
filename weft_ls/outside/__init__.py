"""Agents outside Weft: their sessions, their hooks' way through the gate, and their explicit claims."""

from weft_ls.gate import Gatehouse
from weft_ls.protocol.outside import OutsideAgent


class OutsideAgents:
    def __init__(self, gatehouse: Gatehouse) -> None:
        self._gatehouse = gatehouse

    @property
    def busy(self) -> bool:
        """Whether one of them keeps the host alive."""
        return False

    def shown(self) -> list[OutsideAgent]:
        """Whenever this changes, the event `overview` is published."""
        return []

    async def run(self) -> None:
        """Its work in the background, until it is cancelled."""
