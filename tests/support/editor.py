"""An editor with no plugin: a synchronous LSP client that runs the real `weft-ls`."""

import contextlib
import itertools
import json
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Self
from urllib.parse import unquote

from weft_ls.relay.connect import frame, receive

WEFT_LS = str(Path(sys.executable).with_name("weft-ls"))
TIMEOUT = 60.0
WARNING, INFORMATION, HINT = 2, 3, 4

Json = dict[str, Any]
Place = tuple[int, int]
"""A line and a character, both from 0."""


class ResponseError(Exception):
    def __init__(self, error: Json) -> None:
        super().__init__(error["message"])
        self.code: int = error["code"]


class Editor:
    """Paths may be relative to `folder`. Every wait is for a message, and fails after a timeout."""

    def __init__(
        self,
        folder: Path,
        environment: Mapping[str, str],
        *,
        in_process: bool = False,
        encoding: str = "utf-16",
        initialize: bool = True,
    ) -> None:
        self.folder = folder
        self.encoding = encoding
        self.messages: list[Json] = []
        """All that the server has sent, in order."""
        self.capabilities: Json = {}
        self._command = [WEFT_LS, "--stdio", *(["--in-process"] if in_process else [])]
        self._environment = dict(environment)
        self._initialize = initialize
        self._diagnostics: dict[str, list[Json]] = {}
        self._numbers = itertools.count(1)
        self._arrived = threading.Condition()
        self._writing = threading.Lock()
        self._ended = False

    def __enter__(self) -> Self:
        self._stderr = tempfile.TemporaryFile()
        self.process = subprocess.Popen(
            self._command,
            cwd=self.folder,
            env=self._environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._stderr,
        )
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()
        try:
            if self._initialize:
                self.initialize()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        """Leave as a closed window does, and stop a host that runs in the process."""
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.close()
        self._reader.join(TIMEOUT)
        self.process.terminate()
        try:
            self.process.wait(TIMEOUT)
        finally:
            self.process.kill()
            self.process.stdout.close()
            self._stderr.close()

    @property
    def stderr(self) -> str:
        self._stderr.seek(0)
        return self._stderr.read().decode()

    def initialize(self, **params: Any) -> None:
        capabilities = {
            "general": {"positionEncodings": [self.encoding]},
            "workspace": {"codeLens": {"refreshSupport": True}},
        }
        defaults = {"processId": None, "rootUri": self.folder.as_uri(), "capabilities": capabilities}
        self.capabilities = self.request("initialize", defaults | params)["capabilities"]
        self.notify("initialized", {})

    def quit(self) -> None:
        """Say `shutdown` and `exit`, and wait for the server's output to close."""
        self.request("shutdown")
        self.notify("exit")
        self._wait(lambda: self._ended or None, "the end of the output")

    def request(self, method: str, params: object = None) -> Any:
        """The result. Raises `ResponseError`."""
        return self.result(self.begin(method, params))

    def begin(self, method: str, params: object = None) -> int:
        number = next(self._numbers)
        self._send({"id": number, "method": method}, params)
        return number

    def result(self, number: int | str) -> Any:
        reply = self.wait_for_message(lambda message: message.get("id") == number and "method" not in message)
        if "error" in reply:
            raise ResponseError(reply["error"])
        return reply["result"]

    def notify(self, method: str, params: object = None) -> None:
        self._send({"method": method}, params)

    def write(self, data: bytes) -> None:
        with self._writing:
            self.process.stdin.write(data)
            self.process.stdin.flush()

    def uri(self, path: str | Path) -> str:
        return (self.folder / path).as_uri()

    def open(self, path: str | Path, text: str | None = None) -> None:
        text = (self.folder / path).read_bytes().decode() if text is None else text
        document = {"uri": self.uri(path), "languageId": "python", "version": 0, "text": text}
        self.notify("textDocument/didOpen", {"textDocument": document})

    def change(
        self, path: str | Path, text: str, start: Place | None = None, end: Place | None = None
    ) -> None:
        """Replace the whole buffer, or insert at `start`, or replace from `start` to `end`."""
        change = {"text": text} | ({"range": _range(start, end or start)} if start else {})
        document = {"uri": self.uri(path), "version": next(self._numbers)}
        self.notify("textDocument/didChange", {"textDocument": document, "contentChanges": [change]})

    def save(self, path: str | Path, content: str | bytes) -> None:
        """Write the file, as the editor would its buffer, and say so."""
        (self.folder / path).write_bytes(content if isinstance(content, bytes) else content.encode())
        self.notify("textDocument/didSave", {"textDocument": {"uri": self.uri(path)}})

    def sync(self) -> None:
        """Returns once the server has taken in all that was sent."""
        self.request("weft/hostStatus")

    def close(self, path: str | Path) -> None:
        self.notify("textDocument/didClose", {"textDocument": {"uri": self.uri(path)}})

    def code_actions(
        self,
        path: str | Path,
        line: int | Place,
        end: Place | None = None,
        diagnostics: list[Json] | None = None,
    ) -> list[Json]:
        start = (line, 0) if isinstance(line, int) else line
        params = {"range": _range(start, end or start), "context": {"diagnostics": diagnostics or []}}
        return self.request("textDocument/codeAction", {"textDocument": {"uri": self.uri(path)}, **params})

    def execute(self, action: Json) -> Any:
        """Run the command of a code action or a lens."""
        command = {name: action["command"][name] for name in ("command", "arguments")}
        return self.request("workspace/executeCommand", command)

    def hover(self, path: str | Path, line: int, character: int = 0) -> str | None:
        params = {"textDocument": {"uri": self.uri(path)}, "position": {"line": line, "character": character}}
        found = self.request("textDocument/hover", params)
        return found and found["contents"]["value"]

    def lenses(self, path: str | Path) -> list[Json]:
        return self.request("textDocument/codeLens", {"textDocument": {"uri": self.uri(path)}})

    def wait_for_diagnostics(
        self, path: str | Path, predicate: Callable[[list[Json]], object] = bool
    ) -> list[Json]:
        """The file's current diagnostics, once they satisfy the predicate."""

        def current() -> list[Json] | None:
            diagnostics = self._diagnostics.get(unquote(self.uri(path)), [])
            return diagnostics if predicate(diagnostics) else None

        return self._wait(current, f"diagnostics of {path}")

    def wait_for_notification(
        self, method: str, predicate: Callable[[Json], object] = lambda _: True
    ) -> Json:
        """The params of the first such notification, which may have come already."""
        found = self.wait_for_message(
            lambda each: each.get("method") == method and predicate(each.get("params"))
        )
        return found.get("params")

    def wait_for_message(self, predicate: Callable[[Json], object], since: int = 0) -> Json:
        return self._wait(lambda: next(filter(predicate, self.messages[since:]), None), "a message")

    def _wait(self, look: Callable[[], Any], what: str) -> Any:
        with self._arrived:
            self._arrived.wait_for(lambda: look() is not None or self._ended, TIMEOUT)
            if (found := look()) is None:
                cause = "weft-ls ended" if self._ended else "Timed out"
                raise AssertionError(f"{cause} before {what}. {self.stderr}{str(self.messages[-5:])[:4000]}")
            return found

    def _send(self, message: Json, params: object) -> None:
        message = {"jsonrpc": "2.0", **message} | ({} if params is None else {"params": params})
        self.write(frame(json.dumps(message).encode()))

    def _read(self) -> None:
        while message := receive(self.process.stdout):
            with self._arrived:
                self.messages.append(message)
                if message.get("method") == "textDocument/publishDiagnostics":
                    self._diagnostics[unquote(message["params"]["uri"])] = message["params"]["diagnostics"]
                self._arrived.notify_all()
            if "method" in message and "id" in message:
                with contextlib.suppress(BrokenPipeError, ValueError):  # The editor is leaving.
                    self._send({"id": message["id"], "result": None}, None)
        with self._arrived:
            self._ended = True
            self._arrived.notify_all()


def _range(start: Place, end: Place) -> Json:
    return {
        "start": {"line": start[0], "character": start[1]},
        "end": {"line": end[0], "character": end[1]},
    }
