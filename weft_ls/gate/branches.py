"""The branch on which each running turn began, so that a switch under it is noticed."""

from pathlib import Path

import orjson

from weft_ls.gate.actor import Actor
from weft_ls.workspace.workspace import Workspace

_FACT = "branches"
_DETACHED = "a detached HEAD"


class Branches:
    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.store
        self._trees = workspace.trees
        self._expected: dict[str, list[str]] = orjson.loads(self._store.fact(_FACT) or "{}")
        """Each holder's folder and branch."""

    async def begin_turn(self, actor: Actor) -> None:
        """A turn that carries on after a restart keeps the branch that it had."""
        if actor.key not in self._expected:
            await self.accept(actor)

    async def switch(self, actor: Actor) -> str | None:
        """The switch in words, if there was one."""
        if actor.key not in self._expected:
            return None
        folder, expected = self._expected[actor.key]
        now = await self._current(folder)
        return None if now == expected else f"The work tree was switched from {expected} to {now}"

    async def accept(self, actor: Actor) -> None:
        folder = str(actor.turn().folder)
        self._expected[actor.key] = [folder, await self._current(folder)]
        self._keep()

    async def accept_all(self) -> None:
        for place in list(self._expected.values()):
            place[1] = await self._current(place[0])
        self._keep()

    def forget(self, holder: str) -> None:
        if self._expected.pop(holder, None):
            self._keep()

    async def _current(self, folder: str) -> str:
        checkout = self._trees.checkout_around(Path(folder))
        return (await checkout.branch() if checkout else None) or _DETACHED

    def _keep(self) -> None:
        with self._store.transaction(durable=False):
            self._store.set_fact(_FACT, orjson.dumps(self._expected))
