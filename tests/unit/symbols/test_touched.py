"""What a change touches: the table of cases, long functions, and text as people save it."""

import warnings
from pathlib import Path

import pytest

from weft_ls.symbols import covers, decode, label, outline, overlap, touched

TWO_FUNCTIONS = "def f():\n    return 'a'\n\ndef g():\n    return 1\n"


def read_cases():
    for case in Path(__file__).with_name("touched_cases.txt").read_text().split("\n=== ")[1:]:
        title, expected, *lines = case.split("\n")
        before = "".join(line[1:] + "\n" for line in lines if not line.startswith("+"))
        after = "".join(line[1:] + "\n" for line in lines if not line.startswith("-"))
        yield pytest.param(before, after, set(expected.split()), id=title)


def long_function(statements=200, indent="    ", header="def big():\n"):
    return header + "".join(f"{indent}step({number})\n" for number in range(statements))


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"], ids=["lf", "crlf", "cr"])
@pytest.mark.parametrize(("before", "after", "expected"), list(read_cases()))
def test_case(before, after, expected, ending):
    before, after = before.replace("\n", ending), after.replace("\n", ending)
    assert touched("case.py", before, after) == expected
    assert touched("case.py", after, before) == expected


@pytest.mark.parametrize(
    "after",
    [
        TWO_FUNCTIONS.replace("\n", "\r\n"),
        TWO_FUNCTIONS.replace("\n", "\r", 2),
        TWO_FUNCTIONS.rstrip(),
        "\ufeff" + TWO_FUNCTIONS,
        TWO_FUNCTIONS.replace("\n\n", "\n\f\n"),
    ],
)
def test_the_way_a_file_is_saved_touches_nothing(after):
    assert touched("a.py", TWO_FUNCTIONS, after) == set()


@pytest.mark.parametrize("odd", ["\f", "\u2028", "\x85", "\x1c", "🧵", decode(b"caf\xe9"), "\ud800", r"\d"])
def test_odd_characters_shift_nothing_and_warn_of_nothing(odd):
    before = TWO_FUNCTIONS.replace("'a'", f"'{odd * 3}'")
    with warnings.catch_warnings(record=True, action="always") as caught:
        assert touched("a.py", before, before.replace("1", "2")) == {"g"}
        assert touched("a.py", TWO_FUNCTIONS, before) == {"f"}
    assert not caught


def test_two_undecodable_bytes_differ():
    assert touched("a.py", decode(b"A = '\xe9'\n"), decode(b"A = '\xe8'\n")) == {"A"}


def test_a_new_file_claims_its_definitions():
    assert touched("a.py", decode(None), TWO_FUNCTIONS) == {"f", "g"}


@pytest.mark.parametrize(
    ("path", "text"),
    [("a.txt", "A = 1\n"), ("a.py", "A = '\0'\n"), ("a.py", "#" * 2**21 + "\n"), ("a.py", "#" + "é" * 2**20)],
    ids=["unknown", "binary", "large", "large in bytes"],
)
def test_files_claimed_whole(path, text):
    assert touched(path, "", text) == touched(path, text, "") == {"*"}
    assert touched(path, text, text) == set()
    assert outline(path, text).in_lines(0, 1) == {"*"}


@pytest.mark.parametrize(
    "value",
    [
        "(" * 5000 + ")" * 5000,
        "[" * 5000,
        "-" * 20000 + "1",
        "1" + "+1" * 20000,
        "a" + ".b()" * 10000,
        "lambda: " * 5000 + "1",
        "'a' " * 5000 + "$",
        "f'{" * 300,
    ],
    ids=lambda value: value[:8],
)
@pytest.mark.parametrize("above", ["", "type T = int\n"])
def test_deep_expressions(above, value):
    assert touched("a.py", above + TWO_FUNCTIONS, above + TWO_FUNCTIONS.replace("'a'", value)) == {"f"}


def test_indentation_too_deep_for_any_parser_is_the_whole_file():
    assert touched("a.py", "", "".join(" " * depth + "if a:\n" for depth in range(1500))) == {"*"}


@pytest.mark.parametrize(
    "before",
    [long_function(), long_function(indent="        ", header="def big():\n    for item in items:\n")],
    ids=["flat", "in a loop"],
)
def test_a_long_function_splits_into_parts_that_survive_edits_above(before):
    def edit(text, number):
        return touched("a.py", text, text.replace(f"step({number})", f"step({number}, 0)"))

    early, late = edit(before, 10), edit(before, 190)
    assert early and late
    assert not any(overlap(a, b) for a in early for b in late)
    assert all(covers("big", part) and label(part) == "part of big" for part in early | late)
    shifted = "A = 1\n" + before.replace("step(3)", "step(\n3)").replace("items", "others")
    assert edit(shifted, 190) == late


def test_successive_edits_of_one_part_overlap():
    first = long_function()
    second = first.replace("step(7)", "step(-7)")
    assert touched("a.py", first, second) & touched("a.py", second, second.replace("step(-7)", "stop()"))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (long_function(149), long_function(149).replace("step(7)", "stop()")),
        (long_function(149), long_function(150)),
        (long_function(), long_function(header="def big(a):\n")),
        ("", long_function()),
    ],
    ids=["150 lines", "growing past 150", "signature", "new"],
)
def test_changes_that_claim_all_of_a_function(before, after):
    assert touched("a.py", before, after) == {"big"}


@pytest.mark.parametrize(
    ("outer", "inner", "expected"),
    [
        ("*", "f", True),
        ("f", "f", True),
        ("f", "f§1", True),
        ("f§1", "f", False),
        ("f§1", "f§12", False),
        ("f", "fg§1", False),
        ("f", "*", False),
        ("Cart", "Cart.total", False),
    ],
)
def test_covers(outer, inner, expected):
    assert covers(outer, inner) is expected
