"""A three-way merge in which changes to different symbols never conflict for standing close together.

Lines are merged, so formatting is kept. The result is then read again, and refused unless each symbol is
as the side that changed it left it.
"""

import re
from collections.abc import Iterator
from itertools import islice, product, takewhile
from typing import NamedTuple, TypeVar

from weft_ls.authorship.differ import Difference, diff_lines
from weft_ls.symbols.changes import touched
from weft_ls.symbols.import_lists import merge_import_lists
from weft_ls.symbols.names import TOP_LEVEL_CODE, WHOLE_FILE, definition_of
from weft_ls.symbols.outlines import Outline
from weft_ls.symbols.reading import outline
from weft_ls.symbols.text import BYTE_ORDER_MARK

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)")
_WHOLE_IMPORT = re.compile(r"""\s*(?!//|#\s|/?\*)[\w#"].*[^({\s]\s*""")
_JSON = (".json", ".jsonc", ".ipynb")
_LAST_ENTRY = re.compile(r"""["\d\]}el](?=\r?\n\s*[\]}])""")
_LAST_COMMA = re.compile(r",(?=\r?\n\s*[\]}])")
_MOST_ATTEMPTS = 16
_Value = TypeVar("_Value")


class _Side(NamedTuple):
    """What one side made of a stretch of the base."""

    lines: list[str]
    changes: list[tuple[Difference, list[str]]]
    symbols: frozenset[str]
    removed: set[int]
    """The lines of symbols that the side no longer has."""


def merge(path: str, base: str, ours: str, theirs: str) -> str | None:
    """None is a real conflict. Like `outline`, this can take seconds."""
    if base == ours or ours == theirs:
        return theirs
    if base == theirs:
        return ours
    texts = (base, ours, theirs)
    if any("\0" in text for text in texts):
        return None
    mark = _changed(*(BYTE_ORDER_MARK * text.startswith(BYTE_ORDER_MARK) for text in texts))
    is_ended = _changed(*(not text or text.endswith(("\n", "\r")) for text in texts))
    is_mixed = any(0 < text.count("\r\n") < text.count("\n") for text in texts)
    uses_crlf = _changed(*("\r\n" in (text if "\n" in text else base) for text in texts))
    ending = "\r\n" if uses_crlf and not is_mixed else "\n"
    plain = [text.removeprefix(BYTE_ORDER_MARK) for text in texts]
    plain = [text if is_mixed else text.replace("\r\n", "\n") for text in plain]
    plain = [text if not text or text.endswith(("\n", "\r")) else text + "\n" for text in plain]
    merged = _merge_json(path, plain) if path.lower().endswith(_JSON) else _merge_plain(path, plain)
    if merged is None:
        return None
    if not is_ended:
        merged = merged.removesuffix("\n").removesuffix("\r")
    return mark + merged.replace("\n", ending)


def conflicts(path: str, base: str, ours: str, theirs: str) -> frozenset[str]:
    """The symbols that keep two sides from merging. Empty exactly when `merge` succeeds."""
    if merge(path, base, ours, theirs) is not None:
        return frozenset()
    shared = _definitions(path, base, ours) & _definitions(path, base, theirs)
    return frozenset(shared or {WHOLE_FILE})


def _merge_json(path: str, texts: list[str]) -> str | None:
    """While every entry ends in a comma, none depends on being the last."""
    padded = [_LAST_ENTRY.sub(r"\g<0>,", text) for text in texts]
    if [_LAST_COMMA.sub("", text) for text in padded] != texts:
        return _merge_plain(path, texts)
    merged = _merge_plain(path, padded)
    return merged and _LAST_COMMA.sub("", merged)


def _merge_plain(path: str, texts: list[str]) -> str | None:
    attempts = ["".join(parts) for parts in islice(product(*_choices(path, texts)), _MOST_ATTEMPTS)]
    # Removing the first definitions, one on each side, would leave a gap at the top.
    if not any(text.startswith("\n") for text in texts):
        attempts = [merged.lstrip("\n") for merged in attempts]
    return next((merged for merged in attempts if _keeps_both(path, texts, merged)), None)


