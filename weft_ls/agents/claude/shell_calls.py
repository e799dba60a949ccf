"""The tool calls that run a shell command, and those that go on running after the call has ended."""

import contextlib
import os
from pathlib import Path

from weft_ls.agents.brevity import OUTPUT_CHARACTERS
from weft_ls.agents.claude.frames import Frame
from weft_ls.agents.claude.passage import Passages
from weft_ls.protocol.intents import CommandIntent

COMMAND_TOOLS = ("Bash", "Monitor")


def command_intent(event: Frame) -> CommandIntent | None:
    """From a PreToolUse event, whose folder follows the shell's own `cd`."""
    tool, arguments = event["tool_name"], event["tool_input"]
    if tool not in COMMAND_TOOLS or not isinstance(arguments.get("command"), str):
        return None
    background = tool == "Monitor" or bool(arguments.get("run_in_background"))
    return CommandIntent(event["tool_use_id"], arguments["command"], event["cwd"], background)


def output_of(event: Frame) -> str:
    """From a PostToolUse or PostToolUseFailure event."""
    response = event.get("tool_response")
    streams = [response.get("stdout"), response.get("stderr")] if isinstance(response, dict) else []
    return "\n".join(str(text) for text in (*streams, event.get("error")) if text)


class BackgroundCommands:
    """A command may also be moved to the background later, as when it outlasts its timeout."""

    def __init__(self, passages: Passages) -> None:
        self._passages = passages
        self._calls: dict[str, str] = {}
        """By task."""
        self._running_on: set[str] = set()

    async def observe(self, frame: Frame) -> None:
        match frame:
            case {"subtype": "task_started", "task_id": task, "tool_use_id": call}:
                self._calls[task] = call
                if frame.get("is_backgrounded"):
                    self._run_on(task)
            case {"subtype": "task_updated", "task_id": task, "patch": {"is_backgrounded": True}}:
                self._run_on(task)
            case {"subtype": "task_updated", "task_id": task, "patch": {"status": "killed" | "stopped"}}:
                await self._end(task, False, None)
            case {"subtype": "task_notification", "task_id": task}:
                await self._end(task, frame.get("status") == "completed", frame.get("output_file"))

    def _run_on(self, task: str) -> None:
        if self._passages.run_on(self._calls.get(task, "")):
            self._running_on.add(task)

    async def _end(self, task: str, succeeded: bool, output_file: str | None) -> None:
        call = self._calls.pop(task, "")
        if task in self._running_on:
            self._running_on.remove(task)
            await self._passages.finish_background(call, succeeded, _tail(output_file) if output_file else "")


def _tail(path: str) -> str:
    with contextlib.suppress(OSError), Path(path).open("rb") as file:
        file.seek(max(0, file.seek(0, os.SEEK_END) - OUTPUT_CHARACTERS))
        return file.read().decode(errors="replace")
    return ""
