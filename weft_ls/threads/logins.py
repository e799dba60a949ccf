"""What would mend a card that is logged out."""

from weft_ls.board.record import CardRecord
from weft_ls.protocol.cards import Problem
from weft_ls.protocol.errors import Misuse
from weft_ls.threads.roster import Roster


def with_remedy(problem: Problem, record: CardRecord, roster: Roster) -> Problem:
    if problem.kind != "logged-out":
        return problem
    if record.provider:
        advice = (
            f"Check the key of the provider {record.provider}, which its `key_variable` names. Then retry."
        )
        return problem.model_copy(update={"advice": advice})
    try:
        kind = roster.kind(record.agent)
    except Misuse:
        return problem
    if kind.login is None:
        return problem
    advice = (
        f"{kind.title} is logged out. Log in with `weft login {kind.name}`, and the card carries on. "
        "If you use an API key instead, correct it and retry."
    )
    return problem.model_copy(update={"advice": advice, "login": kind.name})
