import random

import pytest

from weft_ls.references.bodies import body_edited
from weft_ls.references.changes import changes_between, followed_by
from weft_ls.references.dialects import PYTHON, SCRIPTS
from weft_ls.references.inspection import definitions_in
from weft_ls.references.model import Arguments
from weft_ls.references.wording import what_happened
from weft_ls.symbols import outline

MODULE = """\
import os
RATE = 2


def total(items,
          tax=")",
          more={1:
                2}):
    # Why.
    subtotal = sum(items)
    return subtotal


class Cart:
    size = 1

    @staticmethod
    def add(price):  # note
        if price:
            return price
        return 0

    def count(self): return 1
"""


def changes(before, after, path="a.py", holder="a"):
    return changes_between(holder, path, definitions_in(path, before), definitions_in(path, after))


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("add(price)", "add(price, n)", "signature of Cart.add in a.py from `add(price)` to `add(price, n)`"),
        ("def add", "async def add", "to `async add(price)`"),
        ("def add", "def put", "renamed Cart.add to Cart.put in a.py"),
        ("class Cart", "class Basket", "renamed Cart to Basket in a.py"),
        ("RATE", "TAX", "renamed RATE to TAX in a.py"),
        ("RATE = 2", "OTHER = 3", "removed RATE from a.py"),
        ("import os", "", "removed the import of os from a.py"),
        (
            "size = 1",
            "size = 1\n    def __init__(self, n): ...",
            "from `__init__(self)` to `__init__(self, n)`",
        ),
        ("add(price)", "add(\n        price,  # why\n    )", None),
        ('tax=")"', "tax = ')'", None),
        ("RATE = 2", "from b import RATE", None),
        ("RATE = 2", "with open(a) as RATE: pass", None),
        ("RATE = 2", "try:\n    RATE, b = c\nexcept E:\n    pass", None),
        ("RATE = 2", "for RATE in a: pass", None),
        ("RATE = 2", "type RATE[T] = int", None),
    ],
)
def test_what_a_python_edit_changed(old, new, said):
    found = [what_happened(change) for change in changes(MODULE, MODULE.replace(old, new))]
    assert [said in sentence for sentence in found] == ([True] if said else []), found


def test_steps_add_up_and_a_change_can_be_taken_back():
    standing, text = [], "def f(a): ..."

    def step(holder, new):
        nonlocal standing, text
        standing = followed_by(standing, changes(text, new, holder=holder), definitions_in("a.py", new))
        text = new
        return [(change.holder, what_happened(change), change.restores) for change in standing]

    step("a", "def f(a, b): ...")
    [(_, said, _)] = step("a", "def f(a, b, c): ...")
    assert said.endswith("from `f(a)` to `f(a, b, c)`")
    [(holder, _, restores)] = step("b", "def f(a): ...")
    assert (holder, restores) == ("b", True)
    step("b", "def g(a): ...")
    assert ("b", "renamed f to h in a.py", False) in step("b", "def h(a): ...")
    assert not any("renamed f" in said for _, said, _ in step("b", "def f(a): ..."))


def test_a_call_fits_exactly_when_python_would_take_it():
    chance = random.Random(1)
    pieces = ["a", "b=1", "/", "c", "d=1", "*", "*rest", "e", "f=1", "**more"]
    checked = 0
    while checked < 1500:
        source = f"def g({', '.join(piece for piece in pieces if chance.random() < 0.4)}): ..."
        try:
            exec(source, scope := {})
        except SyntaxError:
            continue
        parameters = definitions_in("a.py", source)["g"].parameters
        for _ in range(10):
            arguments = Arguments(
                chance.randrange(4), frozenset(chance.sample("abcdefz", chance.randrange(3)))
            )
            try:
                works = scope["g"](*range(arguments.positional), **dict.fromkeys(arguments.keywords)) is None
            except TypeError:
                works = False
            assert parameters.accept(arguments) == works, (source, arguments)
            checked += 1


def is_body_edit(after):
    return body_edited(PYTHON, outline("a.py", MODULE), outline("a.py", after)) is not None


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("sum(items)", "sum(items) + 1"),
        ("    # Why.\n", ""),
        ("return 0", "return 0\n        # The end."),
        ("return subtotal", "subtotal += 1\n    return subtotal + 1"),
        ("        if price:", "        log(price)\n        if price:"),
    ],
)
def test_an_edit_inside_a_body_needs_no_closer_look(old, new):
    assert is_body_edit(MODULE.replace(old, new))


def test_no_edit_that_changes_the_interface_passes_for_one_inside_a_body():
    chance, lines = random.Random(2), MODULE.splitlines()
    spare = [*lines, "def other():", "    def count(self, n):", "          extra,", "    pass", '    """', ""]
    passed = 0
    for _ in range(4000):
        start = chance.randrange(len(lines))
        middle = chance.choices(spare, k=chance.randrange(3))
        after = "\n".join([*lines[:start], *middle, *lines[start + chance.randrange(4) :], ""])
        try:
            compile(after, "a.py", "exec")
        except SyntaxError:
            continue
        if is_body_edit(after):
            passed += 1
            assert not changes(MODULE, after) and not changes(after, MODULE), after
    assert passed > 50


SCRIPT = """\
export function total(
  items: number[],
): {
  sum: number;
} {
  return { sum: 1 };
}

export const price = (item: Item) => {
  return 2;
};

export class Cart {
  add(price: number) {
    return 3;
  }
}

module.exports = {
  total,
};
"""


@pytest.mark.parametrize(
    ("old", "new", "inside"),
    [
        ("return 2;", "log();\n  return 4;", True),
        ("return 3;", "return 4;", True),
        ("items: number[],", "items: number[],\n  tax: number,", False),
        ("sum: number;", "sum: string;", False),
        ("add(price: number)", "add()", False),
        ("    return 3;", "  }\n  other() {", False),
        ("  total,\n", "", False),
    ],
)
def test_an_edit_inside_a_scripts_function_is_told_from_one_of_its_interface(old, new, inside):
    before, after = outline("a.ts", SCRIPT), outline("a.ts", SCRIPT.replace(old, new))
    assert (body_edited(SCRIPTS, before, after) is not None) == inside
