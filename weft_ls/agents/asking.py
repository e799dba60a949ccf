"""What every adapter asks the person in the same way."""

import asyncio
import os
from pathlib import Path

from weft_ls.guards.places import SETTINGS_NAMES
from weft_ls.protocol.agent_ports import Answer, Request, Thread
from weft_ls.protocol.cards import Choice, Mode

ALLOW_EDITS = Choice(id="allow-card", title="Allow for this card", description="all edits")
DECLINE_TO_ANSWER = Choice(id="deny", title="Decline to answer")

_PLAN_CHOICES = (
    Choice(id="allow", title="Approve"),
    Choice(id="allow-ask", title="Approve, and ask before each edit"),
    Choice(id="deny", title="Keep planning"),
)

_GUARDED = SETTINGS_NAMES | {".git"}


class ModeInForce:
    def __init__(self, mode: Mode) -> None:
        self.yolo = asyncio.Event()
        self._after_plan: Mode = "edits"
        self.enter(mode)

    def enter(self, mode: Mode) -> None:
        self.current = mode
        if mode != "plan":
            self._after_plan = "edits" if mode == "ask" else mode
        (self.yolo.set if mode == "yolo" else self.yolo.clear)()

    async def propose(self, thread: Thread, plan: str | None, call: str | None = None) -> Mode | Answer:
        """The mode that an approved plan leads to: a freer one, if the agent came from it. Or the refusal."""
        answer = await thread.ask(
            Request("plan", "Approve this plan?", _PLAN_CHOICES, detail=plan, call=call)
        )
        if answer.choice == "allow-ask":
            return "ask"
        return self._after_plan if answer.choice == "allow" else answer


def is_ordinary(path: str, folder: str) -> bool:
    """Whether the mode `edits` lets this file be written without asking."""
    real, top = Path(os.path.realpath(path)), os.path.realpath(folder)
    return real.is_relative_to(top) and _GUARDED.isdisjoint(map(str.lower, real.relative_to(top).parts))


def denial(answer: Answer) -> str | None:
    """What the agent is told of a no to a permission. None for a yes."""
    if answer.choice in ("allow", "allow-card"):
        return None
    return "The user denied this call." + (f" They said: {answer.reason}" if answer.reason else "")


async def ask_until_yolo(thread: Thread, request: Request, yolo: asyncio.Event) -> Answer:
    """A change to yolo answers it too."""
    if yolo.is_set():
        return Answer("allow")
    asking, freed = asyncio.create_task(thread.ask(request)), asyncio.create_task(yolo.wait())
    try:
        await asyncio.wait([asking, freed], return_when=asyncio.FIRST_COMPLETED)
        return asking.result() if asking.done() else Answer("allow")
    finally:
        asking.cancel()
        freed.cancel()
