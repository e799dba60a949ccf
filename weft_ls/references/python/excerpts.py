"""Cuts a module down to the definitions around some lines, as libcst takes seconds over a long one."""

from collections.abc import Sequence

from tree_sitter import Node

from weft_ls.references.grammars import field, lines_of, parse, parts, text_of
from weft_ls.references.model import meets


def excerpt(source: str, wanted: Sequence[range]) -> str:
    """Every line that is kept stays where it is, and every name that is dropped is still bound."""
    root, lines = parse("python", source), source.split("\n")
    if root.has_error:
        return source
    _cut(root, lines, wanted)
    return "\n".join(lines)


def _cut(block: Node, lines: list[str], wanted: Sequence[range]) -> None:
    for statement in parts(block):
        definition, span = field(statement, "definition") or statement, lines_of(statement)
        if definition.type not in ("function_definition", "class_definition"):
            continue
        if not meets(span, wanted):
            indentation = lines[span.start][: statement.start_point[1]]
            stub = f"{indentation}{text_of(field(definition, 'name'))} = 0"
            lines[span.start : span.stop] = [stub, *[""] * (len(span) - 1)]
        elif definition.type == "class_definition" and (body := field(definition, "body")):
            _cut(body, lines, wanted)
