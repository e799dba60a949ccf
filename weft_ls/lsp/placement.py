"""Where each mark stands in the text that an editor shows."""

from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from lsprotocol.types import Range

from weft_ls.lsp.documents import Document, read_document
from weft_ls.lsp.text import Text
from weft_ls.protocol.claims import Mark
from weft_ls.protocol.client_ports import Session
from weft_ls.references.findings import occurrences
from weft_ls.symbols import WHOLE_FILE, Outline, Span
from weft_ls.symbols.names import definition_of
from weft_ls.system.parsing import Parser


@dataclass(frozen=True)
class Placed:
    mark: Mark
    name_range: Range
    """Underlining the whole body would make the code hard to read."""
    bodies: list[range]
    """The lines of each place where the symbol stands."""

    def meets(self, lines: range) -> bool:
        return any(body.start < lines.stop and lines.start < body.stop for body in self.bodies)


class Placer:
    """A file is parsed only if it has marks."""

    def __init__(self, session: Session, parser: Parser, encoding: str) -> None:
        self._session = session
        self._parser = parser
        self._encoding = encoding

    async def in_document(self, document: Document) -> list[Placed]:
        return await self._place(self._session.marks(document.path), document)

    async def on_disk(self, path: Path) -> list[Placed]:
        """Resting marks are left out, or the list of problems would name every uncommitted change."""
        marks = [mark for mark in self._session.marks(path) if mark.level != "resting"]
        return await self._place(marks, await read_document(path, self._encoding)) if marks else []

    async def outline(self, document: Document) -> Outline:
        return await self._parser.outline(str(document.path), document.text.content)

    async def _place(self, marks: list[Mark], document: Document) -> list[Placed]:
        if not marks:
            return []
        outline = await self.outline(document)
        return [placed for mark in marks for placed in place(mark, outline, document.text)]


def place(mark: Mark, outline: Outline, text: Text) -> list[Placed]:
    """A mark on uses stands once on each that is still in the text."""
    name, bodies = locate(mark.symbol, outline, text)
    if not mark.uses:
        return [Placed(mark, name, bodies)]
    placed = []
    for word, occurrence in mark.uses:
        lines = (line for body in bodies for line in body if line < len(text.lines))
        found = ((line, at) for line in lines for at in occurrences(word, text.lines[line]))
        for line, at in islice(found, occurrence, occurrence + 1):
            placed.append(Placed(mark, text.range_on(line, at, at + len(word)), [range(line, line + 1)]))
    return placed


def locate(symbol: str, outline: Outline, text: Text) -> tuple[Range, list[range]]:
    """The symbol's name, and the lines of each place where it stands."""
    spans = _nearest_spans(symbol, outline)
    if not spans:
        everywhere = symbol == WHOLE_FILE or not outline.parsed
        return text.range_on(0), [range(len(text.lines) if everywhere else 1)]
    first = spans[0]
    name = text.range_on(first.name_line, first.name_start, first.name_end)
    return name, [range(span.start_line, span.end_line) for span in spans]


def _nearest_spans(symbol: str, outline: Outline) -> list[Span]:
    """Those of its parent, for a symbol that is not written yet or was deleted."""
    while symbol:
        if spans := outline.spans(symbol):
            return spans
        definition = definition_of(symbol)
        symbol = definition if definition != symbol else symbol.rpartition(".")[0]
    return []
