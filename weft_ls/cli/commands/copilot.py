"""The copilot, and Weft's tools for MCP clients."""

from weft_ls.cli import following
from weft_ls.cli.arguments import Json, read_text
from weft_ls.cli.commands.trust import ask_once
from weft_ls.cli.connection import Connection, current_folder
from weft_ls.cli.output import print_json, say
from weft_ls.cli.views.prompts import print_standing
from weft_ls.cli.views.thread import ThreadPrinter
from weft_ls.protocol import copilot as p
from weft_ls.protocol import messages, operations


def copilot(
    text: str | None = None,
    /,
    *,
    agent: str | None = None,
    model: str | None = None,
    fresh: bool = False,
    json: Json = False,
) -> None:
    """Ask the copilot about the board, or read its thread.

    It reads and arranges freely, and asks before it starts, replies or answers for a card.

    Args:
        text: The message; - reads standard input. Its answer is printed until it ends or asks.
        agent: Hand the copilot to this agent.
        model: The model that it uses from now on.
        fresh: Begin a new conversation.
    """
    message = None if text is None else read_text(text)
    if message is not None:
        ask_once(json=json)
    with Connection.open() as host:
        card = host.call(p.COPILOT, p.CopilotParams(fresh=fresh))
        if agent or model:
            change = messages.UpdateCardParams(card=card.id, agent=agent, model=model)
            card = host.call(operations.UPDATE_CARD, change)
        if json:
            print_json(card if message is None else host.call(p.COPILOT, p.CopilotParams(text=message)))
        elif message is not None:
            _converse(host, card.id, message)
        elif card.state == "new":
            say("The copilot has not been asked anything yet. Try `weft copilot 'what needs me?'`.")
        else:
            following.print_thread(host, messages.ThreadParams(card=card.id), whole=False, to_its_end=True)


def mcp(*, json: Json = False) -> None:
    """Serve the board's tools to an MCP client, over standard input and output.

    Args:
        json: Changes nothing, since MCP is JSON already.
    """
    from weft_ls.cli.mcp_server import serve  # Loading `mcp` takes most of a second.

    serve(current_folder())


def _converse(host: Connection, card: int, message: str) -> None:
    """Prints what follows from the message, and none of what came before."""
    following.watch(host, card)
    newest = host.call(operations.THREAD, messages.ThreadParams(card=card, limit=1)).items
    host.call(p.COPILOT, p.CopilotParams(text=message))
    page, printer = following.read_back(host, card, newest[-1].id + 1 if newest else 0), ThreadPrinter()
    for item in page.items:
        printer.print_item(item)
    shown = following.mark_read(host, following.follow(host, page.card, printer))
    if shown.column != "review":
        say()
        print_standing(shown)
