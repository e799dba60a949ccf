"""Finds the lines of a change that were only reformatted: spaces, wrapping, quotes, trailing commas."""

import re
from collections.abc import Iterator
from itertools import product

from weft_ls.authorship.differ import Difference, diff_lines, gaps_between, unique_anchors

_LOOKAHEAD_LINES = 12
_MOST_WRAPPED_LINES = 200
_MOST_CLOSING_LINES = 3

_LAYOUT_BYTES = b" \t\r\n\f\v\"',()\\"
_TOKEN = re.compile(
    rb"""
      (?P<fence>\"\"\"|''')
    | (?P<string>(?:(?<!\w)|(?<=\b[bfru]))(?:"(?:\\.|[^"\\\r\n]){0,400}"|'(?:\\.|[^'\\\r\n]){0,400}'))
    | (?P<wrapper>(?<![\w)\]])\((?=[ \t]*[\r\n]))
    | (?P<continuation>\\(?=[\r\n]))
    | [\w\x80-\xff]+ | \S
    """,
    re.VERBOSE,
)


def reformatted_stretches(old: list[bytes], new: list[bytes]) -> list[Difference]:
    """Ordered stretches, each as small as can be, that say the same in `old` and `new`.

    Lines that are plainly equal are among them, unless nothing at all was reformatted.
    """
    if not old or not new:
        return []
    old_words, new_words = [_bare(line) for line in old], [_bare(line) for line in new]
    if not _share_a_beginning(old_words, new_words):
        return []
    old_keys, new_keys = [_meaning(line) for line in old], [_meaning(line) for line in new]
    anchors = [Difference(i, i + 1, j, j + 1) for i, j in unique_anchors(old_keys, new_keys) if old_words[i]]
    stretches = list(anchors)
    for gap in gaps_between(anchors, len(old), len(new)):
        stretches += _rewrapped(old, new, old_words, new_words, gap)
    for gap in list(gaps_between(sorted(stretches), len(old), len(new))):
        stretches += _line_for_line(old_keys, new_keys, gap)
    if all(old[each.old_start : each.old_end] == new[each.new_start : each.new_end] for each in stretches):
        return []
    return sorted(stretches)


def has_words(line: bytes) -> bool:
    """Whether `line` is more than blanks and brackets."""
    return bool(_bare(line).strip(b"[]{};"))


def _bare(line: bytes) -> bytes:
    """`line` without any byte that a formatter might add or drop."""
    return line.translate(None, _LAYOUT_BYTES)


def _share_a_beginning(old_words: list[bytes], new_words: list[bytes]) -> bool:
    """A cheap test that spares most real edits the tokenizer."""
    return not {words[:1] for words in old_words}.isdisjoint(words[:1] for words in new_words)


def _meaning(text: bytes) -> bytes:
    tokens: list[bytes] = []
    open_parentheses: list[int | None] = []
    for match in _TOKEN.finditer(text):
        token, kind = match[0], match.lastgroup
        if kind == "continuation":
            continue
        if kind in ("fence", "string"):
            token = token.replace(b"'", b'"').replace(b'\\"', b'"')
        elif token in (b")", b"]", b"}") and tokens[-1:] == [b","]:
            tokens.pop()
        if token == b"(":
            open_parentheses.append(len(tokens) if kind == "wrapper" else None)
        elif token == b")" and open_parentheses and (wrapper := open_parentheses.pop()) is not None:
            tokens[wrapper] = token = b"\0"
        tokens.append(token)
    return b" ".join(tokens).removesuffix(b",").rstrip()


def _say_the_same(old: list[bytes], new: list[bytes]) -> bool:
    old_meaning, new_meaning = _meaning(b"".join(old)), _meaning(b"".join(new))
    # Parentheses that end and start lines are either there for the wrapping, or a tuple's own.
    if old_meaning.replace(b"\0", b"").split() == new_meaning.replace(b"\0", b"").split():
        return True
    return re.sub(rb"[\0()]", b"|", old_meaning) == re.sub(rb"[\0()]", b"|", new_meaning)


def _rewrapped(
    old: list[bytes], new: list[bytes], old_words: list[bytes], new_words: list[bytes], gap: Difference
) -> Iterator[Difference]:
    old_at, new_at = gap.old_start, gap.new_start
    while old_at < gap.old_end and new_at < gap.new_end:
        for new_start in range(new_at, min(new_at + _LOOKAHEAD_LINES, gap.new_end)):
            rest = Difference(old_at, gap.old_end, new_start, gap.new_end)
            same_words = _shortest_with_same_words(old_words, new_words, rest)
            if same_words and (stretch := _with_closing_lines(old, new, same_words, rest)):
                yield stretch
                old_at, new_at = stretch.old_end, stretch.new_end
                break
        else:
            old_at += 1


def _shortest_with_same_words(old: list[bytes], new: list[bytes], rest: Difference) -> Difference | None:
    old_end, new_end = rest.old_start + 1, rest.new_start + 1
    old_ahead, new_ahead = old[rest.old_start], new[rest.new_start]
    if not old_ahead or not new_ahead:
        return None
    for _ in range(_MOST_WRAPPED_LINES):
        if old_ahead == new_ahead:
            return Difference(rest.old_start, old_end, rest.new_start, new_end)
        if old_ahead.startswith(new_ahead) and new_end < rest.new_end:
            old_ahead, new_ahead = old_ahead[len(new_ahead) :], new[new_end]
            new_end += 1
        elif new_ahead.startswith(old_ahead) and old_end < rest.old_end:
            old_ahead, new_ahead = old[old_end], new_ahead[len(old_ahead) :]
            old_end += 1
        else:
            break
    return None


def _with_closing_lines(
    old: list[bytes], new: list[bytes], core: Difference, rest: Difference
) -> Difference | None:
    """`core` and as many of the lone parentheses after it as make both sides say the same."""
    old_ends = _possible_ends(old, core.old_end, rest.old_end)
    new_ends = _possible_ends(new, core.new_end, rest.new_end)
    for old_end, new_end in product(old_ends, new_ends):
        if _say_the_same(old[core.old_start : old_end], new[core.new_start : new_end]):
            return Difference(core.old_start, old_end, core.new_start, new_end)
    return None


def _possible_ends(lines: list[bytes], start: int, limit: int) -> range:
    end = start
    while end < min(limit, start + _MOST_CLOSING_LINES) and lines[end].strip() and not _bare(lines[end]):
        end += 1
    return range(start, end + 1)


def _line_for_line(old_keys: list[bytes], new_keys: list[bytes], gap: Difference) -> Iterator[Difference]:
    old, new = old_keys[gap.old_start : gap.old_end], new_keys[gap.new_start : gap.new_end]
    for run in gaps_between(diff_lines(old, new), len(old), len(new)):
        for offset in range(run.old_end - run.old_start):
            i, j = gap.old_start + run.old_start + offset, gap.new_start + run.new_start + offset
            yield Difference(i, i + 1, j, j + 1)
