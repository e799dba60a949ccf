"""Sleeps until one of some folders changes or one of some processes ends."""

import asyncio
import contextlib
import logging

import watchfiles

from weft_ls.system.background import Background
from weft_ls.system.processes import ProcessId, is_running

_QUIET_MILLISECONDS = 200
_LATEST_MILLISECONDS = 600
_PROCESS_SECONDS = 1.0
_UNWATCHED_SECONDS = 3.0

_log = logging.getLogger(__name__)


class Alarm:
    def __init__(self) -> None:
        self._rung = asyncio.Event()
        self._folders: set[str] = set()
        self._stop = asyncio.Event()
        self._watching = Background()

    def ring(self) -> None:
        self._rung.set()

    async def wait(self, folders: set[str], processes: list[ProcessId]) -> None:
        """Returns at once for other folders than the last time, since nothing watched those meanwhile."""
        if folders != self._folders:
            await self.close()
            self._folders, self._stop = folders, asyncio.Event()
            if folders:
                self._watching.start(self._watch(folders, self._stop))
                # The watch begins with the task's first step.
                await asyncio.sleep(0)
            return
        # A process that is killed leaves its files as they are.
        while not self._rung.is_set() and all(map(is_running, processes)):
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_PROCESS_SECONDS if processes else None):
                    await self._rung.wait()
        self._rung.clear()

    async def close(self) -> None:
        self._stop.set()
        await self._watching.drain()

    async def _watch(self, folders: set[str], stop: asyncio.Event) -> None:
        has_warned = False
        while not stop.is_set():
            try:
                async for _ in watchfiles.awatch(
                    *folders,
                    watch_filter=None,
                    recursive=False,
                    stop_event=stop,
                    step=_QUIET_MILLISECONDS,
                    debounce=_LATEST_MILLISECONDS,
                ):
                    self.ring()
            except (OSError, RuntimeError, ValueError) as error:
                if not has_warned:
                    _log.warning("Claude Code's folders are looked at every few seconds: %s", error)
                has_warned = True
                with contextlib.suppress(TimeoutError):
                    await asyncio.wait_for(stop.wait(), _UNWATCHED_SECONDS)
                self.ring()
