"""Add names to one import statement and take names from it, keeping its layout and its comments."""

import re
from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

from weft_ls.symbols.merging.imports import Imported, without_comments
from weft_ls.symbols.merging.units import Unit
from weft_ls.symbols.python.source import source_of

_MEMBER = re.compile(r"[^\s,](?:[^,]*[^\s,])?")
_COMMENT = re.compile(r"(?:#|(?<![:\w])//|/\*).*?(?=\s*$)", re.MULTILINE)
_REST_OF_ROW = re.compile(r"(,?)([ \t]*(?:(?:#|//|/\*).*)?\r?\n)")
_ORDERS: tuple[Callable[[str], object], ...] = (
    lambda name: (not (name.isupper() and name[1:]), not name[:1].isupper(), name.lower()),
    str.lower,
    str,
)


class _Member(NamedTuple):
    name: str
    start: int
    end: int


def merge_statements(language: str, base: str, ours: Unit, theirs: Unit, kept: list[Imported]) -> str | None:
    """One statement that imports what is `kept`. None if it cannot hold what both sides wrote."""
    wanted = {each.member for each in kept}
    if not wanted:
        return ""
    # The side that laid the statement out anew is the model, or else ours.
    order = sorted(
        (ours, theirs), key=lambda unit: (unit.text == base, _is_wrapped(unit.text) == _is_wrapped(base))
    )
    for model, donor in (order, order[::-1]):
        has = {each.member for each in model.imported}
        text = _with(language, model.text, donor.text, wanted - has, base, is_ours=model is ours)
        text = text and without(language, text, has - wanted)
        if text and _keeps_comments(base, ours.text, theirs.text, text, lost_members=bool(has - wanted)):
            return text
    return None


def without(language: str, text: str, names: set[str]) -> str | None:
    for name in sorted(names):
        members = _members(language, text)
        at = next((index for index, member in enumerate(members) if member.name == name), None)
        if at is None or len(members) == 1:
            return None
        member = members[at]
        if (row := _own_row(text, member)) and (row[1] or at < len(members) - 1):
            start, end = text.rindex("\n", 0, member.start) + 1, row.end()
        elif at + 1 < len(members) and (not at or "\n" not in text[member.end : members[at + 1].start]):
            start, end = member.start, members[at + 1].start
        else:
            start, end = members[at - 1].end, member.end
        if _COMMENT.search(text[start:end]) and not (row and end == row.end()):
            return None
        text = text[:start] + text[end:]
    return text


def _with(language: str, text: str, donor: str, names: set[str], base: str, *, is_ours: bool) -> str | None:
    if not names:
        return text
    given = _members(language, donor)
    listed = [member.name for member in given]
    if not names <= set(listed):
        return None
    for index, new in enumerate(given):
        if new.name not in names:
            continue
        if not (members := _members(language, text)):
            return None
        present = [member.name for member in members]
        at = max((present.index(name) + 1 for name in listed[:index] if name in present), default=0)
        # Between the same neighbours, ours come first unless both sides keep their names sorted.
        last = at
        while last < len(present) and present[last] not in listed and (is_ours or present[last] in base):
            last += 1
        at = last
        for order in _ORDERS:
            if all(own == sorted(own, key=order) for own in (present, listed)):  # type: ignore[arg-type]
                at = sorted([*present, new.name], key=order).index(new.name)  # type: ignore[arg-type]
                break
        row = _own_row(donor, new)
        text = _inserted(text, members, at, donor[new.start : new.end], row[2].rstrip("\r\n") if row else "")
    return text


def _inserted(text: str, members: list[_Member], at: int, name: str, comment: str) -> str:
    beside = members[min(at, len(members) - 1)]
    row = _own_row(text, beside)
    if row is None or not all(_own_row(text, member) for member in members):
        if not at:
            return f"{text[: beside.start]}{name}, {text[beside.start :]}"
        return f"{text[: members[at - 1].end]}, {name}{text[members[at - 1].end :]}"
    row_start = text.rindex("\n", 0, beside.start) + 1
    indent, ending = text[row_start : beside.start], "\r\n" if row[2].endswith("\r\n") else "\n"
    if at == len(members):
        return f"{text[: beside.end]},{row[2]}{indent}{name}{row[1]}{comment}{ending}{text[row.end() :]}"
    # Above any comment that introduces the next name.
    start = text.index("\n", members[at - 1].end) + 1 if at else row_start
    return f"{text[:start]}{indent}{name},{comment}{ending}{text[start:]}"


def _own_row(text: str, member: _Member) -> re.Match[str] | None:
    """The comma and the rest of the row, for a name that has a row to itself inside brackets."""
    above, line_break, indent = text[: member.start].rpartition("\n")
    if not line_break or indent.strip() or above.rstrip().endswith("\\"):
        return None
    return _REST_OF_ROW.match(text, member.end)


def _is_wrapped(text: str) -> bool:
    return text.count("\n") > 1


def _keeps_comments(base: str, ours: str, theirs: str, merged: str, *, lost_members: bool) -> bool:
    was, mine, other, now = (Counter(_COMMENT.findall(text)) for text in (base, ours, theirs, merged))
    added, removed = (mine - was) | (other - was), (was - mine) | (was - other)
    return now == was + added - removed or (lost_members and added <= now <= was + added - removed)


def _members(language: str, text: str) -> list[_Member]:
    spans = _python_spans(text) if language == "python" else _spans_in_braces(text)
    return [_Member(" ".join(text[start:end].split()), start, end) for start, end in spans]


def _spans_in_braces(text: str) -> list[tuple[int, int]]:
    code = without_comments(text)
    if code.count("{") != 1 or code.count("}") != 1:
        return []
    return [found.span() for found in _MEMBER.finditer(code, code.index("{") + 1, code.index("}"))]


def _python_spans(text: str) -> list[tuple[int, int]]:
    import libcst as cst
    from libcst.metadata import MetadataWrapper, PositionProvider

    source = source_of([text.strip()])
    try:
        wrapper = MetadataWrapper(cst.parse_module(source), unsafe_skip_copy=True)
    except cst.ParserSyntaxError:
        return []
    indent = len(text) - len(text.lstrip())
    starts = [indent, *(indent + found.end() for found in re.finditer(r"\r\n?|\n", source))]
    places = [
        place
        for node, place in wrapper.resolve(PositionProvider).items()
        if isinstance(node, cst.ImportAlias)
    ]
    return sorted(
        (starts[place.start.line - 1] + place.start.column, starts[place.end.line - 1] + place.end.column)
        for place in places
    )
