"""Which symbol owns which lines: the rules of what counts as a symbol, for any tree of statements."""

from bisect import bisect_right
from collections.abc import Iterator
from hashlib import blake2b
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from weft_ls.symbols.names import MODULE_DOCSTRING, PART_MARK, TOP_LEVEL_CODE
from weft_ls.symbols.syntax import LONG_FUNCTION_LINES, Block, Kind, Statement, Syntax
from weft_ls.symbols.text import indentation_width

_COMMENT_MARK = "#"
_KINDS_IN_IMPORT_GUARD = {Kind.IMPORT, Kind.BINDING, Kind.PLACEHOLDER, Kind.BRANCH}


class Region(NamedTuple):
    """A run of lines and its owner. `keyword_line` is set where the run defines the name.

    `content` is compared in place of the lines, where those hold more than the symbol.
    """

    name: str
    start: int
    end: int
    keyword_line: int | None = None
    content: bytes | None = None


class Ownership(NamedTuple):
    """All in file order. `containers` are the full extents of classes and of functions that were split."""

    regions: list[Region]
    containers: list[Region]
    imports: list[range]


class Reading(NamedTuple):
    syntax: Syntax
    ownership: Ownership | None = None
    """None where it follows from the statements."""


def part_name(function: str, content: bytes) -> str:
    """Named by its own text alone: a position, a count or a parent's name would change with edits above."""
    return function + PART_MARK + blake2b(content, digest_size=5).hexdigest()


def assign_owners(lines: list[str], statements: Block) -> Ownership:
    walk = _Walk(lines)
    if statements and statements[0].kind is Kind.STRING:
        walk.own(MODULE_DOCSTRING, statements[0].start, statements[0].end)
        statements = statements[1:]
    walk.block(statements, 0, TOP_LEVEL_CODE)
    return Ownership(walk.regions, walk.containers, walk.imports)


def function_around(block: Block, lines: range, origin: int = 0) -> tuple[str, range] | None:
    """The name and extent of the function that alone owns these lines, which are not its first or last."""
    index = bisect_right(block, lines.start - origin - 1, key=attrgetter("start")) - 1
    if index < 0 or lines.stop >= origin + block[index].end:
        return None
    statement = block[index]
    start = origin + statement.start
    if statement.kind is Kind.FUNCTION:
        is_whole = statement.length <= LONG_FUNCTION_LINES
        return (statement.names[0], range(start, start + statement.length)) if is_whole else None
    for inner in statement.blocks if statement.kind in (Kind.CLASS, Kind.BRANCH) else ():
        if found := function_around(inner, lines, start):
            return (f"{statement.names[0]}.{found[0]}", found[1]) if statement.kind is Kind.CLASS else found
    return None


