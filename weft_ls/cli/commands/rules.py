"""Commands about rules, skills and personas."""

from typing import Annotated

from cyclopts import Parameter

from weft_ls.board.prose import one_line
from weft_ls.cli.arguments import A_CARD, CardId, Json, read_text
from weft_ls.cli.connection import call_host
from weft_ls.cli.family import Family
from weft_ls.cli.output import complain, print_json, say
from weft_ls.cli.views.card import report
from weft_ls.protocol import rules as r
from weft_ls.protocol.base import Empty

_OfCard = Annotated[int | None, A_CARD, Parameter(metavar="ID")]


def rules(*, json: Json = False) -> None:
    """List the rules, and what keeps any from firing."""
    listed = call_host(r.RULES, Empty())
    if json:
        print_json(listed)
        return
    for rule in listed.rules:
        say((rule.name, "bold" if rule.active else "dim"), f"  {one_line(rule.text)}")
        say((rule.file, "dim"), indent=2, wrap=False)
        if rule.problem:
            say((rule.problem, "yellow"), indent=2)
    if not listed.rules:
        say('No rule is set. Add one to .weft.toml:\n\n[rules.look]\nwhen = "turn-end"\nskill = "review"')


def personas(*, json: Json = False) -> int:
    """List the personas that a card can be given."""
    listed = call_host(r.PERSONAS, Empty())
    if json:
        print_json(listed)
        return int(bool(listed.faults))
    for persona in listed.personas:
        about = f": {persona.description}" if persona.description else ""
        say((persona.id, "bold"), f"  {persona.name}{about}", ("  (default)" * persona.default, "dim"))
        say((persona.file, "dim"), indent=2, wrap=False)
    if not (listed.personas or listed.faults):
        say("There is no persona. Write one in .weft/personas/NAME.md.")
    return _complain_of(listed.faults)


def list_(*, card: _OfCard = None, json: Json = False) -> int:
    """List the skills, and which are off.

    Args:
        card: Show that card's switches, and not the project's.
    """
    listed = call_host(r.SKILLS, r.SkillsParams(card=card))
    if json:
        print_json(listed)
        return int(bool(listed.faults))
    for skill in listed.skills:
        style, state = ("bold", "") if skill.enabled else ("dim", "  (off)")
        say((skill.name, style), f"  {skill.description}", (state, "dim"))
        if skill.source != "weft":
            say((skill.file, "dim"), indent=2, wrap=False)
    return _complain_of(listed.faults)


def run(name: str, id: CardId, text: str = "", /, *, json: Json = False) -> None:
    """Run a skill on a card, as a turn of its own.

    Args:
        name: As `weft skills` lists it.
        text: Goes to the agent after the skill; - reads standard input.
    """
    report(
        call_host(r.RUN_SKILL, r.RunSkillParams(card=id, name=name, text=read_text(text))), json, "Sent to"
    )


def on(name: str, /, *, card: _OfCard = None, json: Json = False) -> None:
    """Switch a skill on for this project.

    Args:
        name: As `weft skills` lists it.
        card: For that card alone.
    """
    _switch(r.SwitchSkillParams(name=name, card=card, enabled=True), json)


def off(name: str, /, *, card: _OfCard = None, json: Json = False) -> None:
    """Switch a skill off for this project, and with it the rules that run it.

    Args:
        name: As `weft skills` lists it.
        card: For that card alone.
    """
    _switch(r.SwitchSkillParams(name=name, card=card, enabled=False), json)


SKILLS = Family(
    "skills", "List skills, run one on a card, or switch one off.", (list_, run, on, off), default=list_
)


def _switch(params: r.SwitchSkillParams, json: bool) -> None:
    listed = call_host(r.SWITCH_SKILL, params)
    if json:
        print_json(listed)
        return
    where = f"card {params.card}" if params.card else "this project"
    say(f"The skill {params.name} is {'on' if params.enabled else 'off'} for {where}.")


def _complain_of(faults: list[str]) -> int:
    for fault in faults:
        complain(fault)
    return int(bool(faults))
