"""One client of the host: routes its messages, and pushes changes to it as fast as it reads them."""

import asyncio
import contextlib
import importlib
import logging
from typing import TYPE_CHECKING

from weft_ls.lsp.calls import REQUESTS, Calls
from weft_ls.lsp.wire import Code, Level, Message, RequestId, Wire, member
from weft_ls.protocol.client_ports import Session
from weft_ls.protocol.errors import WeftError
from weft_ls.protocol.messages import FilesChanged
from weft_ls.protocol.operations import BOARD_CHANGED, FILES_CHANGED, THREAD_CHANGED

if TYPE_CHECKING:
    from weft_ls.lsp.language_server import WeftLanguageServer
    from weft_ls.system.parsing import Parser

_LSP_REQUESTS = ("textDocument/", "workspace/", "shutdown")
# Others, Helix among them, only log the error that a command returns.
_EDITORS_THAT_SHOW_ERRORS = ("Neovim", "Visual Studio Code")

logger = logging.getLogger(__name__)


async def load_language_server() -> None:
    """Importing pygls takes a third of a second, which neither the command line nor the loop should pay."""
    await asyncio.to_thread(importlib.import_module, "weft_ls.lsp.language_server")


class Connection:
    """Operations work from the first message. Only a client that initializes gets a language server."""

    def __init__(self, wire: Wire, session: Session, parser: "Parser") -> None:
        self.exit_code: int | None = None
        """What LSP says the server is to exit with, once the client has sent `exit`."""
        self._wire = wire
        self._session = session
        self._parser = parser
        self._calls = Calls(wire, session)
        self._server: WeftLanguageServer | None = None
        self._shut_down = False
        self._ending = asyncio.Event()
        self._farewell = "The connection closed."

    @property
    def busy(self) -> bool:
        return self._calls.busy

    async def run(self) -> None:
        """Serve until the client leaves or `end` is called, then finish the calls in progress."""
        tasks = [asyncio.create_task(self._read_messages()), asyncio.create_task(self._push_changes())]
        for task in tasks:
            task.add_done_callback(self._on_stopped)
        try:
            await self._ending.wait()
        finally:
            for task in tasks:
                task.cancel()
            self._stop_work(self._farewell)
        await self._calls.finish()

    def end(self, reason: str, *, is_routine: bool = False) -> None:
        """End it from our side, telling an editor why, unless it need only reconnect and will."""
        if self._server and not self._ending.is_set() and not (is_routine and self._server.reconnects):
            self._wire.show(Level.WARNING, f"Weft: {reason}")
        self._farewell = reason
        self._ending.set()

    def _on_stopped(self, task: asyncio.Task[None]) -> None:
        if not task.cancelled() and (error := task.exception()):
            logger.error("A connection failed", exc_info=error)
            self.end("The connection failed inside Weft. See `weft host logs`.")
        self._ending.set()

    async def _read_messages(self) -> None:
        while message := await self._wire.read():
            if message.get("method") == "exit":
                self.exit_code = 0 if self._shut_down else 1
                return
            if "id" in message and "method" in message:
                await self._on_request(message["id"], message["method"], message)
            elif not self._shut_down:
                self._on_notice(message)
            # The handler starts before the next message is read, so it sees the text that it was asked
            # about, and a flood from one client leaves the others their turn.
            await asyncio.sleep(0)

    async def _on_request(self, request: RequestId, method: str, message: Message) -> None:
        if self._shut_down:
            self._wire.fail(request, Code.INVALID_REQUEST, "The server was shut down. Send `exit`.")
        elif self._calls.takes(method):
            self._calls.request(request, method, message.get("params"))
        elif method == "initialize":
            await self._initialize(request, message)
        elif self._server is None and method.startswith(_LSP_REQUESTS):
            self._wire.fail(request, Code.NOT_INITIALIZED, f"Send `initialize` before {method[:80]}.")
        elif method == "workspace/executeCommand":
            self._calls.command(request, message.get("params"))
        elif method == "shutdown":
            self._shut_down = True
            self._stop_work("The server was shut down.")
            self._wire.reply(request, None)
        elif self._server and self._server.answers(method):
            self._server.receive(message)
        else:
            self._wire.fail(request, Code.METHOD_NOT_FOUND, f"Weft has no method {method[:80]!r}.")

    def _on_notice(self, message: Message) -> None:
        """A notification, or the response to a request of ours."""
        method = message.get("method")
        if method in REQUESTS:
            self._calls.request(None, message["method"], message.get("params"))
            return
        if method == "$/cancelRequest":
            self._calls.cancel(member(message, "params", "id"))
        if self._server:
            self._server.receive(message)

    async def _initialize(self, request: RequestId, message: Message) -> None:
        if self._server:
            self._wire.fail(request, Code.INVALID_REQUEST, "`initialize` may be sent only once.")
            return
        if self._session.is_spawned:
            text = "Weft started this process, so it cannot join as an editor. Start the editor yourself."
            self._wire.fail(request, Code.INVALID_REQUEST, text)
            return
        await load_language_server()
        from weft_ls.lsp.language_server import WeftLanguageServer

        server = WeftLanguageServer(self._wire, self._session, self._parser)
        server.receive(message)
        if server.is_initialized:
            self._server = server
            self._session.join_as_editor()
            self._calls.editor_commands = dict(server.own_commands)
            self._calls.editor_requests = dict(server.own_requests)
            editor = str(member(message, "params", "clientInfo", "name"))
            self._calls.editor_shows_errors = editor.startswith(_EDITORS_THAT_SHOW_ERRORS)

    async def _push_changes(self) -> None:
        with contextlib.suppress(ConnectionError):
            while True:
                # While the client lags, changes coalesce in the session instead of piling up as bytes.
                await self._wire.drain()
                try:
                    changes = await self._session.changes()
                except WeftError as error:
                    self.end(str(error))
                    return
                if self._shut_down:
                    continue
                if changes.board:
                    self._wire.notify(BOARD_CHANGED.method, changes.board.to_wire())
                if changes.threads:
                    self._wire.notify(THREAD_CHANGED.method, changes.threads.to_wire())
                if changes.files and changes.watches_files:
                    paths = FilesChanged(paths=sorted(map(str, changes.files)))
                    self._wire.notify(FILES_CHANGED.method, paths.to_wire())
                if self._server:
                    self._server.files_changed(changes.files)

    def _stop_work(self, reason: str) -> None:
        self._calls.end_waits(reason)
        if self._server:
            self._server.close()
