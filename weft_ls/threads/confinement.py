"""Holds a card's agent to its sandbox. Its shell confines its commands, and this gate its file tools."""

from pathlib import Path

from weft_ls.agents.claude.command import is_own_note
from weft_ls.board import copilot
from weft_ls.board.sandbox import sandbox_refusal
from weft_ls.gate import AgentGate, Gatehouse
from weft_ls.gate.actor import Actor
from weft_ls.gate.guard import Guard, Intent
from weft_ls.guards.places import Reach, concern_of
from weft_ls.plans.reviewing import READ_ONLY
from weft_ls.protocol.agent_ports import Launch, Request
from weft_ls.protocol.intents import CommandIntent, Verdict, WriteIntent
from weft_ls.system.sandbox.policy import real_path
from weft_ls.threads.reading_only import may_change
from weft_ls.threads.waivers import is_waived


class ConfinedGate(AgentGate):
    """For a card with no sandbox, it is the plain gate with the card's guard."""

    def __init__(self, gatehouse: Gatehouse, actor: Actor, card: int) -> None:
        self._card_guard = Guard(gatehouse, card)
        super().__init__(gatehouse, actor, self._card_guard)
        self._workspace = gatehouse.workspace
        self._sandboxes = gatehouse.workspace.sandboxes
        self._card = card
        self._confined: Launch | None = None
        self._commands_under_way: dict[str, CommandIntent] = {}

    def launched(self, launch: Launch) -> None:
        self._confined = launch if launch.sandbox else None
        self._card_guard.enter(launch.environment)
        self._gatehouse.shell.expect_commands(Path(launch.folder))

    def waives(self, request: Request) -> bool:
        """Whether the agent asks about a call that the guard has settled."""
        parts = self._card_guard.passed(request.call) if request.call and request.kind == "permission" else []
        return is_waived(parts, self._workspace.cards.get(self._card).mode)

    async def reach(self, intent: Intent) -> Verdict:
        record = self._workspace.cards.peek(self._card)
        if record.reviews and may_change(intent, record.folder):
            return Verdict(READ_ONLY)
        if record.copilot and may_change(intent, record.folder):
            return Verdict(copilot.READS_ONLY)
        refusal = self._confined and await self._refusal(intent, self._confined)
        return Verdict(refusal) if refusal else await super().reach(intent)

    async def run(self, intent: CommandIntent) -> Verdict:
        verdict = await super().run(intent)
        if verdict.refusal is None:
            self._commands_under_way[intent.call] = intent
            await self._renew_shell()
        return verdict

    async def resume(self, call: str) -> Verdict:
        verdict = await super().resume(call)
        if call in self._commands_under_way:
            await self._renew_shell()
        return verdict

    async def finish(self, call: str, succeeded: bool, output: str = "") -> None:
        command = self._commands_under_way.pop(call, None)
        if self._confined and command:
            self._remove_redirection()
            if succeeded and not (command.run_by_weft or self._sandboxes.shell_was_used(self._card)):
                self._sandboxes.set_unconfined(self._card, "its agent ran a command in a shell of its own")
        await super().finish(call, succeeded, output)

    async def finish_all(self) -> None:
        if self._confined:
            self._remove_redirection()
        self._commands_under_way.clear()
        await super().finish_all()

    async def _refusal(self, intent: Intent, launch: Launch) -> str | None:
        """Of a tool that would reach what a command cannot."""
        if isinstance(intent, CommandIntent):
            return None
        paths, access = (
            ((intent.path,), "write") if isinstance(intent, WriteIntent) else (intent.paths, intent.access)
        )
        policy = await self._sandboxes.policy(self._card, launch.environment)
        if access == "write":
            barred = [
                path for path in paths if policy.access(path) != "write" and not is_own_note(path, launch)
            ]
        else:
            barred = [path for path in paths if policy.access(path) == "hide" and self._is_guarded(path)]
        return sandbox_refusal(access, barred[0]) if barred else None

    def _is_guarded(self, path: str) -> bool:
        """Not so for what the agent itself keeps among Weft's folders, such as a long output."""
        zones = self._card_guard.zones()
        return concern_of(Reach(str(real_path(path)), "read"), zones) is not None

    async def _renew_shell(self) -> None:
        """Sockets and guarded files may have appeared since the last command."""
        if self._confined:
            await self._sandboxes.write_shell(self._card, self._confined.environment)

    def _remove_redirection(self) -> None:
        if removed := self._sandboxes.remove_redirection():
            note = f"Weft removed {removed}, which would have had git take its config from elsewhere."
            self._workspace.transcript.add(self._card, "note", note)
