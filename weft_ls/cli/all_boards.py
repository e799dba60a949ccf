"""`weft board --all`."""

import shlex

from weft_ls.board.prose import counted, one_line
from weft_ls.cli.output import print_json, say, say_after, styled
from weft_ls.cli.person import require_person
from weft_ls.cli.views.card import COLUMN_COLOURS
from weft_ls.cli.views.long_text import clipped
from weft_ls.cli.views.prompts import print_commands
from weft_ls.workspace.glance import Glance, glance_at_all

_REASON_LINES = 4


def show_all_boards(*, json: bool) -> None:
    require_person("look at other repositories")
    glances = glance_at_all()
    if json:
        print_json({"repositories": [glance.to_wire() for glance in glances]})
        return
    for glance in sorted(glances, key=lambda each: not each.cards):
        if glance.cards or glance.running or glance.review or glance.problem:
            _print_board(glance)
            say()
    waiting = sum(len(glance.cards) for glance in glances)
    who = {0: "No card needs", 1: "1 card needs"}.get(waiting, f"{waiting} cards need")
    say(f"{who} you in {counted(len(glances), 'repository')}.")


def _print_board(glance: Glance) -> None:
    counts = {"running" if glance.host_runs else "cut off": glance.running, "in review": glance.review}
    notes = [f"{count} {what}" for what, count in counts.items() if count]
    notes += [] if glance.host_runs or glance.problem else ["no host runs"]
    say((one_line(glance.folder), "bold"), *((f" · {note}", "dim") for note in notes), wrap=False)
    if glance.problem:
        say((glance.problem, "red"), indent=2)
    for card in glance.cards:
        number = f"#{card.id} "
        say_after((number, f"bold {COLUMN_COLOURS['needs-you']}"), one_line(card.title), indent=2)
        for reason in card.reasons:
            text = clipped(styled(reason), _REASON_LINES, f"`weft show {card.id}` has all of it")
            say_after(("? ", "bold yellow"), text, indent=2 + len(number))
    if glance.cards or (glance.running and not glance.host_runs):
        print_commands([(f"cd {shlex.quote(glance.folder)} && weft board", "")], indent=2)
