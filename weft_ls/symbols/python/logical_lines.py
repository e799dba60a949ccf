"""Where logical lines begin and end in text whose brackets and quotes may not balance."""

import re

from weft_ls.symbols.python.source import holds_code

_DEFINITION = r"^[ \t\f]*+(?:(?:async[ \t]+)?def|class)[ \t]+\w+(?=[ \t]*[(\[:])"
_NEXT_DEFINITION = re.compile(_DEFINITION, re.MULTILINE)
_TOKEN = re.compile(
    "|".join(
        [
            f"(?P<definition>{_DEFINITION})",
            "(?P<quotes>\"{3}|'{3})",
            r"#[^\n]*",
            r'"(?:[^"\\\n]|\\.)*+"?',
            r"'(?:[^'\\\n]|\\.)*+'?",
            r"(?P<opening>[(\[{])",
            r"(?P<closing>[)\]}])",
            r"\\\n",
        ]
    ),
    re.MULTILINE | re.DOTALL,
)
_REST_OF_STRING = {
    quote * 3: re.compile(rf"(?:[^{quote}\\]|\\.|{quote}(?!{quote}{quote}))*+{quote * 3}", re.DOTALL)
    for quote in "\"'"
}


def find_logical_lines(lines: list[str]) -> list[range]:
    source = "\n".join(lines)
    reach, quotes_balance = _find_reach(source, trust_strings=True)
    if not quotes_balance:
        reach, _ = _find_reach(source, trust_strings=False)
    logical_lines: list[range] = []
    last = -1
    for number, line in enumerate(lines):
        if number <= last:
            last = max(last, reach.get(number, number))
            logical_lines[-1] = range(logical_lines[-1].start, number + 1)
        elif holds_code(line):
            last = reach.get(number, number)
            logical_lines.append(range(number, number + 1))
    return logical_lines


def _find_reach(source: str, *, trust_strings: bool) -> tuple[dict[int, int], bool]:
    """For each line that a string, a bracket or a backslash carries on, the line it is carried to.

    No bracket reaches past a definition. Nor does a string, unless strings are trusted: one stray triple
    quote turns every docstring below it inside out.
    """
    reach: dict[int, int] = {}
    open_brackets: list[int] = []
    line = position = 0
    while token := _TOKEN.search(source, position):
        line += source.count("\n", position, token.start())
        first_line, position = line, token.end()
        if token.lastgroup == "definition":
            open_brackets.clear()
        elif token.lastgroup == "opening":
            open_brackets.append(line)
        elif token.lastgroup == "closing" and open_brackets:
            first_line = open_brackets.pop()
        elif token.lastgroup == "quotes":
            rest = _REST_OF_STRING[token[0]].match(source, position)
            if trust_strings and rest is None:
                return reach, False
            if rest and (trust_strings or not _NEXT_DEFINITION.search(source, position, rest.end())):
                position = rest.end()
        line += source.count("\n", token.start(), position)
        if line > first_line:
            reach[first_line] = line
    return reach, True
