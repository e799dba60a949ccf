"""Commands for agents outside Weft, and for people at a terminal."""

import os
import re
from typing import Annotated

from cyclopts import Parameter

from weft_ls.board.prose import one_line
from weft_ls.cli.arguments import Json
from weft_ls.cli.connection import Connection, current_folder
from weft_ls.cli.family import Family
from weft_ls.cli.output import print_json, say, tell
from weft_ls.cli.views.card import COMMAND_STYLE
from weft_ls.cli.views.outside import place_of, print_activity, print_check, print_outside
from weft_ls.protocol import outside
from weft_ls.protocol.declaring import Operation, Params, Result
from weft_ls.protocol.errors import Misuse, Refused
from weft_ls.system.address import find_repository, is_disabled, work_tree
from weft_ls.system.environment import CLAUDE_SESSION, SANDBOX, SESSION

Session = Annotated[
    str | None, Parameter(metavar="NAME", help="Who you are; by default WEFT_SESSION, or your login name.")
]

_UNITS = {"d": 86400, "h": 3600, "m": 60, "s": 1, "": 1}
_SPAN = r"([0-9]{1,9}(?:\.[0-9]{1,9})?) ?"


def start(
    intent: str | None = None, *, pid: int | None = None, session: Session = None, json: Json = False
) -> None:
    """Show on the board, with what you are doing.

    Args:
        intent: Your task, in a few words.
        pid: End the session when this process ends.
    """
    agent = _call(outside.START_SESSION, outside.StartSessionParams(intent=intent, pid=pid), session)
    if json:
        print_json(agent)
        return
    say("On the board: ", (one_line(agent.holder.name), "bold"))
    say("Claim what you will change with ", ("weft claim", COMMAND_STYLE), indent=2)


def end(*, session: Session = None, json: Json = False) -> None:
    """Leave the board, and release all of the session's claims."""
    result = _call(outside.END_SESSION, outside.EndSessionParams(), session)
    tell(result, json, "Ended the session, and released its claims.")


def claim(
    *targets: str,
    reason: str | None = None,
    ttl: str | None = None,
    session: Session = None,
    json: Json = False,
) -> None:
    """Claim code before you change it; exit 1 if someone else has it.

    Args:
        targets: Each is a file, a folder, a quoted glob or FILE#SYMBOL. All are claimed, or none.
        reason: Shown to whoever meets the claim.
        ttl: How long it lasts, such as 90s, 30m or 2h; by default, until you release it or go silent.
    """
    if not targets:
        raise Misuse("Name what to claim: a file, a folder, a glob or FILE#SYMBOL.")
    params = outside.ClaimParams(
        targets=list(targets), reason=reason, ttl=None if ttl is None else _seconds(ttl)
    )
    result = _call(outside.CLAIM, params, session)
    if json:
        print_json(result)
    else:
        for made in result.claims:
            say("Claimed ", (place_of(made), "bold"), wrap=False)
        for symbol in result.undefined or ():
            say(f"{symbol} is not defined yet, so only that name is claimed.", indent=2)
        print_check(outside.CheckResult(ok=result.ok, clashes=result.clashes, nearby=[]))
    if not result.ok:
        names = ", ".join(sorted({one_line(clash.holder.label) for clash in result.clashes}))
        raise Refused(f"Nothing was claimed, because of {names}. Do other work first, then try again.")


def release(*targets: str, session: Session = None, json: Json = False) -> None:
    """Give up your live claims, so that those who wait go on.

    Args:
        targets: As for `weft claim`; by default, all of your claims.
    """
    result = _call(outside.GIVE_UP, outside.TargetsParams(targets=list(targets)), session)
    if json:
        print_json(result)
        return
    for released in result.released:
        say("Released ", (place_of(released), "bold"), wrap=False)
    if not result.released:
        say("You hold no live claims.")


def check(*targets: str, session: Session = None, json: Json = False) -> int:
    """Say who else is working there; exit 1 unless it is free.

    Args:
        targets: As for `weft claim`.
    """
    if not targets:
        raise Misuse("Name what to check: a file, a folder, a glob or FILE#SYMBOL.")
    if _disabled(json):
        return 0
    result = _call(outside.CHECK, outside.CheckParams(targets=list(targets)), session)
    return _conclude(result, json, "Free: nobody else is working there.")


