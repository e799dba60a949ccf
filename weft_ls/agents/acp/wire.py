"""The JSON-RPC connection to an agent's process."""

import asyncio
import json
from collections.abc import Awaitable, Callable
from typing import Any

from acp.connection import Connection
from acp.exceptions import RequestError

from weft_ls.agents.acp import failures
from weft_ls.agents.acp.calls import Frame
from weft_ls.agents.process import Process
from weft_ls.agents.troubles import Troubles
from weft_ls.protocol.agent_ports import AgentError

_ANSWER_SECONDS = 90.0
_INTERNAL_ERROR = -32603


class Refusal(AgentError):
    """The agent answered with an error."""


def failed(reason: str) -> RequestError:
    """To raise in answer to the agent, which shows it to its model."""
    return RequestError(_INTERNAL_ERROR, reason)


class Wire:
    """Frames stay plain JSON: agents add fields and methods of their own, and bend the schema."""

    def __init__(
        self, process: Process, troubles: Troubles, handle: Callable[[str, Any, bool], Awaitable[Any]]
    ) -> None:
        self._process = process
        self._troubles = troubles
        self._lines = _Lines(process)
        self._connection = Connection(handle, self._lines)
        self.ended = self._lines.ended

    async def request(self, method: str, params: Frame) -> Frame:
        """Raises `AgentError`. Only a prompt may take its time."""
        is_prompt = method == "session/prompt"
        try:
            async with asyncio.timeout(None if is_prompt else _ANSWER_SECONDS):
                return await self._connection.send_request(method, params) or {}
        except TimeoutError:
            raise AgentError(self._troubles.unresponsive()) from None
        except ConnectionError:
            await self._process.let_exit()
            raise AgentError(self._process.crash) from None
        except RequestError as error:
            text, troubles = _words(error), self._troubles
            if is_prompt:
                raise Refusal(failures.of_turn(troubles, error.code, text)) from error
            raise Refusal(
                failures.recognised(troubles, error.code, text) or troubles.refused(text)
            ) from error

    async def notify(self, method: str, params: Frame) -> None:
        if not self.ended.done():
            await self._connection.send_notification(method, params)

    async def close(self) -> None:
        await self._connection.close()


class _Lines:
    def __init__(self, process: Process) -> None:
        self._process = process
        self.ended: asyncio.Future[None] = asyncio.get_running_loop().create_future()

    async def send(self, message: Frame) -> None:
        self._process.write(json.dumps(message).encode() + b"\n")

    async def receive(self) -> Frame | None:
        async for line in self._process.output:
            try:
                message = json.loads(line)
            except ValueError:
                # A wrapper's banner, or a plugin's print.
                continue
            if isinstance(message, dict):
                return message
        await self.close()
        return None

    async def close(self) -> None:
        if not self.ended.done():
            self.ended.set_result(None)


def _words(error: RequestError) -> str:
    details = (
        error.data.get("details") or error.data.get("message") if isinstance(error.data, dict) else error.data
    )
    text = str(error).removeprefix("Internal error: ")
    return f"{text}: {details}" if details else text
