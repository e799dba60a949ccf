"""What Codex asks the person: permissions, questions, forms and plans."""

import dataclasses
import json

from weft_ls.agents import forms
from weft_ls.agents.asking import DECLINE_TO_ANSWER, ModeInForce, ask_until_yolo
from weft_ls.agents.codex.connection import Json
from weft_ls.agents.codex.link import Link
from weft_ls.agents.codex.session import Session
from weft_ls.protocol.agent_events import ModeChanged
from weft_ls.protocol.agent_ports import Answer, Request, Tuning
from weft_ls.protocol.cards import ALLOW, DENY, Choice, Mode, Question

_YES_OR_NO = (ALLOW, DENY)


class Prompts:
    def __init__(self, link: Link, session: Session) -> None:
        self._link = link
        self._session = session
        self._mode = ModeInForce(session.tuning.mode)

    def tune(self, tuning: Tuning) -> None:
        self._session.tuning = tuning
        self._mode.enter(tuning.mode)

    def change_mode(self, mode: Mode) -> None:
        self.tune(dataclasses.replace(self._session.tuning, mode=mode))
        self._link.report(ModeChanged(mode))

    async def permit(self, request: Request) -> Answer:
        return await ask_until_yolo(self._link.ports.thread, request, self._mode.yolo)

    async def ask_questions(self, request: Json) -> Json:
        questions = tuple(map(_question, request["questions"]))
        text = "\n".join(question.text for question in questions)
        answer = await self._link.ports.thread.ask(Request("question", text, (DECLINE_TO_ANSWER,), questions))
        declined = "The user declined to answer." + (f" They said: {answer.reason}" if answer.reason else "")
        given = answer.answers if answer.choice is None else [declined] * len(questions)
        pairs = zip(request["questions"], given, strict=False)
        return {"answers": {question["id"]: {"answers": [text]} for question, text in pairs}}

    async def elicit(self, request: Json) -> Json:
        """An MCP server's own question, or Codex's about a call of one."""
        about = request.get("_meta") or {}
        if about.get("codex_approval_kind") == "mcp_tool_call":
            detail = json.dumps(about.get("tool_params"), indent=2, ensure_ascii=False)
            answer = await self.permit(Request("permission", request["message"], _YES_OR_NO, detail=detail))
            return {"action": "accept", "content": {}} if answer.choice == "allow" else {"action": "decline"}
        if "message" not in request:
            return {"action": "decline"}
        schema, url = request.get("requestedSchema"), request.get("url")
        return await forms.elicit(
            self._link.ports.thread, request["serverName"], request["message"], schema, url
        )

    async def propose(self, plan: str) -> str | None:
        """What Codex is to hear next, if anything."""
        outcome = await self._mode.propose(self._link.ports.thread, plan)
        if isinstance(outcome, Answer):
            return f"Keep planning. {outcome.reason}" if outcome.reason else None
        self.change_mode(outcome)
        return "The plan is approved. Carry it out."


def _question(asked: Json) -> Question:
    options = [
        Choice(id=option["label"], title=option["label"], description=option.get("description") or None)
        for option in asked.get("options") or []
    ]
    return Question(text=asked["question"], options=options)
