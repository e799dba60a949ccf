"""Commands about conversations outside Weft: adopting them, and continuing a card in a terminal."""

from weft_ls.board.prose import counted, one_line
from weft_ls.cli.arguments import CardId, Json
from weft_ls.cli.connection import call_host
from weft_ls.cli.continuing import become
from weft_ls.cli.output import can_prompt, print_json, say
from weft_ls.protocol import adoption as a
from weft_ls.protocol.errors import Misuse

_STANDINGS = {
    None: "`weft adopt` makes cards of them, and of later ones.",
    "no": "Adoption is off; `weft adopt` turns it on.",
    "yes": "Adoption is on; `weft adopt --off` turns it off.",
}


def adopt(
    *,
    list: bool = False,
    off: bool = False,
    remove: bool = False,
    json: Json = False,
) -> None:
    """Make cards of this repository's Claude Code conversations, now and from now on.

    Args:
        list: Only list those that have no card.
        off: Adopt no more. The cards stay.
        remove: With --off: delete the adopted cards that you have done nothing with.
    """
    if list and (off or remove):
        raise Misuse("--list changes nothing, so it goes with neither --off nor --remove.")
    if list:
        _list(json)
        return
    done = call_host(a.ADOPT, a.AdoptParams(agree=not off, remove=remove))
    if json:
        print_json(done)
    elif off:
        cards = f"Removed {counted(len(done.removed), 'card')}." if remove else "Its cards stay."
        say(f"Adoption is off. {cards}")
    else:
        adopted = f"Adopted {counted(len(done.adopted), 'conversation')}"
        say(
            f"{adopted}: the latest are in Review, and any others in Done."
            if done.adopted
            else "There is no conversation to adopt now."
        )
        say(("New ones become cards as they begin; `weft adopt --off` ends that.", "dim"))


def terminal(
    id: CardId,
    /,
    *,
    stop: bool = False,
    print: bool = False,
    json: Json = False,
) -> None:
    """Continue a card's conversation here, in its agent's own interface.

    Args:
        stop: Stop its turn first.
        print: Print the command instead, as it does off a terminal.
    """
    continuation = call_host(a.TERMINAL, a.TerminalParams(card=id, stop=stop))
    if json:
        print_json(continuation)
    elif print or not can_prompt():
        say(continuation.line, wrap=False)
    else:
        become(continuation)


def _list(json: bool) -> None:
    found = call_host(a.ADOPTION, a.AdoptionParams(listed=True))
    if json:
        print_json(found)
        return
    for each in found.conversations or []:
        say((f"{each.changed_at[:10]}  {each.session[:8]}  ", "dim"), one_line(each.title), wrap=False)
    say(f"{counted(found.found, 'conversation')} without a card. {_STANDINGS[found.answer]}")


COMMANDS = (adopt, terminal)
