"""What the claim rules work on, and what they decide. Holders are opaque keys."""

from dataclasses import dataclass, field

from weft_ls.claims.areas import Area
from weft_ls.claims.files import File


@dataclass
class Holding:
    """One holder's live claims in one file."""

    holder: str
    file: File
    symbols: set[str] = field(default_factory=set)
    written: set[str] = field(default_factory=set)
    """The others were claimed for a write that has not happened yet."""


@dataclass
class Reservation:
    """An explicit claim. It is live from before any write, and an answer lets a write past it as usual."""

    holder: str
    area: Area
    reason: str | None = None
    expires_at: float | None = None
    outlasts_turn: bool = True


@dataclass
class Wait:
    """A write that is held. Ids ascend, so a lower one has waited longer."""

    id: int
    holder: str
    file: File
    symbols: frozenset[str]
    patient: bool = False
    """It lets others go first without asking, whoever holds the symbols next."""


@dataclass
class Order:
    """The person's answer for one pair of holders. It stands until either's turn ends."""

    first: str
    second: str
    taken: set[File] = field(default_factory=set)
    """The files where `first` went ahead of `second`, whose writes there now wait."""


@dataclass
class State:
    holdings: list[Holding] = field(default_factory=list)
    waits: list[Wait] = field(default_factory=list)
    orders: list[Order] = field(default_factory=list)
    reservations: list[Reservation] = field(default_factory=list)
    last_wait: int = 0


@dataclass(frozen=True)
class Grant:
    """A write that may go ahead, and the live holders that it passes."""

    wait: Wait
    by_answer: frozenset[str] = frozenset()
    by_loop: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Decision:
    grants: list[Grant]
    blockers: dict[int, frozenset[str]]
    """For each remaining wait, whom it waits for."""
    unanswered: dict[int, frozenset[str]]
    """For each wait that is an open clash, those blockers about whom the person is to be asked."""
