"""Statements by tree-sitter, which reads the sound stretches of a text that does not parse."""

from collections.abc import Iterator

import tree_sitter_python
from tree_sitter import Language, Node, Parser

from weft_ls.symbols.python.source import normal_name, source_of
from weft_ls.symbols.syntax import Block, Kind, Statement, make_statement
from weft_ls.symbols.text import indentation

_PYTHON = Language(tree_sitter_python.language())
_DEEPEST_TREE = 150
# Flat here, but one level for each child in a parser that descends recursively.
_CHAINS = {"ERROR", "concatenated_string", "if_statement"}
_PATTERNS = {"pattern_list", "tuple_pattern", "list_pattern", "list_splat_pattern"}
_KINDS = {
    "function_definition": Kind.FUNCTION,
    "class_definition": Kind.CLASS,
    "pass_statement": Kind.PLACEHOLDER,
    **dict.fromkeys(("import_statement", "import_from_statement", "future_import_statement"), Kind.IMPORT),
    **{f"{word}_statement": Kind.BRANCH for word in ("if", "for", "while", "try", "with", "match")},
}


def parse(lines: list[str]) -> Block | None:
    root = _root(lines)
    return None if root.has_error else _block(root, lines)


def is_shallow(lines: list[str]) -> bool:
    """Whether a recursive parser can take this text without running out of stack."""
    pending = [(_root(lines), 0)]
    while pending:
        node, depth = pending.pop()
        if depth + node.descendant_count <= _DEEPEST_TREE:
            continue
        depth += node.child_count if node.type in _CHAINS else 1
        if depth > _DEEPEST_TREE:
            return False
        pending.extend((child, depth) for child in node.children)
    return True


def _root(lines: list[str]) -> Node:
    return Parser(_PYTHON).parse(source_of(lines).encode()).root_node


def _block(parent: Node, lines: list[str]) -> Block:
    return tuple([_statement(node, lines) for node in _code_in(parent)])


def _statement(node: Node, lines: list[str]) -> Statement:
    definition = node.child_by_field_name("definition") or node
    keyword_line, column = definition.start_point
    kind, names = _classify(definition)
    return make_statement(
        kind,
        names,
        range(node.start_point[0], _end_line(node)),
        keyword_line=keyword_line,
        opens_line=column <= len(indentation(lines[keyword_line])),
        read_blocks=lambda: [_block(body, lines) for body in _bodies(definition)],
    )


def _end_line(node: Node) -> int:
    """A block takes in the comments that follow it, so look for its last real token."""
    while node.type != "string":
        children = [
            child for child in node.children if not child.is_extra and child.start_byte < child.end_byte
        ]
        if not children:
            break
        node = children[-1]
    return node.end_point[0] + 1


def _classify(node: Node) -> tuple[Kind, list[str]]:
    kind = _KINDS.get(node.type)
    if kind is not None:
        return kind, _bound_names(node.child_by_field_name("name")) if kind is not Kind.IMPORT else []
    names: list[str] = []
    if node.type == "type_alias_statement":
        alias = _code_in(_code_in(node)[0])[0]
        names = _bound_names(_code_in(alias)[0] if alias.type == "generic_type" else alias)
    elif node.type == "expression_statement" and node.child_count == 1:
        value: Node | None = node.children[0]
        if _is_plain_string(node.children[0]):
            return Kind.STRING, []
        while value is not None and value.type in ("assignment", "augmented_assignment"):
            names += _bound_names(value.child_by_field_name("left"))
            value = value.child_by_field_name("right")
    return Kind.BINDING if names else Kind.OTHER, names


def _is_plain_string(node: Node) -> bool:
    while node.type == "parenthesized_expression":
        node = _code_in(node)[0]
    pieces = _code_in(node) if node.type == "concatenated_string" else [node]
    return all(piece.type == "string" and not _text(piece.children[0]).strip("rRuU'\"") for piece in pieces)


def _bound_names(target: Node | None) -> list[str]:
    names = []
    pending = [target] if target is not None else []
    while pending:
        node = pending.pop()
        if node.type == "identifier":
            names.append(normal_name(_text(node)))
        elif node.type in _PATTERNS:
            pending.extend(reversed(node.named_children))
    return names


def _bodies(node: Node) -> Iterator[Node]:
    clauses = node.named_children
    if node.type == "match_statement":
        clauses = [case for body in clauses if body.type == "block" for case in body.named_children]
    for clause in clauses:
        if clause.type == "block":
            yield clause
        elif clause.type.endswith("_clause"):
            yield from (child for child in clause.named_children if child.type == "block")


def _code_in(parent: Node) -> list[Node]:
    return [child for child in parent.named_children if not child.is_extra]


def _text(node: Node) -> str:
    return (node.text or b"").decode()
