"""`weft-ls hook`: one Claude Code hook event in, its verdict out.

It never says "allow", which would skip the person's permission prompt, and never exits 2, which blocks.
"""

import json
import os
import sys
from pathlib import Path
from typing import Any

from weft_ls.protocol import limits
from weft_ls.protocol.errors import Misuse, WeftError
from weft_ls.system.address import BOARD_NAME_FILE, find_repository, is_disabled, work_tree
from weft_ls.system.environment import THREAD

IF_BOARD = "--if-board"
WRITING_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
EVENTS = {
    "SessionStart": None,
    "UserPromptSubmit": None,
    "PreToolUse": (*WRITING_TOOLS, "Bash", "Read"),
    "PostToolUse": (*WRITING_TOOLS, "Bash"),
    "PostToolUseFailure": (*WRITING_TOOLS, "Bash"),
    "PostToolBatch": None,
    "Stop": None,
    "StopFailure": None,
    "SessionEnd": None,
}
"""Those that Weft listens to, each with its tools."""

_PATIENCE_SECONDS = 25.0
_OUTPUT_CHARACTERS = 200_000

_Json = dict[str, Any]


def run_hook(arguments: list[str]) -> int:
    try:
        if arguments not in ([], [IF_BOARD]):
            raise Misuse(f"Unknown argument in {arguments}. See `weft-ls --help`.")
        if sys.stdin.isatty():
            raise Misuse("It reads a Claude Code hook event from standard input. `weft init` installs it.")
        data = sys.stdin.buffer.read(limits.MESSAGE_BYTES + 1)
        if not os.environ.get(THREAD) and (answer := _answer(_parse(data), if_board=bool(arguments))):
            print(json.dumps(answer))
    except Misuse as error:
        print(f"weft-ls hook: {error} Nothing was blocked.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 0


def _answer(event: _Json, *, if_board: bool) -> _Json | None:
    name, tool = event["hook_event_name"], event.get("tool_name")
    if name not in EVENTS or ((tools := EVENTS[name]) and tool not in tools):
        return None
    try:
        verdict = _ask_host(event, if_board=if_board)
    except Misuse:
        raise
    except (WeftError, OSError) as error:
        warning = f"Weft is not checking this session's edits for clashes. {error}"
        print(f"weft-ls hook: {warning}", file=sys.stderr)
        return (
            {"systemMessage": warning} if name in ("SessionStart", "PreToolUse") and tool != "Read" else None
        )
    if refusal := verdict.get("refusal"):
        output = {"permissionDecision": "deny", "permissionDecisionReason": refusal}
    elif notes := verdict.get("notes"):
        output = {"additionalContext": notes}
    else:
        return None
    return {"hookSpecificOutput": {"hookEventName": name, **output}}


def _ask_host(event: _Json, *, if_board: bool) -> _Json:
    params = _params(event)
    folder, is_own = _place(params)
    repository = find_repository(folder)
    if is_disabled(repository):
        return {}
    has_board = repository.common is not None and os.path.lexists(repository.common / BOARD_NAME_FILE)
    expected = has_board or (is_own and not if_board)
    if not expected and repository.common:
        return {}

    from weft_ls.relay.connect import connect, receive, send  # Not for folders that have no board.

    host = connect(folder, start=expected and params["name"] != "SessionEnd", patience=_PATIENCE_SECONDS)
    if host is None:
        return {}
    with host, host.makefile("rb") as stream:
        host.settimeout(_PATIENCE_SECONDS)
        send(host, {"id": 1, "method": "_weft/hook", "params": params})
        while (reply := receive(stream)) and "id" not in reply:
            continue
    if reply is None:
        raise WeftError("Its host went away. See `weft host logs`.")
    if fault := reply.get("error"):
        raise (Misuse if fault["code"] == Misuse.code else WeftError)(fault["message"])
    return dict(reply["result"])


def _place(params: _Json) -> tuple[Path, bool]:
    """The folder whose host is to hear of the event, and whether the session was started there."""
    current = Path(os.path.realpath(params["folder"]))
    project = Path(os.path.realpath(os.environ.get("CLAUDE_PROJECT_DIR") or current))
    if not current.is_relative_to(project):
        project = current
    subject = Path(os.path.realpath(current / _file_of(params["input"])))
    home = work_tree(project)
    # A submodule belongs to the board of the repository around it.
    if (home and subject.is_relative_to(home)) or (other := work_tree(subject)) is None:
        return home or project, True
    return other, False


def _parse(data: bytes) -> _Json:
    if len(data) > limits.MESSAGE_BYTES:
        raise Misuse("The event is larger than the limit of 64 MiB.")
    try:
        event = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise Misuse(f"Standard input is not a hook event in JSON: {error}.") from None
    if not isinstance(event, dict) or not isinstance(event.get("hook_event_name"), str):
        raise Misuse("The event is not a JSON object with a `hook_event_name`.")
    if EVENTS.get(event["hook_event_name"]) and not isinstance(event.get("tool_name"), str):
        raise Misuse("The event has no `tool_name`.")
    return event


def _params(event: _Json) -> _Json:
    """A `HookEvent`."""
    arguments, response = event.get("tool_input", {}), event.get("tool_response")
    folder = event.get("cwd") or str(Path.cwd())
    if not isinstance(event.get("session_id"), str) or not event["session_id"]:
        raise Misuse("The event has no `session_id`.")
    if not isinstance(arguments, dict):
        raise Misuse("The event's `tool_input` is not an object.")
    if not isinstance(folder, str) or not _is_path(folder) or not _is_path(_file_of(arguments)):
        raise Misuse("The event's `cwd` or file is not a path.")
    response = response if isinstance(response, dict) else {}
    outputs = [response.get("stdout"), response.get("stderr"), event.get("error")]
    original = response.get("originalFile")
    return {
        "name": event["hook_event_name"],
        "session": event["session_id"],
        "folder": str(Path(folder).absolute()),
        "subagent": event.get("agent_id"),
        "prompt": str(event.get("prompt") or "")[:_OUTPUT_CHARACTERS],
        "tool": event.get("tool_name") or "",
        "call": event.get("tool_use_id") or f"{event.get('tool_name')} {_file_of(arguments)}",
        "input": arguments,
        "output": "\n".join(text for text in outputs if text and isinstance(text, str))[-_OUTPUT_CHARACTERS:],
        "original": original
        if isinstance(original, str) and len(original) < limits.PARSED_FILE_BYTES
        else None,
        "calls": _column(event.get("tool_calls"), "tool_use_id"),
        "subagentsRunning": "subagent" in _column(event.get("background_tasks"), "type"),
    }


def _file_of(arguments: _Json) -> str:
    path = arguments.get("file_path") or arguments.get("notebook_path")
    return path if isinstance(path, str) else ""


def _is_path(text: str) -> bool:
    try:
        return b"\0" not in os.fsencode(text)
    except UnicodeEncodeError:
        return False


def _column(rows: object, name: str) -> list[str]:
    listed = rows if isinstance(rows, list) else []
    return [str(row[name]) for row in listed if isinstance(row, dict) and name in row]
