"""One agent's way through the gate. It is the `Gate` port of that agent."""

import os
from collections.abc import Iterable

from weft_ls.gate.actor import Actor
from weft_ls.gate.command_gate import CommandGate
from weft_ls.gate.gatehouse import Gatehouse
from weft_ls.gate.guard import Guard, Intent
from weft_ls.gate.touches import files_named, touch
from weft_ls.gate.unasked import UnaskedWrites
from weft_ls.gate.write_gate import WriteGate
from weft_ls.protocol.intents import CommandIntent, PathIntent, Unasked, Verdict, WriteIntent


class AgentGate:
    def __init__(self, gatehouse: Gatehouse, actor: Actor, guard: Guard | None = None) -> None:
        """Only a card has a guard. An agent outside Weft is the person's to watch."""
        self._guard = guard
        self._gatehouse = gatehouse
        self._actor = actor
        self._writes = WriteGate(gatehouse, actor)
        self._commands = CommandGate(gatehouse, actor)
        self._unasked = UnaskedWrites(gatehouse, actor)

    async def reach(self, intent: Intent) -> Verdict:
        verdict = await self._guard.check(intent) if self._guard else Verdict()
        if isinstance(intent, PathIntent) and verdict.refusal is None:
            self._touch(filter(os.path.isfile, intent.paths))
        return verdict

    def foresee(self, intent: WriteIntent) -> None:
        self._writes.foresee(intent)

    async def write(self, intent: WriteIntent) -> Verdict:
        if (verdict := await self.reach(intent)).refusal:
            return verdict
        self._touch([intent.path])
        await self._gatehouse.shell.let_commands_finish(intent.path)
        return await self._writes.write(intent)

    async def run(self, intent: CommandIntent) -> Verdict:
        if (verdict := await self.reach(intent)).refusal:
            return verdict
        self._touch(files_named(intent.command, intent.folder))
        return await self._commands.run(intent)

    async def watch(self, unasked: Unasked) -> None:
        self._touch(unasked.paths or files_named(unasked.command or "", str(self._actor.turn().folder)))
        await self._unasked.watch(unasked)

    async def suspend(self, call: str) -> None:
        self._unasked.forget(call)
        await self._commands.suspend(call)
        await self._writes.suspend(call)

    async def resume(self, call: str) -> Verdict:
        if self._guard and (verdict := await self._guard.check_again(call)).refusal:
            return verdict
        return await (self._commands if self._commands.knows(call) else self._writes).resume(call)

    async def finish(self, call: str, succeeded: bool, output: str = "") -> None:
        if self._guard:
            self._guard.forget(call)
        await self._commands.finish(call, succeeded, output)
        await self._writes.finish(call, succeeded)
        await self._unasked.finish(call, succeeded)

    def is_uneventful(self, call: str) -> bool:
        return self._writes.is_uneventful(call)

    async def hooks_ended(self, call: str) -> None:
        await self._writes.hooks_ended(call)

    async def made(self, intent: WriteIntent) -> None:
        self._touch([intent.path])
        await self._writes.made(intent)

    async def read(self, path: str) -> None:
        self._touch([path])
        await self._writes.read(path)
        self._commands.read(path)

    async def caught_up(self) -> None:
        await self._gatehouse.ripples.caught_up(self._actor.key)

    async def finish_all(self) -> None:
        """The agent is at rest or gone, so none of its calls can still write."""
        if self._guard:
            self._guard.forget_all()
        await self._writes.finish_all()
        await self._commands.finish_all()
        await self._unasked.finish_all()

    def diff_of(self, call: str | None) -> str | None:
        return self._writes.diff_of(call)

    def _touch(self, paths: Iterable[str]) -> None:
        touch(self._gatehouse.workspace, self._actor.key, paths)
