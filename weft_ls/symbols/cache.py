"""Recent outlines, by path and text. It only saves time: no answer depends on what is in it."""

import threading
from collections import OrderedDict

from weft_ls.symbols.outlines import Outline
from weft_ls.symbols.syntax import Version
from weft_ls.symbols.text import Difference, difference

_MOST_OUTLINES = 64
_MOST_CHARACTERS = 8 * 1024 * 1024
# The disk, an editor's buffer and a proposed write can all be in use at once, besides the base.
_MOST_VERSIONS_OF_A_PATH = 5
# Parsing this many lines costs about as much as comparing with the other versions.
_NEAR_ENOUGH_LINES = 40


class OutlineCache:
    def __init__(self) -> None:
        self._outlines: OrderedDict[tuple[str, str], Outline] = OrderedDict()
        self._bases: dict[str, tuple[str, str]] = {}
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
            versions = [key for key in self._outlines if key[0] == path and key != self._bases.get(path)]
            if len(versions) > _MOST_VERSIONS_OF_A_PATH:
                # Typing makes a run of broken versions, which must not push out the last valid one.
                del self._outlines[min(versions[:-2], key=lambda key: self._outlines[key].valid)]
            while len(self._outlines) > _MOST_OUTLINES or self._characters() > _MOST_CHARACTERS:
                oldest, _ = self._outlines.popitem(last=False)
                if self._bases.get(oldest[0]) == oldest:
                    del self._bases[oldest[0]]

    def mark_base(self, path: str, text: str) -> None:
        """A run of newer versions does not push this one out."""
        with self._lock:
            if key := next((key for key in self._outlines if key == (path, text)), None):
                self._bases[path] = key

    def nearest(self, path: str, lines: list[str]) -> tuple[Version, Difference] | None:
        """The valid version of this path last used, if it is near, or else the one that differs least."""
        with self._lock:
            versions = [
                Version(outline.lines, outline.syntax.statements)
                for (cached_path, _), outline in reversed(self._outlines.items())
                if cached_path == path and outline.valid and outline.syntax and outline.syntax.statements
            ]
        compared = []
        for version in versions:
            compared.append((version, edit := difference(version.lines, lines)))
            if edit.size <= _NEAR_ENOUGH_LINES:
                break
        return min(compared, key=lambda each: each[1].size, default=None)

    def clear(self) -> None:
        with self._lock:
            self._outlines.clear()
            self._bases.clear()

    def _characters(self) -> int:
        return sum(len(text) for _, text in self._outlines)
