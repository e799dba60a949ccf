"""The symbols whose text, or whose place among the others, differs between two versions of a file."""

from bisect import bisect_left
from collections import Counter, defaultdict

from weft_ls.symbols.names import PART_MARK, WHOLE_FILE, definition_of
from weft_ls.symbols.outlines import Outline
from weft_ls.symbols.ownership import function_around
from weft_ls.symbols.reading import is_outlined, outline
from weft_ls.symbols.text import difference

_Content = tuple[str, list[str] | bytes]


def touched(path: str, before: str, after: str) -> frozenset[str]:
    """The innermost definitions that a change touches, or `*` for a file that is not parsed."""
    evident = touched_without_parsing(path, before, after)
    if evident is not None:
        return evident
    return touched_between(outline(path, before), outline(path, after))


def touched_without_parsing(path: str, before: str, after: str) -> frozenset[str] | None:
    if before == after:
        return frozenset()
    if not (is_outlined(path, before) and is_outlined(path, after)):
        return frozenset({WHOLE_FILE})
    return None


def touched_between(before: Outline, after: Outline) -> frozenset[str]:
    if not (before.parsed and after.parsed):
        return frozenset({WHOLE_FILE})
    if name := _function_edited(before, after):
        return frozenset({name})
    return touched_by_regions(before, after)


def touched_by_regions(before: Outline, after: Outline) -> frozenset[str]:
    old, new = _contents(before), _contents(after)
    start, old_end, new_end = difference(old, new)
    old, new = old[start:old_end], new[start:new_end]
    old_texts, new_texts = _texts_by_name(old), _texts_by_name(new)
    names = {name for name in old_texts.keys() | new_texts.keys() if old_texts[name] != new_texts[name]}
    names |= _moved(_order(old, without=names), _order(new, without=names))
    return frozenset(name for name in names if PART_MARK not in name or definition_of(name) not in names)


def _function_edited(before: Outline, after: Outline) -> str | None:
    """The common edit, which stays inside one function, is told with no pass over the file's symbols."""
    if not (before.valid and after.valid and before.syntax and after.syntax):
        return None
    edit = difference(before.lines, after.lines)
    old = function_around(before.syntax.statements, range(edit.start, edit.old_end)) if edit.size else None
    if old is None:
        return None
    name, lines = old
    new = function_around(after.syntax.statements, range(edit.start, edit.new_end))
    return name if new == (name, range(lines.start, lines.stop + edit.growth)) else None


def _contents(version: Outline) -> list[_Content]:
    lines = version.lines
    return [(name, content or lines[start:end]) for name, start, end, _, content in version.regions]


def _texts_by_name(contents: list[_Content]) -> defaultdict[str, list[list[str] | bytes]]:
    texts = defaultdict(list)
    for name, text in contents:
        texts[name].append(text)
    return texts


def _order(contents: list[_Content], without: set[str]) -> list[tuple[str, int]]:
    seen: Counter[str] = Counter()
    order = []
    for name, _ in contents:
        if name not in without:
            order.append((name, seen[name]))
            seen[name] += 1
    return order


def _moved(old: list[tuple[str, int]], new: list[tuple[str, int]]) -> set[str]:
    """The fewest symbols whose moving explains the new order: all but a longest increasing subsequence."""
    if old == new:
        return set()
    old_places = {key: place for place, key in enumerate(old)}
    run_ends: list[int] = []
    previous: dict[int, int | None] = {}
    for key in new:
        place = old_places[key]
        length = bisect_left(run_ends, place)
        previous[place] = run_ends[length - 1] if length else None
        run_ends[length : length + 1] = [place]
    staying: int | None = run_ends[-1]
    while staying is not None:
        del old_places[old[staying]]
        staying = previous[staying]
    return {name for name, _ in old_places}
