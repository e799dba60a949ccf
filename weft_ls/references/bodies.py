"""Tells the common edit, which stays inside one function's body, from outlines that are already made."""

import re

from weft_ls.references.dialects import PYTHON, Dialect
from weft_ls.symbols import Outline
from weft_ls.symbols.syntax import Block, Kind
from weft_ls.symbols.text import difference

_NOT_CODE = {
    True: re.compile(r"""(["'])(?:\\.|(?!\1).)*\1|#.*"""),
    False: re.compile(r"""(["'`])(?:\\.|(?!\1).)*\1|//.*"""),
}
_LONGEST_HEADER_LINES = 60


def is_valid(outline: Outline) -> bool:
    return outline.syntax is not None and outline.syntax.valid


def body_edited(dialect: Dialect, before: Outline, after: Outline) -> range | None:
    """The function's lines after the edit. None if the edit may have changed the file's interface."""
    if not (before.syntax and before.syntax.valid and after.syntax and after.syntax.valid):
        return None
    start, old_end, new_end = difference(before.lines, after.lines)
    old = _function_around(before.syntax.statements, start - 1)
    new = _function_around(after.syntax.statements, start - 1)
    if not (old and new and old.start == new.start):
        return None
    spilled = before.lines[old.stop : old_end] + after.lines[new.stop : new_end]
    if any(_NOT_CODE[dialect is PYTHON].sub(_without_comment, line).strip() for line in spilled):
        return None
    # An edit that ends the function early, or swallows what follows, moves other definitions.
    if max(old.stop - old_end, 0) != max(new.stop - new_end, 0):
        return None
    header = after.lines[new.start : min(start, new.start + _LONGEST_HEADER_LINES)]
    return new if _opens_body(header, is_python=dialect is PYTHON) else None


def _function_around(block: Block, line: int, origin: int = 0) -> range | None:
    """The outermost, from its keyword on."""
    for statement in block:
        start = origin + statement.start
        if not start <= line < start + statement.length:
            continue
        if statement.kind is Kind.FUNCTION:
            return range(start + statement.decorator_lines, start + statement.length)
        return next(filter(None, (_function_around(inner, line, start) for inner in statement.blocks)), None)
    return None


def _opens_body(lines: list[str], *, is_python: bool) -> bool:
    depth = 0
    for line in lines:
        code = _NOT_CODE[is_python].sub("", line).rstrip()
        depth += sum(map(code.count, "([")) - sum(map(code.count, ")]"))
        if depth == 0 and code.endswith(":" if is_python else "{"):
            return is_python or not code[:-1].rstrip().endswith((":", "<", "|", "&", "extends"))
    return False


def _without_comment(found: re.Match[str]) -> str:
    return found[0] if found[1] else ""
