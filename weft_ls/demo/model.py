"""A scripted stand-in for the model's API on loopback, so that the real agent runs with no account."""

import contextlib
import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import urlsplit

from weft_ls.demo import messages_api
from weft_ls.demo.dialect import Dialect, Reply, document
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
_OPENING_CHARACTERS = 8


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

    def speak(self, dialect: Dialect) -> None:
        """Serve another API beside Anthropic's, from the same scripts. The latest to serve a path has it."""
        self._server.dialects.insert(0, dialect)

    def script(self, cue: str, *steps: Step) -> Script:
        """A later script with the same cue replaces the earlier."""
        script = Script(cue, *steps)
        self._server.scripts[cue] = script
        return script

    def aside(self, cue: str, *steps: Step) -> Script:
        """A script for the requests that are no part of a conversation, such as that for a card's name."""
        script = self._server.asides[cue] = Script(cue, *steps)
        return script


class _Server(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.scripts: dict[str, Script] = {}
        self.asides: dict[str, Script] = {}
        self.dialects: list[Dialect] = [messages_api]
        self.closing = False

    def script_for(self, dialect: Dialect, request: RequestBody) -> Script | None:
        scripts = dict(self.asides if dialect.is_side_request(request) else self.scripts)
        if not scripts:
            return None
        serving = None
        for text in dialect.typed_texts(request):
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

    def do_GET(self) -> None:
        self._serve(None)

    def do_POST(self) -> None:
        length = int(self.headers.get("Content-Length", 0))
        body = self.rfile.read(length)
        if len(body) == length:
            self._serve(body)

    def log_message(self, format: str, *args: Any) -> None:
        """Silent: the demo narrates for itself."""

    def _serve(self, body: bytes | None) -> None:
        path = urlsplit(self.path).path
        dialect = next((dialect for dialect in self.server.dialects if dialect.serves(path)), None)
        if dialect and (reply := dialect.lookup(path)):
            self._send(reply)
        elif dialect and body:
            self._answer(dialect, json.loads(body), path)
        else:
            self._send(document(messages_api.error_body(404, "The scripted model has no such path."), 404))

    def _answer(self, dialect: Dialect, request: RequestBody, path: str) -> None:
        script = self.server.script_for(dialect, request)
        if script is None:
            self._send(dialect.spell(Say("Done."), request, path))
            return
        headers = {name.lower(): value for name, value in self.headers.items()}
        if step := script.respond(request, dialect.everything_heard(request), headers, self._hung_up):
            self._send(dialect.spell(step, request, path), step if isinstance(step, Say) else None)

    def _hung_up(self) -> bool:
        try:
            return not self.connection.recv(1, socket.MSG_PEEK | socket.MSG_DONTWAIT)
        except BlockingIOError:
            return self.server.closing
        except ConnectionError:
            return True

    def _send(self, reply: Reply, speech: Say | None = None) -> None:
        self.send_response(reply.status)
        for name, value in {
            "Connection": "close",
            "Content-Type": reply.content_type,
            **reply.headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        for chunk in reply.chunks:
            self.wfile.write(chunk)
            if speech and speech.halfway and speech.text[:_OPENING_CHARACTERS].encode() in chunk:
                speech.halfway.hold(self._hung_up)
