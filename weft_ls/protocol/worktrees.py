"""Worktrees, landing and attempts: their models and their operations."""

from typing import Annotated

from pydantic import Field

from weft_ls.protocol import limits
from weft_ls.protocol.base import Model
from weft_ls.protocol.cards import Card
from weft_ls.protocol.declaring import Operation
from weft_ls.protocol.messages import CardParams, Cards, CreateCardParams, Id, Line

_Cards = Annotated[list[Id], Field(max_length=500)]


class ConvergeParams(Model):
    checks: bool = False
    """Also wait for the checks that are due."""


class Converged(Model):
    cards: list[Card]
    """Each card that has a worktree, with its `worktree.convergence` as of now."""
    order: list[int]
    """Those with unlanded work, in the order that lets most of them land."""


class LandParams(Model):
    cards: _Cards = []
    """Landed in this order."""
    all: bool = False
    """Every worktree card that has finished and is in Review, in the landing order."""
    onto: Line | None = None
    """A branch that is to be their base from now on."""


class Outcome(Model):
    card: Card
    landed: bool
    text: str
    """Where it landed, or why it did not."""


class Landings(Model):
    outcomes: list[Outcome]
    """One card's failure does not keep the next from landing."""


class AttemptsParams(CreateCardParams):
    models: Annotated[list[Line], Field(min_length=2, max_length=limits.ATTEMPTS)]
    """One card for each. A model may be named twice."""


class GcParams(Model):
    cards: _Cards = []
    """Remove these cards' worktrees. By default, those of cards that are Done or archived, and the spares."""
    dry_run: bool = False
    """Only report."""


class DiskUse(Model):
    folder: str
    card: int | None = None
    """Absent for a spare."""
    text: str
    """Whose it is, and what became of it."""
    bytes: int
    removable: bool
    """It is one of those that are removed by default."""
    removed: bool


class Collected(Model):
    worktrees: list[DiskUse]
    saved: list[str]
    """The refs that hold unlanded work of removed worktrees."""


ISOLATE = Operation(
    "isolate", CardParams, Card, "Move a card and its own changes out of the shared tree, into a worktree."
)
CONVERGE = Operation(
    "converge", ConvergeParams, Converged, "Trial-merge each worktree with its base and with the others."
)
LAND = Operation("land", LandParams, Landings, "Commit, rebase, check and fast-forward; then Done.")
START_ATTEMPTS = Operation(
    "startAttempts", AttemptsParams, Cards, "Run one prompt as several cards, each in a worktree."
)
COMPARE = Operation(
    "compare", CardParams, Cards, "List a card's fellow attempts, with their changes, checks and cost."
)
PICK = Operation("pick", CardParams, Card, "Keep this attempt. The others are stopped, saved and archived.")
GC = Operation("gc", GcParams, Collected, "Measure the worktrees, and remove some. Unlanded work is saved.")
