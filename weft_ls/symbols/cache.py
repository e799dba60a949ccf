"""Recent outlines, by path and text. It only saves time: no answer depends on what is in it."""

import math
import threading
from collections import OrderedDict

from weft_ls.symbols.outlines import Outline
from weft_ls.symbols.syntax import Version
from weft_ls.symbols.text import difference

_MOST_OUTLINES = 64
_MOST_CHARACTERS = 8 * 1024 * 1024
# The disk, an editor's buffer, a proposed write and HEAD can all be in use at once.
_MOST_VERSIONS_OF_A_PATH = 6
# Parsing this many lines costs about as much as comparing with the other versions.
_NEAR_ENOUGH_LINES = 40


class OutlineCache:
    def __init__(self) -> None:
        self._outlines: OrderedDict[tuple[str, str], Outline] = OrderedDict()
        self._lock = threading.Lock()

    def get(self, path: str, text: str) -> Outline | None:
        with self._lock:
            found = self._outlines.get((path, text))
            if found is not None:
                self._outlines.move_to_end((path, text))
            return found

    def put(self, path: str, text: str, outline: Outline) -> None:
        with self._lock:
            self._outlines[path, text] = outline
            self._outlines.move_to_end((path, text))
            versions = [key for key in self._outlines if key[0] == path]
            if len(versions) > _MOST_VERSIONS_OF_A_PATH:
                # Typing makes a run of broken versions, which must not push out the last valid one.
                del self._outlines[min(versions[:-2], key=lambda key: self._outlines[key].valid)]
            while len(self._outlines) > _MOST_OUTLINES or self._characters() > _MOST_CHARACTERS:
                self._outlines.popitem(last=False)

    def nearest(self, path: str, lines: list[str]) -> Version | None:
        """The valid version of this path last used, if it is near, or else the one that differs least."""
        with self._lock:
            versions = [
                Version(outline.lines, outline.syntax.statements)
                for (cached_path, _), outline in reversed(self._outlines.items())
                if cached_path == path and outline.valid and outline.syntax and outline.syntax.statements
            ]
        nearest, least = None, math.inf
        for version in versions:
            size = difference(version.lines, lines).size
            if size <= _NEAR_ENOUGH_LINES:
                return version
            if size < least:
                nearest, least = version, size
        return nearest

    def clear(self) -> None:
        with self._lock:
            self._outlines.clear()

    def _characters(self) -> int:
        return sum(len(text) for _, text in self._outlines)