def _changed(base: _Value, ours: _Value, theirs: _Value) -> _Value:
    return theirs if ours == base else ours


def _choices(path: str, texts: list[str]) -> Iterator[list[str]]:
    """For each stretch of the result in turn, the texts that it could have. None at all is a conflict."""
    old, *sides = (_LINE.findall(text) for text in texts)
    before, *outlines = (outline(path, text) for text in texts)
    reached = 0
    for start, end, changes in _stretches(*map(_with_owners, (old, *sides), (before, *outlines))):
        yield ["".join(old[reached:start])]
        reached = end
        ours, theirs = (
            _side(old, range(start, end), own, lines, before, after)
            for own, lines, after in zip(changes, sides, outlines, strict=True)
        )
        yield ["".join(lines) for lines in _resolve(old, range(start, end), ours, theirs)]
    yield ["".join(old[reached:])]


def _with_owners(lines: list[str], version: Outline) -> list[bytes]:
    """So that the closing bracket of one function is never matched with that of another."""
    owners = {line: region.name for region in version.regions for line in range(region.start, region.end)}
    return [
        f"{definition_of(owners.get(number, ''))}\0{line}".encode("utf-8", "surrogatepass")
        for number, line in enumerate(lines)
    ]


def _stretches(base: list[bytes], *sides: list[bytes]) -> list[tuple[int, int, list[list[Difference]]]]:
    """Changes with no unchanged line between them."""
    changes = sorted((change, side) for side, new in enumerate(sides) for change in _differences(base, new))
    stretches: list[tuple[int, int, list[list[Difference]]]] = []
    for change, side in changes:
        start, end, own = change.old_start, change.old_end, list[list[Difference]](([], []))
        if stretches and start <= stretches[-1][1]:
            start, earlier_end, own = stretches.pop()
            end = max(end, earlier_end)
        own[side].append(change)
        stretches.append((start, end, own))
    return stretches


def _differences(old: list[bytes], new: list[bytes]) -> Iterator[Difference]:
    """A definition comes and goes with the gap above it, on both sides alike, so gaps add up."""
    reached = 0
    for change in diff_lines(old, new):
        while (
            change.old_start > reached
            and not old[change.old_start - 1].partition(b"\0")[2].strip()
            and old[change.old_start - 1] == old[change.old_end - 1] == new[change.new_end - 1]
        ):
            change = change.shifted(-1, -1)
        reached = change.old_end
        yield change


def _side(
    old: list[str], stretch: range, own: list[Difference], new: list[str], before: Outline, after: Outline
) -> _Side:
    changes = [(change, new[change.new_start : change.new_end]) for change in own]
    symbols = frozenset[str]().union(
        *(before.in_lines(change.old_start, change.old_end) for change in own),
        *(after.in_lines(change.new_start, change.new_end) for change in own),
    )
    gone = symbols - {region.name for region in after.regions}
    removed = {line for name, start, end, *_ in before.regions if name in gone for line in range(start, end)}
    return _Side(_applied(old, stretch, changes), changes, symbols, removed)


