"""Commands about spend and logins."""

from weft_ls.cli.arguments import Json
from weft_ls.cli.connection import call_host
from weft_ls.cli.continuing import run_to_its_end
from weft_ls.cli.output import can_prompt, complain, print_json, say
from weft_ls.cli.views.card import report
from weft_ls.cli.views.stats import print_stats
from weft_ls.protocol import money as p
from weft_ls.protocol.errors import Misuse


def stats(*, days: int = 14, everywhere: bool = False, json: Json = False) -> None:
    """Show spend and tokens by day, model and card.

    Args:
        days: How many days, today included; by default, 14.
        everywhere: Add up all your repositories.
    """
    found = call_host(p.STATS, p.StatsParams(days=days, everywhere=everywhere))
    if json:
        print_json(found)
    else:
        print_stats(found, everywhere=everywhere)


def login(agent: str | None = None, /, *, done: bool = False, json: Json = False) -> int:
    """Run an agent's own login here. The cards that were logged out then carry on.

    Args:
        agent: By default, the one that cards are logged out of.
        done: You have logged in some other way: only let the cards carry on.
    """
    params = p.LoginParams(agent=agent)
    if not done:
        command = call_host(p.LOGIN, params)
        if json:
            print_json(command)
            return 0
        again = " ".join(filter(None, ["weft login", agent]))
        if not can_prompt():
            raise Misuse(
                f"A login needs a terminal. Run `{again}` in one, or this and then `{again} --done`:\n"
                f"{command.line}"
            )
        if code := run_to_its_end(command):
            complain(
                f"The login did not succeed (exit code {code}), so no card carries on. `{again}` tries again."
            )
            return 1
    resumed = call_host(p.LOGGED_IN, params)
    if json:
        print_json(resumed)
        return 0
    for card in resumed.cards:
        report(card, json, "Continuing")
    if not resumed.cards:
        say("No card was waiting for that login.")
    return 0


COMMANDS = (login, stats)
