"""The records of a Claude Code transcript, as entries of a thread. Whatever is not understood is left out."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any, Literal

from weft_ls.agents.brevity import OUTPUT_CHARACTERS, bounded, shorten
from weft_ls.agents.claude import calls
from weft_ls.agents.claude.frames import Frame, blocks_of
from weft_ls.protocol.items import Call, Image

_TEXT_CHARACTERS = 200_000
_DEEPEST_INPUT = 32
_FOR_THE_MODEL = ("<system-reminder>", "<local-command-", "<task-notification>", "<ide_", "<bash-stdout>")
_SLASH_COMMAND = re.compile(r"<command-(name|args)>([^<]*)")
_SHELL_COMMAND = "<bash-input>"
_INTERRUPTED = "[Request interrupted by user"


@dataclass(frozen=True)
class Entry:
    kind: Literal["prompt", "steering", "text", "thinking", "call", "result", "note", "name", "title"]
    """A `name` is the person's for the conversation, and a `title` Claude Code's own."""
    text: str
    key: str = ""
    """What joins a result to its call."""
    call: Call | None = None
    images: list[Image] = field(default_factory=list)


def entries_of(record: Frame) -> list[Entry]:
    if record.get("isSidechain") or record.get("isMeta") or record.get("isCompactSummary"):
        return []
    try:
        return [entry for entry in _entries(record) if entry.key or entry.text.strip() or entry.images]
    except (LookupError, TypeError, ValueError, AttributeError):
        return []


def message_id(record: Frame) -> str | None:
    """Set where the conversation could be forked at this record."""
    match record:
        case {"type": "user" | "assistant", "uuid": str(found)} if not record.get("isSidechain"):
            return found
    return None


def time_of(record: Frame) -> float | None:
    try:
        seconds = datetime.fromisoformat(record["timestamp"]).timestamp()
    except (LookupError, TypeError, ValueError, OverflowError):
        return None
    return seconds if 0 < seconds < 2**33 else None


def _entries(record: Frame) -> Iterator[Entry]:
    match record:
        case {"type": "user", "message": {"content": content}}:
            for block in blocks_of(content):
                if block["type"] == "tool_result":
                    yield _result(block, record.get("toolUseResult"))
            yield _typed("prompt", content)
        case {"message": {"model": "<synthetic>"}} if not record.get("isApiErrorMessage"):
            return  # Put in as a conversation resumes, where the model never answered.
        case {"type": "assistant", "message": {"content": content}}:
            for block in blocks_of(content):
                yield from _said(block, Path(record.get("cwd") or "/"))
        case {"attachment": {"type": "queued_command", "prompt": content}}:
            yield _typed("steering", content)
        case {"type": "system", "subtype": "compact_boundary"}:
            yield Entry("note", "The conversation was compacted.")
        case {"type": "custom-title", "customTitle": str(text)}:
            yield Entry("name", text)
        case {"type": "ai-title", "aiTitle": str(text)}:
            yield Entry("title", text)


def _typed(kind: Literal["prompt", "steering"], content: Any) -> Entry:
    blocks = [block for block in blocks_of(content) if block["type"] != "tool_result"]
    texts = [block["text"].strip() for block in blocks if block["type"] == "text"]
    text = "\n\n".join(each for each in texts if not each.startswith(_FOR_THE_MODEL))
    if text.startswith(_INTERRUPTED):
        return Entry("note", "Interrupted.")
    if text.startswith("<command-"):
        parts = dict(_SLASH_COMMAND.findall(text))
        text = f"{parts.get('name', '')} {parts.get('args', '')}".strip()
    elif text.startswith(_SHELL_COMMAND):
        text = "!" + text.removeprefix(_SHELL_COMMAND).removesuffix("</bash-input>")
    return Entry(kind, shorten(text, _TEXT_CHARACTERS), images=calls.images_in(blocks))


def _said(block: Frame, folder: Path) -> Iterator[Entry]:
    match block:
        case {"type": "text", "text": str(text)} | {"type": "thinking", "thinking": str(text)}:
            yield Entry(block["type"], shorten(text, _TEXT_CHARACTERS))
        case {"type": "tool_use", "id": str(key), "name": str(tool), "input": dict(arguments)}:
            arguments = arguments if _is_shallow(arguments, _DEEPEST_INPUT) else {}
            path = calls.path_of(tool, arguments, folder, Path.home())
            call = Call(name=tool, status="running", input=bounded(arguments), path=path)
            yield Entry("call", calls.summarise(tool, arguments, path, folder), key, call)


def _result(block: Frame, details: object) -> Entry:
    ended = calls.ending(block)
    call = Call(
        name="", status="failed" if ended.failed else "done", output=ended.output, diff=_diff(details)
    )
    return Entry("result", "", str(ended.call), call, ended.images)


def _diff(details: object) -> str | None:
    match details:
        case {"filePath": str(path), "structuredPatch": [_, *_] as hunks}:
            lines = [f"--- {path}", f"+++ {path}"]
            for hunk in hunks:
                lines += ["@@ -{oldStart},{oldLines} +{newStart},{newLines} @@".format_map(hunk)]
                lines += hunk["lines"]
            return shorten("\n".join(lines) + "\n", OUTPUT_CHARACTERS)
    return None


def _is_shallow(value: object, depth: int) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return depth > 0 and all(_is_shallow(each, depth - 1) for each in inner)
