"""Whether a client is really an agent's shell, which has a say over that agent's own lines alone."""

from weft_ls.operations.call import Call
from weft_ls.outside.identity import who_is
from weft_ls.protocol.errors import Refused
from weft_ls.system import environment as variables
from weft_ls.workspace.cards import holder_key


def agent_behind(call: Call) -> str | None:
    """The holder key of a card, or of a hooked agent in its turn. None for the person.

    A session's name alone proves nothing, since a person's own terminal may have one.
    """
    caller = call.caller
    if caller.card is not None:
        return holder_key(caller.card)
    if variables.CLAUDE_SESSION in caller.identity:
        me = who_is(call.workspace, caller.identity, caller.environment)
        outsider = call.workspace.outsiders.present.get(me.session or "")
        if me.session is None or (outsider and outsider.hooked and outsider.working):
            return me.key
    if variables.THREAD in caller.identity:
        raise Refused(
            f"This comes from a card's shell ({variables.THREAD} is set), but Weft cannot tell which card's. "
            "An agent commits its own lines with Weft's `commit` tool, and leaves the rest to the person."
        )
    return None


def is_person(call: Call) -> bool:
    return variables.THREAD not in call.caller.identity and agent_behind(call) is None


def require_person(call: Call, deed: str) -> None:
    if agent := agent_behind(call):
        who = call.workspace.holders.who(agent)
        raise Refused(f"Only the person can {deed}, and this comes from the shell of {who}. Ask the person.")
