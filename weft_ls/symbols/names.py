"""How symbol names relate to each other and read to people."""

from collections.abc import Iterable

WHOLE_FILE = "*"
TOP_LEVEL_CODE = "<module>"
MODULE_DOCSTRING = "<docstring>"
FRONT_MATTER = "<front matter>"
INTRODUCTION = "<introduction>"
# Nobody claims these two, but a merge can conflict in them.
IMPORTS = "<imports>"
COMMENTS = "<comments>"
PART_MARK = "§"

_LABELS = {
    WHOLE_FILE: "the whole file",
    TOP_LEVEL_CODE: "the top-level code",
    MODULE_DOCSTRING: "the module docstring",
    FRONT_MATTER: "the front matter",
    INTRODUCTION: "the text above the first heading",
    IMPORTS: "the imports",
    COMMENTS: "the comments between definitions",
}


def covers(outer: str, inner: str) -> bool:
    """A class does not cover its members: its name stands for its own header only."""
    return outer in (WHOLE_FILE, inner) or inner.startswith(outer + PART_MARK)


def overlap(a: str, b: str) -> bool:
    return covers(a, b) or covers(b, a)


def meeting(symbols: Iterable[str], others: Iterable[str]) -> set[str]:
    """Those of `symbols` that overlap any of the others."""
    others = list(others)
    return {symbol for symbol in symbols if any(overlap(symbol, other) for other in others)}


def outer_names(name: str) -> list[str]:
    """`a.b` and `a`, for `a.b.c`."""
    return [name[:end] for end in range(len(name) - 1, 0, -1) if name[end] == "."]


def is_within(name: str, outer: set[str] | frozenset[str]) -> bool:
    """Whether it is one of these, or a member of one."""
    return name in outer or not outer.isdisjoint(outer_names(name))


def label(name: str) -> str:
    if PART_MARK in name:
        return f"part of {definition_of(name)}"
    return _LABELS.get(name, name)


def quoted(text: str) -> str:
    """A key, heading or title as one step of a dotted name, which no other name can be mistaken for."""
    text = "".join(filter(str.isprintable, " ".join(text.split()))).replace(PART_MARK, "\\u00a7")
    return f'"{text}"' if "." in text or text == WHOLE_FILE or text.startswith("<") else text


def definition_of(name: str) -> str:
    """The function that an opaque part lies in. Any other name is its own definition."""
    return name.partition(PART_MARK)[0]
