"""Commands about schedules."""

from typing import Annotated

from cyclopts import Parameter

from weft_ls.board.prose import one_line
from weft_ls.cli.arguments import A_CARD, Json, id_parser, read_budget, read_text
from weft_ls.cli.connection import call_host
from weft_ls.cli.family import Family
from weft_ls.cli.output import print_json, say, tell
from weft_ls.protocol import schedules as p
from weft_ls.protocol.base import Empty
from weft_ls.protocol.cards import Mode
from weft_ls.protocol.errors import Misuse

_STYLES = {"active": "green", "paused": "yellow", "ended": "dim"}
_RUN_STYLES = {"failed": "red", "missed": "yellow", "skipped": "yellow", "held": "yellow"}


_parse_schedule = id_parser("A schedule's id is a number such as 3; `weft schedule list` lists them.")


_ID = Parameter(converter=_parse_schedule, help="The schedule's number, from `weft schedule list`.")
_Id = Annotated[int, _ID]


def add(
    prompt: str,
    /,
    *,
    at: Annotated[str | None, Parameter(metavar="ISO-TIME")] = None,
    cron: Annotated[str | None, Parameter(metavar="EXPRESSION")] = None,
    zone: Annotated[str | None, Parameter(alias="--tz")] = None,
    name: str | None = None,
    card: Annotated[int | None, A_CARD, Parameter(metavar="ID")] = None,
    agent: str | None = None,
    model: str | None = None,
    mode: Mode | None = None,
    persona: str | None = None,
    budget: str | None = None,
    tag: tuple[str, ...] = (),
    json: Json = False,
) -> None:
    """Have a prompt start a card, or wake one, at set times.

    Args:
        prompt: What the agent should do, or - for standard input.
        at: Run once, as in 2031-05-04T09:00.
        cron: Run again and again, as in "0 9 * * mon-fri" or @daily.
        zone: A time zone such as Europe/Paris; by default yours.
        name: Also the title of its cards; by default from the prompt.
        card: Wake this card, instead of starting new ones.
        agent: As for `weft start`.
        model: One that `weft models` lists.
        mode: What the agent may do unasked.
        persona: One that `weft personas` lists, or none.
        budget: What each card may cost, in dollars.
        tag: A tag for its cards. Repeatable.
    """
    if (at is None) == (cron is None):
        raise Misuse("Say when, with either --at ISO-TIME or --cron EXPRESSION.")
    if budget == "none":
        raise Misuse("A scheduled card always has a budget. Give --budget in dollars, or leave it out.")
    params = p.AddScheduleParams(
        prompt=read_text(prompt),
        at=at,
        cron=cron,
        zone=zone,
        name=name,
        card=card,
        agent=agent,
        model=model,
        mode=mode,
        persona=persona,
        budget=read_budget(budget),
        tags=list(tag),
    )
    _report(call_host(p.ADD_SCHEDULE, params), json, "Added schedule ")


def list_(*, json: Json = False) -> None:
    """List the schedules, each with its next time and its last run."""
    found = call_host(p.SCHEDULES, Empty())
    if json:
        print_json(found)
        return
    if not found.schedules:
        say("No schedules. `weft schedule add PROMPT --cron EXPRESSION` adds one.")
    for schedule in found.schedules:
        _print(schedule)


def show(id: _Id, /, *, json: Json = False) -> None:
    """Show a schedule with its whole prompt."""
    found = [each for each in call_host(p.SCHEDULES, Empty()).schedules if each.id == id]
    if not found:
        raise Misuse(f"There is no schedule {id}. `weft schedule list` lists them.")
    _report(found[0], json, "")
    if not json:
        for name, value in found[0].to_wire().items():
            if value and name in ("cron", "agent", "model", "mode", "persona", "budget", "tags"):
                say((f"{name}: ", "dim"), ", ".join(value) if name == "tags" else str(value), indent=2)
        say("\n", found[0].prompt)


def runs(id: Annotated[int | None, _ID] = None, /, *, limit: int = 50, json: Json = False) -> None:
    """List the runs of one schedule or of all, newest first.

    Args:
        limit: How many; by default, 50.
    """
    found = call_host(p.SCHEDULE_RUNS, p.ScheduleRunsParams(schedule=id, limit=limit))
    if json:
        print_json(found)
        return
    if not found.runs:
        say("Nothing has run yet.")
    width = max((len(each.when) for each in found.runs), default=0)
    for each in found.runs:
        whose = f"schedule {each.schedule}  " if id is None else ""
        say((f"{each.when:{width}}  {whose}", "dim"), _outcome(each))


def run(id: _Id, /, *, json: Json = False) -> None:
    """Run it now. Its set times stay as they are."""
    made = call_host(p.RUN_SCHEDULE, p.ScheduleParams(schedule=id))
    tell(made, json, _outcome(made))


def pause(id: _Id, /, *, json: Json = False) -> None:
    """Let its times pass. A card that is running goes on."""
    _report(call_host(p.PAUSE_SCHEDULE, p.ScheduleParams(schedule=id)), json, "Schedule ")


def resume(id: _Id, /, *, json: Json = False) -> None:
    """End its pause."""
    _report(call_host(p.RESUME_SCHEDULE, p.ScheduleParams(schedule=id)), json, "Schedule ")


def remove(id: _Id, /, *, json: Json = False) -> None:
    """Remove it and its record of runs. Its cards stay."""
    call_host(p.REMOVE_SCHEDULE, p.ScheduleParams(schedule=id))
    tell({"removed": id}, json, f"Removed schedule {id}.")


FAMILY = Family(
    "schedule",
    "Run prompts at set times.",
    (add, list_, show, runs, run, pause, resume, remove),
    default=list_,
    aliases={remove: "rm"},
)


def _report(schedule: p.Schedule, json: bool, lead: str) -> None:
    if json:
        print_json(schedule)
    else:
        _print(schedule, lead)


def _print(schedule: p.Schedule, lead: str = "") -> None:
    say(lead, (f"{schedule.id}  {schedule.name}", "bold"), "  ", (schedule.status, _STYLES[schedule.state]))
    say(schedule.text, indent=2)
    if schedule.last:
        say((f"{schedule.last.when}: ", "dim"), _outcome(schedule.last), indent=2)


def _outcome(made: p.ScheduleRun) -> tuple[str, str]:
    return one_line(made.text), _RUN_STYLES.get(made.outcome, "")
