"""What every adapter asks the person in the same way."""

import asyncio
import os
from pathlib import Path

from weft_ls.protocol.agent_ports import Answer, Request, Thread
from weft_ls.protocol.cards import Choice

PLAN_CHOICES = (
    Choice(id="allow", title="Approve"),
    Choice(id="allow-ask", title="Approve, and ask before each edit"),
    Choice(id="deny", title="Keep planning"),
)

# What is written here can run commands or loosen a guard.
_GUARDED = frozenset(
    {".git", ".weft.toml", ".agents", ".claude", ".codex", ".gemini", ".goose", ".opencode"}
    | {"opencode.json", "opencode.jsonc"}
)


def is_ordinary(path: str, folder: str) -> bool:
    """Whether the mode `edits` lets this file be written without asking."""
    real, top = Path(os.path.realpath(path)), os.path.realpath(folder)
    return real.is_relative_to(top) and _GUARDED.isdisjoint(map(str.lower, real.relative_to(top).parts))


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
