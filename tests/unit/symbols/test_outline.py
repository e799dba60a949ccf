"""Where symbols stand, and what importing the package costs."""

import subprocess
import sys

import pytest

from weft_ls.symbols import Span, outline

CART = """\
import os

class Cart:
    "Doc."

    @property
    def total(self):
        return 1

    @total.setter
    def total(self, total): ...
s = "🧵"; d = 1
main()
"""


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("Cart", [Span(2, 4, 2, 6, 10)]),
        ("Cart.total", [Span(5, 8, 6, 8, 13), Span(9, 11, 10, 8, 13)]),
        ("d", [Span(11, 12, 11, 9, 10)]),
        ("<module>", [Span(12, 13, 12, 0, 6)]),
        ("absent", []),
        ("*", []),
    ],
)
def test_spans(name, expected):
    assert outline("cart.py", CART).spans(name) == expected


def test_columns_count_a_byte_order_mark_that_the_text_has():
    assert outline("a.py", "\ufeffA = 1\n").spans("A") == [Span(0, 1, 0, 1, 2)]


@pytest.mark.parametrize(
    ("start", "end", "expected"),
    [
        (0, 2, set()),
        (2, 6, {"Cart", "Cart.total"}),
        (8, 9, set()),
        (6, 6, set()),
        (11, 99, {"s", "d", "<module>"}),
    ],
)
def test_in_lines(start, end, expected):
    assert outline("cart.py", CART).in_lines(start, end) == expected


@pytest.mark.parametrize(
    ("line", "expected"), [(0, None), (3, "Cart"), (5, "Cart.total"), (8, "Cart"), (12, None), (99, None)]
)
def test_enclosing(line, expected):
    assert outline("cart.py", CART).enclosing(line) == expected


def test_a_long_function_and_its_parts():
    big = outline("a.py", "def big():\n" + "".join(f"    step({number})\n\n" for number in range(100)))
    (part,) = big.in_lines(3, 4)
    assert big.spans(part) == [Span(3, 4, 3, 4, 11)]
    assert big.spans("big") == [Span(0, 200, 0, 4, 7)]
    assert big.enclosing(3) == big.enclosing(4) == "big"


def test_valid_python_loads_no_other_parser():
    script = "import sys, weft_ls.symbols as s; s.touched('a.py', 'A = 1', 'A = 2'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert not {"libcst", "tree_sitter", "asyncio", "pydantic"} & set(loaded.split())
