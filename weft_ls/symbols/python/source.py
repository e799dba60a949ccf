"""What Python's parsers share: the text they are given and the spelling of names."""

import re
import unicodedata

_SURROGATE = re.compile("[\ud800-\udfff]")


def source_of(lines: list[str]) -> str:
    """No parser takes a surrogate escape. An underscore is valid wherever a Latin-1 letter is."""
    source = "\n".join(lines) + "\n"
    return source if source.isascii() else _SURROGATE.sub("_", source)


def normal_name(name: str) -> str:
    """Spell an identifier as the interpreter, and so `ast`, does."""
    return unicodedata.normalize("NFKC", name)


def holds_code(line: str) -> bool:
    return line.lstrip(" \t\f")[:1] not in ("", "#")


def has_lone_backslash(lines: list[str]) -> bool:
    """`ast` gives such a line's indentation to the next, by rules that vary with what is above it."""
    return "\\" in map(str.strip, lines)
