"""One agent process and all that it starts.

An SDK's own launcher would pass on the host's environment and share its terminal's signals.
"""

import asyncio
import contextlib
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Self

from weft_ls.agents.troubles import Troubles, crashed, missing_folder
from weft_ls.protocol import limits
from weft_ls.protocol.agent_ports import AgentError
from weft_ls.protocol.cards import Problem
from weft_ls.system import processes

_STDIN, _STDOUT = 0, 1
_STDERR_TAIL_BYTES = 2000
# An edit's result carries the whole original file.
_LINE_BYTES = 1024 * limits.MEBIBYTE
_DRAIN_SECONDS = 0.5


class Process(asyncio.SubprocessProtocol):
    _transport: asyncio.SubprocessTransport

    def __init__(self) -> None:
        self.output = asyncio.StreamReader(_LINE_BYTES)
        self._stderr = b""
        self._drained = asyncio.Event()
        self._root: processes.ProcessId | None = None
        self._descendants: set[processes.ProcessId] = set()

    @classmethod
    async def start(
        cls,
        command: Sequence[str],
        folder: str,
        environment: Mapping[str, str],
        spawned: Callable[[int], None],
        troubles: Troubles,
    ) -> Self:
        """Raises `AgentError`."""
        if not Path(folder).is_dir():
            raise AgentError(missing_folder(folder))
        shim = [sys.executable, "-I", "-S", str(Path(__file__).with_name("subreaper.py"))]
        try:
            transport, process = await asyncio.get_running_loop().subprocess_exec(
                cls,
                *(shim if sys.platform == "linux" else []),
                *command,
                cwd=folder,
                env=environment,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise AgentError(troubles.not_started(str(error))) from error
        process._root = processes.identify(transport.get_pid())
        try:
            spawned(transport.get_pid())
        except BaseException:
            transport.close()
            raise
        return process

    @property
    def exit_code(self) -> int | None:
        return self._transport.get_returncode()

    @property
    def last_words(self) -> str:
        return self._stderr.decode(errors="replace").strip()

    @property
    def crash(self) -> Problem:
        """What to tell of a process that has gone."""
        return crashed(self.exit_code, self.last_words)

    def write(self, data: bytes) -> None:
        """Dropped once the process has gone, which the end of `output` tells."""
        pipe = self._transport.get_pipe_transport(_STDIN)
        if isinstance(pipe, asyncio.WriteTransport) and not pipe.is_closing():
            pipe.write(data)

    async def note_descendants(self) -> None:
        """If the process crashes, nothing else will connect its children to it."""
        if self._root:
            found = await asyncio.to_thread(processes.descendants, self._root)
            self._descendants = found | set(filter(processes.is_running, self._descendants))

    async def let_exit(self) -> None:
        """Give a process that has closed its output the time to exit with its own status."""
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._drained.wait(), _DRAIN_SECONDS)

    async def wait(self) -> None:
        await self._drained.wait()

    async def end(self) -> None:
        await processes.end_trees(self._descendants | ({self._root} if self._root else set()))
        await self.let_exit()
        self._transport.close()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        assert isinstance(transport, asyncio.SubprocessTransport)
        self._transport = transport

    def pipe_data_received(self, fd: int, data: bytes) -> None:
        if fd == _STDOUT:
            self.output.feed_data(data)
        else:
            self._stderr = (self._stderr + data)[-_STDERR_TAIL_BYTES:]

    def pipe_connection_lost(self, fd: int, exc: Exception | None) -> None:
        if fd == _STDOUT:
            self.output.feed_eof()

    def process_exited(self) -> None:
        # A child that inherited the pipes could keep them open for ever.
        asyncio.get_running_loop().call_later(_DRAIN_SECONDS, self._transport.close)

    def connection_lost(self, exc: Exception | None) -> None:
        self._drained.set()
