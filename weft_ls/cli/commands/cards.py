"""Commands that arrange and label cards."""

from typing import Annotated

from cyclopts import Parameter

from weft_ls.board.prose import one_line
from weft_ls.cli.arguments import (
    A_CARD,
    After,
    CardId,
    Json,
    Networked,
    Sandboxed,
    read_budget,
    read_prerequisites,
)
from weft_ls.cli.connection import Connection, call_host
from weft_ls.cli.output import agrees, can_prompt, print_json, say
from weft_ls.cli.views.card import report, settings_line
from weft_ls.protocol import operations
from weft_ls.protocol.cards import Column, Effort, Mode
from weft_ls.protocol.errors import Misuse, Refused
from weft_ls.protocol.messages import CardParams, MoveParams, UpdateCardParams


def move(
    id: CardId,
    column: Column,
    /,
    *,
    before: Annotated[int | None, A_CARD, Parameter(metavar="ID")] = None,
    without_commit: bool = False,
    with_tangled: bool = False,
    json: Json = False,
) -> None:
    """Move a card to a column, or within Backlog. Done checks and commits its work first.

    Args:
        column: Where it goes.
        before: In Backlog, the card to stand in front of; by default, the end.
        without_commit: To Done: leave its changes uncommitted.
        with_tangled: To Done: also commit the lines of others that its own rest on.
    """
    params = MoveParams(
        card=id, column=column, before=before, without_commit=without_commit, with_tangled=with_tangled
    )
    report(call_host(operations.MOVE, params), json, "Moved")


def rename(id: CardId, title: str, /, *, json: Json = False) -> None:
    """Give a card a new title.

    Args:
        title: Up to 200 characters.
    """
    _update(UpdateCardParams(card=id, title=title), json)


def set_(
    id: CardId,
    /,
    *,
    agent: str | None = None,
    model: str | None = None,
    effort: Effort | None = None,
    mode: Mode | None = None,
    persona: str | None = None,
    budget: str | None = None,
    after: After = (),
    sandbox: Sandboxed = None,
    network: Networked = None,
    json: Json = False,
) -> None:
    """Change a card's agent, model, effort, mode, persona, budget or sandbox, mid-turn too.

    Args:
        agent: Hands the card to it, with a summary of the thread and its changes.
        model: One that `weft models` lists; default returns to the agent's own choice.
        effort: How hard the model thinks.
        mode: What the agent may do unasked.
        persona: One that `weft personas` lists, or none. It holds from the card's next turn.
        budget: What the card may cost in all, in dollars; or none.
        after: The cards that it is to wait for, in place of those so far; or none. Repeatable.
        sandbox: Confine its commands and edits to its own tree.
        network: Let commands in its sandbox reach the network.
    """
    if not after and (agent, model, effort, mode, persona, budget, sandbox, network) == (None,) * 8:
        raise Misuse(
            "Say what to change, with --agent, --model, --effort, --mode, --persona, --budget, --after, "
            "--sandbox or --network."
        )
    params = UpdateCardParams(
        card=id,
        agent=agent,
        model=model,
        effort=effort,
        mode=mode,
        persona=persona,
        budget=read_budget(budget),
        after=read_prerequisites(after) if after else None,
        sandbox=sandbox,
        network=network,
    )
    card = call_host(operations.UPDATE_CARD, params)
    report(card, json)
    if not json:
        say(settings_line(card), indent=2)


def tag(id: CardId, /, *tag: str, json: Json = False) -> None:
    """Add tags to a card.

    Args:
        tag: One or more tags.
    """
    _change_tags(id, json, add=tag)


def untag(id: CardId, /, *tag: str, json: Json = False) -> None:
    """Take tags off a card.

    Args:
        tag: One or more tags.
    """
    _change_tags(id, json, remove=tag)


def star(id: CardId, /, *, json: Json = False) -> None:
    """Star a card."""
    _update(UpdateCardParams(card=id, starred=True), json)


def unstar(id: CardId, /, *, json: Json = False) -> None:
    """Take the star off a card."""
    _update(UpdateCardParams(card=id, starred=False), json)


def read(id: CardId, /, *, json: Json = False) -> None:
    """Mark a card read."""
    _update(UpdateCardParams(card=id, unread=False), json)


def unread(id: CardId, /, *, json: Json = False) -> None:
    """Mark a card unread."""
    _update(UpdateCardParams(card=id, unread=True), json)


def archive(id: CardId, /, *, json: Json = False) -> None:
    """Take a card off the board, keeping its thread."""
    report(call_host(operations.ARCHIVE, CardParams(card=id)), json)


def restore(id: CardId, /, *, json: Json = False) -> None:
    """Bring a card back from the archive."""
    report(call_host(operations.RESTORE, CardParams(card=id)), json, "Restored")


def delete(id: CardId, /, *, yes: bool = False, json: Json = False) -> None:
    """Delete a card and its thread. Its edits stay, as yours.

    Args:
        yes: Do not ask first. Off a terminal, or with --json, it never asks.
    """
    with Connection.open() as host:
        card = host.call(operations.CARD, CardParams(card=id))
        label = f"#{card.id} {one_line(card.title)}"
        confirmed = yes or json or not can_prompt()
        if not confirmed and not agrees(f"Delete {label} and its thread?"):
            raise Refused(f"Nothing was deleted. `weft archive {id}` takes it off the board and keeps it.")
        result = host.call(operations.DELETE, CardParams(card=id))
    if json:
        print_json(result)
    else:
        saved = "Whatever it had not landed is saved: `weft gc --dry-run` lists the refs."
        say(f"Deleted {label}. {saved if card.worktree else 'Its edits stay, as yours.'}")


def _update(params: UpdateCardParams, json: bool) -> None:
    report(call_host(operations.UPDATE_CARD, params), json)


def _change_tags(id: int, json: bool, add: tuple[str, ...] = (), remove: tuple[str, ...] = ()) -> None:
    if not add and not remove:
        raise Misuse("Name at least one tag after the card's id.")
    with Connection.open() as host:
        card = host.call(operations.CARD, CardParams(card=id))
        tags = [tag for tag in dict.fromkeys([*card.tags, *add]) if tag not in remove]
        report(host.call(operations.UPDATE_CARD, UpdateCardParams(card=id, tags=tags)), json)
