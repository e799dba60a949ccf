"""A stock LSP client, as small as can be: what an editor with no Weft plugin sees and can do."""

import itertools
import socket
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self

from weft_ls.protocol.errors import Refused
from weft_ls.relay.connect import receive, send

Json = dict[str, Any]

WARNING = 2
_WEFT_LS = (sys.executable, "-P", "-c", "from weft_ls.relay.main import main; main()")
_CAPABILITIES: Json = {
    "textDocument": {"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": []}}}}
}
_PATIENCE_SECONDS = 60


class Editor:
    """Runs `weft-ls` with one file open."""

    def __init__(self, folder: Path, file: Path, environment: Mapping[str, str]) -> None:
        self.diagnostics: list[Json] = []
        self._folder = folder
        self._file = file
        self._request_ids = itertools.count(1)
        # Unlike pipes, a socket can time out.
        self._socket, servers_end = socket.socketpair()
        with servers_end:
            end = servers_end.fileno()
            self._server = subprocess.Popen(
                _WEFT_LS, cwd=folder, env=environment, stdin=end, stdout=end, start_new_session=True
            )
        self._socket.settimeout(_PATIENCE_SECONDS)
        self._stream = self._socket.makefile("rb")

    def open(self) -> None:
        self._request("initialize", processId=None, rootUri=self._folder.as_uri(), capabilities=_CAPABILITIES)
        send(self._socket, {"method": "initialized", "params": {}})
        text = self._file.read_text()
        document = {"uri": self._file.as_uri(), "languageId": "python", "version": 1, "text": text}
        send(self._socket, {"method": "textDocument/didOpen", "params": {"textDocument": document}})

    def wait_for_warning(self) -> Json:
        while not (warnings := [each for each in self.diagnostics if each["severity"] == WARNING]):
            self._receive()
        return warnings[0]

    def code_actions(self, diagnostic: Json) -> list[Json]:
        cursor = diagnostic["range"]["start"]
        actions = self._request(
            "textDocument/codeAction",
            textDocument={"uri": self._file.as_uri()},
            range={"start": cursor, "end": cursor},
            context={"diagnostics": [diagnostic]},
        )
        return list(actions or [])

    def run(self, action: Json) -> None:
        command = action["command"]
        self._request("workspace/executeCommand", command=command["command"], arguments=command["arguments"])

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._server.terminate()
        self._server.wait()
        self._stream.close()
        self._socket.close()

    def _request(self, method: str, **params: object) -> Any:
        request_id = next(self._request_ids)
        send(self._socket, {"id": request_id, "method": method, "params": params})
        while "method" in (message := self._receive()) or message.get("id") != request_id:
            pass
        if "error" in message:
            raise Refused(message["error"]["message"])
        return message["result"]

    def _receive(self) -> Json:
        message = receive(self._stream)
        if message is None:
            raise Refused("weft-ls ended while the editor was using it.")
        if message.get("method") == "textDocument/publishDiagnostics":
            if message["params"]["uri"] == self._file.as_uri():
                self.diagnostics = message["params"]["diagnostics"]
        elif "method" in message and "id" in message:
            send(self._socket, {"id": message["id"], "result": None})
        return message
