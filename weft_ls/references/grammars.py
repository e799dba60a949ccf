"""tree-sitter, and the few things that are asked of its nodes. A grammar loads on first use."""

import re
from collections.abc import Iterator
from hashlib import blake2b

from tree_sitter import Node

from weft_ls.references.model import Place
from weft_ls.symbols.grammars.grammar import Grammar
from weft_ls.symbols.python.source import source_of
from weft_ls.symbols.text import split_lines

_ENTRY_POINTS = {
    "typescript": ("typescript", "language_typescript"),
    "tsx": ("typescript", "language_tsx"),
    "php": ("php", "language_php"),
}


def clean(text: str) -> str:
    """With the same lines and columns, but nothing that a parser would choke on."""
    return source_of(split_lines(text))


def parse(grammar: str, source: str) -> Node:
    package, entry = _ENTRY_POINTS.get(grammar, (grammar, "language"))
    return Grammar(package, (), entry).parse([source.removesuffix("\n").encode()])


def text_of(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def parts(node: Node | None) -> list[Node]:
    """Its named children, less comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []


def walk(node: Node) -> Iterator[Node]:
    """In the order of the text, and without recursion."""
    ahead = [node]
    while ahead:
        node = ahead.pop()
        yield node
        ahead += reversed(node.children)


def place_of(node: Node, lines: list[str]) -> Place:
    line, offset = node.start_point
    return Place(line, len(lines[line].encode()[:offset].decode(errors="replace")))


def lines_of(node: Node) -> range:
    return range(node.start_point[0], node.end_point[0] + 1)


def on_one_line(node: Node | None) -> str:
    """Its text as a formatter would leave it if it fitted, with no comments."""
    if node is None:
        return ""
    text = node.text or b""
    for comment in reversed([found for found in walk(node) if found.type == "comment"]):
        text = text[: comment.start_byte - node.start_byte] + text[comment.end_byte - node.start_byte :]
    joined = " ".join(text.decode(errors="replace").split())
    return re.sub(r"(?<=[(\[]) |,? ?(?=[)\]])", "", joined)


def fingerprint(node: Node, name: str) -> str:
    nameless = re.sub(rf"(?<![\w$]){re.escape(name)}(?![\w$])|\s+", "", text_of(node))
    return blake2b(nameless.encode(), digest_size=8).hexdigest()
