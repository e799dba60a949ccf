"""Remembers answers about git's objects."""

from collections.abc import Awaitable, Callable, Hashable
from typing import Generic, TypeVar

_REMEMBERED = 2048
_Value = TypeVar("_Value")


class Memo(Generic[_Value]):
    """The latest answers. Git's ids name content, so none goes stale."""

    def __init__(self, size: int = _REMEMBERED) -> None:
        self._size = size
        self._answers: dict[Hashable, _Value] = {}

    async def get(self, key: Hashable, work: Callable[[], Awaitable[_Value]]) -> _Value:
        answer = self._answers[key] = self._answers.pop(key) if key in self._answers else await work()
        if len(self._answers) > self._size:
            del self._answers[next(iter(self._answers))]
        return answer

    def forget(self, key: Hashable) -> None:
        self._answers.pop(key, None)
