"""From a path and a text to an outline, by the cheapest way that gives the same answer."""

from weft_ls.symbols.cache import OutlineCache
from weft_ls.symbols.languages import language_of
from weft_ls.symbols.outlines import Outline
from weft_ls.symbols.ownership import Reading
from weft_ls.symbols.syntax import Version
from weft_ls.symbols.text import BYTE_ORDER_MARK, is_parseable, split_lines

recent_outlines = OutlineCache()


def outline(path: str, text: str) -> Outline:
    """The symbols of a text. This can take seconds: the host asks `system.parsing.Parser` instead."""
    if not is_outlined(path, text):
        return Outline()
    found = recent_outlines.get(path, text)
    if found is None:
        found = build_outline(path, text, nearest_version(path, text))
        recent_outlines.put(path, text, found)
    return found


def quick_outline(path: str, text: str) -> Outline | None:
    """The same outline, if it can be had without a large parse or a slow parser."""
    language = language_of(path, text)
    if language is None or not is_parseable(text):
        return Outline()
    found = recent_outlines.get(path, text)
    if found is None:
        lines, earlier = split_lines(text), None
        if nearest := recent_outlines.nearest(path, lines):
            # The lines are most of an outline's memory, so its versions share them.
            earlier, (start, old_end, new_end) = nearest
            lines = earlier.lines[:start] + lines[start:new_end] + earlier.lines[old_end:]
        reading = language.read_quickly(lines, earlier)
        if reading is None:
            return None
        found = _assemble(text, lines, reading)
        recent_outlines.put(path, text, found)
    return found


def build_outline(path: str, text: str, earlier: Version | None = None) -> Outline:
    """Outline a text without the cache: from an earlier version if one is given, or else from scratch."""
    language = language_of(path, text)
    if language is None or not is_parseable(text):
        return Outline()
    lines = split_lines(text)
    reading = language.read(lines, earlier)
    return Outline() if reading is None else _assemble(text, lines, reading)


def nearest_version(path: str, text: str) -> Version | None:
    nearest = recent_outlines.nearest(path, split_lines(text))
    return nearest[0] if nearest else None


def is_outlined(path: str, text: str) -> bool:
    return language_of(path, text) is not None and is_parseable(text)


def _assemble(text: str, lines: list[str], reading: Reading) -> Outline:
    return Outline(reading.syntax, lines, reading.ownership, text.startswith(BYTE_ORDER_MARK))
