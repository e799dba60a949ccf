"""One version of a file, and the questions that editors and the ledger ask of it."""

import functools
import re
import unicodedata
from dataclasses import dataclass, field
from typing import NamedTuple

from weft_ls.symbols.names import (
    MODULE_DOCSTRING,
    TOP_LEVEL_CODE,
    WHOLE_FILE,
    covers,
    definition_of,
)
from weft_ls.symbols.ownership import Ownership, Region, assign_owners
from weft_ls.symbols.syntax import Syntax

_WORD = re.compile(r"\w+")
_NOT_DEFINITIONS = (TOP_LEVEL_CODE, MODULE_DOCSTRING)


class Span(NamedTuple):
    """Zero-based, ends exclusive, columns in code points. Code with no name offers its first line."""

    start_line: int
    end_line: int
    name_line: int
    name_start: int
    name_end: int


@dataclass(frozen=True, repr=False, eq=False)
class Outline:
    """Shared through a cache, so never altered. `Outline()` is a file that is not parsed."""

    syntax: Syntax | None = None
    lines: list[str] = field(default_factory=list)
    given_ownership: Ownership | None = None
    has_byte_order_mark: bool = False

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Outline) and self._compared == other._compared

    __hash__ = None  # type: ignore[assignment]

    @property
    def regions(self) -> list[Region]:
        return self._ownership.regions

    @property
    def containers(self) -> list[Region]:
        return self._ownership.containers

    @property
    def imports(self) -> list[range]:
        return self._ownership.imports

    @property
    def parsed(self) -> bool:
        return self.syntax is not None

    @property
    def valid(self) -> bool:
        """Parsed without an error, and so not guessed."""
        return self.syntax is not None and self.syntax.valid

    def spans(self, name: str) -> list[Span]:
        """One span for each place the symbol stands. A class's are its own lines, without its members'."""
        if name == WHOLE_FILE:
            return []
        spans: list[Span] = []
        for region in self._by_definition.get(definition_of(name), ()):
            if not covers(name, region.name):
                continue
            if spans and region.keyword_line is None and self._is_blank(spans[-1].end_line, region.start):
                spans[-1] = spans[-1]._replace(end_line=region.end)
            else:
                spans.append(Span(region.start, region.end, *self._place_of_name(region)))
        return spans

    def in_lines(self, start: int, end: int) -> frozenset[str]:
        """The innermost symbols that own any line from `start` up to, but not including, `end`."""
        if not self.parsed:
            return frozenset({WHOLE_FILE})
        if start >= end:
            return frozenset()
        return frozenset(region.name for region in self.regions if region.start < end and start < region.end)

    def enclosing(self, line: int) -> str | None:
        """The innermost definition around a line, even a blank one between two methods."""
        for candidates in (self.regions, self.containers):
            for region in reversed(candidates):
                if region.start <= line < region.end and region.name not in _NOT_DEFINITIONS:
                    return definition_of(region.name)
        return None

    @functools.cached_property
    def _ownership(self) -> Ownership:
        """Most versions of a file are only passed through, and nobody asks."""
        return self.given_ownership or assign_owners(
            self.lines, self.syntax.statements if self.syntax else ()
        )

    @property
    def _compared(self) -> object:
        return self.lines, self._ownership, self.has_byte_order_mark

    @functools.cached_property
    def _by_definition(self) -> dict[str, list[Region]]:
        """Each mark is placed anew at every keystroke, so it must not cost a pass over the file."""
        found: dict[str, list[Region]] = {}
        for region in self.regions:
            found.setdefault(definition_of(region.name), []).append(region)
        return found

    def _is_blank(self, start: int, end: int) -> bool:
        return not any(self.lines[line].strip() for line in range(start, end))

    def _place_of_name(self, region: Region) -> tuple[int, int, int]:
        line, start, end = self._find_name(region) or self._first_text(region)
        shift = int(line == 0 and self.has_byte_order_mark)
        return line, start + shift, end + shift

    def _find_name(self, region: Region) -> tuple[int, int, int] | None:
        if region.keyword_line is None:
            return None
        wanted = region.name.rpartition(".")[2]
        for line in range(region.keyword_line, region.end):
            for word in _WORD.finditer(self.lines[line]):
                if unicodedata.normalize("NFKC", word[0]) == wanted:
                    return line, word.start(), word.end()
        # A key or a title need not be one word.
        if wanted.endswith('"'):
            wanted = region.name[:-1].rpartition('"')[2]
        column = self.lines[region.keyword_line].find(wanted)
        return None if column < 0 else (region.keyword_line, column, column + len(wanted))

    def _first_text(self, region: Region) -> tuple[int, int, int]:
        line = region.start if region.keyword_line is None else region.keyword_line
        text = self.lines[line].rstrip()
        return line, len(text) - len(text.lstrip()), len(text)
