"""Merge the names that two sides added to, or took from, one import."""

import re

_NAMES = r"(?P<names>[\w$\s,]*?[\w$])"
_LISTS = (
    re.compile(r"^(?P<head>[ \t]*import) +(?P<names>[\w .,]*\w)(?P<tail>[ \t]*(?:#.*)?)$", re.MULTILINE),
    re.compile(rf"^(?P<head>[ \t]*from \S+ import) *\(\s*{_NAMES},?\s*\)(?P<tail>.*)$", re.MULTILINE),
    re.compile(
        r"^(?P<head>[ \t]*from \S+ import) +(?P<names>[\w ,]*\w)(?P<tail>[ \t]*(?:#.*)?)$", re.MULTILINE
    ),
    re.compile(
        rf"^(?P<head>[ \t]*(?:import|export|const|use|pub use)\b[^{{\n]*)\{{\s*{_NAMES},?\s*\}}(?P<tail>.*)$",
        re.MULTILINE,
    ),
)


def merge_import_lists(base: str, ours: str, theirs: str) -> str | None:
    """None unless the base is one import."""
    old = next(filter(None, (pattern.match(base) for pattern in _LISTS)), None)
    if old is None or base[old.end() :].strip():
        return None
    mine, other = _counterpart(old, ours), _counterpart(old, theirs)
    if (not ours and other) or (not theirs and mine):
        return _with_new_names_only(old, mine or other)
    if mine is None or other is None:
        return None
    had, kept = _names(old), set(_names(mine)) & set(_names(other))
    both = dict.fromkeys(_names(mine) + _names(other))
    names = [name for name in both if name in kept or name not in had]
    # Two different replacements of one name are a real conflict.
    if not names or (set(had) - set(both) and not (kept >= set(_names(mine)) or kept >= set(_names(other)))):
        return None
    if all(_names(side) == sorted(_names(side)) for side in (mine, other)):
        names.sort()
    model = other if "\n" in other[0] else mine
    indent = re.search(r"\r?\n[ \t]*(?=[\w$])", model[0])
    listed = ("," + (indent[0] if indent else " ")).join(names)
    text = model.string
    statement = text[model.start() : model.start("names")] + listed + text[model.end("names") : model.end()]
    above = _either(ours[: mine.start()], theirs[: other.start()])
    return above + statement + "\n" + _either(ours[mine.end() + 1 :], theirs[other.end() + 1 :])


def _with_new_names_only(old: re.Match[str], new: re.Match[str] | None) -> str | None:
    """One side removed the import, and the other added to it."""
    if new is None or not set(_names(old)) < set(_names(new)):
        return None
    names = ", ".join(name for name in _names(new) if name not in _names(old))
    return new.string[: new.start("names")] + names + new.string[new.end("names") :]


def _counterpart(old: re.Match[str], text: str) -> re.Match[str] | None:
    found = (match for pattern in _LISTS for match in pattern.finditer(text))
    return next((match for match in found if match.group("head", "tail") == old.group("head", "tail")), None)


def _names(statement: re.Match[str]) -> list[str]:
    return [name.strip() for name in statement["names"].split(",")]


def _either(ours: str, theirs: str) -> str:
    return ours if ours == theirs else ours + theirs
