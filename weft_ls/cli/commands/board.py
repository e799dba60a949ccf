"""Commands that show the whole board."""

from weft_ls.cli.arguments import Json
from weft_ls.cli.connection import Connection, call_host
from weft_ls.cli.output import can_prompt, console, print_json, say, tell
from weft_ls.cli.views.board import print_board, print_claims
from weft_ls.cli.views.card import COMMAND_STYLE
from weft_ls.cli.views.outside import print_outside
from weft_ls.cli.views.prompts import print_standing
from weft_ls.protocol import limits, operations
from weft_ls.protocol.base import Empty
from weft_ls.protocol.cards import Column
from weft_ls.protocol.errors import Misuse
from weft_ls.protocol.messages import BoardPage, BoardParams, CardParams


def board(
    *,
    all: bool = False,
    search: str | None = None,
    tag: str | None = None,
    starred: bool = False,
    archived: bool = False,
    column: Column | None = None,
    limit: int | None = None,
    cursor: str | None = None,
    json: Json = False,
) -> None:
    """Show the cards, who waits for whom, and what they ask.

    Args:
        all: Show what needs you in each of your repositories instead.
        search: Only cards with all of these words in their title, tags or messages.
        tag: Only cards with this tag.
        starred: Only starred cards.
        archived: Show the archive instead of the board.
        column: Only this column.
        limit: Show one page of this many cards; by default, all of them.
        cursor: Where an earlier page left off.
    """
    if all:
        if search or tag or starred or archived or column or cursor or limit is not None:
            raise Misuse("--all takes no filter and has no pages. Use those in one repository.")
        from weft_ls.cli.all_boards import show_all_boards

        show_all_boards(json=json)
        return
    params = BoardParams(
        search=search,
        tag=tag,
        starred=starred,
        archived=archived,
        column=column,
        limit=limits.PAGE_SIZE if limit is None else limit,
        cursor=cursor,
    )
    with Connection.open() as host:
        page = host.call(operations.BOARD, params)
        while limit is None and page.next:
            following = host.call(operations.BOARD, params.model_copy(update={"cursor": page.next}))
            # A card that moved between two pages is on both.
            cards = {card.id: card for card in page.cards + following.cards}
            page = BoardPage(cards=list(cards.values()), next=following.next, overview=page.overview)
        number = page.overview and page.overview.copilot
        copilot = host.call(operations.CARD, CardParams(card=number)) if number and not json else None
    if json:
        print_json(page)
        return
    print_board(page.cards, column)
    if copilot and copilot.column == "needs-you" and column in (None, "needs-you") and not archived:
        say()
        print_standing(copilot)
    if page.overview:
        print_outside(page.overview.outside)
        if page.overview.github:
            say("\n", (f"{page.overview.github} See `weft github status`.", "yellow"))
        if page.overview.paused:
            say()
            _say_paused()
    if page.next:
        say("\nFor the next page, add ", (f"--cursor {page.next}", COMMAND_STYLE), wrap=False)
    elif not page.cards and (search or tag or starred or archived or column or cursor):
        say("\nNo card matches.")
    elif not page.cards:
        say("\nNo cards yet. Start one with ", ('weft start "what to do"', COMMAND_STYLE))


def watch(*, json: Json = False) -> None:
    """Show the board as it changes. Off a terminal, print a line for each change.

    Args:
        json: Print the board, and then each change, as one JSON document to a line.
    """
    from weft_ls.cli.watching import Screen, print_changes

    if can_prompt() and not (json or console().is_dumb_terminal):
        Screen().run()
    else:
        print_changes(json=json)


def claims(*, json: Json = False) -> None:
    """Show who is working on, or has changed, which symbols."""
    result = call_host(operations.CLAIMS, Empty())
    if json:
        print_json(result)
    elif result.claims:
        print_claims(result.claims)
    else:
        say("No claims: no card is editing, and none has uncommitted changes.")


def pause(*, json: Json = False) -> None:
    """Hold every agent's writes, so that you can rebase or switch branches."""
    overview = call_host(operations.PAUSE, Empty())
    if json:
        print_json(overview)
    else:
        _say_paused()


def resume(*, json: Json = False) -> None:
    """End a pause, and let running cards write on the branch that is checked out."""
    overview = call_host(operations.RESUME, Empty())
    tell(overview, json, "Resumed. Held edits are judged again on the files as they are now.")


def _say_paused() -> None:
    say(("Paused. ", "bold yellow"), "Agents' writes wait until ", ("weft resume", COMMAND_STYLE))