def _resolve(old: list[str], stretch: range, ours: _Side, theirs: _Side) -> Iterator[list[str]]:
    if ours.lines == theirs.lines or not theirs.changes:
        yield ours.lines
        return
    if not ours.changes:
        yield theirs.lines
        return
    base = old[stretch.start : stretch.stop]
    for first, second in ((ours, theirs), (theirs, ours)):
        # An entry added at the end of a list puts a comma on the line above.
        if len(base) == 1 and first.lines and second.lines[:1] == [_with_comma(base[0])] != base:
            yield [*first.lines[:-1], _with_comma(first.lines[-1]), *second.lines[1:]]
    if _insert_into_one_symbol_at_one_place(ours, theirs):
        return
    removed = ours.removed & theirs.removed
    are_apart = bool(removed or (ours.symbols and theirs.symbols and not ours.symbols & theirs.symbols))
    has_only_imports = not (ours.symbols and theirs.symbols)
    if has_only_imports and (merged := merge_import_lists(*map("".join, (base, ours.lines, theirs.lines)))):
        yield [merged]
    for first, second in ((ours, theirs), (theirs, ours)):
        added = second.changes
        if not second.symbols:
            shared = {line for _, lines in first.changes for line in lines if _WHOLE_IMPORT.fullmatch(line)}
            added = [(change, [line for line in lines if line not in shared]) for change, lines in added]
        # A change that both made counts once.
        made = [(change[:2], lines) for change, lines in first.changes]
        added = [(change, lines) for change, lines in added if (change[:2], lines) not in made]
        changes = sorted(first.changes + added, key=lambda pair: (pair[0].old_start, pair[0].old_end))
        if not _overlap(old, changes, removed, are_apart=are_apart):
            yield _applied(old, stretch, changes)


def _insert_into_one_symbol_at_one_place(ours: _Side, theirs: _Side) -> bool:
    """Nothing then says whose lines come first, and the order may matter."""
    shared = ours.symbols & theirs.symbols
    if not shared or (shared == {TOP_LEVEL_CODE} and shared < ours.symbols and shared < theirs.symbols):
        return False
    mine, other = (
        {change.old_start for change, _ in side.changes if change.old_start == change.old_end}
        for side in (ours, theirs)
    )
    return bool(mine & other)


def _overlap(
    old: list[str], changes: list[tuple[Difference, list[str]]], removed: set[int], *, are_apart: bool
) -> bool:
    """Changes to different symbols may share the blank lines between them, and a symbol that both removed."""
    reached = 0
    for change, _ in changes:
        shared = [
            old[line] for line in range(change.old_start, min(reached, change.old_end)) if line not in removed
        ]
        if change.old_start < reached and (not are_apart or any(map(str.strip, shared))):
            return True
        reached = max(reached, change.old_end)
    return False


def _applied(old: list[str], stretch: range, changes: list[tuple[Difference, list[str]]]) -> list[str]:
    lines: list[str] = []
    reached = stretch.start
    for change, added in changes:
        above = "".join(lines[-1:] or old[max(stretch.start - 1, 0) : stretch.start])
        if change.old_start < reached and not above:
            # The first definition of a file has its gap below it.
            gap = next((number for number, line in enumerate(added) if line.strip()), 0)
            added = added[gap:] + added[:gap]
        elif change.old_start < reached and "".join(added[:1]).strip() and above.strip():
            # The other side removed the gap above, with the definition that this one replaces.
            added = [*takewhile(str.isspace, reversed(old[: change.old_start])), *added]
        lines += old[reached : change.old_start] + added
        reached = max(reached, change.old_end)
    return lines + old[reached : stretch.stop]


def _with_comma(line: str) -> str:
    text = line.rstrip("\r\n")
    return line if text.endswith(",") else text + "," + line[len(text) :]


def _keeps_both(path: str, texts: list[str], merged: str) -> bool:
    base, ours, theirs = texts
    before, mine, other, result = (outline(path, text) for text in (*texts, merged))
    if _is_valid(mine) and _is_valid(other) and not _is_valid(result):
        return False
    ours_touched, theirs_touched = _definitions(path, base, ours), _definitions(path, base, theirs)
    from_ours, from_theirs = _definitions(path, ours, merged), _definitions(path, theirs, merged)
    if not (from_ours <= theirs_touched and from_theirs <= ours_touched):
        return False
    # One name defined twice, or changed by one side and removed by the other.
    shared = (ours_touched & theirs_touched) - {WHOLE_FILE, TOP_LEVEL_CODE}
    contested = (name for name in shared if not all(each.spans(name) for each in (before, mine, other)))
    return not any(name in from_ours or name in from_theirs for name in contested)


def _definitions(path: str, before: str, after: str) -> set[str]:
    return set(map(definition_of, touched(path, before, after)))


def _is_valid(version: Outline) -> bool:
    return version.syntax is not None and version.syntax.valid
