"""An intent's `rewrite` gives the very bytes that the real program leaves."""

import json
import random
import re
from pathlib import Path

from tests.agents.rig import contents
from weft_ls.agents.claude.notebooks import NEW_CELL_ID
from weft_ls.demo.model import Use, UseAll, edit, read, write
from weft_ls.protocol.agent_events import CallEnded

BOM = b"\xef\xbb\xbf"
OPEN, CLOSE, APOSTROPHE = "\u201c", "\u201d", "\u2019"

EDITS = {
    "plain": (b"a\nb\n", "a", "x\ny"),
    "no final newline": (b"a\nb", "b", "x"),
    "dollar signs and escapes": (b"a\n", "a", "$& $1 \\1 \\u00e9"),
    "overlapping": (b"aaa\n", "aa", "b"),
    "trailing whitespace": (b"a\nb\n", "a", "x  \ny\t"),
    "deleting takes the newline": (b"a\nb\n", "a", ""),
    "deleting a whole line": (b"a\n\nb\n", "a\n", ""),
    "deleting mid-line": (b"a b\n", "a", ""),
    "everywhere": (b"a\nb a\n", "a", "x", True),
    "deleting everywhere": (b"a\nb\na c\n", "a", "", True),
    "crlf": (b"a\r\nb\r\nc\r\n", "a\nb", "x\ny\r\nz"),
    "crlf into lf": (b"a\nb\n", "a", "x\r\ny"),
    "lone carriage returns": (b"a\r\nb\r\r\nc\rd\r\n", "a", "x"),
    "mostly crlf": (b"a\r\nb\r\nc\n", "a", "x\ny"),
    "mostly lf": (b"a\r\nb\nc\r\nd\ne\n", "a", "x\ny"),
    "an lf line among crlf": (b"a\r\nb\r\nc\nd\r\n", "c", "x\ny"),
    "crlf only far down": (b"a\n" + b"y" * 5000 + b"\r\nb\r\nb\r\nq\r\n", "q", "x\ny"),
    "bom": (BOM + b"a\r\nb\r\n", "a", "x"),
    "bom, emptied": (BOM + b"a\n", "a", ""),
    "utf-16": ("\ufeffa\nb\n".encode("utf-16-le"), "a", "é"),
    "a late nul": (b"y\n" * 5000 + b"\0 a\n", "a", "b"),
    "curly file": (f"{OPEN}a{CLOSE} it{APOSTROPHE}s\n".encode(), '"a" it\'s', '"b" x"y" (\'c\') it\'s ="e"'),
    "curly doubles only": (f"{OPEN}a{CLOSE}\n".encode(), '"a"', '"b" it\'s'),
    "curly edit": (b'say "a"\n', f"{OPEN}a{CLOSE}", f'{OPEN}b{CLOSE} "c"'),
    "an exact match wins": (f'{OPEN}a{CLOSE} "a"\n'.encode(), '"a"', '"b"', True),
    "new file": (None, "", "x \r\ny\n"),
    "blank file": (b" \r\n", "", "x\n"),
}
WRITES = {
    "new": (None, "x  \ny"),
    "over crlf": (b"a\r\nb\r\n", "x\ny\n"),
    "with crlf": (b"a\n", "x\r\ny\n"),
    "over a bom": (BOM + b"a\n", "x\n"),
    "with a bom of its own": (BOM + b"a\n", "\ufeffx\n"),
    "nothing over a bom": (BOM + b"a\n", ""),
    "over utf-16": ("\ufeffa\n".encode("utf-16-le"), "é\n"),
    "half a surrogate pair": (None, "a\ud800"),
}
NOTEBOOK = {
    "cells": [
        {"cell_type": "code", "id": "a", "source": ["x\n"], "outputs": [{"n": 1}], "execution_count": 3},
        {"cell_type": "markdown", "id": "b", "metadata": {}, "source": "hi"},
    ],
    "metadata": {"z": [1.0, 1e-7, 1e-5, 1e16, 1e21, -0.0, 12345678901234567890, []], "2": "é\ud800", "1": 1},
    "nbformat": 4,
    "nbformat_minor": 5,
}
CURRENT = json.dumps(NOTEBOOK, indent=2).encode() + b"\n"
OLD = json.dumps({**NOTEBOOK, "nbformat_minor": 2}, indent=1).encode().replace(b"\n", b"\r\n")
NOTEBOOK_EDITS = {
    "replace": (CURRENT, {"cell_id": "a", "new_source": "y = 2 \nz"}),
    "by number": (CURRENT, {"cell_id": "cell-1", "new_source": "y"}),
    "to code": (CURRENT, {"cell_id": "b", "new_source": "y", "cell_type": "code"}),
    "to markdown": (CURRENT, {"cell_id": "a", "new_source": "y", "cell_type": "markdown"}),
    "insert": (CURRENT, {"cell_id": "a", "new_source": "y", "cell_type": "code", "edit_mode": "insert"}),
    "insert first": (OLD, {"new_source": "y", "cell_type": "markdown", "edit_mode": "insert"}),
    "delete": (BOM + CURRENT, {"cell_id": "a", "new_source": "", "edit_mode": "delete"}),
}


