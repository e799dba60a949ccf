"""The branch on which each running turn began, so that a switch under it is noticed."""

from collections.abc import Callable
from pathlib import Path

import orjson

from weft_ls.gate.actor import Actor
from weft_ls.system.store import Store
from weft_ls.workspace.workspace import Workspace

_FACT = "branches"
_DETACHED = "a detached HEAD"


def move_branches(store: Store, moved: Callable[[str], str]) -> None:
    """Rename the folders in the stored state, before it is loaded."""
    expected = {holder: [moved(folder), branch] for holder, (folder, branch) in _stored(store).items()}
    store.set_fact(_FACT, orjson.dumps(expected))


class Branches:
    def __init__(self, workspace: Workspace) -> None:
        self._store = workspace.store
        self._trees = workspace.trees
        self._expected = _stored(self._store)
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
        return _in_words(expected, await self._current(folder))

    async def accept(self, actor: Actor) -> None:
        folder = str(actor.turn().folder)
        self._expected[actor.key] = [folder, await self._current(folder)]
        self._keep()

    async def accept_all(self) -> dict[str, str]:
        """Returns the switch in words for each holder that had one."""
        switches = {}
        for holder, place in list(self._expected.items()):
            expected, place[1] = place[1], await self._current(place[0])
            if switch := _in_words(expected, place[1]):
                switches[holder] = switch
        self._keep()
        return switches

    def forget(self, holder: str) -> None:
        if self._expected.pop(holder, None):
            self._keep()

    async def _current(self, folder: str) -> str:
        checkout = self._trees.checkout_around(Path(folder))
        return (await checkout.branch() if checkout else None) or _DETACHED

    def _keep(self) -> None:
        with self._store.transaction(durable=False):
            self._store.set_fact(_FACT, orjson.dumps(self._expected))


def _in_words(expected: str, now: str) -> str | None:
    return None if now == expected else f"The work tree was switched from {expected} to {now}"


def _stored(store: Store) -> dict[str, list[str]]:
    return dict(orjson.loads(store.fact(_FACT) or "{}"))
