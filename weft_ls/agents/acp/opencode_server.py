"""The HTTP server inside OpenCode's process, for what its ACP side lacks.

Over ACP it reports the tokens of a turn's last response alone, drops an error's status, and sits out a rate
limit of hours in silence.
"""

import asyncio
import base64
import contextlib
import json
import secrets
import socket
import time
from collections import deque
from collections.abc import Callable
from datetime import datetime

from weft_ls.agents.acp import failures
from weft_ls.agents.acp.calls import Frame
from weft_ls.agents.troubles import Troubles
from weft_ls.protocol import limits
from weft_ls.protocol.cards import Problem

_HOST = "127.0.0.1"
_USER = "opencode"
_LINE_BYTES = 64 * limits.MEBIBYTE
_PATIENCE_SECONDS = 5.0
_LONGEST_RETRY_SECONDS = 120


class Server:
    def __init__(self, troubles: Troubles) -> None:
        with socket.create_server((_HOST, 0)) as probe:
            self._port = probe.getsockname()[1]
        self._password = secrets.token_hex(16)
        self.arguments = ["--hostname", _HOST, "--port", str(self._port)]
        self.variables = {"OPENCODE_SERVER_USERNAME": _USER, "OPENCODE_SERVER_PASSWORD": self._password}
        self._troubles = troubles
        self._models: dict[str, str] = {}
        """By session, since a subagent has its own."""
        self._counted: deque[str] = deque(maxlen=64)
        self._awaited: dict[str, asyncio.Event] = {}

    async def follow(self, session: str, hear: Callable[[Frame | Problem], None]) -> None:
        reader, writer = await self._request("GET /event")
        with contextlib.closing(writer), contextlib.suppress(ConnectionError):
            async for line in reader:
                if line.startswith(b"data: ") and line.endswith(b"\n"):
                    event = json.loads(line.removeprefix(b"data: "))
                    if news := self._news_in(event["type"], event.get("properties") or {}, session):
                        hear(news)

    async def move(self, session: str, folder: str) -> None:
        """Raises `OSError`."""
        body = json.dumps({"sessionID": session, "destination": {"directory": folder}, "moveChanges": False})
        reader, writer = await self._request("POST /experimental/control-plane/move-session", body)
        with contextlib.closing(writer):
            status = (await reader.readline()).decode(errors="replace").strip().partition(" ")[2]
        if not status.startswith("2"):
            raise OSError(f"OpenCode answered {status}")

    async def recorded(self, text: str) -> None:
        """Returns once a message that is about to be sent is in the session."""
        arrived = self._awaited.setdefault(text, asyncio.Event())
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(arrived.wait(), _PATIENCE_SECONDS)
        self._awaited.pop(text, None)

    async def _request(self, line: str, body: str = "") -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
        """In HTTP/1.0, so that an endless response comes as plain lines."""
        reader, writer = await asyncio.open_connection(_HOST, self._port, limit=_LINE_BYTES)
        login = base64.b64encode(f"{_USER}:{self._password}".encode()).decode()
        head = [f"{line} HTTP/1.0", f"Host: {_HOST}", f"Authorization: Basic {login}"]
        head += ["Content-Type: application/json", f"Content-Length: {len(body)}"]
        writer.write("\r\n".join([*head, "", body]).encode())
        return reader, writer

    def _news_in(self, sort: str, event: Frame, session: str) -> Frame | Problem | None:
        is_own = event.get("sessionID") == session
        match sort, event:
            case "server.connected", _:
                return {"sessionUpdate": "message_usage", "usage": {}}
            case "message.updated", {"info": {"sessionID": of, "providerID": provider, "modelID": model}}:
                self._models[of] = f"{provider}/{model}"
            case "message.part.updated", {"part": {"type": "text", "text": text}} if text in self._awaited:
                self._awaited[text].set()
            case "message.part.updated", {"part": {"type": "step-finish", "id": step} as part}:
                if step not in self._counted:
                    self._counted.append(step)
                    model = self._models.get(part["sessionID"])
                    return {"sessionUpdate": "message_usage", "usage": _usage(part), "model": model}
            case "session.error", {"error": {"data": {"statusCode": status, "message": text}}} if is_own:
                return failures.of_turn(self._troubles, status, text)
            case "session.status", {"status": {"type": "retry", "message": text, "next": due}}:
                if due / 1000 - time.time() < _LONGEST_RETRY_SECONDS:
                    return {"sessionUpdate": "retrying", "text": text}
                moment = datetime.fromtimestamp(due / 1000).astimezone().isoformat(timespec="seconds")
                return failures.of_turn(self._troubles, 429, text).model_copy(update={"resets_at": moment})
        return None


def _usage(step: Frame) -> Frame:
    tokens, cache = step["tokens"], step["tokens"]["cache"]
    return {
        "inputTokens": tokens["input"] + cache["read"] + cache["write"],
        "outputTokens": tokens["output"] + tokens["reasoning"],
        "cacheReadTokens": cache["read"],
        "cost": step.get("cost"),
    }
