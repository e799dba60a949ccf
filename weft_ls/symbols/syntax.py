"""The tree of statements that every parser reduces a file to. It knows lines, and no language."""

from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import NamedTuple

LONG_FUNCTION_LINES = 150


class Kind(Enum):
    FUNCTION = auto()
    CLASS = auto()
    BINDING = auto()  # a constant, a field, a type alias
    IMPORT = auto()
    BRANCH = auto()  # holds statements without making a scope: if, try, with, a loop
    STRING = auto()  # stands alone, so it documents something
    PLACEHOLDER = auto()
    OTHER = auto()


class Statement(NamedTuple):
    """Placed relative to its parent, so an edit above it shifts one number and none of its children."""

    start: int
    length: int
    kind: Kind
    names: tuple[str, ...]
    decorator_lines: int
    opens_line: bool
    blocks: "tuple[Block, ...]"

    @property
    def end(self) -> int:
        return self.start + self.length


Block = tuple[Statement, ...]


class Syntax(NamedTuple):
    """`valid` is false when the statements were guessed around errors. No edit builds on those."""

    statements: Block
    valid: bool


class Version(NamedTuple):
    """A valid text, from which the statements of a similar one can be derived."""

    lines: list[str]
    statements: Block


def make_statement(
    kind: Kind,
    names: Iterable[str],
    lines: range,
    *,
    keyword_line: int,
    opens_line: bool,
    read_blocks: Callable[[], Iterable[Block]] = tuple,
) -> Statement:
    """Build a statement from absolute lines. The inside of a short function is never read."""
    blocks: tuple[Block, ...] = ()
    if kind is not Kind.FUNCTION or len(lines) > LONG_FUNCTION_LINES:
        blocks = tuple(shifted(block, -lines.start) for block in read_blocks() if block)
    distinct_names = tuple(dict.fromkeys(names))
    decorator_lines = keyword_line - lines.start
    return Statement(lines.start, len(lines), kind, distinct_names, decorator_lines, opens_line, blocks)


def shifted(block: Block, lines: int) -> Block:
    if not lines:
        return block
    return tuple([Statement._make((statement.start + lines, *statement[1:])) for statement in block])
