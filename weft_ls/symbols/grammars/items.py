"""What a query finds in a tree: definitions, imports and comments, nested as they stand in the text."""

import re
from dataclasses import dataclass, field

from tree_sitter import Node

from weft_ls.symbols.grammars.grammar import Grammar, text_of
from weft_ls.symbols.names import quoted

Point = tuple[int, int]

DEFINITIONS = ("function", "class", "binding")
# Of two readings of one node, the earlier here wins, and then the earlier in the query.
_ROLES = ("import", "attached", "comment", *DEFINITIONS, "document", "opaque")
_HOLDERS = ("class", "document")
_TYPE_ARGUMENTS = re.compile(r"<[^<>]*>|\[[^\[\]]*\]")
_PATH_SEPARATOR = re.compile(r"::|->|[:.\\]")
_RESOURCE = re.compile(r"^(?:kind|name|metadata:\s*\n(?: .*\n)*?  name): *[\"']?([\w.:-]+)", re.MULTILINE)


@dataclass
class Item:
    role: str
    start: Point
    end: Point
    names: list[str] = field(default_factory=list)
    name_row: int = 0
    body: Node | None = None
    children: "list[Item]" = field(default_factory=list)


def find_items(grammar: Grammar, root: Node) -> list[Item]:
    found: dict[int, tuple[tuple[int, int], Item]] = {}
    bodies: set[int] = set()
    for pattern, captures in grammar.matches(root):
        bodies.update(node.id for node in captures.get("body", ()))
        for role in captures.keys() & _ROLES:
            node, rank = captures[role][0], (_ROLES.index(role), pattern)
            item = _item(role, node, captures)
            if role in DEFINITIONS and not item.names:
                continue
            if node.id not in found or rank < found[node.id][0]:
                found[node.id] = rank, item
            elif rank == found[node.id][0] and role == "binding":
                found[node.id][1].names += item.names
    items = [item for key, (_, item) in found.items() if item.role != "opaque" or key not in bodies]
    _number_documents([item for item in items if item.role == "document"])
    return items


def nest(items: list[Item]) -> list[Item]:
    """Whatever lies in a function, or in anything else that holds no definitions, is part of it."""
    top: list[Item] = []
    around: list[Item] = []
    for item in sorted(items, key=lambda item: (item.start, -item.end[0], -item.end[1])):
        while around and around[-1].end <= item.start:
            around.pop()
        if around and around[-1].role not in _HOLDERS:
            continue
        # `typedef struct node { ... } node` has two names for one body.
        if around and item.body is not None and item.body == around[-1].body:
            continue
        if item.role != "opaque":
            (around[-1].children if around else top).append(item)
        around.append(item)
    return top


def end_of(node: Node) -> Point:
    """Some grammars end a node after its line break."""
    row, column = node.end_point
    return (row - 1, 1 << 30) if not column and row > node.start_point[0] else (row, column)


def _item(role: str, node: Node, captures: dict[str, list[Node]]) -> Item:
    row, column = node.start_point
    item = Item(role, (row, column), end_of(captures.get("end", [node])[0]), name_row=row)
    if role in _HOLDERS:
        item.end = _end_of_code(node)
    if role == "document":
        item.names = [quoted(" ".join(_RESOURCE.findall(text_of(node))))]
    if role not in DEFINITIONS:
        return item
    item.body = captures["body"][0] if "body" in captures else node.child_by_field_name("body")
    segments = [_path(text_of(scope)) for scope in captures.get("scope", ())]
    if "declarator" in captures:
        name, is_function = _declared(captures["declarator"][0])
        captures = {**captures, "name": [name]}
        item.role = "function" if is_function and role == "binding" else role
    for capture, spell in (("name", _path), ("key", _key), ("keys", _keys)):
        for name in captures.get(capture, ()):
            labels = [text_of(label) + " " for label in captures.get("label", ())]
            segments.append(quoted(labels[0] + _unquoted(name)) if labels else spell(text_of(name)))
            item.name_row = name.start_point[0]
    if item.body is not None:
        # A typedef's name comes after its body.
        item.name_row = min(item.name_row, item.body.start_point[0])
    item.names = [".".join(segments)] if segments and all(segments) else []
    return item


def _end_of_code(node: Node) -> Point:
    """With no bracket to close it, a table takes in the comments above the next."""
    while code := [
        child for child in node.children if not child.is_extra and child.start_byte < child.end_byte
    ]:
        if "scalar" in node.type or "string" in node.type:
            break
        node = code[-1]
    return end_of(node)


def _declared(node: Node) -> tuple[Node, bool]:
    """C wraps a name in its pointers, brackets and parameters."""
    is_function = False
    while node.type.endswith("declarator") and node.named_child_count:
        is_function |= node.type == "function_declarator"
        node = node.child_by_field_name("declarator") or node.named_children[-1]
    return node, is_function


def _path(text: str) -> str:
    """`shop::Cart<T>::total`, `(*Cart[T])` and `Cart.prototype.total`, as people say them."""
    text, *operator = re.split(r"\b(?=operator\b)", text, maxsplit=1)
    while (shorter := _TYPE_ARGUMENTS.sub("", text)) != text:
        text = shorter
    words = [part.strip("*&() \t\n").rpartition(" ")[2] for part in _PATH_SEPARATOR.split(text)]
    words = [word for word in words if word and word != "prototype"]
    words += [re.sub(r"\s+(?=\W)|(?<=\w)\s*\(\).+", "", name) for name in operator]
    return ".".join(map(quoted, words))


def _key(text: str) -> str:
    return quoted(_without_quotes(text)) or '""'


def _keys(text: str) -> str:
    return ".".join(map(_key, re.findall(r"""\"(?:[^"\\]|\\.)*"|'[^']*'|[^.\s]+""", text)))


def _unquoted(node: Node) -> str:
    return _without_quotes(text_of(node))


def _without_quotes(text: str) -> str:
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'`" else text


def _number_documents(documents: list[Item]) -> None:
    """The first has no name, so that adding a second renames nothing."""
    for number, document in enumerate(sorted(documents, key=lambda item: item.start), 1):
        document.names = [document.names[0] or f"document {number}"] if number > 1 else []
