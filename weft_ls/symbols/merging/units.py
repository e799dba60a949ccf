"""A version cut into what merges as one: a definition, an import statement, or any other line."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import pairwise
from typing import NamedTuple

from weft_ls.symbols.merging.imports import Imported
from weft_ls.symbols.merging.lines import Piece
from weft_ls.symbols.merging.versions import Version, Versions
from weft_ls.symbols.text import indentation_width

_LAST_COMMA = re.compile(r",(?=\r?\n\Z)")
_LINE_END = re.compile(r"(?=\r?\n\Z)")
_CLOSING = re.compile(r"\s*[\]})]+,?\s*")
_TABLE = re.compile(r"(?:\s*#.*\n)*\s*\[")
_STRING = re.compile(r""""(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'""")
_COMMENT = re.compile(r"//|#|--|\*/")
_WITHOUT_COMMAS = ("python", "markdown", "bash", "yaml", "toml")


class Role(Enum):
    DEFINITION = auto()
    IMPORT = auto()
    CODE = auto()  # a line of a symbol that does not stand in one piece, such as the top-level code
    TRIVIA = auto()  # a line of no symbol: a comment, a closing bracket, a guard around imports


class Unit(NamedTuple):
    """`key` is the same in every version. `text` lacks the blank lines above, and any comma that follows."""

    role: Role
    key: str
    text: str
    gap: str
    names: frozenset[str] = frozenset()
    imported: tuple[Imported, ...] = ()
    has_comma: bool = False
    depth: int = 0
    """Its indentation, or what stands for that in its language."""


@dataclass(eq=False)
class Entry:
    """A unit of the result, with its index in the base, in ours and in theirs."""

    unit: Unit
    places: list[int | None]
    position: float = 0
    """Where in the base it was put."""
    pieces: list[Piece] = field(default_factory=list)
    """What to write in place of its text."""


def cut(versions: Versions) -> list[list[Unit]]:
    """Each list ends in an empty unit, which holds the last blank lines."""
    extents = [_extents(version) for version in versions]
    scattered = {
        name
        for version, own in zip(versions, extents, strict=True)
        for name in version.regions
        if name not in own
    }
    return [
        _units(version, {name: lines for name, lines in own.items() if name not in scattered})
        for version, own in zip(versions, extents, strict=True)
    ]


def with_comma(text: str) -> str:
    """A line that ends in a comment was never parted from its comma."""
    last_line = text.rstrip("\r\n").rpartition("\n")[2]
    return text if _COMMENT.search(_STRING.sub("", last_line)) else _LINE_END.sub(",", text, count=1)


def _extents(version: Version) -> dict[str, range]:
    """The names that are defined once, on lines of their own. A class stands for its header."""
    spans = [(region.start, region.end, version.name_of(region)) for region in version.outline.regions]
    spans += [(statement.lines.start, statement.lines.stop, "") for statement in version.imports]
    crowded = {
        name
        for above, below in pairwise(sorted(spans))
        if below[0] < above[1] and above[2] != below[2]
        for name in (above[2], below[2])
    }
    extents = {}
    for name, regions in version.regions.items():
        if name in crowded or len(definitions := version.definitions(name)) != 1:
            continue
        first = definitions[0]
        is_split = any(region.name != first.name for region in regions)
        is_class = name in version.containers and not is_split
        extents[name] = range(first.start, first.end if is_class else max(region.end for region in regions))
    return extents


def _units(version: Version, extents: dict[str, range]) -> list[Unit]:
    owners: dict[int, set[str]] = defaultdict(set)
    for region in version.outline.regions:
        for line in range(region.start, region.end):
            owners[line].add(version.name_of(region))
    closed = {region.end - 1: version.name_of(region) for region in version.outline.containers}
    definitions = {lines.start: name for name, lines in extents.items()}
    imports = {statement.lines.start: statement for statement in version.imports}
    units, gap, line = [], "", 0
    while line < len(version.lines):
        text, end, names = version.lines[line], line + 1, frozenset(owners[line])
        if line in definitions:
            end = extents[definitions[line]].stop
            unit = Unit(Role.DEFINITION, definitions[line], "".join(version.lines[line:end]), gap, names)
        elif line in imports and not names:
            end, imported = imports[line].lines.stop, imports[line].imported
            text = "".join(version.lines[line:end])
            unit = Unit(Role.IMPORT, f"{imported[0].guard}\0{text}", text, gap, imported=imported)
        elif not text.strip():
            gap, line = gap + text, end
            continue
        else:
            # With its owner in the key, the bracket that closes one class never matches that of another.
            key = " ".join(sorted(names)) or closed.get(line, "")
            unit = Unit(Role.CODE if names else Role.TRIVIA, f"{key}\0{text}", text, gap, names)
        unit = unit._replace(depth=_depth(version.language, unit.text))
        units.append(unit if version.language in _WITHOUT_COMMAS else _parted_from_comma(unit))
        gap, line = "", end
    return [*units, Unit(Role.TRIVIA, "\0", "", gap)]


def _depth(language: str, text: str) -> int:
    if language == "toml":
        return 0 if _TABLE.match(text) else 1
    if language == "markdown":
        return len(text) - len(text.lstrip("#"))
    return indentation_width(text)


def _parted_from_comma(unit: Unit) -> Unit:
    """A comma between entries comes and goes with the next entry."""
    if unit.role is not Role.DEFINITION and not (unit.role is Role.TRIVIA and _CLOSING.fullmatch(unit.text)):
        return unit
    text = _LAST_COMMA.sub("", unit.text)
    if with_comma(text) != unit.text or text == unit.text:
        return unit
    return unit._replace(key=_LAST_COMMA.sub("", unit.key), text=text, has_comma=True)