def preflight(
    *,
    staged: bool = False,
    upstream: bool = False,
    base: str | None = None,
    strict: bool = False,
    session: Session = None,
    json: Json = False,
) -> int:
    """Exit 1 if your changes touch code that someone else is working on.

    Made for git's pre-commit and pre-push hooks.

    Args:
        staged: Check the index. This is the default.
        upstream: Check the commits that the branch's upstream lacks.
        base: Check the commits since HEAD parted from this branch or commit.
        strict: Also fail on others' finished but uncommitted work, and on their claims in other worktrees.
    """
    from weft_ls.cli import preflight as git  # The parsers are slow to import.

    if staged + upstream + (base is not None) > 1:
        raise Misuse("Give only one of --staged, --upstream and --base.")
    tree = work_tree(current_folder())
    if tree is None:
        raise Misuse(f"{current_folder()} is not in a git repository. `weft check` works without one.")
    if _disabled(json):
        return 0
    if os.environ.get(SANDBOX):
        # Failing here would keep a sandboxed card from committing at all.
        unchecked = outside.CheckResult(ok=True, clashes=[], nearby=[])
        return _conclude(unchecked, json, "Not checked: Weft's host cannot be reached from a card's sandbox.")
    base = "@{upstream}" if upstream else base
    changes = git.staged_changes(tree) if base is None else git.changes_since(tree, base)
    found = _call(outside.CHECK, outside.CheckParams(files=list(filter(_is_text, changes))), session)
    clashes, nearby = (git.claims_met(tree, changes, claims) for claims in (found.clashes, found.nearby))
    result = outside.CheckResult(ok=not (clashes or (strict and nearby)), clashes=clashes, nearby=nearby)
    return _conclude(result, json, "Clear: nobody else is working on what changed.")


def activity(*, limit: int = 20, session: Session = None, json: Json = False) -> None:
    """Show who changed, claimed or was denied what, and the outside sessions.

    Args:
        limit: How many of the latest events; by default, 20.
    """
    result = _call(outside.ACTIVITY, outside.ActivityParams(limit=limit), session)
    if json:
        print_json(result)
        return
    print_activity(result.events)
    print_outside(result.outside)


FAMILY = Family("session", "Join or leave the board without a card.", (start, end))
COMMANDS = (claim, release, check, preflight, activity)


def _call(operation: Operation[Params, Result], params: Params, session: str | None) -> Result:
    """The host learns who calls from the connection's environment."""
    environment = dict(os.environ)
    if session is not None:
        if not session.strip():
            raise Misuse("--session needs a name.")
        environment[SESSION] = session
        environment.pop(CLAUDE_SESSION, None)
    with Connection.open(environment=environment) as host:
        return host.call(operation, params)


def _disabled(json: bool) -> bool:
    if not is_disabled(find_repository(current_folder())):
        return False
    result = outside.CheckResult(ok=True, clashes=[], nearby=[], disabled=True)
    _conclude(result, json, "Not checked: Weft is disabled here until `weft enable`.")
    return True


def _conclude(result: outside.CheckResult, json: bool, all_well: str) -> int:
    if json:
        print_json(result)
    else:
        print_check(result)
        say(all_well if result.ok else "Not clear. Wait for them, or ask the person.")
    return 0 if result.ok else 1


def _is_text(path: str) -> bool:
    """JSON cannot carry a name that is not UTF-8, so no client can have claimed it."""
    return path.encode(errors="replace").decode() == path


def _seconds(text: str) -> float:
    if re.fullmatch(rf"(?:{_SPAN}[dhms] ?)+|{_SPAN}", text):
        seconds = sum(float(n) * _UNITS[unit] for n, unit in re.findall(rf"{_SPAN}([dhms]?)", text))
        if 0 < seconds <= outside.LONGEST_CLAIM_SECONDS:
            return seconds
    raise Misuse("--ttl takes a time such as 90s, 30m, 1h30m or 2d, of at most 7 days.")
