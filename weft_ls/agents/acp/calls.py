"""A tool call as its updates have described it so far, and what it needs before it may run."""

import asyncio
import os
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Frame = dict[str, Any]

SIGNS_OF_WORK = ("agent_message_chunk", "agent_thought_chunk", "tool_call")
"""The updates that only a model which has begun to answer causes."""

_WRITING_KINDS = ("edit", "delete", "move")


@dataclass(eq=False)
class Call:
    id: str
    name: str = ""
    title: str = ""
    kind: str = "other"
    status: str = "pending"
    input: Frame = field(default_factory=dict)
    paths: list[str] = field(default_factory=list)
    content: list[Frame] = field(default_factory=list)
    meta: Frame = field(default_factory=dict)
    output: Any = None
    began_at: float = field(default_factory=time.time)
    found: dict[str, bytes | None] = field(default_factory=dict)
    """The files that it works from, as it found them."""
    approved: bool = False
    """Whoever had to be asked has said yes."""
    gated: bool = False
    refusal: str | None = None
    announced: asyncio.Event = field(default_factory=asyncio.Event)
    over: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def writes(self) -> bool:
        return self.kind in _WRITING_KINDS

    @property
    def ended(self) -> bool:
        return self.status in ("completed", "failed")

    @property
    def command(self) -> str | None:
        command = self.input.get("command") if self.kind == "execute" else None
        return command if isinstance(command, str) else None

    def update(self, frame: Frame, folder: str) -> None:
        for name in ("title", "kind", "status"):
            setattr(self, name, frame.get(name) or getattr(self, name))
        if isinstance(given := frame.get("rawInput"), dict):
            self.input = given
        self.paths = [within(folder, place["path"]) for place in frame.get("locations") or []] or self.paths
        self.content = frame.get("content") or ([] if self.ended else self.content)
        self.meta |= frame.get("_meta") or {}
        self.output = frame.get("rawOutput", self.output)

    @property
    def text(self) -> str:
        blocks = [entry.get("content") or {} for entry in self.content]
        return "\n".join(block["text"] for block in blocks if block.get("type") == "text")


@dataclass(frozen=True)
class Change:
    path: str
    rewrite: Callable[[bytes | None], bytes | None]
    whole: bool = False


@dataclass(frozen=True)
class Edits:
    changes: list[Change]


@dataclass(frozen=True)
class Run:
    command: str
    folder: str
    background: bool = False


@dataclass(frozen=True)
class Leave:
    """The person's yes, and nothing of the gate but its guard."""

    run: Run | None = None
    """A command that will come to the gate as it starts."""
    is_routine: bool = False
    """Only the guard has a say in it."""


@dataclass(frozen=True)
class Settled:
    """Nobody is asked."""

    refusal: str | None = None


Need = Edits | Run | Leave | Settled

NO_SUBAGENTS = Settled("That subagent would bypass Weft's claims. Carry on, and do its work yourself.")


def within(folder: str, path: str) -> str:
    return os.path.normpath(Path(folder, path))


def is_inside(path: str, folder: str) -> bool:
    return Path(os.path.realpath(path)).is_relative_to(os.path.realpath(folder))
