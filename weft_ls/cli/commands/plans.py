"""Commands that write, check, import and draw plans."""

from collections import Counter
from shlex import quote
from typing import Annotated

from cyclopts import Parameter

from weft_ls.board.prose import counted, one_line
from weft_ls.cli.arguments import Json, read_text
from weft_ls.cli.commands.auto_run import PLAN_COMMANDS
from weft_ls.cli.commands.trust import ask_once
from weft_ls.cli.connection import call_host
from weft_ls.cli.family import Family
from weft_ls.cli.output import print_json, say
from weft_ls.cli.views.card import report
from weft_ls.cli.views.prompts import print_commands
from weft_ls.protocol import plans as p
from weft_ls.protocol.base import Empty
from weft_ls.protocol.cards import Mode

_STYLES = {
    **dict.fromkeys(("error", "blocked", "dropped"), "red"),
    **dict.fromkeys(("warning", "needs-you", "kept"), "yellow"),
    **dict.fromkeys(("running", "reviewing", "updated"), "cyan"),
    **dict.fromkeys(("done", "new"), "green"),
    "same": "dim",
}


def plans(*, json: Json = False) -> None:
    """List the repository's plans."""
    listed = call_host(p.PLANS, Empty())
    if json:
        print_json(listed)
        return
    for plan in listed.plans:
        _print_plan(plan)
    if not listed.plans:
        say("There is no plan. Write plans/NAME.plan.md, or have one written: `weft plan draft GOAL`.")


def draft(
    goal: str = "",
    /,
    *,
    document: Annotated[str | None, Parameter(metavar="FILE")] = None,
    path: Annotated[str | None, Parameter(metavar="FILE")] = None,
    agent: str | None = None,
    model: str | None = None,
    json: Json = False,
) -> None:
    """Start a card that writes a plan.

    Args:
        goal: What is wanted; - reads standard input.
        document: A file that says what is wanted.
        path: Where the plan goes; by default in plans/, named after the goal.
        agent: The agent that writes it.
        model: The model that writes it.
    """
    params = p.DraftPlanParams(goal=read_text(goal), document=document, path=path, agent=agent, model=model)
    ask_once(json=json)
    drafted = call_host(p.DRAFT_PLAN, params)
    if json:
        print_json(drafted)
        return
    report(drafted.card, False, "Started")
    commands = [(f"weft wait {drafted.card.id}", f"until it has written {drafted.path}")]
    print_commands([*commands, (f"weft plan graph {quote(drafted.path)}", "to see its tasks")], 2)


def validate(plan: str, /, *, json: Json = False) -> int:
    """Check a plan, and name each fault's line. Exits 1 if it has errors.

    Args:
        plan: The plan's file.
    """
    check = call_host(p.VALIDATE_PLAN, p.ValidatePlanParams(path=plan))
    if json:
        print_json(check)
    else:
        _print_faults(check.path, check.faults)
        if check.valid:
            say(f"{one_line(check.path)} is a plan of {counted(check.tasks, 'task')}.")
    return 0 if check.valid else 1


def import_(
    plan: str, /, *, dry_run: bool = False, allow_mode: Mode | None = None, json: Json = False
) -> None:
    """Make or update a Backlog card for each task, or for none. It starts nothing.

    Args:
        plan: The plan's file.
        dry_run: Only say what would change.
        allow_mode: Let its tasks have modes up to this one, though that is looser than your own.
    """
    result = call_host(p.IMPORT_PLAN, p.ImportPlanParams(path=plan, dry_run=dry_run, allow_mode=allow_mode))
    if json:
        print_json(result)
        return
    _print_faults(result.path, result.warnings or [])
    for task in result.tasks:
        card = f"#{task.card} " if task.card else ""
        why = " · it has begun, so the file no longer changes it" if task.change == "kept" else ""
        say(
            (f"{task.change:9}", _STYLES[task.change]),
            card,
            one_line(task.title),
            (f" [{task.task}]{why}", "dim"),
        )
    counts = ", ".join(
        f"{count} {change}" for change, count in Counter(each.change for each in result.tasks).items()
    )
    if dry_run:
        say(f"Nothing was changed. An import would give: {counts}.")
    else:
        say(f"Imported: {counts}. `weft plan run {quote(one_line(result.path))}` runs it.")


def graph(plan: str | None = None, /, *, json: Json = False) -> None:
    """Draw a plan's tasks, with where each stands.

    Args:
        plan: The plan's file; by default, all cards that wait for another or are waited for.
    """
    drawn = call_host(p.GRAPH, p.GraphParams(path=plan))
    if json:
        print_json(drawn)
        return
    if drawn.plan:
        _print_plan(drawn.plan)
        say("")
    styles = {node.key: _STYLES.get(node.state, "") for node in drawn.nodes}
    for line in drawn.lines:
        text, dot, standing = line.text.partition(" · ")
        say(text, (dot + standing, styles.get(line.key or "", "")), wrap=False)
    if not drawn.nodes:
        say("No card waits for another. `weft plans` lists the plans.")


FAMILY = Family("plan", "Write, import and run plans.", (draft, validate, import_, graph, *PLAN_COMMANDS))


def _print_plan(plan: p.Plan) -> None:
    standing = (
        f"{plan.done} of {plan.tasks} Done"
        if plan.imported
        else f"{counted(plan.tasks, 'task')}, not imported"
    )
    say((one_line(plan.title), "bold"), (f"  {one_line(plan.path)} · {standing}", "dim"))
    if plan.errors:
        say((f"It has {counted(plan.errors, 'error')}: see `weft plan validate`.", "red"), indent=2)
    if plan.changed:
        again = f"weft plan import {quote(one_line(plan.path))} --dry-run"
        say((f"Its file has changed since it was imported. `{again}` shows how.", "yellow"), indent=2)
    if plan.run:
        say(plan.run.text, indent=2)


def _print_faults(path: str, faults: list[p.PlanFault]) -> None:
    for fault in faults:
        say(
            f"{one_line(path)}:{fault.line}: ",
            (fault.severity, _STYLES[fault.severity]),
            f": {fault.text}",
            wrap=False,
        )
