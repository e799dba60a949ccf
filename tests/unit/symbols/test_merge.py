"""The three-way merge by symbol."""

import json
import random
import re
from pathlib import Path

import pytest

from weft_ls.symbols import conflicts, merge
from weft_ls.symbols.merging import Clash, merge_in_pieces

F = "def f():\n    a = 1\n    b = 1\n    return 1\n"
G, H = "\n\ndef g():\n    return 1\n", "\n\ndef h():\n    return 1\n"
CASES = {
    "imports": (
        "a.py",
        "import a\n",
        "import a\nimport b\n",
        "import a\nimport c\n",
        "import a\nimport b\nimport c\n",
    ),
    "one import twice": (
        "a.py",
        "",
        "import a\nimport b\n",
        "import a\nimport c\n",
        "import a\nimport b\nimport c\n",
    ),
    "names": ("a.py", *(f"from m import {names}\n" for names in ("b, x", "b, c, x", "a, b", "a, b, c"))),
    "wrapped names": (
        "a.py",
        "from m import a\n",
        "from m import a, b\n",
        "from m import (\n    a,\n    c,\n)\n",
        "from m import (\n    a,\n    b,\n    c,\n)\n",
    ),
    "names in braces": (
        "a.ts",
        *(f'import {{ {names} }} from "m";\n' for names in ("a", "a, b", "a, c", "a, b, c")),
    ),
    "neighbours": ("a.py", "A = 1\nB = 1\n", "A = 2\nB = 1\n", "A = 1\nB = 2\n", "A = 2\nB = 2\n"),
    "added at one place": ("a.py", F, F + G, F + H, F + G + H),
    "added below a longer body": ("a.py", F, F + G, F + "    c()\n", F + "    c()\n" + G),
    "added above a removal": (
        "a.py",
        F + G + H,
        F + G.replace("g", "new") + G + H,
        F + H,
        F + G.replace("g", "new") + H,
    ),
    "removed by both": ("a.py", F + G + H, F, F + H, F),
    "keys": (
        "a.json",
        *(
            '{\n  "a": 1' + more + "\n}\n"
            for more in ("", ',\n  "b": 1', ',\n  "c": 1', ',\n  "b": 1,\n  "c": 1')
        ),
    ),
    "one line": ("a.py", F, F.replace("a = 1", "a = 2"), F.replace("a = 1", "a = 3"), None),
    "one place in a function": ("a.py", F, F + "    c()\n", F + "    d()\n", None),
    "one import replaced twice": ("a.py", "import a\n", "import b\n", "import c\n", "import b\nimport c\n"),
    "picked name": ("a.py", "import a, b\n", "import a\n", "import a, b, c\n", "import a, c\n"),
    "picked from a new import": (
        "a.py",
        "from m import b\n" + F,
        F,
        "from m import b, c\n" + F,
        "from m import c\n" + F,
    ),
    "picked function": ("a.py", F + G, F, F + G + H, F + H),
    "picked key": (
        "a.json",
        *(json.dumps(dict.fromkeys(keys), indent=1) for keys in ("ab", "a", "abc", "ac")),
    ),
    "last keys removed": (
        "a.json",
        *(json.dumps(dict.fromkeys(keys), indent=1) for keys in ("abc", "ac", "ab", "a")),
    ),
    "one name twice": ("a.py", F, "A = 1\n" + F, F + "A = 2\n", None),
    "removed and changed": ("a.py", F + G, F, F + G + "    c()\n", None),
    "plain text": ("a.txt", "a\n", "a\nb\n", "a\nc\n", None),
}
SAVED = {"clean": lambda text: text, "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n")}


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_case(case, saved):
    path, *texts, expected = case
    assert merge(path, *map(saved, texts)) == (expected and saved(expected))
    assert bool(conflicts(path, *map(saved, texts))) == (expected is None)


def test_neighbouring_lines_of_one_symbol_merge_only_when_asked():
    sides = F, F.replace("a = 1", "a = 2"), F.replace("b = 1", "b = 2")
    assert conflicts("a.py", *sides) == {"f"}
    assert merge("a.py", *sides, adjacent=True) == F.replace("= 1", "= 2")
    sides = "\udce9\nb", "\udce9", "\udce9\nb\nc"
    assert conflicts("a.txt", *sides) == {"*"}
    assert merge("a.txt", *sides, adjacent=True) == "\udce9\nc"


def read_cases():
    """Under `=== PATH: TITLE` stand the base, ours, theirs and the result, or `! ` and what conflicts."""
    text = Path(__file__).with_name("merge_cases.txt").read_text("utf-8")
    for case in text.split("=== ")[1:]:
        title, _, body = case.partition("\n")
        yield pytest.param(title.partition(":")[0], *re.split(r"(?m)^---\n", body), id=title)


@pytest.mark.parametrize("saved", SAVED.values(), ids=SAVED)
@pytest.mark.parametrize(("path", "base", "ours", "theirs", "expected"), list(read_cases()))
def test_written_case(path, base, ours, theirs, expected, saved):
    base, ours, theirs = map(saved, (base, ours, theirs))
    if expected.startswith("! "):
        assert merge(path, base, ours, theirs) is None
        assert conflicts(path, base, ours, theirs) == set(expected.split()[1:])
        assert conflicts(path, base, theirs, ours) == set(expected.split()[1:])
        assert any(isinstance(piece, Clash) for piece in merge_in_pieces(path, base, ours, theirs).pieces)
    else:
        assert merge(path, base, ours, theirs) == saved(expected)
        assert sorted(re.findall(r"\w+", merge(path, base, theirs, ours))) == sorted(
            re.findall(r"\w+", expected)
        )


def test_a_change_of_endings_merges_with_an_edit():
    assert merge("a.py", "A = 1\nB = 1", "A = 1\r\nB = 1", "A = 2\nB = 1") == "A = 2\r\nB = 1"


WRITERS = {
    "a.py": lambda entries: "\n\n".join(f"def {k}():\n    a()\n    return {v}\n" for k, v in entries.items()),
    "a.ts": lambda entries: "\n".join(f"function {k}() {{\n  return {v};\n}}\n" for k, v in entries.items()),
    "a.toml": lambda entries: "".join(f"{k} = {v}\n" for k, v in entries.items()),
    "a.json": lambda entries: json.dumps(entries, indent=2),
}


def edited(base, side, chance):
    entries = list(base.items())
    for number in range(chance.randint(1, 2)):
        at, value = chance.randrange(len(entries)), chance.randrange(100, 10**6)
        entries[at : at + 1] = chance.choice(
            [[], [(entries[at][0], value)], [entries[at], (f"{side}{number}", value)]]
        )
    return dict(entries)


@pytest.mark.parametrize("path", WRITERS)
def test_a_merge_holds_exactly_what_both_sides_meant(path):
    write, base = WRITERS[path], {f"key{number}": number for number in range(6)}
    for seed in range(150):
        chance = random.Random(seed)
        ours, theirs = edited(base, "ours", chance), edited(base, "theirs", chance)
        merged = merge(path, write(base), write(ours), write(theirs))
        values = {key: {ours.get(key), theirs.get(key)} for key in base | ours | theirs}
        values = {key: (found - {base.get(key)}) or found for key, found in values.items()}
        if any(len(found) > 1 for found in values.values()):
            assert merged is None, seed
            continue
        assert merged is not None, seed
        order = sorted((key for key, found in values.items() if found != {None}), key=merged.index)
        assert merged == write({key: values[key].pop() for key in order}), seed
