"""Lets an agent's edit go through before the work of showing it, since one loop does both."""

import asyncio
import contextlib
import math
import time

# The agent's next hook follows at once. Then it asks its model, which leaves the loop free.
_AFTERMATH_SECONDS = 0.005
_LONGEST_SECONDS = 0.04
# Edits that came in one response follow each other more closely than this, and no model answers so soon.
_BETWEEN_EDITS_SECONDS = 0.15


class Lull:
    def __init__(self, longest_seconds: float = _LONGEST_SECONDS) -> None:
        self._longest_seconds = longest_seconds
        self._edits = 0
        self._last_edit_at = self._run_ends_at = -math.inf
        self._quiet = asyncio.Event()
        self._quiet.set()

    def edit_began(self) -> None:
        self._edits += 1
        now = time.monotonic()
        if now < self._last_edit_at + _BETWEEN_EDITS_SECONDS:
            self._run_ends_at = now + _BETWEEN_EDITS_SECONDS
        self._last_edit_at = now
        self._quiet.clear()

    def edit_ended(self) -> None:
        asyncio.get_running_loop().call_later(_AFTERMATH_SECONDS, self._count_off)

    def is_in_a_run(self) -> bool:
        """Whether edits are coming one upon another."""
        return time.monotonic() < self._run_ends_at

    async def wait(self) -> None:
        """Never for long, so that a crowd of agents or a frozen one cannot keep the board from the truth."""
        if not self._quiet.is_set():
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(self._longest_seconds):
                    await self._quiet.wait()

    def _count_off(self) -> None:
        self._edits -= 1
        if not self._edits:
            self._quiet.set()
