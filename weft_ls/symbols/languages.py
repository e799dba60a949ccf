"""The table of languages. A file that matches no row is claimed whole."""

from collections.abc import Callable
from typing import NamedTuple

from weft_ls.symbols.python import parsers as python
from weft_ls.symbols.syntax import Syntax, Version


class Language(NamedTuple):
    """Each reader takes the lines and, if there is one, a valid earlier version to build on.

    `read_quickly` gives up, with None, rather than stall its caller. Where it answers, `read` agrees.
    `read` gives None for text that no parser can safely take.
    """

    suffixes: tuple[str, ...]
    comment_mark: str
    read: Callable[[list[str], Version | None], Syntax | None]
    read_quickly: Callable[[list[str], Version | None], Syntax | None]


_LANGUAGES = (Language((".py", ".pyi", ".pyw"), "#", python.read, python.read_quickly),)


def language_of(path: str) -> Language | None:
    lowered = path.lower()
    return next((language for language in _LANGUAGES if lowered.endswith(language.suffixes)), None)
