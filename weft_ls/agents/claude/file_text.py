"""A file's bytes as Claude Code's editing tools read and write them."""

import codecs
import difflib
from dataclasses import dataclass
from typing import Self

from weft_ls.protocol.intents import Inapplicable

BOM = "\ufeff"

_BINARY_SAMPLE_BYTES = 8192
_ENDING_SAMPLE_CHARACTERS = 4096
_NOT_TEXT = (
    "This file is not UTF-8 text, and this tool would damage it. "
    "Change it with a command that keeps its encoding, or ask the user before converting it."
)


@dataclass(frozen=True)
class FileText:
    original: str
    """Without its byte-order mark."""
    encoding: str = "utf-8"
    marked: bool = False

    @classmethod
    def decode(cls, data: bytes | None) -> Self:
        data = data or b""
        encoding = "utf-16-le" if data.startswith(codecs.BOM_UTF16_LE) else "utf-8"
        if encoding == "utf-8" and b"\0" in data[:_BINARY_SAMPLE_BYTES]:
            raise Inapplicable(_NOT_TEXT)
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            raise Inapplicable(_NOT_TEXT) from None
        return cls(text.removeprefix(BOM), encoding, text.startswith(BOM))

    @property
    def text(self) -> str:
        """What the tools match against."""
        return self.original.replace("\r\n", "\n") if "\r" in self.original else self.original

    def encode(self, text: str) -> bytes:
        mark = BOM if self.marked and not text.startswith(BOM) else ""
        return (mark + text).encode(self.encoding)

    def with_usual_endings(self, text: str) -> str:
        return text.replace("\r\n", "\n").replace("\n", "\r\n") if self._mostly_crlf else text

    def with_original_endings(self, text: str) -> str:
        """In a file with both endings, the lines that an edit leaves alone keep theirs."""
        if "\r" not in self.original or self.original.count("\r\n") in (0, self.original.count("\n")):
            return self.with_usual_endings(text)
        before, after = self.original.split("\n"), text.split("\n")
        bare = [line.removesuffix("\r") for line in before[:-1]]
        lines: list[str] = []
        for kind, start, stop, new_start, new_stop in _line_changes(bare, after[:-1]):
            if kind == "equal":
                lines += before[start:stop]
                continue
            replaced = before[start:stop] or before[max(start - 1, 0) : start or 1]
            crlf = self._mostly_crlf and all(line.endswith("\r") for line in replaced)
            lines += [line.removesuffix("\r") + "\r" if crlf else line for line in after[new_start:new_stop]]
        return "\n".join([*lines, after[-1]])

    @property
    def _mostly_crlf(self) -> bool:
        sample = self.original[:_ENDING_SAMPLE_CHARACTERS]
        return 2 * sample.count("\r\n") > sample.count("\n")


def _line_changes(before: list[str], after: list[str]) -> list[tuple[str, int, int, int, int]]:
    """As `difflib`'s opcodes. The common ends are set aside first, since its matching is quadratic."""
    shortest = min(len(before), len(after))
    head = next((at for at in range(shortest) if before[at] != after[at]), shortest)
    tail = next((at for at in range(shortest - head) if before[~at] != after[~at]), shortest - head)
    stop, new_stop = len(before) - tail, len(after) - tail
    middle = difflib.SequenceMatcher(None, before[head:stop], after[head:new_stop]).get_opcodes()
    return [
        ("equal", 0, head, 0, head),
        *((kind, a + head, b + head, c + head, d + head) for kind, a, b, c, d in middle),
        ("equal", stop, len(before), new_stop, len(after)),
    ]
