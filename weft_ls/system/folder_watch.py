"""Which paths in some folders have changed since it was last asked. It does nothing in between."""

import os
import sys
import tempfile
import threading
import time
from pathlib import Path

# `watchfiles.watch` polls, and cannot say when it has caught up.
from watchfiles._rust_notify import RustNotify

_CATCH_UP_SECONDS = 1.0


class FolderWatch:
    """Every method blocks. Raises `OSError` or `RuntimeError` where the system cannot watch."""

    def __init__(self, top: str, folders: list[str]) -> None:
        self._marks = tempfile.TemporaryDirectory(prefix="weft-watch-")
        self._in_use = threading.Lock()
        # macOS watches a whole tree at the price of one folder. Linux pays for each, ignored ones too.
        whole = sys.platform == "darwin"
        watched = [os.path.realpath(self._marks.name), *([top] if whole else folders)]
        try:
            self._notify = RustNotify(watched, False, False, 0, whole, False)
        except BaseException:
            self._marks.cleanup()
            raise

    def changes(self) -> set[str]:
        """Events come in order, so all earlier ones are in once a mark that is made now has been seen."""
        marks = os.path.realpath(self._marks.name)
        mark = Path(marks, str(time.monotonic_ns()))
        changed: set[str] = set()
        deadline = time.monotonic() + _CATCH_UP_SECONDS
        with self._in_use:
            mark.touch()
            try:
                while str(mark) not in changed:
                    if time.monotonic() > deadline:
                        raise TimeoutError("The file watcher has fallen behind.")
                    found = self._notify.watch(1, 1, 1, None)
                    changed |= set() if isinstance(found, str) else {path for _, path in found}
            finally:
                mark.unlink()
        return {path for path in changed if not path.startswith(marks)}

    def close(self) -> None:
        with self._in_use:
            self._notify.close()
            self._marks.cleanup()
