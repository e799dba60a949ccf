"""One lock for each file, held from reading it to recording what was written."""

import asyncio
import weakref
from pathlib import Path


class FileLocks:
    def __init__(self) -> None:
        self._locks: weakref.WeakValueDictionary[Path, asyncio.Lock] = weakref.WeakValueDictionary()

    def of(self, real_path: Path) -> asyncio.Lock:
        """First come, first served. Keep the lock referenced while holding it."""
        return self._locks.setdefault(real_path, asyncio.Lock())
