import random
import re

import pytest
from lsprotocol.types import Position, Range

from weft_ls.lsp.text import Text

UNITS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}
PIECES = ["a", "é", "😀", "\f", "\u2028", "\x85", "\x1c", "\n", "\r\n", "\r", " "]


def position(content, offset, encoding):
    lines = re.split("\r\n|\r|\n", content[:offset])
    codec, size = UNITS[encoding]
    return Position(len(lines) - 1, len(lines[-1].encode(codec)) // size)


@pytest.mark.parametrize("encoding", UNITS)
def test_random_edits_keep_the_text_in_step_with_the_editor(encoding):
    chance = random.Random(7)
    content, text = "", Text.of("", encoding)
    for _ in range(3000):
        # No position lies between a CR and its LF.
        offsets = [n for n in range(len(content) + 1) if content[max(n - 1, 0) : n + 1] != "\r\n" or n == 0]
        start, end = sorted(chance.choices(offsets, k=2))
        new = "".join(chance.choices(PIECES, k=chance.randrange(8)))
        span = Range(position(content, start, encoding), position(content, end, encoding))

        assert text.within(span) == content[start:end]
        content, text = content[:start] + new + content[end:], text.replaced(span, new)

        assert text.content == content
        assert [line.rstrip("\r\n") for line in text.lines] == re.split("\r\n|\r|\n", content)


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [((0, 99), (0, 99), "ab!\r\ncd"), ((1, 1), (99, 0), "ab\r\nc!"), ((1, 1), (0, 1), "a!d")],
)
def test_positions_out_of_bounds_or_order_are_put_right(start, end, expected):
    span = Range(Position(*start), Position(*end))
    assert Text.of("ab\r\ncd", "utf-16").replaced(span, "!").content == expected
