"""The host's life: it accepts clients for as long as something keeps it, then shuts down in order."""

import asyncio
import contextlib
import logging
import os
import time
from collections.abc import Callable
from typing import NoReturn

import weft_ls
from weft_ls.host.greeting import GOODBYE, HELLO, Hello
from weft_ls.host.residence import BACKLOG, Residence
from weft_ls.host.wiring import Workings, open_workings
from weft_ls.lsp.connection import Connection, load_language_server
from weft_ls.lsp.wire import Code, RequestId, Wire
from weft_ls.protocol.client_ports import Client
from weft_ls.protocol.errors import WeftError
from weft_ls.system.peers import peer_pid
from weft_ls.system.store_faults import StoreFault

_CHECK_SECONDS = 1.0
_RESTING_CHECK_SECONDS = 5.0
# By then, the command that started the host has been served.
_READY_FOR_EDITORS_SECONDS = 3.0
_HELLO_SECONDS = 10.0
_LAST_REPLIES_SECONDS = 5.0

_STOPPED = "The host was stopped. Restart the language server, or run any `weft` command, to start it again."
_REPLACED = "The host made way for a newer version. Restart the language server to reconnect."
_MOVED = "The repository was moved or deleted, so its host stopped."

logger = logging.getLogger(__name__)


class Host:
    """Implements `HostControl`."""

    _workings: Workings

    def __init__(self, residence: Residence, *, in_process: bool) -> None:
        self._residence = residence
        self._in_process = in_process
        self._has_own_editor = in_process
        self._visits: dict[asyncio.Task[None], Wire] = {}
        self._connections: set[Connection] = set()
        self._outdated = False
        self._stop_reason: str | None = None
        self._wake = asyncio.Event()
        self._idle_since: float | None = None
        self._first_client_due = 0.0

    @property
    def clients(self) -> int:
        return len(self._connections)

    def request_stop(self, reason: str = _STOPPED) -> None:
        self._stop_reason = self._stop_reason or reason
        self._wake.set()

    def own_editor_left(self) -> None:
        self._has_own_editor = False
        self._wake.set()

    async def run(self, on_started: Callable[[], None]) -> None:
        """Raises `WeftError` if the board cannot be opened."""
        self._workings = await open_workings(self._residence.repository, self)
        preparing = asyncio.create_task(_prepare_for_editors())
        try:
            server = await self._accept_clients()
            if not self._in_process:
                self._first_client_due = time.monotonic() + _HELLO_SECONDS
            on_started()
            while (reason := self._reason_to_stop()) is None:
                if not self._residence.socket_is_in_place:
                    logger.warning("The socket was removed; binding it again")
                    server.close()
                    self._residence.listen()
                    server = await self._accept_clients()
                self._wake.clear()
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(self._wake.wait(), self._seconds_to_next_check())
            # No await lies between the decision and this, so no client is welcomed and then dropped.
            self.request_stop(reason)
            logger.info("Stopping. %s", reason)
            self._residence.withdraw()
            server.close()
            await self._end_visits(reason)
            if self._workings.fault:
                await self._abandon()
        finally:
            preparing.cancel()
            with contextlib.suppress(StoreFault):
                await self._workings.close()
        if self._workings.fault:
            await self._abandon()
        # Last, so that a client that asked for the stop can take the closing to mean that it is done.
        await asyncio.gather(*(wire.close() for wire in self._visits.values()))

    async def _abandon(self) -> NoReturn:
        """Nothing can be stored, so nothing can be put in order. The next host recovers, as from a crash."""
        try:
            await self._workings.end_processes()
            async with asyncio.timeout(_LAST_REPLIES_SECONDS):
                await asyncio.gather(*(wire.close() for wire in self._visits.values()))
                while self._has_own_editor:
                    self._wake.clear()
                    await self._wake.wait()
        finally:
            os._exit(1)

    def _reason_to_stop(self) -> str | None:
        if self._stop_reason:
            return self._stop_reason
        if not self._residence.repository_is_in_place:
            return _MOVED
        if self._outdated and self._can_make_way():
            return _REPLACED
        now = time.monotonic()
        has_work = self._workings.busy or self._workings.on_call
        if self._visits or self._has_own_editor or has_work or now < self._first_client_due:
            self._idle_since = None
            return None
        self._idle_since = self._idle_since or now
        linger = 0 if self._in_process else self._workings.idle_seconds
        return "Nothing keeps the host." if now - self._idle_since >= linger else None

    def _seconds_to_next_check(self) -> float:
        """Waking is most of what an idle host costs."""
        is_kept = self._idle_since is None and not (self._outdated or self._first_client_due)
        return _RESTING_CHECK_SECONDS if is_kept and not self._workings.busy else _CHECK_SECONDS

    def _can_make_way(self) -> bool:
        in_a_call = any(connection.busy for connection in self._connections)
        return not (self._has_own_editor or self._workings.busy or in_a_call)

    async def _accept_clients(self) -> asyncio.Server:
        return await asyncio.start_unix_server(
            self._on_client, sock=self._residence.listener, backlog=BACKLOG
        )

    def _on_client(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        wire = Wire(reader, writer)
        wire.masker = self._workings.masker
        pid = peer_pid(writer.get_extra_info("socket"))
        self._visits[asyncio.create_task(self._visit(wire, pid))] = wire

    async def _visit(self, wire: Wire, pid: int | None) -> None:
        try:
            if greeted := await _read_hello(wire):
                await self._serve(wire, pid, *greeted)
        except Exception:
            logger.exception("A connection failed")
        if self._stop_reason is None:
            await wire.close()
            self._visits = {task: other for task, other in self._visits.items() if other is not wire}
            self._wake.set()

    async def _serve(self, wire: Wire, pid: int | None, request: RequestId, hello: Hello) -> None:
        client = Client(hello.folder, hello.environment)
        owner = self._workings.owner_of(pid, client)
        self._outdated |= owner is None and hello.can_start and hello.is_newer_than(weft_ls.__version__)
        if self._outdated:
            self._wake.set()
        if fault := self._workings.fault:
            wire.fail(request, fault.code, str(fault))
            return
        if reason := self._reason_to_stop():
            self.request_stop(reason)
            wire.reply(request, {"accepted": False, "version": weft_ls.__version__})
            return
        try:
            session = self._workings.attach(client, owner)
        except WeftError as error:
            wire.fail(request, error.code, str(error))
            return
        self._first_client_due = 0.0
        wire.reply(request, {"accepted": True, "version": weft_ls.__version__})
        connection = Connection(wire, session, self._workings.parser)
        self._connections.add(connection)
        try:
            await connection.run()
        finally:
            self._connections.discard(connection)
            session.close()
        if connection.exit_code is not None:
            wire.notify(GOODBYE, {"code": connection.exit_code})

    async def _end_visits(self, reason: str) -> None:
        for connection in self._connections:
            connection.end(reason, is_routine=reason in (_STOPPED, _REPLACED))
        if self._connections:
            await asyncio.wait(self._visits, timeout=_LAST_REPLIES_SECONDS)
        for visit in self._visits:
            visit.cancel()
        await asyncio.gather(*self._visits, return_exceptions=True)


async def _prepare_for_editors() -> None:
    await asyncio.sleep(_READY_FOR_EDITORS_SECONDS)
    await load_language_server()


async def _read_hello(wire: Wire) -> tuple[RequestId, Hello] | None:
    try:
        message = await asyncio.wait_for(wire.read(), _HELLO_SECONDS)
    except TimeoutError:
        return None
    if message is None:
        return None
    request = message.get("id")
    if request is None or message.get("method") != HELLO:
        wire.fail(request, Code.INVALID_REQUEST, "This socket is private to Weft. Connect through `weft-ls`.")
        return None
    try:
        return request, Hello.from_wire(message.get("params"))
    except ValueError as error:
        wire.fail(request, Code.INVALID_PARAMS, f"The host cannot read this client's greeting: {error}.")
        return None
