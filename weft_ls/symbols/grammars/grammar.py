"""A grammar and its query, loaded on first use. docs/architecture.md lists what a query may capture."""

import re
from collections.abc import Callable
from functools import cache
from importlib import import_module, resources
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from tree_sitter import Language, Node, Query

# A byte that is not UTF-8 reads as Latin-1, which keeps two such bytes apart and makes letters of most.
_UNDECODABLE = {0xDC00 + byte: byte for byte in range(0x80, 0x100)}
_STRING_OR_LAST_COMMA = re.compile(
    rb'("(?:[^"\\\n]|\\.)*+"|//.*|/\*(?s:.*?)\*/)|,(?=(?:\s|//.*+|/\*(?s:.*?)\*/)*+[]}])'
)
_MARKER_MACRO = re.compile(
    rb"(^[ \t]*#.*)|\b(?:Q_OBJECT|Q_GADGET|[A-Z_]*(?:BEGIN|END)_(?:DECLS|NAMESPACE)[A-Z_]*)\b(?!\()"
    rb"|\b(?:[A-Z0-9_]+_)?(?:API|EXPORT|EXTERN)(?= +\w)",
    re.MULTILINE,
)
_TEMPLATE_LINE = re.compile(rb"^ *\{[{%].*[%}]\} *$", re.MULTILINE)
_OPEN_BLOCKS = re.compile(r"(?:[ \t>]|[-*+?:][ \t]|\d+[.)][ \t])+")
_MOST_OPEN_BLOCKS = 100


class Grammar(NamedTuple):
    """`prelude` is what a piece of a file needs before it to parse. `prepare` must move no byte."""

    package: str
    queries: tuple[str, ...]
    entry: str = "language"
    prelude: bytes = b""
    prepare: Callable[[bytes], bytes] = bytes
    counts_blocks: bool = False

    def parse(self, rows: list[bytes]) -> "Node":
        from tree_sitter import Parser

        return Parser(_language(self)).parse(self.prepare(b"\n".join(rows) + b"\n")).root_node

    def matches(self, root: "Node") -> "list[tuple[int, dict[str, list[Node]]]]":
        from tree_sitter import QueryCursor

        return QueryCursor(_query(self)).matches(root)


def rows_of(lines: list[str]) -> list[bytes]:
    return [
        (line if line.isascii() else line.translate(_UNDECODABLE)).encode("utf-8", "replace")
        for line in lines
    ]


def text_of(node: "Node") -> str:
    return (node.text or b"").decode("utf-8", "replace")


def without_last_commas(source: bytes) -> bytes:
    """Settings files allow a comma before a closing bracket, and the JSON grammar does not."""
    return _STRING_OR_LAST_COMMA.sub(lambda found: found[1] or b" ", source)


def without_marker_macros(source: bytes) -> bytes:
    """The C grammars expand no macro, and these common ones would cost a declaration its name."""
    return _MARKER_MACRO.sub(lambda found: found[1] or b" " * len(found[0]), source)


def without_template_lines(source: bytes) -> bytes:
    """Charts and playbooks put a template's control lines between their keys."""
    return _TEMPLATE_LINE.sub(lambda found: b" " * len(found[0]), source)


def is_nested_too_deeply(lines: list[str]) -> bool:
    """The YAML and Markdown grammars keep open blocks in a buffer of fixed size, and crash past it."""
    starts = {found[0] for line in lines if (found := _OPEN_BLOCKS.match(line))}
    markers = max((len(start.replace(">", "> ").split()) for start in starts), default=0)
    return len(set(map(len, starts))) + markers > _MOST_OPEN_BLOCKS


@cache
def _language(grammar: Grammar) -> "Language":
    from tree_sitter import Language

    return Language(getattr(import_module(f"tree_sitter_{grammar.package}"), grammar.entry)())


@cache
def _query(grammar: Grammar) -> "Query":
    from tree_sitter import Query

    folder = resources.files(__package__) / "queries"
    source = "\n".join((folder / f"{name}.scm").read_text("utf-8") for name in grammar.queries)
    return Query(_language(grammar), source)
