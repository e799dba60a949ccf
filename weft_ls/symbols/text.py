"""Text as the rest of the package sees it: lines without their endings, and where two versions differ."""

from collections.abc import Sequence
from itertools import compress, count
from operator import ne
from typing import NamedTuple

from weft_ls.protocol.limits import PARSED_FILE_BYTES

BYTE_ORDER_MARK = "\ufeff"

_MOST_BYTES_PER_CHARACTER = 4
_STRIDE = 64


class Difference(NamedTuple):
    """Items `start:old_end` of one sequence became `start:new_end` of another, and the rest is the same."""

    start: int
    old_end: int
    new_end: int

    @property
    def growth(self) -> int:
        return self.new_end - self.old_end

    @property
    def size(self) -> int:
        return max(self.old_end, self.new_end) - self.start


def decode(data: bytes | None) -> str:
    """Lossless for any bytes. A file that does not exist reads as empty."""
    return "" if data is None else data.decode("utf-8", "surrogateescape")


def is_parseable(text: str) -> bool:
    if len(text) > PARSED_FILE_BYTES or "\0" in text:
        return False
    if len(text) * _MOST_BYTES_PER_CHARACTER <= PARSED_FILE_BYTES:
        return True
    # "replace" writes one byte for a surrogate escape, which is what it stood for on disk.
    return len(text.encode("utf-8", "replace")) <= PARSED_FILE_BYTES


def split_lines(text: str) -> list[str]:
    """Break as LSP and Python do. `str.splitlines` would also break at form feeds and U+2028."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    lines = text.lstrip(BYTE_ORDER_MARK).split("\n")
    if not lines[-1]:
        lines.pop()
    return lines


def indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t\f"))]


def indentation_width(line: str) -> int:
    return len(indentation(line).rpartition("\f")[2].expandtabs())


def difference(old: Sequence[object], new: Sequence[object]) -> Difference:
    start = _count_leading_equals(old, new)
    trailing = _count_leading_equals(old[start:][::-1], new[start:][::-1])
    return Difference(start, len(old) - trailing, len(new) - trailing)


def _count_leading_equals(old: Sequence[object], new: Sequence[object]) -> int:
    # In slices and iterators, so that the loop over every line of the file runs in C.
    at, shorter = 0, min(len(old), len(new))
    while at < shorter and old[at : at + _STRIDE] == new[at : at + _STRIDE]:
        at += _STRIDE
    return next(compress(count(at), map(ne, old[at : at + _STRIDE], new[at : at + _STRIDE])), shorter)
