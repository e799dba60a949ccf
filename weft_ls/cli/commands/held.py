"""Commands for messages from outside that wait for the person."""

from weft_ls.cli.arguments import CardId, Json
from weft_ls.cli.connection import call_host
from weft_ls.cli.family import Family
from weft_ls.cli.output import tell
from weft_ls.cli.views.card import report
from weft_ls.protocol import unattended as u


def show(id: CardId, /, *, json: Json = False) -> None:
    """Read them, as the agent would get them."""
    held = call_host(u.HELD, u.HeldParams(card=id))
    tell(held, json, "\n\n".join(held.messages) or f"No message from outside waits on card {id}.")


def send(id: CardId, /, *, json: Json = False) -> None:
    """Give them to the card's agent, marked as data. Read them first, with `weft held show`."""
    report(call_host(u.SEND_HELD, u.HeldParams(card=id)), json, "Sent to")


def drop(id: CardId, /, *, json: Json = False) -> None:
    """Dismiss them. The thread still shows them, and the agent never hears them."""
    report(call_host(u.DROP_HELD, u.HeldParams(card=id)), json, "Dismissed on")


FAMILY = Family("held", "Read, send or dismiss outside messages that wait for you.", (show, send, drop))
