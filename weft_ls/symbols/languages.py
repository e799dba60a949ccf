"""The table of languages. A file that matches no row is claimed whole."""

import re
from collections.abc import Callable
from importlib import import_module
from pathlib import PurePosixPath
from typing import NamedTuple

from weft_ls.symbols.grammars.grammar import (
    Grammar,
    is_nested_too_deeply,
    without_last_commas,
    without_marker_macros,
    without_template_lines,
)
from weft_ls.symbols.ownership import Reading
from weft_ls.symbols.python import parsers as python
from weft_ls.symbols.syntax import Syntax, Version

_Reader = Callable[[list[str], Version | None], Reading | None]


class Language(NamedTuple):
    """Each reader takes the lines and, if there is one, a valid earlier version to build on.

    `read_quickly` gives up, with None, rather than stall its caller. Where it answers, `read` agrees.
    `read` gives None for text that no parser can safely take.
    """

    read: _Reader
    read_quickly: _Reader
    grammar: Grammar


def language_of(path: str, text: str) -> Language | None:
    name = path.rpartition("/")[2].lower()
    suffix = PurePosixPath(name).suffix
    language = _LANGUAGES.get(name) or _LANGUAGES.get(suffix)
    if language or suffix:
        return language
    # A script that does not exist yet has no definitions, in whatever language.
    if not text:
        return _PYTHON
    shebang = _SHEBANG.match(text)
    return _LANGUAGES.get("#!" + shebang[1]) if shebang else None


def _from_statements(read: Callable[[list[str], Version | None], Syntax | None]) -> _Reader:
    def read_statements(lines: list[str], earlier: Version | None) -> Reading | None:
        syntax = read(lines, earlier)
        return None if syntax is None else Reading(syntax)

    return read_statements


def _by(grammar: Grammar, reader: str = "code") -> Language:
    """A grammar is native code that may crash or run away, so it is never quick enough for the host."""

    def read(lines: list[str], _: Version | None) -> Reading | None:
        if grammar.counts_blocks and is_nested_too_deeply(lines):
            return None
        module = import_module(f"weft_ls.symbols.grammars.{reader}")
        try:
            reading: Reading | None = module.read(grammar, lines)
        except RecursionError:
            return None
        return reading

    return Language(read, lambda _lines, _earlier: None, grammar)


_SHEBANG = re.compile(r"\ufeff?#! *\S*/(?:env +(?:-\S+ +|\w+=\S* +)*)?([a-z-]+)")
_PYTHON = Language(
    _from_statements(python.read), _from_statements(python.read_quickly), Grammar("python", ())
)
_TYPED = ("javascript", "typescript")

# Suffixes, whole file names in lower case, and interpreters.
_TABLE = {
    ".py .pyi .pyw #!python #!pypy #!uv": _PYTHON,
    ".ts .mts .cts #!deno #!tsx #!ts-node": _by(Grammar("typescript", _TYPED, "language_typescript")),
    ".tsx": _by(Grammar("typescript", _TYPED, "language_tsx")),
    ".js .jsx .mjs .cjs #!node #!bun": _by(Grammar("javascript", ("javascript", "javascript_fields"))),
    ".go": _by(Grammar("go", ("go",))),
    ".rs": _by(Grammar("rust", ("rust",))),
    ".java": _by(Grammar("java", ("java",))),
    ".c": _by(Grammar("c", ("c",), prepare=without_marker_macros)),
    ".h .cc .cpp .cxx .c++ .hh .hpp .hxx .ipp": _by(
        Grammar("cpp", ("c", "cpp"), prepare=without_marker_macros)
    ),
    ".cs": _by(Grammar("c_sharp", ("c_sharp",))),
    ".rb .rake .gemspec gemfile rakefile #!ruby": _by(Grammar("ruby", ("ruby",))),
    ".php #!php": _by(Grammar("php", ("php",), "language_php", prelude=b"<?php")),
    ".lua #!lua #!luajit": _by(Grammar("lua", ("lua",))),
    ".sh .bash .zsh .bashrc .zshrc #!sh #!bash #!dash #!ksh #!zsh": _by(Grammar("bash", ("bash",))),
    ".json .jsonc": _by(Grammar("json", ("json",), prepare=without_last_commas)),
    ".toml": _by(Grammar("toml", ("toml",))),
    ".yaml .yml": _by(Grammar("yaml", ("yaml",), prepare=without_template_lines, counts_blocks=True)),
    ".md .markdown .mdx": _by(Grammar("markdown", ("markdown",), counts_blocks=True), "sections"),
    ".ipynb": _by(Grammar("json", ("notebook",)), "cells"),
}
_LANGUAGES = {key: language for keys, language in _TABLE.items() for key in keys.split()}
