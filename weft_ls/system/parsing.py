"""Symbols for the host. Parsers hold the GIL, so whatever would stall the loop goes to a worker process.

The worker is this module, run as a program. It answers pickled requests from its standard input, and exits
when that closes, which the kernel sees to even if the host is killed.
"""

import asyncio
import contextlib
import logging
import pickle
import signal
import struct
import sys
from collections import deque
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from weft_ls.symbols import Outline, merge
from weft_ls.symbols.changes import touched_between, touched_without_parsing
from weft_ls.symbols.reading import build_outline, nearest_version, quick_outline, recent_outlines

_LENGTH = struct.Struct("!Q")
_ATTEMPTS = 2
_REMEMBERED_TIMEOUTS = 16

_Answer = TypeVar("_Answer")

_log = logging.getLogger(__name__)


class Parser:
    """Answers as `weft_ls.symbols` does, but with the whole file for a text that defeats the worker."""

    def __init__(self, *, idle_seconds: float = 120.0, deadline_seconds: float = 30.0) -> None:
        self._idle_seconds = idle_seconds
        self._deadline_seconds = deadline_seconds
        self._worker: asyncio.subprocess.Process | None = None
        self._turn = asyncio.Lock()
        self._requests: set[asyncio.Task[Any]] = set()
        self._idle_watch: asyncio.Task[None] | None = None
        self._timed_out: deque[int] = deque(maxlen=_REMEMBERED_TIMEOUTS)
        self._closed = False

    @property
    def worker_pid(self) -> int | None:
        return self._worker.pid if self._worker and self._worker.returncode is None else None

    async def touched(self, path: str, before: str, after: str) -> frozenset[str]:
        evident = touched_without_parsing(path, before, after)
        if evident is not None:
            return evident
        return touched_between(await self.outline(path, before), await self.outline(path, after))

    async def outline(self, path: str, text: str) -> Outline:
        found = quick_outline(path, text)
        if found is not None:
            return found
        return await self._to_the_end(self._outline_in_turn(path, text))

    async def merge(self, path: str, base: str, ours: str, theirs: str) -> str | None:
        """None is a real conflict, or texts that defeat the worker."""
        return await self._to_the_end(self._merge_in_turn(path, base, ours, theirs))

    async def close(self) -> None:
        """End the worker for good. Whatever still needs it is answered with the whole file."""
        self._closed = True
        self._kill_worker()
        await asyncio.gather(*self._requests, return_exceptions=True)
        async with self._turn:
            self._cancel_idle_watch()
            await self._end_worker()

    async def _to_the_end(self, work: Coroutine[None, None, _Answer]) -> _Answer:
        request = asyncio.create_task(work)
        self._requests.add(request)
        request.add_done_callback(self._requests.discard)
        # A caller that gave up halfway would leave its answer in the pipe for the next one to read.
        return await asyncio.shield(request)

    async def _outline_in_turn(self, path: str, text: str) -> Outline:
        async with self._turn:
            # The request ahead may have been for this text, or for one close to it.
            found = quick_outline(path, text)
            if found is not None:
                return found
            found = await self._in_worker(hash(text), build_outline, path, text, nearest_version(path, text))
            if found is None:
                return Outline()
            recent_outlines.put(path, text, found)
            return found

    async def _merge_in_turn(self, path: str, *texts: str) -> str | None:
        async with self._turn:
            return await self._in_worker(hash(texts), merge, path, *texts)

    async def _in_worker(
        self, key: int, function: Callable[..., _Answer], path: str, *arguments: object
    ) -> _Answer | None:
        request = pickle.dumps((function, path, *arguments))
        self._cancel_idle_watch()
        try:
            for _ in range(_ATTEMPTS):
                if self._closed or key in self._timed_out:
                    break
                try:
                    answer: _Answer = pickle.loads(await self._exchange(request))
                except (OSError, asyncio.IncompleteReadError) as error:
                    status = await self._end_worker()
                    if status == -signal.SIGALRM:
                        self._timed_out.append(key)
                    if not self._closed:
                        _log.warning(
                            "The parser's worker ended with status %s on %r: %s", status, path, error
                        )
                else:
                    return answer
            return None
        finally:
            if self._worker is not None:
                self._idle_watch = asyncio.create_task(self._end_worker_when_idle())

    async def _exchange(self, request: bytes) -> bytes:
        if self._worker is None:
            # -P keeps the current folder, which is somebody's project, off the worker's import path.
            command = [sys.executable, "-P", "-m", __name__, str(self._deadline_seconds)]
            self._worker = await asyncio.create_subprocess_exec(
                *command, stdin=asyncio.subprocess.PIPE, stdout=asyncio.subprocess.PIPE
            )
            if self._closed:
                self._kill_worker()
        requests, answers = self._worker.stdin, self._worker.stdout
        assert requests is not None and answers is not None
        requests.write(_LENGTH.pack(len(request)) + request)
        await requests.drain()
        (length,) = _LENGTH.unpack(await answers.readexactly(_LENGTH.size))
        return await answers.readexactly(length)

    async def _end_worker_when_idle(self) -> None:
        await asyncio.sleep(self._idle_seconds)
        async with self._turn:
            await self._end_worker()

    def _cancel_idle_watch(self) -> None:
        if self._idle_watch is not None:
            self._idle_watch.cancel()
            self._idle_watch = None

    async def _end_worker(self) -> int | None:
        worker, self._worker = self._worker, None
        if worker is None:
            return None
        assert worker.stdin is not None
        worker.stdin.close()
        await worker.communicate()
        return worker.returncode

    def _kill_worker(self) -> None:
        if self._worker is not None:
            with contextlib.suppress(ProcessLookupError):
                self._worker.kill()


def _serve(deadline_seconds: float) -> None:
    # Ctrl-C in a terminal reaches the whole process group, and is the host's to act on.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for fatal in (signal.SIGPIPE, signal.SIGALRM):
        signal.signal(fatal, signal.SIG_DFL)
    requests, answers = sys.stdin.buffer, sys.stdout.buffer
    while len(header := requests.read(_LENGTH.size)) == _LENGTH.size:
        (length,) = _LENGTH.unpack(header)
        request = requests.read(length)
        if len(request) < length:
            return
        # The kernel ends a parse that runs away, inside native code too, and with no host left to do it.
        signal.setitimer(signal.ITIMER_REAL, deadline_seconds)
        function, *arguments = pickle.loads(request)
        answer = pickle.dumps(function(*arguments))
        signal.setitimer(signal.ITIMER_REAL, 0)
        answers.write(_LENGTH.pack(len(answer)) + answer)
        answers.flush()


if __name__ == "__main__":
    _serve(float(sys.argv[1]))
