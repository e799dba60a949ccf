"""A scripted stand-in for the model's API on loopback, so that the real agent runs with no account."""

import contextlib
import json
import socket
import threading
from collections.abc import Mapping
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import urlsplit

from weft_ls.demo import messages_api
from weft_ls.demo.script import Script
from weft_ls.demo.steps import Fail, Pause, RequestBody, Say, Step, Use, UseAll, bash, edit, read, write

__all__ = [
    "Fail",
    "Pause",
    "Say",
    "Script",
    "ScriptedModel",
    "Step",
    "Use",
    "UseAll",
    "bash",
    "edit",
    "read",
    "write",
]

_SHUTDOWN_POLL_SECONDS = 0.02


class ScriptedModel:
    """Serves each conversation from the script whose cue is in the latest user text that holds any cue."""

    def __init__(self) -> None:
        self._server = _Server()
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self) -> Self:
        serve = self._server.serve_forever
        threading.Thread(target=serve, args=[_SHUTDOWN_POLL_SECONDS], daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.closing = True
        self._server.shutdown()
        self._server.server_close()

    def script(self, cue: str, *steps: Step) -> Script:
        """A later script with the same cue replaces the earlier."""
        script = Script(cue, *steps)
        self._server.scripts[cue] = script
        return script


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.scripts: dict[str, Script] = {}
        self.closing = False

    def script_for(self, request: RequestBody) -> Script | None:
        if messages_api.is_side_request(request):
            return None
        scripts = dict(self.scripts)
        serving = None
        for text in messages_api.typed_texts(request):
            cues = [cue for cue in scripts if cue in text]
            # "card 1" is in "card 10" too.
            cues = [cue for cue in cues if not any(cue != other and cue in other for other in cues)]
            if cues and serving not in cues:
                serving = min(cues, key=text.index)
        return None if serving is None else scripts[serving]


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    disable_nagle_algorithm = True

    def handle(self) -> None:
        # An interrupted or killed agent drops its connection at any point.
        with contextlib.suppress(ConnectionError):
            super().handle()

    def do_POST(self) -> None:
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        if len(body) < length:
            return
        match urlsplit(self.path).path:
            case "/v1/messages":
                self._answer(json.loads(body))
            case "/v1/messages/count_tokens":
                self._send_json(200, {"input_tokens": messages_api.INPUT_TOKENS}, {})
            case _:
                self._send_json(404, messages_api.error_body(404, "The scripted model has no such path."), {})

    def log_message(self, format: str, *args: Any) -> None:
        """Silent: the demo narrates for itself."""

    def _answer(self, request: RequestBody) -> None:
        script = self.server.script_for(request)
        step = script.respond(request, self._hung_up) if script else Say("Done.")
        if step is None:
            return
        if isinstance(step, Fail):
            self._send_json(step.status, messages_api.error_body(step.status, step.message), step.headers)
            return
        message = messages_api.whole_message(step, request["model"])
        if not request.get("stream"):
            self._send_json(200, message, {})
            return
        self._send_head(200, {"Content-Type": "text/event-stream"})
        for event in messages_api.stream_events(message):
            self.wfile.write(f"event: {event['type']}\ndata: {json.dumps(event)}\n\n".encode())

    def _hung_up(self) -> bool:
        try:
            return not self.connection.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
        except BlockingIOError:
            return self.server.closing
        except ConnectionError:
            return True

    def _send_json(self, status: int, document: dict[str, Any], headers: Mapping[str, str]) -> None:
        body = json.dumps(document).encode()
        self._send_head(
            status, {"Content-Type": "application/json", "Content-Length": str(len(body)), **headers}
        )
        self.wfile.write(body)

    def _send_head(self, status: int, headers: Mapping[str, str]) -> None:
        self.send_response(status)
        for name, value in {"Connection": "close", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
