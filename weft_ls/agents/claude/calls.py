"""Tool calls in words and sizes fit for a thread."""

import logging
import os
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from weft_ls.agents.claude.frames import Frame, blocks_of
from weft_ls.protocol.agent_events import CallEnded
from weft_ls.protocol.items import Image

OUTPUT_CHARACTERS = 32_000
INPUT_CHARACTERS = 8_000

logger = logging.getLogger(__name__)

_SUMMARY_CHARACTERS = 120
_ENTRIES = 100
_PATH_FIELDS = {
    "Edit": "file_path",
    "Write": "file_path",
    "Read": "file_path",
    "NotebookEdit": "notebook_path",
}
_TELLING_FIELDS = ("command", "pattern", "url", "query", "skill", "subject", "description", "status")
_TITLES = {
    "AskUserQuestion": "Ask a question",
    "EnterPlanMode": "Start planning",
    "ExitPlanMode": "Propose a plan",
    "TaskCreate": "Add to-do",
    "TaskList": "List to-dos",
    "TaskUpdate": "Update to-do",
    "TodoWrite": "Update to-dos",
}


def path_of(tool: str, arguments: Frame, folder: Path, home: Path) -> str | None:
    """The absolute path of the file that a call is about."""
    path = arguments.get(_PATH_FIELDS.get(tool, ""))
    if not isinstance(path, str) or not (path := path.strip()):
        return None
    return os.path.normpath(home / path[2:] if path.startswith("~/") else folder / path)


def summarise(tool: str, arguments: Frame, path: str | None, folder: Path) -> str:
    if path:
        subject = str(Path(path).relative_to(folder)) if Path(path).is_relative_to(folder) else path
    else:
        subject = next((str(arguments[name]) for name in _TELLING_FIELDS if arguments.get(name)), "")
    title = _TITLES.get(tool) or tool.removeprefix("mcp__").replace("__", ": ", 1)
    return one_line(f"{title} {subject}")


def one_line(text: str) -> str:
    line = " ".join(text[: 10 * _SUMMARY_CHARACTERS].split())
    return line if len(line) <= _SUMMARY_CHARACTERS else line[: _SUMMARY_CHARACTERS - 1] + "…"


def bounded(value: Any) -> Any:
    """The same JSON, with long strings and lists cut short."""
    if isinstance(value, str):
        return shorten(value, INPUT_CHARACTERS)
    if isinstance(value, list):
        more = [f"… {len(value) - _ENTRIES} more"] if len(value) > _ENTRIES else []
        return [*map(bounded, value[:_ENTRIES]), *more]
    if isinstance(value, dict):
        return {name: bounded(entry) for name, entry in list(value.items())[:_ENTRIES]}
    return value


def shorten(text: str, limit: int) -> str:
    """Keeps both ends, since a command's verdict tends to come last."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 2]}\n… {len(text) - limit} characters left out …\n{text[-limit // 2 :]}"


def ending(result: Frame) -> CallEnded:
    blocks = blocks_of(result.get("content"))
    text = "\n".join(block["text"] for block in blocks if block["type"] == "text")
    text = text.removeprefix("<tool_use_error>").removesuffix("</tool_use_error>")
    images = [image for block in blocks if block["type"] == "image" and (image := _image(block["source"]))]
    return CallEnded(
        result["tool_use_id"], shorten(text, OUTPUT_CHARACTERS), bool(result.get("is_error")), images
    )


def _image(source: Frame) -> Image | None:
    try:
        return Image.model_validate({"media_type": source.get("media_type"), "data": source.get("data")})
    except ValidationError:
        logger.info("Left out an image of a tool's result that is too large or of an unknown type")
        return None
