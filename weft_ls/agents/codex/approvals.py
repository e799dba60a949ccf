"""Codex asks before every patch and command. The gate answers first, then the card's mode or the person."""

import asyncio
import logging

from weft_ls.agents.asking import ALLOW_EDITS, denial, is_ordinary
from weft_ls.agents.codex import items
from weft_ls.agents.codex.calls import Call, Calls
from weft_ls.agents.codex.connection import Json
from weft_ls.agents.codex.link import Link
from weft_ls.agents.codex.prompts import Prompts
from weft_ls.agents.codex.session import Session
from weft_ls.agents.read_only import files_read, only_reads
from weft_ls.agents.writes import admit_all
from weft_ls.board.wording import as_notes
from weft_ls.protocol.agent_ports import Launch, Request
from weft_ls.protocol.cards import ALLOW, DENY, Choice
from weft_ls.protocol.intents import CommandIntent

# Never `acceptForSession`, after which Codex would stop asking.
_ACCEPT = {"decision": "accept"}
_DECLINE = {"decision": "decline"}

_ALLOW_COMMAND = Choice(id="allow-card", title="Allow for this card", description="this very command")

logger = logging.getLogger(__name__)


class Approvals:
    def __init__(self, link: Link, session: Session, calls: Calls, prompts: Prompts, launch: Launch) -> None:
        self.barred = False
        """While set, no call is cleared: the turn is being cut short."""
        self._link = link
        self._session = session
        self._calls = calls
        self._prompts = prompts
        self._folder = launch.folder
        self._shell = launch.sandbox.shell if launch.sandbox else None

    async def decide(self, request: Json) -> Json:
        call = self._calls.open.get(request["itemId"])
        if call is None or self.barred:
            return _DECLINE
        if call.answered:
            return await self._decide_again(call, request)
        call.asking = True
        try:
            call.refusal = await self._judge(call)
            if call.refusal is None:
                await self._calls.pass_on_notes(call.thread)
            else:
                await self._explain(call)
        except asyncio.CancelledError:
            self._calls.end(call)
            raise
        finally:
            call.asking = False
        call.answered = True
        return _ACCEPT if call.refusal is None and not self.barred else _DECLINE

    async def _explain(self, call: Call) -> None:
        """A decline can give no reason, and Codex tells the model that the user rejected the call."""
        why = f"({call.summary}) was rejected: {call.refusal}"
        if not await self._session.tell(call.thread, as_notes([f"Why your call {why}"])):
            await self._session.tell(self._session.thread, as_notes([f"Why a subagent's call {why}"]))

    async def _decide_again(self, call: Call, request: Json) -> Json:
        """A running command wants more, such as a host on the network."""
        text = request.get("reason") or "A running command needs more permission."
        asked = Request("permission", text, (ALLOW, DENY), detail=request.get("command"))
        return _ACCEPT if (await self._prompts.permit(asked)).choice == ALLOW.id else _DECLINE

    async def _judge(self, call: Call) -> str | None:
        """A refusal, or None."""
        try:
            await self._calls.settled()
            return await (self._judge_patch(call) if call.changes else self._judge_command(call))
        except Exception as error:
            logger.exception("The gate failed")
            return self._link.refuse_unchecked(error)

    async def _judge_patch(self, call: Call) -> str | None:
        gate, intents = self._link.ports.gate, [change.intent for change in call.changes]
        if self._session.tuning.mode == "plan":
            return "This card is planning, and changes no file until the user approves a plan."
        if refusal := (await admit_all(gate, intents)).refusal:
            return refusal
        mode, is_ordinary = self._session.tuning.mode, all(self._is_ordinary(one.path) for one in intents)
        if mode == "yolo" or (is_ordinary and mode in ("edits", "auto")):
            return None
        for intent in intents:
            await gate.suspend(intent.call)
        choices = (ALLOW, ALLOW_EDITS, DENY) if is_ordinary else (ALLOW, DENY)
        answer = await self._prompts.permit(Request("permission", call.summary, choices, call=call.id))
        if answer.choice == ALLOW_EDITS.id:
            self._prompts.change_mode("edits")
        return denial(answer) or (await admit_all(gate, intents, suspended=True)).refusal

    async def _judge_command(self, call: Call) -> str | None:
        gate, (script, shell), cwd = self._link.ports.gate, items.unwrapped(call.item), call.item["cwd"]
        if shell != self._shell:
            return "This command would not run in the card's own shell. Run it again, and name no shell."
        if refusal := (await gate.run(CommandIntent(call.id, script, cwd))).refusal:
            return refusal
        # The same words do something else in another folder.
        placed = script if cwd == self._folder else f"# in {cwd}\n{script}"
        is_allowed = self._session.tuning.mode == "yolo" or placed in self._link.memory.commands
        if not (is_allowed or only_reads(script, cwd, self._folder)):
            await gate.suspend(call.id)
            choices = (ALLOW, _ALLOW_COMMAND, DENY)
            answer = await self._prompts.permit(
                Request("permission", call.summary, choices, detail=placed, call=call.id)
            )
            if answer.choice == _ALLOW_COMMAND.id:
                self._link.remember(commands=[*self._link.memory.commands, placed])
            if refusal := denial(answer) or (await gate.resume(call.id)).refusal:
                return refusal
        for path in files_read(script, cwd):
            await gate.read(path)
        return None

    def _is_ordinary(self, path: str) -> bool:
        return is_ordinary(path, self._folder)