class _Walk:
    """Goes down the file once. `reached` is the first line that nothing has taken yet."""

    def __init__(self, lines: list[str]) -> None:
        self.lines = lines
        self.regions: list[Region] = []
        self.containers: list[Region] = []
        self.imports: list[range] = []
        self.reached = 0

    def own(self, name: str, start: int, end: int, keyword_line: int | None = None) -> None:
        self.regions.append(Region(name, start, end, keyword_line))
        self.reached = end

    def block(self, block: Block, origin: int, scope: str, *, guards_imports: bool = False) -> None:
        prefix = "" if scope == TOP_LEVEL_CODE else scope + "."
        documentable: tuple[str, ...] = ()
        for statement in block:
            kind, start = statement.kind, origin + statement.start
            end = start + statement.length
            if kind is Kind.FUNCTION:
                self._function(statement, start, prefix + statement.names[0])
            elif kind is Kind.BINDING:
                top = self._top_of_comments(start)
                for name in statement.names:
                    self.own(prefix + name, top, end, start)
            elif kind is Kind.CLASS:
                self._class(statement, start, prefix + statement.names[0])
            elif kind is Kind.BRANCH:
                self._branch(statement, start, scope)
            elif kind is Kind.STRING and documentable:
                for name in documentable:
                    self.own(prefix + name, start, end)
            elif kind is Kind.IMPORT:
                self.imports.append(range(start, end))
                self.reached = end
            elif kind is Kind.PLACEHOLDER and guards_imports:
                self.reached = end
            else:
                self.own(scope, self._top_of_comments(start), end)
            documentable = statement.names if kind is Kind.BINDING else ()

    def _function(self, function: Statement, start: int, name: str) -> None:
        top, keyword_line = self._top_of_comments(start), start + function.decorator_lines
        end = self._end_of_trailing_comments(start, start + function.length)
        if function.length <= LONG_FUNCTION_LINES or not function.blocks:
            self.own(name, top, end, keyword_line)
            return
        self.containers.append(Region(name, top, end))
        self.own(name, top, self._end_of_header(function, start), keyword_line)
        self._split(function, start, name)
        self._parts_up_to(end, name)

    def _class(self, definition: Statement, start: int, name: str) -> None:
        top = self._top_of_comments(start)
        self.containers.append(Region(name, top, start + definition.length))
        self.own(name, top, self._end_of_header(definition, start), start + definition.decorator_lines)
        for block in definition.blocks:
            self.block(block, start, name)

    def _branch(self, branch: Statement, start: int, scope: str) -> None:
        kinds = set(_kinds_under(branch))
        guards_imports = Kind.IMPORT in kinds and kinds <= _KINDS_IN_IMPORT_GUARD
        header = range(self._top_of_comments(start), self._end_of_header(branch, start))
        for index, block in enumerate(branch.blocks or [()]):
            if index:
                header = self._code_between(self.reached, start + block[0].start)
            if header and not guards_imports:
                self.own(scope, header.start, header.stop)
            self.reached = max(self.reached, header.stop)
            self.block(block, start, scope, guards_imports=guards_imports)

    def _split(self, parent: Statement, origin: int, function: str) -> None:
        for block in parent.blocks:
            for statement in block:
                start = origin + statement.start
                if statement.length > LONG_FUNCTION_LINES and statement.blocks:
                    self._split(statement, start, function)
                    continue
                if start > self.reached:
                    self._parts_up_to(start, function)
                self._part(start, start + statement.length, function)

    def _parts_up_to(self, end: int, function: str) -> None:
        """Between statements lie comments, and the headers of blocks that were split in their turn."""
        for has_text, run in groupby(range(self.reached, end), lambda line: bool(self.lines[line].strip())):
            if has_text:
                numbers = list(run)
                self._part(numbers[0], numbers[-1] + 1, function)

    def _part(self, start: int, end: int, function: str) -> None:
        content = "\n".join(self.lines[start:end]).encode("utf-8", "surrogatepass")
        self.own(part_name(function, content), start, end)

    def _top_of_comments(self, start: int) -> int:
        while start > self.reached and self.lines[start - 1].lstrip().startswith(_COMMENT_MARK):
            start -= 1
        return start

    def _end_of_trailing_comments(self, start: int, end: int) -> int:
        for line in range(end, len(self.lines)):
            text = self.lines[line]
            if not text or text.isspace():
                continue
            if self._is_code(line) or indentation_width(text) <= indentation_width(self.lines[start]):
                break
            end = line + 1
        return end

    def _end_of_header(self, statement: Statement, start: int) -> int:
        if not statement.blocks:
            return start + statement.length
        header = self._code_between(start, start + statement.blocks[0][0].start)
        return max(header.stop, start + statement.decorator_lines + 1)

    def _code_between(self, start: int, end: int) -> range:
        code = [line for line in range(start, end) if self._is_code(line)]
        return range(code[0], code[-1] + 1) if code else range(start, start)

    def _is_code(self, line: int) -> bool:
        text = self.lines[line].lstrip()
        return bool(text) and not text.startswith(_COMMENT_MARK)


def _kinds_under(branch: Statement) -> Iterator[Kind]:
    for block in branch.blocks:
        for statement in block:
            yield statement.kind
            if statement.kind is Kind.BRANCH:
                yield from _kinds_under(statement)
