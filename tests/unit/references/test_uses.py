"""Each case in the .txt files beside this one is a small tree and one edit.

`=== title` opens a case and `--- path` a file. `[[old|new]]` is the edit, and `--- path (deleted)` too.
A line that ends in `!` has a broken use, one that ends in `?` a doubtful one, and no other line has any.
"""

import re
from pathlib import Path

import pytest

from weft_ls.references.changes import changes_between
from weft_ls.references.inspection import definitions_in
from weft_ls.references.uses import broken_imports, uses_in

EDIT = re.compile(r"\[\[([^|]*)\|(.*?)\]\]", re.DOTALL)
FLAG = re.compile(r" +([!?])$", re.MULTILINE)


def cases():
    for data in sorted(Path(__file__).parent.glob("*_uses.txt")):
        for case in data.read_text().split("=== ")[1:]:
            title, *files = re.split(r"^--- ", case, flags=re.MULTILINE)
            yield pytest.param(dict(file.split("\n", 1) for file in files), id=title.strip())


@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["", "crlf"])
@pytest.mark.parametrize("files", list(cases()))
def test_uses(files, saved):
    tree, changes, expected = {}, [], {}
    for heading, text in files.items():
        path, bare = heading.removesuffix(" (deleted)"), saved(FLAG.sub("", text))
        before, after = EDIT.sub(r"\1", bare), EDIT.sub(r"\2", bare) if path == heading else None
        if before != after:
            changes += changes_between("a", path, definitions_in(path, before), definitions_in(path, after))
        if after is not None:
            tree[path] = after
            lines = enumerate(EDIT.sub(r"\2", text).split("\n"))
            expected |= {(path, number): flag[1] for number, line in lines if (flag := FLAG.search(line))}
    assert changes
    found = {}
    for path, text in tree.items():
        lines = text.lstrip("\ufeff").splitlines()
        survey = uses_in(path, text, [range(len(lines))], changes, tree.get)
        for use in survey.uses:
            assert lines[use.place.line][use.place.column :].startswith(use.word)
            assert any(word in lines[use.place.line] for word in survey.words), use
            alone = uses_in(path, text, [range(use.place.line, use.place.line + 1)], changes, tree.get)
            assert use in alone.uses
            found[path, use.place.line] = "!" if use.broken else "?"
    assert found == expected


def test_only_uses_on_the_given_lines_count_and_imports_are_found_alone():
    before, after = "def total(a): ...\ndef old(): ...\n", "def total(a, b): ...\n"
    tree = {"cart.py": after, "user.py": "from cart import old, total\ntotal(1)\ntotal(\n    2,\n)\nold()\n"}
    changes = changes_between("a", "cart.py", *(definitions_in("cart.py", text) for text in (before, after)))
    [use] = uses_in("user.py", tree["user.py"], [range(3, 4)], changes, tree.get).uses
    assert (use.word, use.place) == ("total", (2, 0))
    [use] = broken_imports(tree, changes, tree.get)
    assert (use.path, use.word, use.place) == ("user.py", "old", (0, 17))
