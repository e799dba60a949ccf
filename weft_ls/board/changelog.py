"""Adds entries to a Markdown changelog, under `## Unreleased`, leaving the rest as it is."""

import re
from collections.abc import Iterable

from weft_ls.protocol.review import ChangelogEntry

CHANGELOG = "CHANGELOG.md"

_UNRELEASED = re.compile(r"##\s+\[?unreleased", re.IGNORECASE)
_RELEASE = re.compile(r"##\s")
_HEADING = re.compile(r"#{2,3}\s")


def with_entries(text: str, entries: Iterable[ChangelogEntry]) -> str:
    ending = "\r\n" if "\r\n" in text else "\n"
    mark = "\ufeff" if text.startswith("\ufeff") else ""
    lines = (text.removeprefix(mark).removesuffix(ending) or "# Changelog").split(ending)
    for entry in entries:
        section = _heading(lines, _UNRELEASED, "## Unreleased", 0, len(lines))
        end = _next(lines, _RELEASE, section + 1)
        kind = re.compile(rf"###\s+{entry.kind}\b", re.IGNORECASE)
        start = _heading(lines, kind, f"### {entry.kind.capitalize()}", section + 1, end)
        end = _next(lines, _HEADING, start + 1)
        bullet = "- " + " ".join(entry.text.split())
        if bullet not in lines[start:end]:
            last = max(at for at in range(start, end) if lines[at].strip())
            lines[last + 1 : last + 1] = ["", bullet] if last == start else [bullet]
    return mark + ending.join(lines) + ending


def _heading(lines: list[str], pattern: re.Pattern[str], heading: str, start: int, end: int) -> int:
    """Where the heading is, after adding it if need be."""
    if (found := _next(lines, pattern, start)) < end:
        return found
    at = _next(lines, _RELEASE, start)
    above = [""] if at and lines[at - 1].strip() else []
    lines[at:at] = [*above, heading, *([""] if at < len(lines) else [])]
    return at + len(above)


def _next(lines: list[str], pattern: re.Pattern[str], start: int) -> int:
    return next((at for at in range(start, len(lines)) if pattern.match(lines[at])), len(lines))
