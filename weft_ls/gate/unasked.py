"""Writes that an agent makes without coming to the gate. They are found as a command's are."""

import asyncio
import functools

from weft_ls.authorship import UNKNOWN, Version, unified_diff
from weft_ls.claims import File
from weft_ls.gate.actor import Actor
from weft_ls.gate.gatehouse import Gatehouse
from weft_ls.gate.staleness import shortened_diff
from weft_ls.protocol.intents import Unasked
from weft_ls.system.background import Background
from weft_ls.workspace.disk import is_secret
from weft_ls.workspace.running import Command, Written

_LAG_SECONDS = 2.0


class UnaskedWrites:
    def __init__(self, gatehouse: Gatehouse, actor: Actor) -> None:
        self._shell = gatehouse.shell
        self._workspace = gatehouse.workspace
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

    async def finish(self, call: str, succeeded: bool) -> None:
        if command := self._watched.pop(call, None):
            await asyncio.shield(self._settling.start(self._settle(command, succeeded)))

    async def finish_all(self) -> None:
        for call in reversed(list(self._watched)):
            await self.finish(call, succeeded=False)
        await self._settling.drain()

    async def _settle(self, command: Command, succeeded: bool) -> None:
        try:
            for file in command.confined_to or () if succeeded else ():
                self._adopt(command, file)
        finally:
            await self._shell.end(command)

    def _adopt(self, command: Command, file: File) -> None:
        """Word of a call can come later than its write, which the ledger has then entered without it."""
        ledger = self._workspace.ledger
        entries = ledger.journal.entries(file)[-2:]
        if len(entries) < 2 or not ledger.is_up_to_date(file) or is_secret(file.path):
            return
        latest = entries[1]
        if latest.at < command.began_at - _LAG_SECONDS:
            return
        before, after = (ledger.journal.content(entry.hash) for entry in entries)
        if latest.author == UNKNOWN:
            ledger.credit(file, latest.version, command.holder, command.turn, inferred=True)
            self._workspace.resting.forget(file)
            version = Version(after, command.holder, command.turn, inferred=True, head=latest.head)
            self._workspace.running.on_written(Written(file, before, version, [command]))
        elif latest.author == command.holder and file not in command.diffs:
            command.show_diff(shortened_diff(unified_diff(file.path, before, after)))
