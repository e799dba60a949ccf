"""JSON-RPC with the app server, one message a line."""

import asyncio
import contextlib
import itertools
import json
import logging
from collections.abc import Awaitable, Callable
from typing import Any

import orjson

from weft_ls.agents.codex.problems import TROUBLES
from weft_ls.agents.process import Process
from weft_ls.protocol.agent_ports import AgentError
from weft_ls.system.background import Background

Json = dict[str, Any]

_ANSWER_SECONDS = 90.0
_UNANSWERED = {"code": -32601, "message": "Weft has no answer to this request."}

logger = logging.getLogger(__name__)


class Refusal(AgentError):
    """The app server answered with an error."""

    def __init__(self, reason: str) -> None:
        super().__init__(TROUBLES.refused(reason))
        self.reason = reason


class Connection:
    def __init__(self, process: Process) -> None:
        self._process = process
        self._ids = itertools.count()
        self._awaited: dict[int, asyncio.Future[Json | None]] = {}
        self._answering: dict[int | str, asyncio.Task[None]] = {}
        self._answers = Background()
        self._ended = False

    async def request(self, method: str, **params: Any) -> Json:
        """Raises `AgentError`."""
        key = next(self._ids)
        self._awaited[key] = asyncio.get_running_loop().create_future()
        try:
            self._send({"id": key, "method": method, "params": params})
            async with asyncio.timeout(_ANSWER_SECONDS):
                response = None if self._ended else await self._awaited[key]
        except TimeoutError:
            raise AgentError(TROUBLES.unresponsive()) from None
        finally:
            del self._awaited[key]
        if response is None:
            raise AgentError(self._process.crash)
        if "error" in response:
            raise Refusal(str(response["error"].get("message")))
        return dict(response["result"])

    async def attempt(self, method: str, **params: Any) -> Json | None:
        """A request that may come too late, as for a turn that has just ended."""
        try:
            return await self.request(method, **params)
        except AgentError as error:
            logger.info("Codex did not take %s: %s", method, error)
            return None

    def notify(self, method: str) -> None:
        self._send({"method": method})

    async def read(
        self, observe: Callable[[str, Json], None], answer: Callable[[str, Json], Awaitable[Json | None]]
    ) -> None:
        """Until the output ends. A request is answered aside, and cancelled if the server withdraws it."""
        try:
            while line := await self._process.output.readline():
                # Anything but a message is noise, such as a wrapper script's.
                with contextlib.suppress(orjson.JSONDecodeError):
                    self._take(orjson.loads(line), observe, answer)
            await self._process.let_exit()
        finally:
            self._ended = True
            for response in self._awaited.values():
                if not response.done():
                    response.set_result(None)

    async def drop_requests(self) -> None:
        """The server takes the error that each gets for a no."""
        await self._answers.cancel()

    def _take(
        self,
        message: Any,
        observe: Callable[[str, Json], None],
        answer: Callable[[str, Json], Awaitable[Json | None]],
    ) -> None:
        match message:
            case {"id": key, "method": str(method)}:
                answering = answer(method, message.get("params") or {})
                self._answering[key] = self._answers.start(self._answer(key, answering))
            case {"method": "serverRequest/resolved", "params": {"requestId": key}}:
                if withdrawn := self._answering.pop(key, None):
                    withdrawn.cancel()
            case {"method": str(method)}:
                try:
                    observe(method, message.get("params") or {})
                except Exception:
                    # The end of the turn must still be read.
                    logger.exception("Could not handle %s from Codex", method)
            case {"id": int(key)} if key in self._awaited and not self._awaited[key].done():
                self._awaited[key].set_result(dict(message))

    async def _answer(self, key: int | str, answering: Awaitable[Json | None]) -> None:
        result = None
        try:
            result = await answering
        finally:
            if self._answering.pop(key, None):
                self._send({"id": key, **({"error": _UNANSWERED} if result is None else {"result": result})})

    def _send(self, message: Json) -> None:
        # Rust takes no half of a surrogate pair, which a file name or a pasted text may hold.
        self._process.write(json.dumps(message, ensure_ascii=False).encode(errors="replace") + b"\n")
