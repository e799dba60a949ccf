"""Adding to and taking from JSON as text, so that every other byte stays as its owner wrote it."""

import json
import re
from dataclasses import dataclass
from typing import Any

Route = tuple[str | int, ...]

_DECODER = json.JSONDecoder()
_GAP = re.compile(r"[\ufeff \t\r\n,:]*")
_INDENTED = re.compile(r"\n([ \t]+)\S")


@dataclass(frozen=True)
class _Member:
    key: str | int
    start: int
    value_start: int
    end: int


class JsonText:
    """`text` must parse. `remove` undoes `append`, but for the blanks inside a container that was empty."""

    def __init__(self, text: str) -> None:
        self.text = text

    def value(self, route: Route = ()) -> Any:
        return _DECODER.raw_decode(self.text, self._start(route))[0]

    def append(self, route: Route, value: object, key: str | None = None) -> None:
        """In the layout of the rest of the text."""
        opening = self._start(route)
        members, closing = self._members(opening)
        newline = "\r\n" if "\r\n" in self.text else "\n"
        unit = found[1] if (found := _INDENTED.search(self.text)) else "  "
        one_line = bool(self.value()) and "\n" not in self.text.strip()
        entry = json.dumps(value, indent=None if one_line else unit, ensure_ascii=False)
        if key is not None:
            entry = f"{json.dumps(key)}: {entry}"
        outer = "" if one_line else newline + unit * len(route)
        inner = " " * bool(members) if one_line else outer + unit
        entry = inner + entry.replace("\n", inner)
        if members:
            self._replace(members[-1].end, members[-1].end, f",{entry}")
        else:
            self._replace(opening + 1, closing, entry + outer)

    def remove(self, route: Route) -> None:
        opening = self._start(route[:-1])
        members, closing = self._members(opening)
        at = max(at for at, member in enumerate(members) if member.key == route[-1])
        if at:
            self._replace(members[at - 1].end, members[at].end, "")
        elif len(members) > 1:
            self._replace(members[0].start, members[1].start, "")
        else:
            self._replace(opening + 1, closing, "")

    def blanks(self, route: Route) -> str:
        """What an empty container has between its brackets."""
        opening = self._start(route)
        return self.text[opening + 1 : self._members(opening)[1]]

    def set_blanks(self, route: Route, blanks: str) -> None:
        opening = self._start(route)
        self._replace(opening + 1, self._members(opening)[1], blanks)

    def _start(self, route: Route) -> int:
        at = self._skip(0)
        for key in route:
            # Of two members with one name, parsers take the last.
            at = {member.key: member.value_start for member in self._members(at)[0]}[key]
        return at

    def _members(self, opening: int) -> tuple[list[_Member], int]:
        """Those of the container that opens here, and where it closes."""
        members: list[_Member] = []
        at = self._skip(opening + 1)
        while self.text[at] not in "]}":
            key: str | int = len(members)
            value_start = at
            if self.text[opening] == "{":
                key, after_key = _DECODER.raw_decode(self.text, at)
                value_start = self._skip(after_key)
            _, end = _DECODER.raw_decode(self.text, value_start)
            members.append(_Member(key, at, value_start, end))
            at = self._skip(end)
        return members, at

    def _skip(self, at: int) -> int:
        gap = _GAP.match(self.text, at)
        return gap.end() if gap else at

    def _replace(self, start: int, end: int, text: str) -> None:
        self.text = self.text[:start] + text + self.text[end:]
