"""A stand-in, row for row, for a text that does not parse.

Left alone, one open bracket swallows every definition below it. So the text is cut by indentation, and
each piece that the grammar rejects is closed, emptied, or taken out and named by its first row.
"""

import re
from collections.abc import Iterator

from tree_sitter import Node

from weft_ls.symbols.grammars.grammar import Grammar
from weft_ls.symbols.grammars.items import Item
from weft_ls.symbols.names import quoted

_CLOSING = re.compile(rb"\s*(?:[)\]}]|(?:end|fi|done|esac|until)\b)")
_CONTINUING = re.compile(rb"\s*(?:[{:.>]|(?:else|elif|elsif|elseif|rescue|ensure|when|where|then|do)\b)")
_UNFINISHED = re.compile(
    rb"\s*(?:template\b.*>|@\w.*[^{;]|\[[A-Z].*\]|(?!(?:end|fi|done|esac)\b)\w[\w\s*]*)$"
)
# These stand at the margin, whatever they are inside.
_ASIDE = re.compile(rb"\s*(?:$|#|//|--\s|<\?php\s*$|(?:public|private|protected)[\w ]*:\s*$)")
_LABEL = re.compile(rb"\s*\w+:\s*$")
_CLOSERS = (b"", b" }", b" };", b" })", b" end", b" end)", b" :; }")
_CLASS = re.compile(rb"\b(class|struct|interface|impl|trait)\s+(?:[A-Z_]{3,}\s+(?=[A-Z]))?(\w+)")
_NAMES = (
    re.compile(rb"^func\s*\(\w*\s*\*?(\w+)[^)]*\)\s*(\w+)"),
    re.compile(rb"\b(?:function|func|fn|def)\s+(?:self\.)?(?:(\w+)[.:])?(\w+)"),
    re.compile(rb"""^\s*(?:it|test)\b\W*?["'`](.+?)["'`]"""),
    re.compile(rb"""^\s*(?:(?:export|const|let|var|local|pub)\s+)*"?([\w@/.-]+)"?\s*(?:=|:(?!:))"""),
    re.compile(rb"^\s*\w[\w\s*&]*[\s*&](\w+)\s*\(.*;\s*$"),
    re.compile(rb"^[^=(@[]*?(?:(\w+)::)?\b(?!(?:if|for|while|switch)\b)(~?\w+)\s*\((?!.*\);\s*$)"),
)
_HEREDOC = re.compile(rb"<<[-~<]?\s?[\\'\"]?([A-Z_]+)\b")
_DEEPEST = 6
_MOST_JOINED_PIECES = 16
_MOST_JOINED_ROWS = 150


def repair(grammar: Grammar, rows: list[bytes], root: Node) -> tuple[list[bytes], list[Item]]:
    """The rows to parse in their place, and the definitions that had to be taken out of them."""
    mending = _Mending(grammar, rows, {*_rows_inside_tokens(root), *_continued_rows(rows)})
    code: list[int] = []
    is_aside = False
    for row, text in enumerate(rows):
        if not (row and rows[row - 1].endswith(b"\\")):
            is_aside = row not in mending.inside and _ASIDE.match(text) is not None
        if not is_aside:
            code.append(row)
    mending.block(code, [grammar.prelude], [], 0)
    return mending.rows, mending.taken_out


