"""Runs one connection's operations, whether they come as `weft/…` requests or as LSP commands."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from pydantic import ValidationError

from weft_ls.lsp.wire import Code, Level, RequestId, Wire, member
from weft_ls.protocol.base import Model, explain
from weft_ls.protocol.client_ports import Session
from weft_ls.protocol.errors import Misuse, WeftError
from weft_ls.protocol.operations import CREATE_CARD, OPERATIONS, WAIT

REQUESTS = {method: operation for method, operation in OPERATIONS.items() if operation.callers != "agents"}
COMMANDS = {operation.command: operation for operation in REQUESTS.values() if operation.public}

Handler = Callable[[object], Awaitable[Any]]
Params = TypeVar("Params", bound=Model)

logger = logging.getLogger(__name__)


class Calls:
    """Each call runs as its own task, so that a long one delays no other.

    Only a wait is ever cancelled. Anything else may be halfway through changing the board, so it
    runs to its end and is answered as usual, which LSP allows.
    """

    def __init__(self, wire: Wire, session: Session) -> None:
        self.editor_shows_errors = False
        self.editor_commands: dict[str, Handler] = {}
        """Those that are no operation, since they are about this editor alone; like `editor_requests`."""
        self.editor_requests: dict[str, Handler] = {}
        self._wire = wire
        self._session = session
        self._running: set[asyncio.Task[None]] = set()
        self._waits: dict[asyncio.Task[None], RequestId | None] = {}

    @property
    def busy(self) -> bool:
        return bool(self._running)

    def takes(self, method: str) -> bool:
        return method in REQUESTS or method in self.editor_requests

    def request(self, request: RequestId | None, method: str, params: object) -> None:
        self._start(request, method, params, is_command=False)

    def command(self, request: RequestId, params: object) -> None:
        name, arguments = member(params, "command"), member(params, "arguments") or [None]
        if not isinstance(name, str) or not (name in COMMANDS or name in self.editor_commands):
            text = f"Unknown command {str(name)[:80]!r}. The server's capabilities list its commands."
            self._refuse(request, Code.INVALID_PARAMS, text, is_command=True)
        elif not isinstance(arguments, list) or len(arguments) > 1:
            self._refuse(request, Code.INVALID_PARAMS, f"{name} takes one object argument.", is_command=True)
        else:
            method = COMMANDS[name].method if name in COMMANDS else name
            self._start(request, method, arguments[0], is_command=True)

    def cancel(self, request: object) -> None:
        for task, waiting in list(self._waits.items()):
            if waiting == request:
                self._end_wait(task, "The request was cancelled.")

    def end_waits(self, reason: str) -> None:
        for task in list(self._waits):
            self._end_wait(task, reason)

    async def finish(self) -> None:
        """Wait for the calls in progress. Cancelling this cancels them."""
        await asyncio.gather(*self._running, return_exceptions=True)

    def _start(self, request: RequestId | None, method: str, params: object, *, is_command: bool) -> None:
        # Lua has one empty table, and Neovim sends it as a list.
        params = {} if params is None or params == [] else params
        task = asyncio.create_task(self._run(request, method, params, is_command))
        self._running.add(task)
        task.add_done_callback(self._running.discard)
        if method == WAIT.method:
            self._waits[task] = request
            task.add_done_callback(lambda _: self._waits.pop(task, None))

    async def _run(self, request: RequestId | None, method: str, params: object, is_command: bool) -> None:
        own = (self.editor_commands if is_command else self.editor_requests).get(method)
        try:
            result = await (own(params) if own else self._session.call(method, params))
        except WeftError as error:
            self._refuse(request, error.code, str(error), is_command=is_command)
        except Exception as error:
            logger.exception("%s failed", method)
            text = f"{method} failed inside Weft ({type(error).__name__}). See `weft host logs`."
            self._refuse(request, Code.INTERNAL_ERROR, text, is_command=is_command)
        else:
            if is_command and method == CREATE_CARD.method:
                # An editor with no plugin has no board on which the card would appear.
                self._wire.show(Level.INFO, f"Weft: created #{result['id']} {result['title']}")
            if request is not None:
                self._wire.reply(request, result)

    def _refuse(self, request: RequestId | None, code: int, text: str, *, is_command: bool) -> None:
        if request is None or (is_command and not self.editor_shows_errors):
            self._wire.show(Level.ERROR, f"Weft: {text}")
        if request is not None:
            self._wire.fail(request, code, text)

    def _end_wait(self, task: asyncio.Task[None], reason: str) -> None:
        request = self._waits.pop(task)
        if task.cancel() and request is not None:
            self._wire.fail(request, Code.CANCELLED, reason)


def read_params(model: type[Params], name: str, params: object) -> Params:
    try:
        return model.model_validate(params)
    except ValidationError as error:
        raise Misuse(f"Bad parameters for {name}: {explain(error)}.") from None
