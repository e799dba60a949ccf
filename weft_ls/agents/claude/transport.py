"""The SDK's transport over our own process.

The SDK gets the control requests that it knows: hooks, permissions and tools. All else is handled here,
because its parser drops the frames that tell what became of a message and it refuses elicitations. It also
keeps order: a frame is dealt with before any hook that follows it.
"""

import asyncio
import json
import logging
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from claude_agent_sdk import Transport

from weft_ls.agents.claude.frames import Frame, parse
from weft_ls.agents.process import Process

logger = logging.getLogger(__name__)


class RequestRefused(Exception):
    """The process answered a control request with an error."""


class ProcessTransport(Transport):
    def __init__(
        self,
        process: Process,
        on_frame: Callable[[Frame], Awaitable[None]],
        on_elicitation: Callable[[Frame], Awaitable[Frame]],
    ) -> None:
        self.ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()
        self._process = process
        self._on_frame = on_frame
        self._on_elicitation = on_elicitation
        self._requests: dict[str, asyncio.Future[Frame]] = {}
        self._elicitations: dict[str, asyncio.Task[None]] = {}

    def send(self, frame: Frame) -> None:
        self._process.write(json.dumps(frame).encode() + b"\n")

    async def request(self, subtype: str, **fields: Any) -> Frame:
        """A control request that the SDK has no method for."""
        key = str(uuid.uuid4())
        self._requests[key] = asyncio.get_running_loop().create_future()
        try:
            self.send(
                {"type": "control_request", "request_id": key, "request": {"subtype": subtype, **fields}}
            )
            response = await self._requests[key]
        finally:
            del self._requests[key]
        if response["subtype"] == "error":
            raise RequestRefused(response.get("error"))
        return dict(response.get("response") or {})

    def withdraw_elicitations(self) -> None:
        for task in self._elicitations.values():
            task.cancel()

    async def connect(self) -> None:
        """The process already runs."""

    async def write(self, data: str) -> None:
        self._process.write(data.encode())

    async def read_messages(self) -> AsyncIterator[Frame]:
        try:
            while line := await self._process.output.readline():
                if (frame := parse(line)) is None:
                    # Noise, such as a wrapper script's, or a line that a crash cut short.
                    if line.startswith(b"{"):
                        logger.warning("Skipped a line from Claude Code that is not JSON: %r", line[:200])
                elif not await self._take(frame):
                    yield frame
        finally:
            self._end()

    async def close(self) -> None:
        self._end()

    def is_ready(self) -> bool:
        return not self.ended.done()

    async def end_input(self) -> None:
        """Input stays open for as long as the process lives."""

    def _end(self) -> None:
        self.withdraw_elicitations()
        if not self.ended.done():
            self.ended.set_result(None)

    async def _take(self, frame: Frame) -> bool:
        """Deal with a frame, unless it is the SDK's."""
        match frame:
            case {"type": "control_response", "response": {"request_id": key}} if key in self._requests:
                if not self._requests[key].done():
                    self._requests[key].set_result(frame["response"])
            case {"type": "control_request", "request_id": key, "request": {"subtype": "elicitation"}}:
                self._elicitations[key] = asyncio.create_task(self._elicit(key, frame["request"]))
                self._elicitations[key].add_done_callback(lambda _: self._elicitations.pop(key))
            case {"type": "control_cancel_request", "request_id": key} if key in self._elicitations:
                self._elicitations[key].cancel()
            case {"type": "control_request" | "control_response" | "control_cancel_request"}:
                return False
            case _:
                try:
                    await self._on_frame(frame)
                except Exception:
                    # Hooks stall unless reading goes on.
                    logger.exception("Could not handle a %s frame from Claude Code", frame.get("type"))
        return True

    async def _elicit(self, key: str, request: Frame) -> None:
        answer: Frame = {"action": "cancel"}
        try:
            answer = await self._on_elicitation(request)
        except Exception:
            logger.exception("Could not put an MCP server's question")
        finally:
            response = {"subtype": "success", "request_id": key, "response": answer}
            self.send({"type": "control_response", "response": response})
