"""Commands that run a plan unattended, and say why a card does or does not run."""

from weft_ls.board.prose import one_line
from weft_ls.cli.arguments import CardId, Json, id_in, read_budget
from weft_ls.cli.commands.trust import ask_once
from weft_ls.cli.connection import Connection, call_host
from weft_ls.cli.output import agrees, can_prompt, print_json, say, styled
from weft_ls.cli.views.card import heading, place
from weft_ls.cli.views.long_text import clipped
from weft_ls.protocol import operations, plans
from weft_ls.protocol.errors import Misuse, Refused
from weft_ls.protocol.messages import CardParams

_LINES = 8
_VERDICTS = {"passed": ("passed", "green"), "needs_changes": ("needs changes", "red")}


def explain(id: CardId, /, *, json: Json = False) -> None:
    """Say why a card is or is not running, and what would move it on."""
    with Connection.open() as host:
        card = host.call(operations.CARD, CardParams(card=id))
        explanation = host.call(plans.EXPLAIN, CardParams(card=id))
    if json:
        print_json(explanation)
        return
    say(heading(card), "  ", place(card))
    say((explanation.text, "bold"), indent=2)
    for detail in explanation.details:
        say(detail, indent=2)


def run(
    plan: str,
    task: str | None = None,
    /,
    *,
    parallel: int | None = None,
    steps: int | None = None,
    minutes: float | None = None,
    budget: str | None = None,
    trust: bool = False,
    json: Json = False,
) -> None:
    """Import a plan, then run, review and commit its tasks as they become ready.

    Args:
        plan: The plan's file.
        task: Only this task, after those that it needs.
        parallel: How many tasks at a time; by default, as the plan says, or 3.
        steps: How many turns and reviews it may begin.
        minutes: Stop after this long.
        budget: Stop once it has cost this many dollars.
        trust: Trust the plan's review commands as they are now, without being asked.
    """
    if budget == "none":
        raise Misuse("A run has no budget unless it is given one. Leave out --budget, or the plan's.")
    params = plans.RunPlanParams(
        path=plan, task=task, parallel=parallel, steps=steps, minutes=minutes, budget=read_budget(budget)
    )
    ask_once(json=json)
    with Connection.open() as host:
        commands = host.call(plans.PLAN_COMMANDS, plans.PlanTaskParams(path=plan, task=task)).untrusted
        if commands and not json and (trust or can_prompt()):
            say(("Its reviews run these commands:", "bold"))
            for command in commands:
                say(
                    "".join(each if each.isprintable() else ascii(each)[1:-1] for each in command),
                    indent=2,
                    wrap=False,
                )
            if not (trust := trust or agrees("Trust them?")):
                raise Refused("Nothing was run.")
        result = host.call(plans.RUN_PLAN, params.model_copy(update={"trust": commands if trust else []}))
    _report(result, json)
    if not json and result.run and result.run.state == "running":
        say(("`weft wait` returns when it has finished, or needs you.", "dim"), indent=2)


def stop(plan: str, /, *, json: Json = False) -> None:
    """Begin nothing more of a plan. Turns that are under way finish.

    Args:
        plan: The plan's file.
    """
    _report(call_host(plans.STOP_PLAN, plans.PlanParams(path=plan)), json)


def steps(which: str, /, *, all: bool = False, json: Json = False) -> None:
    """Print the prompt, report and verdict of each unattended turn and review.

    Args:
        which: A plan's file, or one of its cards.
        all: Print long prompts and reports in full.
    """
    card = id_in(which)
    params = plans.StepsParams(path=which) if card is None else plans.StepsParams(card=card)
    result = call_host(plans.STEPS, params)
    if json:
        print_json(result)
        return
    for step in result.steps:
        outcome = _VERDICTS[step.verdict] if step.verdict else ("ended" if step.ended_at else "under way", "")
        kind = f"{step.kind} #{step.reviewer}" if step.reviewer else step.kind
        say((f"#{step.card} round {step.round}, {kind}: ", "bold"), outcome, (f"  {step.began_at}", "dim"))
        for label, text in (("Prompt", step.prompt), ("Report", step.report)):
            if text:
                say((label, "dim"), indent=2)
                say(clipped(styled(text), None if all else _LINES, "--all prints them"), indent=4)
    if not result.steps:
        say("Nothing of it has run unattended.")


def _report(plan: plans.Plan, json: bool) -> None:
    if json:
        print_json(plan)
        return
    say((one_line(plan.title), "bold"), (f"  {plan.path} · {plan.done} of {plan.tasks} Done", "dim"))
    if plan.run:
        say(plan.run.text, indent=2)


PLAN_COMMANDS = (run, stop, steps)
