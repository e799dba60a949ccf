"""An agent is ended once and to the last step, whoever asks first and whoever gives up waiting."""

import asyncio
from collections.abc import Callable, Coroutine


class Ending:
    def __init__(self, end: Callable[[], Coroutine[None, None, None]]) -> None:
        self._end = end
        self._task: asyncio.Task[None] | None = None

    @property
    def has_begun(self) -> bool:
        return self._task is not None

    def begin(self) -> asyncio.Task[None]:
        self._task = self._task or asyncio.create_task(self._end())
        return self._task

    async def complete(self) -> None:
        await asyncio.shield(self.begin())
