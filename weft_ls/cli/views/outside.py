"""Agents outside Weft on the board, the claims that a check met, and recent activity."""

import shlex
from datetime import datetime

from weft_ls.board.prose import one_line
from weft_ls.cli.output import say
from weft_ls.cli.views.card import COMMAND_STYLE
from weft_ls.protocol.claims import Claim
from weft_ls.protocol.outside import CheckResult, Happening, OutsideAgent

_FILES_SHOWN = 6


def print_outside(agents: list[OutsideAgent]) -> None:
    if not agents:
        return
    say()
    say(("Outside Weft", "bold blue"), (f" ({len(agents)})", "dim"))
    for agent in agents:
        state = ("working", "cyan") if agent.working else ("idle", "dim")
        say(one_line(agent.holder.name), ("  · ", "dim"), state, indent=2)
        if agent.files:
            more = f" and {len(agent.files) - _FILES_SHOWN} more" if len(agent.files) > _FILES_SHOWN else ""
            say((f"Holds {', '.join(agent.files[:_FILES_SHOWN])}{more}", "dim"), indent=4)
        if agent.blocks:
            say((f"Holds up {', '.join(one_line(w.label) for w in agent.blocks)}", "yellow"), indent=4)
            command = f"weft session end --session {shlex.quote(agent.holder.id)}"
            say((command, COMMAND_STYLE), ("  ends its claims", "dim"), indent=4, wrap=False)


def print_check(result: CheckResult) -> None:
    for claim in result.clashes:
        why = f": {one_line(claim.reason)}" if claim.reason else ""
        until = f" (until {_local(claim.expires_at)})" if claim.expires_at else ""
        _say_claim(("✗ ", "bold red"), claim, f"is working here{why}{until}")
    for claim in result.nearby:
        what = f"is working here in {claim.folder}" if claim.live else "has uncommitted changes here"
        _say_claim(("! ", "bold yellow"), claim, what)
    for path in result.unsaved or ():
        say(("✗ ", "bold red"), (path, "bold"), "  has unsaved text in an editor")
    if result.paused:
        say(("✗ ", "bold red"), "All agents' writes are paused until ", ("weft resume", COMMAND_STYLE))


def print_activity(events: list[Happening]) -> None:
    for event in events:
        say((f"{_local(event.at)}  ", "dim"), (one_line(event.holder.label), "bold"), f" {event.text}")
    if not events:
        say("Nothing has happened here yet.")


def place_of(claim: Claim) -> str:
    return claim.path if claim.symbol == "*" else f"{claim.path}#{claim.symbol}"


def _say_claim(mark: tuple[str, str], claim: Claim, what: str) -> None:
    say(mark, (place_of(claim), "bold"), f"  {one_line(claim.holder.label)} {what}")


def _local(timestamp: str) -> str:
    moment = datetime.fromisoformat(timestamp).astimezone()
    return moment.strftime("%H:%M:%S" if moment.date() == datetime.now().date() else "%b %d %H:%M")
