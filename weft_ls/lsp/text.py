"""Text as LSP addresses it: by line, and by code units of the encoding that the editor chose."""

import functools
import io
from dataclasses import dataclass

from lsprotocol.types import Position, Range

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


@dataclass(frozen=True)
class Text:
    """One version of a file's text. Kept as lines, so that a keystroke re-reads only those around it."""

    lines: list[str]
    """With their line breaks. The last has none, and may be empty."""
    encoding: str

    @classmethod
    def of(cls, content: str, encoding: str) -> "Text":
        return cls(_split(content), encoding)

    @functools.cached_property
    def content(self) -> str:
        return "".join(self.lines)

    def replaced(self, span: Range, replacement: str) -> "Text":
        (first, start), (last, end) = self._ends(span)
        # The line before is split again too, in case it ends in a CR that an LF now follows.
        reread = max(first - 1, 0)
        head = "".join(self.lines[reread:first]) + self.lines[first][:start]
        middle = _split(head + replacement + self.lines[last][end:])
        if rest := self.lines[last + 1 :]:
            middle.pop()
        return Text(self.lines[:reread] + middle + rest, self.encoding)

    def within(self, span: Range) -> str:
        (first, start), (last, end) = self._ends(span)
        return "".join([*self.lines[first:last], self.lines[last][:end]])[start:]

    def range_on(self, line: int, start: int = 0, end: int | None = None) -> Range:
        """From columns in code points. By default, the whole line."""
        text = self.lines[line].rstrip("\r\n")
        return Range(Position(line, self._units(text[:start])), Position(line, self._units(text[:end])))

    def _units(self, text: str) -> int:
        codec, unit_bytes = _CODECS[self.encoding]
        return len(text.encode(codec)) // unit_bytes

    def _ends(self, span: Range) -> list[tuple[int, int]]:
        return sorted((self._locate(span.start), self._locate(span.end)))

    def _locate(self, position: Position) -> tuple[int, int]:
        """The line, and the column in code points. Past the end of a line or the text means that end."""
        if position.line >= len(self.lines):
            return len(self.lines) - 1, len(self.lines[-1])
        codec, unit_bytes = _CODECS[self.encoding]
        before = self.lines[position.line].rstrip("\r\n").encode(codec)[: position.character * unit_bytes]
        return position.line, len(before.decode(codec, "ignore"))


def _split(content: str) -> list[str]:
    # Not `str.splitlines`, which also breaks at a form feed or U+2028, where LSP does not.
    lines = io.StringIO(content, newline="").readlines()
    return lines if lines and not lines[-1].endswith(("\r", "\n")) else [*lines, ""]
