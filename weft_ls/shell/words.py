"""A word of the syntax tree, expanded as the shell would as far as that can be known."""

import glob
import re
from collections.abc import Callable, Mapping

from tree_sitter import Node

UNKNOWN = "\0"
"""Stands in a word for a part that is only known when the command runs."""

_MOST_WORDS = 1_000
_LONGEST_VALUE = 100_000
_SPECIAL = "*?[]{},~ \t\n"
# Quoted characters hide as Unicode's noncharacters until the unquoted ones have had their effect.
_HIDDEN = "".join(chr(0xFDD0 + index) for index in range(len(_SPECIAL)))
_HIDE = str.maketrans(_SPECIAL, _HIDDEN)
_SHOW = str.maketrans(_HIDDEN, _SPECIAL)
_SHOW_TO_GLOB = str.maketrans(dict(zip(_HIDDEN, map(glob.escape, _SPECIAL), strict=True)))
_BRACES = re.compile(r"\{([^{}]*,[^{}]*)\}|\{(\d{1,4})\.\.(\d{1,4})\}")
_VARIABLE = re.compile(r"\$(\w+)|\$\{(\w+)\}")


def text_of(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


class Words:
    def __init__(
        self,
        variables: Mapping[str, str],
        matches: Callable[[str], list[str]],
        substitute: Callable[[Node], str],
    ) -> None:
        """`substitute` reads the commands inside a node, and returns what they print."""
        self._variables = variables
        self._matches = matches
        self._substitute = substitute

    def expand(self, node: Node) -> list[str]:
        marked = self._marked(node, quoted=False)
        fields = re.findall(r"[^ \t\n]+", marked) or ([""] if text_of(node).startswith(("'", '"')) else [])
        return [
            word
            for part in fields
            for one in _without_braces(part)
            for word in self._globbed(self._home(one))
        ]

    def value(self, node: Node) -> str:
        """As on the right of an assignment, where nothing is split or matched."""
        marked = self._marked(node, quoted=False)
        return UNKNOWN if len(marked) > _LONGEST_VALUE else self._home(marked).translate(_SHOW)

    def _marked(self, node: Node, *, quoted: bool) -> str:
        text = text_of(node)
        match node.type:
            case "word" | "number" | "brace_expression":
                return re.sub(r"\\(.)", lambda escape: escape[1].translate(_HIDE), text)
            case "raw_string":
                return text[1:-1].translate(_HIDE)
            case "ansi_c_string" if "\\" not in text:
                return text[2:-1].translate(_HIDE)
            case "string":
                return self._double_quoted(node)
            case "concatenation" | "command_name":
                return "".join(self._marked(child, quoted=quoted) for child in node.children)
            case "simple_expansion" | "expansion" if name := _VARIABLE.fullmatch(text.strip()):
                value = self._variables.get(name[1] or name[2], UNKNOWN)
            case _:
                value = self._substitute(node) if node.is_named else text
        return value.translate(_HIDE) if quoted else value

    def _double_quoted(self, node: Node) -> str:
        # The tree leaves line breaks out of a string's content, so the text between expansions is used.
        source, pieces, at = node.text or b"", [], 1
        for child in node.named_children:
            if child.type != "string_content":
                leading = len(child.text or b"") - len((child.text or b"").lstrip())
                pieces.append(_unescaped(source[at : child.start_byte + leading - node.start_byte]))
                pieces.append(self._marked(child, quoted=True))
                at = child.end_byte - node.start_byte
        return "".join([*pieces, _unescaped(source[at:-1])])

    def _home(self, word: str) -> str:
        if word == "~" or word.startswith("~/"):
            return self._variables.get("HOME", UNKNOWN).translate(_HIDE) + word[1:]
        return word

    def _globbed(self, word: str) -> list[str]:
        is_pattern = UNKNOWN not in word and re.search(r"[*?]|\[.+\]", word)
        return (self._matches(word.translate(_SHOW_TO_GLOB)) if is_pattern else []) or [word.translate(_SHOW)]


def _unescaped(quoted: bytes) -> str:
    return re.sub(r'\\\n|\\([$`"\\])', r"\1", quoted.decode(errors="replace")).translate(_HIDE)


def _without_braces(word: str) -> list[str]:
    done: list[str] = []
    pending = [word]
    while pending:
        if len(done) + len(pending) > _MOST_WORDS:
            return [UNKNOWN]
        word = pending.pop()
        if braces := _BRACES.search(word):
            choices = braces[1].split(",") if braces[1] else _counted(braces[2], braces[3])
            pending += [f"{word[: braces.start()]}{one}{word[braces.end() :]}" for one in reversed(choices)]
        else:
            done.append(word)
    return done


def _counted(first: str, last: str) -> list[str]:
    """`{3..1}` counts down, and `{08..10}` keeps its zeros."""
    is_padded = any(end != str(int(end)) for end in (first, last))
    width, step = max(len(first), len(last)) * is_padded, 1 if int(first) <= int(last) else -1
    return [str(number).zfill(width) for number in range(int(first), int(last) + step, step)]
