"""Statements by libcst, which knows syntax newer than the interpreter. Slow to import and to run."""

import warnings
from collections.abc import Iterator, Mapping, Sequence

import libcst as cst
from libcst.metadata import CodeRange, MetadataWrapper, PositionProvider

from weft_ls.symbols.python.source import normal_name, source_of
from weft_ls.symbols.syntax import Block, Kind, Statement, make_statement
from weft_ls.symbols.text import indentation

_Positions = Mapping[cst.CSTNode, CodeRange]


def parse(lines: list[str]) -> Block | None:
    """Deep nesting overflows libcst's native stack, so check `with_tree_sitter.is_shallow` first."""
    source = source_of(lines)
    try:
        with warnings.catch_warnings(action="ignore"):
            module = cst.parse_module(source)
            # Positions are counted in regenerated code, so they hold only if that has the same lines.
            if module.code.count("\n") != len(lines):
                return None
            positions = MetadataWrapper(module, unsafe_skip_copy=True).resolve(PositionProvider)
    except (cst.ParserSyntaxError, SyntaxError, cst.CSTLogicError, ValueError, TypeError, RecursionError):
        return None
    return _block(module.body, positions, lines)


def _block(nodes: Sequence[cst.CSTNode], positions: _Positions, lines: list[str]) -> Block:
    return tuple(
        _statement(statement, positions, lines)
        for node in nodes
        for statement in (node.body if isinstance(node, cst.SimpleStatementLine) else [node])
    )


def _statement(node: cst.CSTNode, positions: _Positions, lines: list[str]) -> Statement:
    place = positions[node]
    start = keyword_line = place.start.line - 1
    if isinstance(node, cst.FunctionDef | cst.ClassDef) and node.decorators:
        start = positions[node.decorators[0]].start.line - 1
    last = node
    while bodies := list(_bodies(last)):
        last = bodies[-1][-1]
    kind, names = _classify(node)
    return make_statement(
        kind,
        map(normal_name, names),
        range(start, positions[last].end.line),
        keyword_line=keyword_line,
        opens_line=place.start.column <= len(indentation(lines[keyword_line])),
        read_blocks=lambda: [_block(body, positions, lines) for body in _bodies(node)],
    )


def _classify(node: cst.CSTNode) -> tuple[Kind, list[str]]:
    names: list[str] = []
    match node:
        case cst.FunctionDef():
            return Kind.FUNCTION, [node.name.value]
        case cst.ClassDef():
            return Kind.CLASS, [node.name.value]
        case cst.Import() | cst.ImportFrom():
            return Kind.IMPORT, []
        case cst.Expr() if _is_plain_string(node.value):
            return Kind.STRING, []
        case cst.Pass():
            return Kind.PLACEHOLDER, []
        case cst.Assign():
            names = [name for target in node.targets for name in _bound_names(target.target)]
        case cst.AnnAssign() | cst.AugAssign():
            names = list(_bound_names(node.target))
        case cst.TypeAlias():
            names = [node.name.value]
        case cst.BaseCompoundStatement():
            return Kind.BRANCH, []
    return Kind.BINDING if names else Kind.OTHER, names


def _is_plain_string(node: cst.BaseExpression) -> bool:
    if isinstance(node, cst.ConcatenatedString):
        return _is_plain_string(node.left) and _is_plain_string(node.right)
    return isinstance(node, cst.SimpleString) and "b" not in node.prefix


def _bound_names(target: cst.CSTNode) -> Iterator[str]:
    match target:
        case cst.Name():
            yield target.value
        case cst.Tuple() | cst.List():
            for element in target.elements:
                yield from _bound_names(element.value)


def _bodies(node: cst.CSTNode) -> Iterator[Sequence[cst.CSTNode]]:
    if isinstance(node, cst.Match):
        yield from (case.body.body for case in node.cases)
    elif isinstance(node, cst.BaseCompoundStatement):
        clauses = [node, *getattr(node, "handlers", ())]
        alternative = getattr(node, "orelse", None)
        while alternative is not None:
            clauses.append(alternative)
            alternative = getattr(alternative, "orelse", None)
        clauses.append(getattr(node, "finalbody", None))
        yield from (clause.body.body for clause in clauses if clause is not None)
