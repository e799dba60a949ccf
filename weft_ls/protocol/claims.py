"""Claims as clients see them."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from weft_ls.protocol.base import Model
from weft_ls.protocol.cards import Action, Holder

MarkLevel = Literal["resting", "live", "warning", "clash"]


class Claim(Model):
    """A holder's uncommitted or ongoing work on one symbol."""

    holder: Holder
    folder: str
    path: str
    """Relative to `folder`. An explicit claim's may be a glob."""
    symbol: str
    """`*` is the whole file."""
    live: bool
    reason: str | None = None
    """What an explicit claim is for."""
    expires_at: str | None = None


class LineRange(Model):
    start: int
    """From 0."""
    end: int
    """Not included."""


class MarkData(Model):
    """The `data` of each of Weft's diagnostics."""

    level: MarkLevel
    holder: Holder
    symbol: str
    lines: list[LineRange]
    """Each place where the symbol stands."""


@dataclass(frozen=True)
class Origin:
    """The change that a mark is about, where that is somewhere else."""

    path: Path
    symbol: str
    message: str


@dataclass(frozen=True)
class Mark:
    """What an editor draws on one symbol of a file."""

    symbol: str
    level: MarkLevel
    holder: Holder
    lens: str
    """Empty for no lens."""
    message: str
    actions: tuple[Action, ...] = ()
    uses: tuple[tuple[str, int], ...] = ()
    """Draw on these words instead of the symbol's name: each word, and which occurrence in the symbol."""
    origin: Origin | None = None
