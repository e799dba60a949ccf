"""The parts that serve agents outside Weft, and what the board shows of those agents."""

import asyncio
import contextlib
import logging

from weft_ls.gate import Gatehouse
from weft_ls.outside.activity import ActivityLog
from weft_ls.outside.explicit import ExplicitClaims
from weft_ls.outside.hooks import Hooks
from weft_ls.outside.sessions import Sessions
from weft_ls.protocol.cards import Action, Holder
from weft_ls.protocol.outside import END_SESSION, OutsideAgent
from weft_ls.system.address import is_disabled
from weft_ls.workspace.cards import card_of
from weft_ls.workspace.outsiders import Outsider
from weft_ls.workspace.transcript import timestamp

_LOOK_SECONDS = 0.5
_GATHER_SECONDS = 0.05

_log = logging.getLogger(__name__)


class OutsideAgents:
    def __init__(self, gatehouse: Gatehouse) -> None:
        self._workspace = gatehouse.workspace
        self.activity = ActivityLog(self._workspace)
        self.explicit = ExplicitClaims(gatehouse, self.activity)
        self.sessions = Sessions(gatehouse, self.explicit, self.activity)
        self.hooks = Hooks(gatehouse, self.sessions, self.activity)
        self._announced = self.shown()

    @property
    def busy(self) -> bool:
        """Whether one of them keeps the host alive. Explicit claims are stored, so they need no host."""
        return any(one.hooked and one.working for one in self._workspace.outsiders.present.values())

    def shown(self) -> list[OutsideAgent]:
        """Whenever this changes, the event `overview` is published."""
        return [self.view(outsider) for outsider in self._workspace.outsiders.present.values()]

    def view(self, outsider: Outsider) -> OutsideAgent:
        live, key = self._workspace.live, outsider.key
        files = {holding.file.path for holding in live.rules.holdings(holder=key)}
        files |= {reservation.area.path for reservation in live.rules.reservations(holder=key)}
        end = Action(
            id="end", title="End its claims", method=END_SESSION.method, params={"session": outsider.id}
        )
        return OutsideAgent(
            holder=self._workspace.holders.get(key) or outsider.holder,
            folder=outsider.folder,
            intent=outsider.intent or outsider.reason,
            working=outsider.working or not outsider.hooked,
            files=sorted(files),
            blocks=self._workspace.holders.all({wait.holder for wait in live.waits_for(key)}) or None,
            started_at=timestamp(outsider.started_at),
            actions=[end],
        )

    async def catch_up(self) -> None:
        """End whatever has expired."""
        if self._workspace.outsiders.present and is_disabled(self._workspace.trees.repository):
            await self.sessions.end_all()
        self.explicit.expire()
        await self.sessions.expire()

    async def run(self) -> None:
        """Its work in the background, until it is cancelled."""
        while True:
            try:
                await self.catch_up()
                self._announce()
            except Exception:  # noqa: BLE001 - claims must go on expiring
                _log.exception("Agents outside Weft could not be looked at")
            timed = self._workspace.outsiders.present or self._workspace.live.rules.reservations()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_LOOK_SECONDS if timed else None):
                    await self._workspace.events.next_ring()
            await asyncio.sleep(_GATHER_SECONDS)

    def _announce(self) -> None:
        shown = self.shown()
        if shown == self._announced:
            return
        names: dict[str, Holder] = {agent.holder.id: agent.holder for agent in self._announced}
        self._announced = shown
        with self._workspace.store.transaction(durable=False):
            self._workspace.outsiders.announce()
            for outsider in self._workspace.outsiders.present.values():
                if names.get(outsider.id) != self._workspace.holders.get(outsider.key):
                    self._renamed(outsider.key)
                if card := self._workspace.conversations.card_of(outsider.id):
                    self._workspace.cards.touch(card)

    def _renamed(self, key: str) -> None:
        """Marks and waiting cards show the name too."""
        workspace = self._workspace
        files = [holding.file for holding in workspace.live.rules.holdings(holder=key)]
        for file in {*files, *workspace.resting.files_of(key)}:
            workspace.events.publish("file", str(file.location))
        self.explicit.announce(workspace.live.rules.reservations(holder=key))
        for wait in workspace.live.waits_for(key):
            if card := card_of(wait.holder):
                workspace.cards.touch(card)
