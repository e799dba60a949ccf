"""Turns an agent's updates into the events of its thread."""

import contextlib
import uuid
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from weft_ls.agents import brevity
from weft_ls.agents.acp.calls import Call, Frame
from weft_ls.agents.acp.link import Link
from weft_ls.agents.acp.profile import Profile
from weft_ls.protocol.agent_events import CallBegan, CallEnded, Spoke, TodosChanged
from weft_ls.protocol.cards import Todo
from weft_ls.protocol.items import Image

_KINDS: dict[str, Literal["text", "thinking"]] = {
    "agent_message_chunk": "text",
    "agent_thought_chunk": "thinking",
}
_STATUSES: dict[str, Literal["active", "done"]] = {"in_progress": "active", "completed": "done"}


class Narration:
    def __init__(self, link: Link, profile: Profile) -> None:
        self.last_words = ""
        """The latest block of text, unless a call came after it."""
        self._link = link
        self._profile = profile
        self._block: tuple[Literal["text", "thinking"], str | None] | None = None
        """The kind and the message of what is streaming."""
        self._key = ""
        self._pieces: list[str] = []
        self._shown: set[str] = set()

    def observe(self, update: Frame) -> None:
        match update:
            case {"sessionUpdate": sort, "content": {"type": "text", "text": str(text)}} if sort in _KINDS:
                if self._block != (block := (_KINDS[sort], update.get("messageId"))):
                    self.end_block()
                    self._block, self._key = block, uuid.uuid4().hex
                text = self._profile.thought(text) if _KINDS[sort] == "thinking" else text
                self._pieces.append(text)
                self._link.report(Spoke(self._key, _KINDS[sort], text, whole=False))
            case {"sessionUpdate": "plan", "entries": entries}:
                self._planned(entries)

    def end_block(self) -> None:
        if self._block:
            kind, text = self._block[0], "".join(self._pieces)
            self.last_words = text if kind == "text" else ""
            self._block, self._pieces = None, []
            self._link.report(Spoke(self._key, kind, text, whole=True))

    def show(self, call: Call) -> None:
        if call.id in self._shown:
            return
        self._shown.add(call.id)
        self.end_block()
        self.last_words, path = "", next(iter(call.paths), None)
        given = brevity.bounded(call.input)
        self._link.report(CallBegan(call.id, call.name or call.kind, self.summary(call), given, path))

    def end(self, call: Call, output: str) -> None:
        self.show(call)
        self._shown.remove(call.id)
        failed = call.refusal is not None or self._profile.has_failed(call)
        text = brevity.shorten(call.refusal or output, brevity.OUTPUT_CHARACTERS)
        self._link.report(CallEnded(call.id, text, failed, _images(call)))
        if not failed and (entries := self._profile.plan_in(call)) is not None:
            self._planned(entries)

    def summary(self, call: Call) -> str:
        if call.command is not None:
            return brevity.one_line(f"Run {call.command}")
        if call.paths and (call.writes or call.kind == "read"):
            folder = self._profile.folder
            paths = [Path(path) for path in call.paths]
            names = [str(path.relative_to(folder) if path.is_relative_to(folder) else path) for path in paths]
            return brevity.one_line(f"{call.kind.capitalize()} {', '.join(names)}")
        return brevity.one_line(call.title or call.name or "A tool")

    def _planned(self, entries: list[Frame]) -> None:
        kept = [entry for entry in entries if entry.get("status") != "cancelled"]
        todos = [Todo(text=one["content"], status=_STATUSES.get(one["status"], "pending")) for one in kept]
        self._link.report(TodosChanged(todos))


def _images(call: Call) -> list[Image]:
    images = []
    for block in (entry.get("content") or {} for entry in call.content):
        # One that is too large or of an unknown type is left out.
        with contextlib.suppress(ValidationError):
            if block.get("type") == "image":
                images.append(Image.model_validate({"media_type": block["mimeType"], "data": block["data"]}))
    return images
