"""Conversations that began outside Weft, and cards that carry on in a terminal."""

from typing import Literal

from weft_ls.protocol.base import Model
from weft_ls.protocol.declaring import Operation
from weft_ls.protocol.messages import CardParams


class Conversation(Model):
    """One of Claude Code's, in this repository, that has no card."""

    session: str
    title: str
    folder: str
    changed_at: str


class AdoptionParams(Model):
    listed: bool = False
    """Also list the conversations."""


class Adoption(Model):
    answer: Literal["yes", "no"] | None = None
    """Absent until the person has been asked."""
    found: int
    """How many conversations a yes would make cards of now."""
    question: str | None = None
    """Present while there is something to ask: no answer yet, and some were found."""
    conversations: list[Conversation] | None = None
    """Newest first."""


class AdoptParams(Model):
    agree: bool = True
    """Stored for the repository. After a yes, new conversations keep arriving."""
    remove: bool = False
    """With a no: also delete the adopted cards that nothing was done with. A later yes brings them back."""


class Adopted(Model):
    answer: Literal["yes", "no"]
    adopted: list[int]
    """The new cards."""
    removed: list[int]


class TerminalParams(CardParams):
    stop: bool = False
    """Stop its turn first. Otherwise a card in a turn is refused."""


class Continuation(Model):
    """What to run in a terminal."""

    command: list[str]
    """The program and its arguments, for no shell to read."""
    folder: str
    environment: dict[str, str]
    """To add to the caller's own. It may hold a provider's key."""
    unset: list[str]
    """Variables to take out of it."""
    line: str
    """All of that for a POSIX shell, with any key left in its variable."""


ADOPTION = Operation(
    "adoption", AdoptionParams, Adoption, "Count the Claude Code conversations that could become cards."
)
ADOPT = Operation(
    "adopt",
    AdoptParams,
    Adopted,
    "Say whether Claude Code conversations become cards, and make those.",
)
TERMINAL = Operation(
    "terminal", TerminalParams, Continuation, "Get the command that continues a card in a terminal."
)
