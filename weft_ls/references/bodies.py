"""Tells the common edit, which stays inside one function's body, from outlines that are already made."""

import re

from weft_ls.references.dialects import PYTHON, Dialect
from weft_ls.symbols import Outline
from weft_ls.symbols.syntax import Block, Kind
from weft_ls.symbols.text import Difference, difference

_NOT_PYTHON = re.compile(r"""(["'])(?:\\.|(?!\1).)*\1|#.*""")
_NOT_SCRIPT = re.compile(r"""(["'`])(?:\\.|(?!\1).)*\1|//.*""")
_PYTHON_HEADER_END = re.compile(r":$")
# After the parameters, and not in the middle of a return type.
_SCRIPT_HEADER_END = re.compile(r"(?:\)|=>|\):[^{]*[\w>\]]) *\{$")
_LONGEST_HEADER_LINES = 60


def body_edited(dialect: Dialect, before: Outline, after: Outline) -> range | None:
    """The function's lines after the edit. None if the edit may have changed the file's interface."""
    if not (before.valid and after.valid):
        return None
    edit = difference(before.lines, after.lines)
    function = (_python_function if dialect is PYTHON else _script_function)(before, after, edit)
    if function is None:
        return None
    not_code, header_end = (
        (_NOT_PYTHON, _PYTHON_HEADER_END) if dialect is PYTHON else (_NOT_SCRIPT, _SCRIPT_HEADER_END)
    )
    depth = 0
    for line in after.lines[function.start : min(edit.start, function.start + _LONGEST_HEADER_LINES)]:
        code = not_code.sub("", line).rstrip()
        depth += sum(map(code.count, "([")) - sum(map(code.count, ")]"))
        if depth == 0 and code.endswith((":", "{")):
            return function if header_end.search(code) else None
    return None


def _python_function(before: Outline, after: Outline, edit: Difference) -> range | None:
    assert before.syntax and after.syntax
    old = _function_around(before.syntax.statements, edit.start - 1)
    new = _function_around(after.syntax.statements, edit.start - 1)
    if not (old and new and old.start == new.start):
        return None
    spilled = before.lines[old.stop : edit.old_end] + after.lines[new.stop : edit.new_end]
    if any(line.strip()[:1] not in ("", "#") for line in spilled):
        return None
    # An edit that ends the function early, or swallows what follows, moves other definitions.
    return new if max(old.stop - edit.old_end, 0) == max(new.stop - edit.new_end, 0) else None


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


def _script_function(before: Outline, after: Outline, edit: Difference) -> range | None:
    """A symbol whose first and last lines the edit leaves alone. Its header shows if it is a function."""
    if len(before.regions) != len(after.regions):
        return None
    for old, new in zip(before.regions, after.regions, strict=True):
        if old.keyword_line is not None and old.keyword_line < edit.start and edit.old_end < old.end:
            is_same = (new.name, new.start, new.end) == (old.name, old.start, old.end + edit.growth)
            return range(old.keyword_line, new.end) if is_same else None
    return None
