"""Statements of a text that does not parse.

Given a whole file, tree-sitter lets one open bracket swallow every definition below it, and a typo would
claim them all. So the text is cut by indentation, tree-sitter reads each piece, and a piece that it
rejects is named by its first line.
"""

import re
from itertools import groupby

from weft_ls.symbols.python import with_tree_sitter
from weft_ls.symbols.python.logical_lines import find_logical_lines
from weft_ls.symbols.python.source import normal_name, source_of
from weft_ls.symbols.syntax import Block, Kind, Statement, make_statement, shifted
from weft_ls.symbols.text import indentation, indentation_width

_CONTINUATION = re.compile(r"\s*(?:(?:else|elif|except|finally)\b|[)\]}])")
_OPENINGS = (
    (Kind.FUNCTION, re.compile(r"\s*(?:async\s+)?def\s+(\w+)")),
    (Kind.CLASS, re.compile(r"\s*class\s+(\w+)")),
    (Kind.IMPORT, re.compile(r"\s*(?:import|from)\b")),
    (Kind.BRANCH, re.compile(r"\s*(?:if|elif|else|for|while|try|except|finally|with|async)\b")),
    (Kind.BINDING, re.compile(r"\s*(?:type\s+)?(\w+)\s*(?::|[-+|]?=(?!=))")),
    (Kind.STRING, re.compile(r"\s*[rRuU]?['\"]")),
)


def recover(lines: list[str]) -> Block:
    lines = source_of(lines).split("\n")[:-1]
    return _block(lines, find_logical_lines(lines))


def _block(lines: list[str], logical_lines: list[range]) -> Block:
    statements: list[Statement] = []
    for piece in _cut(lines, logical_lines):
        statements += _read_sound(lines, piece[0].start, piece[-1].stop) or [_read_broken(lines, piece)]
    return tuple(statements)


def _cut(lines: list[str], logical_lines: list[range]) -> list[list[range]]:
    """Group logical lines into statements, each with its decorators, its body and its other clauses."""
    pieces: list[list[range]] = []
    width, decorating = 0, False
    for logical_line in logical_lines:
        text = lines[logical_line.start]
        if pieces and indentation_width(text) > width:
            pieces[-1].append(logical_line)
            continue
        if pieces and (decorating or _CONTINUATION.match(text)):
            pieces[-1].append(logical_line)
        else:
            pieces.append([logical_line])
        width, decorating = indentation_width(text), _is_decorator(text)
    return pieces


def _read_sound(lines: list[str], start: int, end: int) -> Block | None:
    if not indentation(lines[start]):
        statements = with_tree_sitter.parse(lines[start:end])
        return statements and shifted(statements, start)
    wrapped = with_tree_sitter.parse(["if 1:", *lines[start:end]])
    if wrapped is None or len(wrapped) != 1 or len(wrapped[0].blocks) != 1:
        return None
    return shifted(wrapped[0].blocks[0], start - 1)


def _read_broken(lines: list[str], piece: list[range]) -> Statement:
    width = indentation_width(lines[piece[0].start])

    def is_inside(logical_line: range) -> bool:
        return indentation_width(lines[logical_line.start]) > width

    openings = (line.start for line in piece if not is_inside(line) and not _is_decorator(lines[line.start]))
    keyword_line = next(openings, piece[0].start)
    kind, names = _classify(lines[keyword_line])
    below = [line for line in piece if line.start > keyword_line]
    bodies = [list(body) for inside, body in groupby(below, is_inside) if inside]
    holds_statements = kind in (Kind.FUNCTION, Kind.CLASS, Kind.BRANCH)
    return make_statement(
        kind,
        names,
        range(piece[0].start, piece[-1].stop),
        keyword_line=keyword_line,
        opens_line=True,
        read_blocks=lambda: [_block(lines, body) for body in bodies if holds_statements],
    )


def _classify(line: str) -> tuple[Kind, list[str]]:
    for kind, pattern in _OPENINGS:
        if opening := pattern.match(line):
            return kind, [normal_name(name) for name in opening.groups()]
    return Kind.OTHER, []


def _is_decorator(line: str) -> bool:
    return line.lstrip().startswith("@")
