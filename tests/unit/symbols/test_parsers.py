"""The parsers agree with each other, and an outline derived from an earlier one is the one from scratch."""

import dataclasses
import inspect
import random
from pathlib import Path

import pytest

from weft_ls.symbols import changes, outline, touched
from weft_ls.symbols.cache import OutlineCache
from weft_ls.symbols.python import recovery, with_ast, with_libcst, with_tree_sitter
from weft_ls.symbols.reading import build_outline, quick_outline, recent_outlines
from weft_ls.symbols.text import indentation, split_lines

CONSTRUCTS = Path(__file__).with_name("constructs.txt").read_text()
LONG_METHOD = "class Long:\n    def big(self):\n        for a in b:\n" + "            step()\n\n" * 75
NEWER = "type Pair[T = int] = tuple[T, T]\nclass Box[T]:\n    def get[U](self): ...\n    size = 1\n"
NEW_LINES = [
    *("x = 1", "y = 2; z = 3", "call()", "import q", "pass", '"doc"', "", "# note", "@decorated"),
    *("def new(): ...", "def open():", "class New:", "class Flat: a = 1", "if a:", "else:", "case 3: pass"),
    *("else: w = 1", "finally: pass", '"""', "(", ")", "\\", "v = \\", ";", "\f", "type T = int", "\ufeff"),
]
MARKS = ['"""', "'", "(", ")", "#", " ", "\t", "\\", "\n", "\r", ";", ":", "a", "é", "\udce9"]


@pytest.mark.parametrize("parse", [with_libcst.parse, with_tree_sitter.parse, recovery.recover])
@pytest.mark.parametrize(
    "text",
    [CONSTRUCTS, LONG_METHOD, inspect.getsource(dataclasses)],
    ids=["constructs", "long method", "dataclasses"],
)
def test_parsers_agree_with_ast(parse, text):
    lines = split_lines(text)
    expected = with_ast.parse(lines)
    assert expected
    assert parse(lines) == expected


def test_newer_syntax_is_valid_and_a_typo_is_not():
    assert build_outline("a.py", NEWER).syntax.valid
    assert not build_outline("a.py", NEWER + "(").syntax.valid


def edit_at_random(text, chance):
    lines = text.split("\n")
    at = chance.randrange(len(lines))
    end = at + chance.randint(1, 4)
    indent = indentation(chance.choice(lines[max(at - 2, 0) : at + 2]))
    match chance.randrange(8):
        case 0 | 1 | 2:
            lines.insert(at, indent + chance.choice(NEW_LINES))
        case 3:
            del lines[at:end]
        case 4:
            lines[at:end] = ["    " + line for line in lines[at:end]]
        case 5:
            lines[at:end] = [line.removeprefix("    ") for line in lines[at:end]]
        case 6:
            lines[at:at] = lines[at:end]
        case 7:
            column = chance.randint(0, len(lines[at]))
            lines[at] = lines[at][:column] + chance.choice(MARKS) + lines[at][column:]
    return "\n".join(lines)


@pytest.mark.parametrize(
    "seed", [0, 1, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(2, 6))]
)
def test_an_outline_does_not_depend_on_earlier_versions(seed):
    chance = random.Random(seed)
    path = f"edited_{seed}.py"
    text = (CONSTRUCTS, LONG_METHOD + CONSTRUCTS, CONSTRUCTS + NEWER)[seed % 3]
    outline(path, text)
    validities = set()
    for _ in range(60):
        edited = edit_at_random(text, chance)
        expected = build_outline(path, edited)
        assert (quick_outline(path, edited) or outline(path, edited)) == expected, (text, edited)
        validities.add(expected.syntax.valid)
        if expected.syntax.valid or chance.random() < 0.03:
            text = edited
    assert False in validities


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("if a:\n\tN = 1\n", "if a:\n    \\\n\tN = 1\n"),
        ("A = 1\nclass C:\n  a = 1\n\\\n  b = 1\n", "type A = int\nclass C:\n  a = 1\n\\\n  b = 1\n"),
    ],
)
def test_a_lone_backslash_reads_the_same_after_an_edit(before, after):
    outline("backslash.py", before)
    assert outline("backslash.py", after).syntax == build_outline("backslash.py", after).syntax