class _Mending:
    def __init__(self, grammar: Grammar, rows: list[bytes], inside: set[int]) -> None:
        self.grammar = grammar
        self.original = rows
        self.rows = list(rows)
        self.inside = inside
        self.taken_out: list[Item] = []

    def block(self, code: list[int], above: list[bytes], below: list[bytes], depth: int) -> None:
        pieces, at = self._cut(code), 0
        while at < len(pieces):
            sound = self._count_sound(pieces[at : at + _MOST_JOINED_PIECES], above, below)
            if not sound and (depth >= _DEEPEST or not self._mend_inside(pieces[at], above, below, depth)):
                self._take_out(pieces[at])
            at += sound or 1

    def _count_sound(self, pieces: list[list[int]], above: list[bytes], below: list[bytes]) -> int:
        """The fewest pieces that parse together. Text at the margin can cut one definition into several."""
        rows: list[bytes] = []
        for count, piece in enumerate(pieces, 1):
            rows += self._texts(piece)
            if count > 1 and (len(rows) > _MOST_JOINED_ROWS or _CLOSING.match(self.rows[piece[0]])):
                break
            if self._parses(above, rows, below):
                return count
        return 0

    def _mend_inside(self, piece: list[int], above: list[bytes], below: list[bytes], depth: int) -> bool:
        header, body, closing = self._divide(piece)
        openings = [self._texts(header)]
        if body and (named := _CLASS.search(self.rows[header[0]])):
            indent = b" " * self._width(header[0])
            openings.append([indent + b"%s %s {" % named.groups(), *[b""] * (len(header) - 1)])
        for opening in openings:
            for closer in _CLOSERS:
                ending = [*self._texts(closing), closer]
                if not self._parses(above, [*opening, *ending], below):
                    continue
                for row, text in zip(header, opening, strict=True):
                    self.rows[row] = text
                self.block(body, [*above, *opening], [*ending, *below], depth + 1)
                self.rows[piece[-1]] = self.rows[piece[-1]].ljust(len(self.original[piece[-1]])) + closer
                return True
        return False

    def _take_out(self, piece: list[int]) -> None:
        first, last = piece[0], piece[-1]
        guesses = ((row, name.search(self.rows[row])) for row in self._divide(piece)[0] for name in _NAMES)
        if guess := next(((row, found) for row, found in guesses if found), None):
            name = ".".join(quoted(part.decode("utf-8", "replace")) for part in guess[1].groups() if part)
            start, end = (first, self._width(first, tab=1)), (last, len(self.rows[last]))
            self.taken_out.append(Item("function", start, end, [name], guess[0]))
        for row in piece:
            self.rows[row] = b""

    def _divide(self, piece: list[int]) -> tuple[list[int], list[int], list[int]]:
        """The rows that open a piece, those inside it, and the one that closes it."""
        width = self._width(piece[0])
        is_closed = (
            len(piece) > 1 and self._width(piece[-1]) <= width and _CLOSING.match(self.rows[piece[-1]])
        )
        rest, closing = (piece[:-1], piece[-1:]) if is_closed else (piece, [])
        outer = [at for at, row in enumerate(rest) if row not in self.inside and self._width(row) <= width]
        opened = (at for at in outer if self.rows[rest[at]].rstrip().endswith(b"{"))
        leading = (at for at in outer if not _UNFINISHED.match(self.rows[rest[at]]))
        size = next(opened, next(leading, 0)) + 1
        return rest[:size], rest[size:], closing

    def _cut(self, code: list[int]) -> list[list[int]]:
        pieces: list[list[int]] = []
        for row in code:
            if pieces and self._continues(pieces[-1], row):
                pieces[-1].append(row)
            else:
                pieces.append([row])
        return pieces

    def _continues(self, piece: list[int], row: int) -> bool:
        text, last, width = self.rows[row], self.rows[piece[-1]], self._width(piece[0])
        if row in self.inside or self._width(row) > width or _CONTINUING.match(text):
            return True
        if _LABEL.match(text) and last.rstrip().endswith((b";", b"}")):
            return True
        if _CLOSING.match(text):
            return (
                piece[-1] in self.inside
                or self._width(piece[-1]) > width
                or not (_CLOSING.match(last) or last.endswith((b";", b"}")))
            )
        is_outermost = piece[-1] not in self.inside and self._width(piece[-1]) == width
        return is_outermost and _UNFINISHED.match(last) is not None

    def _width(self, row: int, tab: int = 8) -> int:
        text = self.original[row]
        return len(text[: len(text) - len(text.lstrip())].expandtabs(tab))

    def _texts(self, rows: list[int]) -> list[bytes]:
        return [self.rows[row] for row in rows]

    def _parses(self, above: list[bytes], rows: list[bytes], below: list[bytes]) -> bool:
        return not self.grammar.parse([*above, *rows, *below]).has_error


def _continued_rows(rows: list[bytes]) -> Iterator[int]:
    """Those after a backslash and in here-documents, which an error above hides from the tree."""
    last_rows = {text.strip(b" \t;"): row for row, text in enumerate(rows)}
    for row, text in enumerate(rows):
        if text.endswith(b"\\"):
            yield row + 1
        if (opening := _HEREDOC.search(text)) and last_rows.get(opening[1], 0) > row:
            for below in range(row + 1, len(rows)):
                yield below
                if rows[below].strip(b" \t;") == opening[1]:
                    break


def _rows_inside_tokens(root: Node) -> Iterator[int]:
    """The later rows of comments and strings that span rows, whose indentation says nothing."""
    pending = [root]
    while pending:
        node = pending.pop()
        first, (last, column) = node.start_point[0], node.end_point
        if first == last:
            continue
        is_token = re.search("comment|template_string|raw_string|heredoc_body", node.type)
        if is_token and not node.has_error:
            yield from range(first + 1, last + bool(column))
        else:
            pending += node.children
