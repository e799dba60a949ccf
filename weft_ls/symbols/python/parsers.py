"""The order in which Python's parsers are tried. Only `ast` is loaded until a text needs another."""

from weft_ls.symbols.python import with_ast
from weft_ls.symbols.python.source import has_lone_backslash
from weft_ls.symbols.python.splicing import splice
from weft_ls.symbols.syntax import Block, Syntax, Version
from weft_ls.symbols.text import indentation

# About 400 lines, or a few milliseconds of `ast.parse`.
_QUICK_CHARACTERS = 16_000
# tree-sitter keeps the open indentation levels in a buffer of fixed size, and Python itself stops at 100.
_DEEPEST_INDENTATION = 120


def read(lines: list[str], earlier: Version | None) -> Syntax | None:
    try:
        return _read_with_any_parser(lines, earlier)
    except RecursionError:
        return None


def read_quickly(lines: list[str], earlier: Version | None) -> Syntax | None:
    statements = None if earlier is None else splice(earlier, lines, with_ast.parse, _QUICK_CHARACTERS)
    if statements is None and len(lines) + sum(map(len, lines)) <= _QUICK_CHARACTERS:
        statements = with_ast.parse(lines)
    return None if statements is None else Syntax(statements, valid=True)


def _read_with_any_parser(lines: list[str], earlier: Version | None) -> Syntax | None:
    # libcst rejects a file that has one, wherever it is, so no part of it can stand for the whole.
    if has_lone_backslash(lines):
        earlier = None
    for parse in (with_ast.parse, _parse_newer_syntax):
        statements = None if earlier is None else splice(earlier, lines, parse, _QUICK_CHARACTERS)
        if statements is None:
            statements = parse(lines)
        if statements is not None:
            return Syntax(statements, valid=True)
    if _is_indented_too_deeply(lines):
        return None
    from weft_ls.symbols.python.recovery import recover

    return Syntax(recover(lines), valid=False)


def _parse_newer_syntax(lines: list[str]) -> Block | None:
    from weft_ls.symbols.python import with_tree_sitter

    if _is_indented_too_deeply(lines) or not with_tree_sitter.is_shallow(lines):
        return None
    from weft_ls.symbols.python import with_libcst

    return with_libcst.parse(lines)


def _is_indented_too_deeply(lines: list[str]) -> bool:
    return len({indentation(line) for line in lines}) > _DEEPEST_INDENTATION