def test_any_text_has_an_outline():
    chance = random.Random(0)
    for _ in range(300):
        text = "".join(chance.choices([*NEW_LINES, *MARKS, "\n", "\n    ", "\n  "], k=chance.randint(1, 30)))
        found = build_outline("noise.py", text)
        for name in found.in_lines(0, len(found.lines)):
            assert all(span.start_line <= span.name_line < span.end_line for span in found.spans(name)), text


METHODS = "".join(f"    def method_{number}(self):\n        return {number}\n\n" for number in range(800))


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("return 400\n", "return -1\n", {"Large.method_400"}),
        ("return 400\n", "return 400\n        more()\n", {"Large.method_400"}),
        ("    def method_0(", "    @cache\n    def method_0(", {"Large.method_0"}),
        ("return 799\n", "return 799\n\n    def new(self): ...\n", {"Large.new"}),
        ("return 799\n", "return 799\n\ndef new(): ...\n", {"new"}),
        ("class Large", "import os\nclass Large", set()),
    ],
)
@pytest.mark.parametrize("above", ["", "type T = int\n"])
def test_an_edit_parses_only_the_definition_around_it(monkeypatch, above, old, new, expected):
    before = above + "class Large:\n" + METHODS
    recent_outlines.clear()
    outline("large.py", before)
    parsed = []
    parse = with_ast.parse
    monkeypatch.setattr(with_ast, "parse", lambda lines: parsed.extend(lines) or parse(lines))
    assert touched("large.py", before, before.replace(old, new)) == expected
    assert 0 < len(parsed) < 50


def test_the_cache_is_bounded_and_keeps_a_valid_version_through_typing():
    cache = OutlineCache()
    texts = [CONSTRUCTS, *(f"typo({number}" for number in range(20))]
    for text in texts:
        cache.put("a.py", text, build_outline("a.py", text))
    assert cache.get("a.py", texts[1]) is None
    assert cache.nearest("a.py", [])[0].lines == split_lines(texts[0])
    for number in range(100):
        cache.put(f"{number}.py", "", build_outline("a.py", ""))
    assert cache.nearest("a.py", []) is None


def test_a_base_outlasts_a_run_of_edits_until_another_takes_its_place():
    cache = OutlineCache()

    def put_many(name):
        for text in (f"{name} = {number}" for number in range(20)):
            cache.put("a.py", text, build_outline("a.py", text))
            if text.endswith(" 0"):
                cache.mark_base("a.py", text)

    put_many("first")
    assert cache.get("a.py", "first = 0")
    assert cache.get("a.py", "first = 1") is None
    put_many("second")
    assert cache.get("a.py", "first = 0") is None


@pytest.mark.parametrize("seed", [0, *(pytest.param(seed, marks=pytest.mark.slow) for seed in range(1, 30))])
def test_the_short_way_to_an_edited_function_agrees_with_the_long_way(seed):
    chance = random.Random(seed)
    bodies = "".join(f"{{0}}    step({number})\n{{0}}    # then\n" for number in range(4))
    method = "{0}@mark\n{0}@more\n{0}def twin(a,\n{0}        b):\n" + bodies
    scopes = ("", ""), ("class A:\n", "    "), ("    if b:\n", " " * 8), ("    else:\n", " " * 8), ("", "")
    text = "".join(header + 2 * method.format(indent) for header, indent in scopes) + LONG_METHOD * (seed % 2)
    before, short_ways = build_outline("a.py", text), 0
    for _ in range(400):
        edited = edit_at_random(text, chance)
        if with_ast.parse(split_lines(edited)) is not None:
            after = build_outline("a.py", edited)
            assert changes.touched_between(before, after) == changes.touched_by_regions(before, after), edited
            short_ways += changes._function_edited(before, after) is not None
    assert short_ways > 10
