"""Statements by the interpreter's own parser: the fast path."""

import ast
import warnings
from collections.abc import Iterator

from weft_ls.symbols.python.source import source_of
from weft_ls.symbols.syntax import Block, Kind, Statement, make_statement
from weft_ls.symbols.text import indentation

_Definition = ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef


def parse(lines: list[str]) -> Block | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(source_of(lines))
    # Deep nesting ends in RecursionError or MemoryError, depending on the construct.
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None
    return _block(module.body, lines)


def _block(nodes: list[ast.stmt], lines: list[str]) -> Block:
    return tuple([_statement(node, lines) for node in nodes])


def _statement(node: ast.stmt, lines: list[str]) -> Statement:
    start = keyword_line = node.lineno - 1
    if isinstance(node, _Definition) and node.decorator_list:
        start = node.decorator_list[0].lineno - 1
        # The position is the expression's, which a bracket or a backslash can put below its "@".
        while start and not lines[start].lstrip().startswith("@"):
            start -= 1
    kind, names = _classify(node)
    return make_statement(
        kind,
        names,
        range(start, node.end_lineno or node.lineno),
        keyword_line=keyword_line,
        opens_line=node.col_offset <= len(indentation(lines[keyword_line])),
        read_blocks=lambda: [_block(body, lines) for body in _bodies(node, lines)],
    )


def _classify(node: ast.stmt) -> tuple[Kind, list[str]]:
    names: list[str] = []
    match node:
        case ast.FunctionDef() | ast.AsyncFunctionDef():
            return Kind.FUNCTION, [node.name]
        case ast.ClassDef():
            return Kind.CLASS, [node.name]
        case ast.Import() | ast.ImportFrom():
            return Kind.IMPORT, []
        case ast.Expr(value=ast.Constant(value=str())):
            return Kind.STRING, []
        case ast.Pass():
            return Kind.PLACEHOLDER, []
        case ast.Assign():
            names = [name for target in node.targets for name in _bound_names(target)]
        case ast.AnnAssign() | ast.AugAssign():
            names = list(_bound_names(node.target))
        case _ if hasattr(node, "body") or isinstance(node, ast.Match):
            return Kind.BRANCH, []
        case _ if hasattr(node, "name"):  # ast.TypeAlias, which Python 3.11 lacks
            names = list(_bound_names(node.name))
    return Kind.BINDING if names else Kind.OTHER, names


def _bound_names(target: ast.expr) -> Iterator[str]:
    match target:
        case ast.Name():
            yield target.id
        case ast.Starred():
            yield from _bound_names(target.value)
        case ast.Tuple() | ast.List():
            for element in target.elts:
                yield from _bound_names(element)


def _bodies(node: ast.stmt, lines: list[str]) -> Iterator[list[ast.stmt]]:
    while isinstance(node, ast.If) and node.orelse and _is_elif(node.orelse[0], lines):
        yield node.body
        node = node.orelse[0]
    yield getattr(node, "body", [])
    for clause in getattr(node, "handlers", None) or getattr(node, "cases", ()):
        yield clause.body
    yield getattr(node, "orelse", [])
    yield getattr(node, "finalbody", [])


def _is_elif(node: ast.stmt, lines: list[str]) -> bool:
    return isinstance(node, ast.If) and lines[node.lineno - 1].startswith("elif", node.col_offset)
