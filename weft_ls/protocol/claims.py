"""Claims as clients see them."""

from dataclasses import dataclass
from typing import Literal

from weft_ls.protocol.base import Model
from weft_ls.protocol.cards import Action, Holder


class Claim(Model):
    """A holder's uncommitted or ongoing work on one symbol."""

    holder: Holder
    folder: str
    path: str
    """Relative to `folder`."""
    symbol: str
    """`*` is the whole file."""
    live: bool


@dataclass(frozen=True)
class Mark:
    """What an editor draws on one symbol of a file."""

    symbol: str
    level: Literal["resting", "live", "clash"]
    holder: Holder
    lens: str
    message: str
    actions: tuple[Action, ...] = ()
