"""A file can change while its write is held, after Claude Code has checked that the write applies."""

import pytest

from weft_ls.agents.claude.writes import write_intent
from weft_ls.protocol.intents import Inapplicable

EDIT = {"old_string": "a", "new_string": "b"}
CELL = {"cell_id": "gone", "new_source": ""}


@pytest.mark.parametrize(
    ("tool", "arguments", "data", "words"),
    [
        ("Edit", EDIT, None, "does not exist"),
        ("Edit", EDIT, b"x\n", "not in the file"),
        ("Edit", EDIT, b"a a\n", "2 times"),
        ("Edit", EDIT, b"a \xe9\n", "not UTF-8"),
        ("Edit", {**EDIT, "old_string": ""}, b"x\n", "already exists"),
        ("Write", {"content": "x"}, b"\0\1", "not UTF-8"),
        ("NotebookEdit", CELL, None, "does not exist"),
        ("NotebookEdit", CELL, b"[1]", "not a valid notebook"),
        ("NotebookEdit", CELL, b'{"cells": []}', "no cell gone"),
    ],
)
def test_a_write_that_no_longer_applies_says_why(tool, arguments, data, words):
    with pytest.raises(Inapplicable, match=words):
        write_intent("call", tool, "/file", arguments).rewrite(data)
