"""Which symbol owns which text, for the items that a query found."""

import re
from collections.abc import Iterator
from itertools import pairwise

from tree_sitter import Node

from weft_ls.symbols.grammars.items import DEFINITIONS, Item, Point, end_of
from weft_ls.symbols.names import TOP_LEVEL_CODE
from weft_ls.symbols.ownership import Ownership, Region, part_name
from weft_ls.symbols.syntax import LONG_FUNCTION_LINES

_WORD = re.compile(rb"\w")
_ONLY_PUNCTUATION = re.compile(rb"[\s{}()\[\];:,]*|\s*(?:---|\.\.\.|end|(?:const|var|type) \()\s*")
_LAST_COMMA = re.compile(rb",(?=\s*(?://.*|#.*|--.*|/\*.*\*/\s*)?\Z)")
_END_OF_ROW = 1 << 30


def assign_owners(rows: list[bytes], items: list[Item]) -> Ownership:
    walk = _Walk(rows)
    walk.block(items, (0, 0), (len(rows) - 1, _END_OF_ROW), TOP_LEVEL_CODE)
    return Ownership(walk.regions, walk.containers, walk.imports)


class _Walk:
    def __init__(self, rows: list[bytes]) -> None:
        self.rows = rows
        self.regions: list[Region] = []
        self.containers: list[Region] = []
        self.imports: list[range] = []

    def block(self, items: list[Item], start: Point, end: Point, scope: str) -> None:
        """What lies between the items is the scope's own."""
        reached = start
        for item in self._with_their_surroundings(items, start):
            self._loose(reached, item.start, scope)
            self._item(item, scope)
            reached = max(reached, item.end)
        self._loose(reached, end, scope)

    def _item(self, item: Item, scope: str) -> None:
        names = [name if scope == TOP_LEVEL_CODE else f"{scope}.{name}" for name in dict.fromkeys(item.names)]
        if item.role == "class":
            self._class(item, names[0])
        elif item.role == "document":
            self.block(item.children, item.start, item.end, names[0] if names else scope)
        elif item.role == "import":
            self.imports.append(range(item.name_row, item.end[0] + 1))
        elif item.role == "attached":
            self._loose(item.start, item.end, scope)
        elif item.role == "function" and item.body and _is_long(item.name_row, item.end[0]):
            self._long_function(item, item.body, names[0])
        else:
            for name in names:
                self._own(name, item.start, item.end, item.name_row)

    def _class(self, item: Item, name: str) -> None:
        self.containers.append(Region(name, item.start[0], item.end[0] + 1))
        members = [child for child in item.children if child.start[0] >= item.name_row]
        members = [child for child in members if child.role != "comment" or child.start[0] > item.name_row]
        if item.body is not None:
            members = [child for child in members if child.start >= tuple(item.body.start_point)]
        header_end = min([(item.name_row, _END_OF_ROW), item.end, *(child.start for child in members[:1])])
        header = self._text(item.start, header_end).rstrip(b" \t{}[],")
        self.regions.append(Region(name, item.start[0], item.name_row + 1, item.name_row, header))
        self.block(members, header_end, item.end, name)

    def _long_function(self, item: Item, body: Node, name: str) -> None:
        last = item.end[0] + 1
        cuts = sorted({row for row in _cuts(body) if item.name_row < row < last} | {last})
        self.containers.append(Region(name, item.start[0], last))
        self._own(name, item.start, (cuts[0] - 1, _END_OF_ROW), item.name_row)
        for start, end in pairwise(cuts):
            filled = [row for row in range(start, end) if self.rows[row].strip()]
            if filled:
                content = b"\n".join(self.rows[filled[0] : filled[-1] + 1])
                self.regions.append(Region(part_name(name, content), filled[0], filled[-1] + 1))

    def _own(self, name: str, start: Point, end: Point, name_row: int) -> None:
        while end[0] > name_row and not self.rows[end[0]].strip():
            end = (end[0] - 1, _END_OF_ROW)
        # The comma after an entry comes and goes with the next entry.
        above, line_break, last = self._text(start, end).rpartition(b"\n")
        content = above + line_break + _LAST_COMMA.sub(b"", last, count=1).rstrip()
        self.regions.append(Region(name, start[0], end[0] + 1, name_row, content))

    def _loose(self, start: Point, end: Point, scope: str) -> None:
        """Row by row, so that a definition put between two rows changes neither."""
        for row in range(start[0], end[0] + 1):
            text = self._text(max(start, (row, 0)), min(end, (row, _END_OF_ROW)))
            if not _ONLY_PUNCTUATION.fullmatch(text):
                self.regions.append(Region(scope, row, row + 1, None, text.rstrip(b", \t")))

    def _with_their_surroundings(self, items: list[Item], start: Point) -> list[Item]:
        """Give each item the words before it on its row, and the comments and attributes that go with it."""
        taken: list[Item] = []
        for item in items:
            previous = taken[-1] if taken else None
            if item.role == "comment" and previous and previous.end[0] == item.start[0]:
                previous.end = item.end
                continue
            row, column = item.start
            opens_row = (previous.end if previous else start) <= (row, 0)
            if opens_row and item.role != "comment" and _WORD.search(self.rows[row], 0, column):
                item.start = (row, 0)
            while item.role in (*DEFINITIONS, "import") and taken and self._leads_to(taken[-1], item):
                if item.role == "import" and taken[-1].role == "attached":
                    item.name_row = taken[-1].start[0]
                item.start = taken.pop().start
            taken.append(item)
        return taken

    def _leads_to(self, above: Item, item: Item) -> bool:
        if above.role not in ("attached", "comment") or self._text(above.end, item.start).strip():
            return False
        row, column = above.start
        is_alone = not self.rows[row][:column].strip() and not self.rows[row].startswith(b"#!")
        return above.role == "attached" or (is_alone and item.start[0] - above.end[0] <= 1)

    def _text(self, start: Point, end: Point) -> bytes:
        if start >= end:
            return b""
        if start[0] == end[0]:
            return self.rows[start[0]][start[1] : end[1]]
        between = self.rows[start[0] + 1 : end[0]]
        return b"\n".join([self.rows[start[0]][start[1] :], *between, self.rows[end[0]][: end[1]]])


def _is_long(first_row: int, last_row: int) -> bool:
    return last_row - first_row >= LONG_FUNCTION_LINES


def _cuts(block: Node) -> Iterator[int]:
    """The rows at which statements start and end, and those within any statement that is long itself."""
    for child in block.named_children:
        first, last = child.start_point[0], end_of(child)[0]
        yield from (first, last + 1)
        if _is_long(first, last) or child.type == "statement_list":
            yield from _cuts(child)
