"""The hooks that put tool calls before the gate and hand Weft's notes to the model."""

import contextlib
from pathlib import Path
from typing import Any, cast

from claude_agent_sdk import HookMatcher
from claude_agent_sdk.types import HookCallback, HookEvent

from weft_ls.agents.claude import calls, shell_calls
from weft_ls.agents.claude.frames import Frame
from weft_ls.agents.claude.link import Link
from weft_ls.agents.claude.passage import Passages
from weft_ls.agents.claude.writes import WRITING_TOOLS, write_intent
from weft_ls.protocol.intents import PathIntent, Verdict

# A write may be held until the person is back. The default is ten minutes.
_HOLD_SECONDS = 7 * 86400
_OWN_WORKTREE = Verdict(
    "Weft would not land work in a worktree of your own making, so work where you are. "
    "If this task needs one, ask the person to move the card to a worktree."
)


class Hooks:
    def __init__(self, link: Link, passages: Passages, folder: Path, home: Path) -> None:
        self._response: str | None = None
        self._folder = folder
        self._link = link
        self._passages = passages
        self._home = home

    def matchers(self) -> dict[HookEvent, list[HookMatcher]]:
        before = cast(HookCallback, self._before_call)
        after = cast(HookCallback, self._after_call)
        commands = shell_calls.COMMAND_TOOLS
        return {
            "PreToolUse": [HookMatcher(hooks=[before], timeout=_HOLD_SECONDS, on_failure="block")],
            # A write ends with its result. Its hook would be sent the whole file, which slows each edit.
            "PostToolUse": [HookMatcher("|".join(commands), [after])],
            "PostToolUseFailure": [HookMatcher("|".join([*commands, *sorted(WRITING_TOOLS)]), [after])],
            cast(HookEvent, "PostToolBatch"): [HookMatcher(hooks=[cast(HookCallback, self._after_batch)])],
        }

    def observe(self, frame: Frame) -> None:
        """A call shows shortly before its hook. Only a response's first meets the file as it is now."""
        match frame:
            case {"type": "assistant", "message": {"id": key, "content": [{"type": "tool_use"} as call]}}:
                is_first, self._response = key != self._response, key
                if is_first and call["name"] in WRITING_TOOLS:
                    self._foresee(call["id"], call["name"], call["input"])

    def _foresee(self, call: str, tool: str, arguments: Frame) -> None:
        # Claude Code has yet to check what the model gave.
        with contextlib.suppress(LookupError, TypeError, AttributeError, ValueError):
            if path := calls.path_of(tool, arguments, self._folder, self._home):
                self._link.ports.gate.foresee(write_intent(call, tool, path, arguments))

    async def _before_call(self, event: Frame, *_: Any) -> Frame:
        try:
            verdict = await self._judge(event)
        except Exception as error:  # noqa: BLE001 - the gate fails closed
            verdict = self._passages.failed(error)
        if verdict.refusal is None:
            # Not "allow", which would skip the permission prompt.
            return {}
        denial = {"permissionDecision": "deny", "permissionDecisionReason": verdict.refusal}
        return {"hookSpecificOutput": {"hookEventName": "PreToolUse", **denial}}

    async def _judge(self, event: Frame) -> Verdict:
        tool, arguments = event["tool_name"], event["tool_input"]
        await self._passages.let_settle(event.get("agent_id"))
        if tool == "EnterWorktree" or (tool == "Agent" and arguments.get("isolation") == "worktree"):
            return _OWN_WORKTREE
        path = calls.path_of(tool, arguments, Path(event["cwd"]), self._home)
        if tool in WRITING_TOOLS:
            if path is None:
                return Verdict("The call names no file.")
            intent = write_intent(event["tool_use_id"], tool, path, arguments)
            return await self._passages.write(intent, event.get("agent_id"))
        if command := shell_calls.command_intent(event):
            return await self._passages.run(command, event.get("agent_id"))
        looked_at = calls.looked_at(tool, arguments, Path(event["cwd"]), self._home)
        if looked_at is None:
            return Verdict()
        gate = self._link.ports.gate
        verdict = await gate.reach(PathIntent(event["tool_use_id"], (looked_at,), deep=tool == "Grep"))
        if tool == "Read" and verdict.refusal is None:
            await gate.read(looked_at)
        return verdict

    async def _after_call(self, event: Frame, *_: Any) -> Frame:
        succeeded = event["hook_event_name"] == "PostToolUse"
        await self._passages.finish(event["tool_use_id"], succeeded, shell_calls.output_of(event))
        return {}

    async def _after_batch(self, event: Frame, *_: Any) -> Frame:
        ended = [call["tool_use_id"] for call in event.get("tool_calls", [])]
        await self._passages.end_batch(event.get("agent_id"), ended)
        if event.get("agent_id") or self._passages.barred:
            return {}
        await self._link.ports.gate.caught_up()
        notes = self._link.ports.thread.take_notes()
        if not notes:
            return {}
        return {"hookSpecificOutput": {"hookEventName": "PostToolBatch", "additionalContext": notes}}
