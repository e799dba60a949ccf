"""Writes that an agent makes without coming to the gate. They are found as a command's are."""

import asyncio
import functools

from weft_ls.gate.actor import Actor
from weft_ls.gate.gatehouse import Gatehouse
from weft_ls.protocol.intents import Unasked
from weft_ls.system.background import Background
from weft_ls.workspace.running import Command


class UnaskedWrites:
    def __init__(self, gatehouse: Gatehouse, actor: Actor) -> None:
        self._shell = gatehouse.shell
        self._trees = gatehouse.workspace.trees
        self._actor = actor
        self._watched: dict[str, Command] = {}
        self._settling = Background()

    async def watch(self, unasked: Unasked) -> None:
        """A second one for the same call replaces the first."""
        self.forget(unasked.call)
        actor, turn = self._actor, self._actor.turn()
        files = set(filter(None, map(self._trees.locate, unasked.paths or ())))
        tree = self._trees.tree_of(turn.folder)
        trees = {file.tree for file in files} or ({str(tree)} if tree else set())
        command = self._watched[unasked.call] = Command(
            actor.key,
            turn.number,
            unasked.command or "",
            trees,
            confined_to=None if unasked.paths is None else files,
            last_resort=unasked.whole_turn,
            turn_began_at=turn.began_at,
            show_diff=functools.partial(actor.written, unasked.call),
            may_claim=lambda: actor.turn().active and actor.turn().number == turn.number,
        )
        if unasked.whole_turn:
            await self._shell.begin(command)
        else:
            self._shell.begin_at_once(command)

    def forget(self, call: str) -> None:
        if command := self._watched.pop(call, None):
            self._shell.forget(command)

    async def finish(self, call: str) -> None:
        if command := self._watched.pop(call, None):
            await asyncio.shield(self._settling.start(self._shell.end(command)))

    async def finish_all(self) -> None:
        for call in reversed(list(self._watched)):
            await self.finish(call)
        await self._settling.drain()
