"""The rules of symbols in every language but Python."""

import json
import re
from pathlib import Path

import pytest

from weft_ls.symbols import Span, covers, decode, outline, overlap, touched

MARK = re.compile(r" «(.*)»$")
CASES = {
    path: lines
    for case in Path(__file__).with_name("language_cases.txt").read_text().rstrip().split("\n=== ")[1:]
    for path, *lines in [case.split("\n")]
}
SAVED = {
    "clean": lambda text: text + "\n",
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "mixed": lambda text: text.replace("\n", "\r\n", 3) + "\n\n",
}


def text_of(path):
    return "".join(MARK.sub("", line) + "\n" for line in CASES[path])


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("path", CASES)
def test_each_line_belongs_to_its_symbol(path, saved):
    lines = text_of(path).splitlines()
    before = SAVED[saved]("\n".join(lines))
    assert outline(path, before).syntax.valid
    assert touched(path, text_of(path), before) == set()
    expected, found = {}, {}
    for number, line in enumerate(CASES[path]):
        if mark := MARK.search(line):
            edited = [*lines[:number], lines[number].replace("1", "2"), *lines[number + 1 :]]
            expected[line] = {mark[1]} - {""}
            found[line] = touched(path, before, SAVED[saved]("\n".join(edited)))
    assert {line: names for line, names in found.items() if names != expected[line]} == {}


@pytest.mark.parametrize(
    ("path", "old", "new", "expected"),
    [
        ("cart.ts", "  onClick", "  added() {}\n\n  onClick", {"Cart.added"}),
        ("cart.ts", "interface Item", "interface Line", {"Item", "Item.price", "Line", "Line.price"}),
        ("cart.ts", "A = 1,", "A = 1,\n  B,", {"Kind.B"}),
        ("cart.ts", "expect(1)", decode(b"expect('\xe9\f') // ") + "🧵", {'cart."adds a.b"'}),
        ("cart.go", 'import "a1"', 'import (\n\t"a1"\n\t"b"\n)', set()),
        ("cart.rs", "use a::b1;", "use a::b1;\n#[cfg(test)]\nuse c;", set()),
        ("cart.hpp", "    int rate", "private:\n    int rate", set()),
        ("package.json", "  ]\n", '  ],\n  "private": true\n', {"private"}),
        ("pyproject.toml", "[tool.ruff]", "[tool.ruff]\nfix = true", {"tool.ruff.fix"}),
        ("README.md", "Use\n---", decode(b"## Caf\xe9\n\nUse\n---"), {"Café"}),
    ],
)
def test_changes_of_structure(path, old, new, expected):
    before = text_of(path)
    after = before.replace(old, new)
    assert before != after
    assert touched(path, before, after) == touched(path, after, before) == expected


@pytest.mark.parametrize("typo", [" {", " (", ' "', " }"])
@pytest.mark.parametrize(
    ("path", "line", "symbol"),
    [
        ("cart.ts", "return 1; }", "Cart.total"),
        ("cart.ts", "total(): number", "Cart.total"),
        ("cart.ts", "const local = 1", "arrow"),
        ("cart.go", "var local = 1", "Cart.Total"),
        ("cart.rs", "let a = 1", "Cart.total"),
        ("Cart.java", "return 1", "Cart.total"),
        ("cart.c", "int local = 1", "total"),
        ("cart.hpp", "return 1", "Cart.total"),
        ("Cart.cs", "return 1", "Cart.Total"),
        ("cart.rb", "a = 1", "Shop.Cart.total"),
        ("cart.php", "$a = 1", "Cart.total"),
        ("cart.lua", "local b = 1", "Cart.total"),
        ("bin/deploy", "local a=1", "build"),
        ("package.json", '"left": "1"', "dependencies.left"),
        ("pyproject.toml", "line-length = 1", "tool.ruff.line-length"),
        ("ci.yml", "image:", "jobs.test.image"),
    ],
)
def test_a_syntax_error_stays_local(path, line, symbol, typo):
    before = text_of(path)
    assert touched(path, before, before.replace(line, line + typo, 1)) == {symbol}


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.c", "static Item *\nfind(int a)\n{\n\tgoto out;\nout:\n\treturn 0;\n}\nint f() {\n\tg(1);\n}\n"),
        ("a.sh", "usage() {\n\tcat <<EOF\nA=1\nEOF\n}\nf() {\n\tg 1;\n}\n"),
    ],
)
def test_text_at_the_margin_does_not_spread_an_error(path, text):
    assert touched(path, text, text.removesuffix("\n}\n") + " (\n}\n") == {"f"}


def test_keys_on_one_line_are_told_apart():
    assert touched("a.json", '{"a": {"b": 1, "c": 1}}', '{"a": {"b": 1, "c": 2, "d": 3}}') == {"a.c", "a.d"}


def test_a_new_script_claims_its_definitions():
    assert touched("run", "", "#!/bin/sh\nmain() { :; }\n") == {"main"}
    assert touched("run", "", "#!/usr/bin/perl\n") == {"*"}


def test_a_key_is_underlined_whole():
    spans = outline("package.json", text_of("package.json")).spans('dependencies."lodash.get"')
    assert spans == [Span(6, 7, 6, 5, 15)]


@pytest.mark.parametrize(
    ("path", "opening", "closing"),
    [
        ("a.ts", "export const big = (a) => {", "};"),
        ("a.go", "func big(a int) {", "}"),
        ("a.rs", "fn big(a: u8) { loop {", "} }"),
        ("a.rb", "def big(a)", "end"),
        ("a.lua", "function big(a)", "end"),
    ],
)
def test_a_long_function_splits(path, opening, closing):
    before = "\n".join([opening, *(f"  step({number});" for number in range(200)), closing])
    early, late = (touched(path, before, before.replace(f"({number})", "(-1)")) for number in (10, 190))
    assert early and late and all(covers("big", part) for part in early | late)
    assert not any(overlap(a, b) for a in early - late for b in late)
    assert touched(path, before, before.replace("(a", "(b", 1)) == {"big"}


def notebook(*cells, indent=1):
    cells = [{"cell_type": "code", "metadata": {}, "outputs": [], **cell} for cell in cells]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4}, indent=indent)


def test_notebook_cells():
    load, plot = {"id": "load", "source": ["a\n", "b"]}, {"id": "plot", "source": "c"}
    before = notebook(load, plot)
    assert touched("a.ipynb", before, notebook(load, plot | {"source": "d"})) == {"cell plot"}
    ran = load | {"source": "a\nb", "outputs": [{"text": "1"}], "execution_count": 3}
    assert touched("a.ipynb", before, notebook(ran, plot, indent=None)) == set()
    assert touched("a.ipynb", before, before[:-9]) == {"*"}


def test_cells_without_ids_keep_their_names_when_one_is_added_above():
    a, b, c = ({"source": source} for source in "abc")
    edited = touched("a.ipynb", notebook(a, b), notebook(a, c))
    assert len(edited) == 2
    assert touched("a.ipynb", notebook({"source": "new"}, a, b), notebook({"source": "new"}, a, c)) == edited


@pytest.mark.parametrize(
    ("path", "text"),
    [
        ("a.yml", "".join(" " * depth + "a:\n" for depth in range(600))),
        ("a.yml", "- " * 600 + "a"),
        ("a.md", ">" * 600 + " a"),
    ],
    ids=["keys", "lists", "quotes"],
)
def test_nesting_that_would_crash_a_grammar_is_the_whole_file(path, text):
    assert touched(path, "", text) == {"*"}