def place(rig, name, data):
    if data is not None:
        (rig.folder / name).write_bytes(data)
    return name


async def foretold_and_left(rig, uses, before=()):
    rig.model.script("go", *before, UseAll(*uses))
    card = await rig.start("yolo")
    await card.turn("go")
    assert [event.output for event in card.all(CallEnded) if event.failed] == []
    assert len(card.intents) == len(uses)
    foretold = {intent.path: card.foretold[intent.call] for intent in card.intents}
    return foretold, {path: contents(path) for path in foretold}, card


async def test_edits(rig):
    uses = [
        edit(place(rig, f"{name}.py", data), old, new, replace_all=bool(everywhere))
        for name, (data, old, new, *everywhere) in EDITS.items()
    ]
    foretold, left, card = await foretold_and_left(
        rig, [*uses, edit(place(rig, "a.md", b"a\n"), "a", "x  \ny")]
    )
    assert foretold == left
    assert not any(intent.whole for intent in card.intents)


async def test_edits_of_files_with_mixed_line_endings(rig):
    chance = random.Random(7)
    uses = []
    for number in range(40):
        text = "".join(line + chance.choice(["\n", "\r\n", "\r\n"]) for line in "abcdefg")
        start = chance.randrange(6)
        lines = list("abcdefg"[start : start + chance.randint(1, 3)])
        kept = [line for line in lines if chance.random() < 0.5]
        kept.insert(chance.randint(0, len(kept)), "X\nY")
        uses.append(edit(place(rig, f"{number}.py", text.encode()), "\n".join(lines), "\n".join(kept)))
    foretold, left, _ = await foretold_and_left(rig, uses)
    assert foretold == left


async def test_whole_writes_and_their_paths(rig):
    uses = [write(place(rig, f"{name}.py", data), content) for name, (data, content) in WRITES.items()]
    elsewhere = [write(path, "x") for path in ("~/home.txt", "deep/er/../new.txt", " padded.txt ")]
    foretold, left, card = await foretold_and_left(rig, uses + elsewhere)
    assert foretold == left
    assert all(intent.whole for intent in card.intents)
    paths = [Path(intent.path) for intent in card.intents[-3:]]
    assert paths == [rig.home / "home.txt", rig.folder / "deep/new.txt", rig.folder / "padded.txt"]


async def test_notebooks(rig):
    paths = [place(rig, f"{name}.ipynb", data) for name, (data, _) in NOTEBOOK_EDITS.items()]
    uses = [
        Use("NotebookEdit", {"notebook_path": path, **change})
        for path, (_, change) in zip(paths, NOTEBOOK_EDITS.values(), strict=True)
    ]
    foretold, left, _ = await foretold_and_left(rig, uses, before=[UseAll(*map(read, paths))])
    new_id = f'"id": "{NEW_CELL_ID}"'.encode()
    assert foretold == {path: re.sub(rb'"id": "[0-9a-f]{8}"', new_id, data) for path, data in left.items()}


async def test_a_file_in_another_encoding_keeps_its_bytes(rig):
    latin = "café\nx\n".encode("latin-1")
    name = place(rig, "latin.py", latin)
    rig.model.script("go", UseAll(edit(name, "x", "y"), write(name, "y")))
    card = await rig.start()
    await card.turn("go")
    assert contents(rig.folder / name) == latin
    assert ["UTF-8" in output for output in card.outputs] == [True, True]
