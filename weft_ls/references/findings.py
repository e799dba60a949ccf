"""What the analyses answer. It loads no parser, so the host can read their answers."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from weft_ls.references.changes import Change
from weft_ls.references.model import Definitions, Place


class Fault(NamedTuple):
    line: int
    """From 0."""
    message: str


class Inspection(NamedTuple):
    """Definitions are None where they cannot be told, and empty where there is no file."""

    fault: Fault | None = None
    before: Definitions | None = None
    after: Definitions | None = None


@dataclass(frozen=True)
class Use:
    change: Change
    path: str
    word: str
    place: Place
    lines: range
    broken: bool
    """False where it may still work, but was not evidently written for the new signature."""


class Survey(NamedTuple):
    uses: tuple[Use, ...] = ()
    words: frozenset[str] = frozenset()
    """Code in this file that has none of these words uses none of the changes."""


def mentions(words: Iterable[str], text: str) -> bool:
    return any(word in text and occurrences(word, text) for word in words)


def occurrences(word: str, text: str) -> list[int]:
    return [found.start() for found in re.finditer(rf"(?<![\w$]){re.escape(word)}(?![\w$])", text)]
