"""The person's own permission hooks, which may race Weft's prompt and allow a write."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable

from weft_ls.agents.claude.frames import Frame

# A hook that takes longer is waiting for a person, and a file must not stay locked for that.
_PATIENCE_SECONDS = 5.0


class RivalHooks:
    def __init__(self, round_trip: Callable[[], Awaitable[object]]) -> None:
        """Once `round_trip` returns, all that the process had written before it has been read."""
        self._round_trip = round_trip
        self._running: set[str] = set()
        self._none_running = asyncio.Event()

    def observe(self, frame: Frame) -> None:
        match frame:
            case {"subtype": "hook_started", "hook_event": "PermissionRequest", "hook_id": key}:
                self._running.add(key)
                self._none_running.clear()
            case {"subtype": "hook_response", "hook_event": "PermissionRequest", "hook_id": key}:
                self._running.discard(key)
                if not self._running:
                    self._none_running.set()

    async def let_decide(self) -> None:
        """If one of them decides, the process cancels the caller, and the write is made under its lock."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_PATIENCE_SECONDS):
                await self._round_trip()
                if self._running:
                    await self._none_running.wait()
                    await self._round_trip()
