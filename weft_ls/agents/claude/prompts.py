"""What the agent asks the person: permissions, questions and plans."""

import json
from pathlib import Path
from typing import cast

from claude_agent_sdk import (
    PermissionMode,
    PermissionResult,
    PermissionResultAllow,
    PermissionResultDeny,
    PermissionUpdate,
    ToolPermissionContext,
)

from weft_ls.agents import brevity
from weft_ls.agents.asking import DECLINE_TO_ANSWER, ask_until_yolo
from weft_ls.agents.claude import calls
from weft_ls.agents.claude.command import TOOL_SERVER
from weft_ls.agents.claude.frames import Frame
from weft_ls.agents.claude.grants import Grant
from weft_ls.agents.claude.link import Link
from weft_ls.agents.claude.modes import CLI_MODES, Modes
from weft_ls.agents.claude.passage import Passages
from weft_ls.agents.claude.rival_hooks import RivalHooks
from weft_ls.agents.claude.writes import WRITING_TOOLS
from weft_ls.protocol.agent_ports import Answer, Request
from weft_ls.protocol.cards import ALLOW, DENY, Choice, Question


class Prompts:
    def __init__(
        self, link: Link, passages: Passages, modes: Modes, rivals: RivalHooks, folder: Path, home: Path
    ) -> None:
        self._link = link
        self._passages = passages
        self._modes = modes
        self._rivals = rivals
        self._folder = folder
        self._home = home

    async def can_use_tool(
        self, tool: str, arguments: Frame, context: ToolPermissionContext
    ) -> PermissionResult:
        call = context.tool_use_id or ""
        try:
            if tool == "AskUserQuestion":
                return await self._ask_questions(call, arguments)
            if tool == "ExitPlanMode":
                return await self._propose_plan(call, arguments)
            if self._modes.current == "yolo" or tool.startswith(f"mcp__{TOOL_SERVER}__"):
                return PermissionResultAllow()
            return await self._ask_permission(call, tool, arguments, context)
        except Exception as error:  # noqa: BLE001 - an unanswered prompt is a no
            return PermissionResultDeny(message=self._passages.failed(error).refusal or "")

    async def _ask_permission(
        self, call: str, tool: str, arguments: Frame, context: ToolPermissionContext
    ) -> PermissionResult:
        path = calls.path_of(tool, arguments, self._folder, self._home)
        grant = Grant.suggested(
            context.suggestions, path if tool in WRITING_TOOLS else None, self._modes, self._folder
        )
        text = context.title or calls.summarise(tool, arguments, path, self._folder)
        if context.decision_reason:
            text += f" ({brevity.one_line(context.decision_reason)})"
        choices = (ALLOW, *grant.choices(), DENY)
        gated = self._passages.is_open(call)
        if gated:
            await self._rivals.let_decide()
        await self._passages.suspend(call)
        answer = await self._ask_until_yolo(
            Request("permission", text, choices, detail=_detail(tool, arguments), call=call)
        )
        if answer.choice not in ("allow", "allow-card", "allow-project"):
            await self._passages.finish(call, succeeded=False)
            return _denial("The user denied this call.", answer)
        if gated and (refusal := (await self._passages.resume(call)).refusal) is not None:
            return PermissionResultDeny(message=refusal)
        if answer.choice == "allow-card":
            return PermissionResultAllow(updated_permissions=grant.give_to_card(self._link, self._modes))
        if answer.choice == "allow-project":
            return PermissionResultAllow(updated_permissions=grant.give_to_project())
        return PermissionResultAllow()

    async def _ask_until_yolo(self, request: Request) -> Answer:
        return await ask_until_yolo(self._link.ports.thread, request, self._modes.yolo)

    async def _ask_questions(self, call: str, arguments: Frame) -> PermissionResult:
        questions = tuple(map(_question, arguments["questions"]))
        text = "\n".join(question.text for question in questions)
        answer = await self._link.ports.thread.ask(
            Request("question", text, (DECLINE_TO_ANSWER,), questions, call=call)
        )
        if answer.choice is not None:
            return _denial("The user declined to answer.", answer)
        answers = {question.text: given for question, given in zip(questions, answer.answers, strict=False)}
        return PermissionResultAllow(updated_input={**arguments, "answers": answers})

    async def _propose_plan(self, call: str, arguments: Frame) -> PermissionResult:
        outcome = await self._modes.propose(self._link.ports.thread, arguments.get("plan"), call)
        if isinstance(outcome, Answer):
            return _denial("The user wants you to keep planning.", outcome)
        self._modes.change(outcome)
        mode = cast(PermissionMode, CLI_MODES[self._modes.current])
        return PermissionResultAllow(updated_permissions=[PermissionUpdate("setMode", mode=mode)])


def _question(asked: Frame) -> Question:
    options = [
        Choice(id=option["label"], title=option["label"], description=option.get("description") or None)
        for option in asked.get("options", [])
    ]
    return Question(text=asked["question"], options=options, multiple=bool(asked.get("multiSelect")))


def _detail(tool: str, arguments: Frame) -> str | None:
    """Never shortened: the person must be able to see all that they allow. A write shows its diff instead."""
    if tool in WRITING_TOOLS or not arguments:
        return None
    return (
        str(arguments["command"]) if tool == "Bash" else json.dumps(arguments, indent=2, ensure_ascii=False)
    )


def _denial(outcome: str, answer: Answer) -> PermissionResultDeny:
    return PermissionResultDeny(message=f"{outcome} They said: {answer.reason}" if answer.reason else outcome)
