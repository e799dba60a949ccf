"""Syntax faults that a tree-sitter grammar finds.

A grammar also rejects valid code that it does not know. So its word counts only with a second witness that
no version of the language would pass: a bracket, block or string left open, or an operator with no operand.
"""

import re
from collections import Counter
from itertools import pairwise

from tree_sitter import Node

from weft_ls.references.findings import Fault
from weft_ls.references.grammars import parse, text_of, walk
from weft_ls.symbols.text import difference

_BRACKETS = ("{}", "()", "[]")
_NEEDS_OPERAND = {"=", ":=", "+=", "-=", "==", "===", "!=", "!==", "+", "-", "/", "||", "."}
_RUBY_OPENERS = (
    r"(?:^|=|\bprivate)[ \t]*(?:def(?![^\n#]*[\w)] += )|class|module|if|unless|while|until|case|begin|for)\b"
    r"|^(?![ \t]*(?:while|until|for)\b).*\bdo\b(?: *\|.*\|)? *$"
)
_BLOCKS = {
    "lua": ((r"\b(?:function|if|do)\b", "end"),),
    "ruby": ((_RUBY_OPENERS, "end"),),
    "bash": ((r"\bif\b", "fi"), (r"\bdo\b", "done"), (r"\bcase\b", "esac")),
}
_CONFLICT = re.compile(r"^<{7} ", re.MULTILINE)
_CONDITIONAL_COMPILATION = re.compile(r"^\s*#\s*(if|el|endif|define)", re.MULTILINE)


def grammar_fault(grammar: str, before: str, after: str) -> Fault | None:
    root = parse(grammar, after)
    if not root.has_error or parse(grammar, before).has_error:
        return None
    old_lines, new_lines = before.split("\n"), after.split("\n")
    start, old_end, new_end = difference(old_lines, new_lines)
    old, new = "\n".join(old_lines[start:old_end]), "\n".join(new_lines[start:new_end])
    if (marker := _CONFLICT.search(new)) and not _CONFLICT.search(old):
        return Fault(start + new.count("\n", 0, marker.start()), "the markers of a merge conflict")
    if grammar in ("c", "cpp", "c_sharp") and _CONDITIONAL_COMPILATION.search(f"{old}\n{new}"):
        return None
    tokens = [
        node for node in walk(root) if not (node.child_count or node.is_missing or node.type == "comment")
    ]
    tokens = [token for token in tokens if token.end_byte > token.start_byte]
    if grammar != "bash" and (fault := _missing_operand(tokens, range(start, new_end + 1))):
        return fault
    cause = _unmatched_bracket(tokens, old, new) or _unmatched_block(grammar, old, new)
    cause = cause or _open_string(root, old, new)
    # Where a grammar gives up can be far from the cause, which is in the edit.
    return Fault(min(start, len(new_lines) - 2), cause) if cause else None


def _missing_operand(tokens: list[Node], lines: range) -> Fault | None:
    for operator, following in pairwise(tokens):
        # Not `)`, as a macro may be given a bare operator.
        is_closed = following.type in (";", "}")
        in_error = operator.parent is not None and operator.parent.has_error
        if operator.type in _NEEDS_OPERAND and is_closed and in_error and operator.start_point[0] in lines:
            return Fault(operator.start_point[0], f"nothing follows `{operator.type}`")
    return None


def _unmatched_bracket(tokens: list[Node], old: str, new: str) -> str | None:
    """By the grammar's tokens, which know strings, and by the bare text, which no error can mislead."""
    counts: Counter[str] = Counter()
    for token in tokens:
        if not token.is_named:
            counts.update(token.type)
    for opening, closing in (tuple(pair) for pair in _BRACKETS):
        surplus = new.count(opening) - new.count(closing) - old.count(opening) + old.count(closing)
        if surplus * (counts[opening] - counts[closing]) > 0:
            return f"a `{opening}` is never closed" if surplus > 0 else f"a `{closing}` closes nothing"
    return None


def _unmatched_block(grammar: str, old: str, new: str) -> str | None:
    not_code = re.compile(r"""(["'])(?:\\.|(?!\1).)*\1|""" + ("--.*" if grammar == "lua" else r"(?<!\S)#.*"))
    old, new = not_code.sub("", old), not_code.sub("", new)
    for opening, closing in _BLOCKS.get(grammar, ()):
        old_depth, new_depth = (
            len(re.findall(opening, code, re.MULTILINE))
            - len(re.findall(rf"(?<![.:-])\b{closing}\b(?!:)", code))
            for code in (old, new)
        )
        if old_depth != new_depth:
            return f"a block lacks its `{closing}`" if new_depth > old_depth else f"one `{closing}` too many"
    return None


def _open_string(root: Node, old: str, new: str) -> str | None:
    for quote in "\"'`":
        if (_count_quotes(quote, new) - _count_quotes(quote, old)) % 2 == 0:
            continue
        for node in walk(root):
            stray = node.is_error and sum(text_of(child) == quote for child in node.children) % 2
            if stray or (node.is_missing and node.type == quote):
                return f"a string that opens with {quote} is never closed"
    return None


def _count_quotes(quote: str, text: str) -> int:
    return re.sub(r"\\.|//.*|(?<=\w)'(?=\w)|(?<=[&<])'(?=[a-z_]\w*[ ,>])", "", text).count(quote)
