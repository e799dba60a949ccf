"""Symbols for the host. Parsers hold the GIL, so whatever would stall the loop goes to a worker process."""

import asyncio
import logging
from collections import deque
from collections.abc import Callable, Coroutine
from functools import partial
from typing import Any, TypeVar

from weft_ls.symbols import Outline, merge
from weft_ls.symbols.changes import touched_between, touched_without_parsing
from weft_ls.symbols.merging import Merged, merge_in_pieces
from weft_ls.symbols.reading import build_outline, nearest_version, quick_outline, recent_outlines
from weft_ls.system.worker import Worker, WorkerBusy, WorkerDied

_ATTEMPTS = 2
_REMEMBERED_TIMEOUTS = 16
# Most other work is over by then, and a second worker takes a while to start.
_PATIENCE_SECONDS = 1.0
_RELIEF_IDLE_SECONDS = 10.0

_Answer = TypeVar("_Answer")

_log = logging.getLogger(__name__)


class Parser:
    """Answers as `weft_ls.symbols` does, but with the whole file for a text that defeats the worker."""

    def __init__(self, *, idle_seconds: float = 120.0, deadline_seconds: float = 30.0) -> None:
        self.worker = Worker(idle_seconds=idle_seconds, deadline_seconds=deadline_seconds)
        """Others use it too, since a process costs 25 MB. If they keep it long, a second one parses."""
        self._relief = Worker(idle_seconds=_RELIEF_IDLE_SECONDS, deadline_seconds=deadline_seconds)
        self._turn = asyncio.Lock()
        self._requests: set[asyncio.Task[Any]] = set()
        self._timed_out: deque[int] = deque(maxlen=_REMEMBERED_TIMEOUTS)
        self._closed = False

    async def touched(self, path: str, before: str, after: str) -> frozenset[str]:
        evident = touched_without_parsing(path, before, after)
        if evident is not None:
            return evident
        return touched_between(await self.outline(path, before), await self.outline(path, after))

    async def outline(self, path: str, text: str, *, is_base: bool = False) -> Outline:
        """A base is the text that the path's changes are measured from, so it will be asked for again."""
        found = quick_outline(path, text)
        if found is None:
            found = await self._to_the_end(self._outline_in_turn(path, text))
        if is_base:
            recent_outlines.mark_base(path, text)
        return found

    async def merge(
        self, path: str, base: str, ours: str, theirs: str, *, adjacent: bool = False
    ) -> str | None:
        """None is a real conflict, or texts that defeat the worker."""
        texts = base, ours, theirs
        return await self._to_the_end(
            self._in_worker(hash(texts), partial(merge, adjacent=adjacent), path, *texts)
        )

    async def merge_in_pieces(self, path: str, base: str, ours: str, theirs: str) -> Merged | None:
        """None for texts that defeat the worker."""
        texts = base, ours, theirs
        return await self._to_the_end(self._in_worker(hash(texts), merge_in_pieces, path, *texts))

    async def close(self) -> None:
        """End the workers for good. Whatever still needs one is answered with the whole file."""
        self._closed = True
        await asyncio.gather(self.worker.close(), self._relief.close())
        await asyncio.gather(*self._requests, return_exceptions=True)

    async def _to_the_end(self, work: Coroutine[None, None, _Answer]) -> _Answer:
        request = asyncio.create_task(work)
        self._requests.add(request)
        request.add_done_callback(self._requests.discard)
        # A caller that gave up halfway would cost the worker, and the next caller its start.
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

    async def _in_worker(
        self, key: int, function: Callable[..., _Answer], path: str, *arguments: object
    ) -> _Answer | None:
        for _ in range(_ATTEMPTS):
            if self._closed or key in self._timed_out:
                break
            try:
                return await self._call(partial(function, path, *arguments))
            except (WorkerDied, RuntimeError) as error:
                if isinstance(error, WorkerDied) and error.timed_out:
                    self._timed_out.append(key)
                if not self._closed:
                    _log.warning("%r could not be parsed: %s", path, error)
        return None

    async def _call(self, function: Callable[[], _Answer]) -> _Answer:
        try:
            return await self.worker.call_unless_busy(function, 0 if self._relief.pid else _PATIENCE_SECONDS)
        except WorkerBusy:
            return await self._relief.call(function)
