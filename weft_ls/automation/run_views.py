"""Reads the facts of a run from the store, and says where it and its tasks stand."""

import time
from typing import Literal

from weft_ls.board.money import amount
from weft_ls.board.prose import counted
from weft_ls.board.record import CardRecord
from weft_ls.plans.deciding import Decision, decide
from weft_ls.plans.model import TaskDefinition
from weft_ls.plans.runs import Phase, RunRecord, TaskFacts, fingerprint
from weft_ls.protocol.cards import COLUMN_TITLES, Verdict
from weft_ls.protocol.plans import AutoRun
from weft_ls.workspace.workspace import Workspace

NodeState = Literal["planned", "waiting", "blocked", "running", "reviewing", "needs-you", "review", "done"]


def decide_now(workspace: Workspace, plan: int, run: RunRecord) -> tuple[Decision, dict[int, TaskFacts]]:
    definitions = {task.card: task.definition for task in workspace.plans.tasks(plan)}
    asking = workspace.prompts.blocked_cards()
    facts = {card: _facts(workspace, run, card, definitions.get(card), card in asking) for card in run.tasks}
    return decide(run, list(facts.values()), time.time(), workspace.auto_runs.cost(run)), facts


def decision_of(workspace: Workspace, plan: int) -> Decision | None:
    """Worked out once between two events, however many cards are drawn."""
    runs, latest = workspace.auto_runs, workspace.events.latest
    if runs.decisions.get(plan, (None,))[0] != latest:
        if (run := runs.of(plan)) is None:
            return None
        runs.decisions[plan] = latest, decide_now(workspace, plan, run)[0]
    return runs.decisions[plan][1]


def due_cards(workspace: Workspace) -> set[int]:
    decisions = (decision_of(workspace, plan) for plan in workspace.auto_runs.unsettled())
    return {card for decision in decisions if decision for card in decision.due}


def run_view(workspace: Workspace, plan: int) -> AutoRun | None:
    run, decision = workspace.auto_runs.of(plan), decision_of(workspace, plan)
    if run is None or decision is None:
        return None
    limits, cost = run.limits, workspace.auto_runs.cost(run)
    used = [
        f"{run.steps} of {counted(limits.steps, 'step')}" if limits.steps else counted(run.steps, "step"),
        amount(cost) + (f" of {amount(limits.budget)}" if limits.budget else ""),
    ]
    if limits.minutes and decision.state in ("running", "stuck"):
        used.append(f"{(time.time() - run.began_at) // 60:.0f} of {limits.minutes:g} minutes")
    lead = {
        "running": "Running",
        "finished": "Finished",
        "stuck": "Waiting for you",
        "stopped": "Stopped",
        "spent": f"Stopped at its limit on {run.ended_by or decision.limit}",
    }[decision.state]
    return AutoRun(state=decision.state, text=f"{lead}: {', '.join(used)}", steps=run.steps, cost_usd=cost)


def run_text(workspace: Workspace, card: int) -> str | None:
    """None for a card that is in no run."""
    task = workspace.plans.task_of(card)
    decision = decision_of(workspace, task.plan) if task else None
    return decision.texts.get(card) if decision else None


def task_text(workspace: Workspace, record: CardRecord) -> tuple[Verdict | None, str]:
    verdicts = [step.verdict for step in workspace.auto_runs.steps(record.id) if step.verdict]
    return verdicts[-1] if verdicts else None, node_state(workspace, record)[1]


def node_state(workspace: Workspace, record: CardRecord) -> tuple[NodeState, str]:
    column, text = workspace.cards.column(record), run_text(workspace, record.id)
    if column == "done":
        return "done", "Done"
    if record.archived:
        return "blocked", "Archived"
    if column == "backlog":
        waiting = workspace.prerequisites.waiting(record)
        state: NodeState = "blocked" if workspace.prerequisites.is_blocked(record) else "waiting"
        return state, (waiting and waiting.text) or text or "Ready"
    if column == "review" and text:
        steps = workspace.auto_runs.steps(record.id)
        if record.id in workspace.auto_runs.jobs or (steps and steps[-1].ended_at is None):
            return "reviewing", text
    return column, text or COLUMN_TITLES[column]


def _facts(
    workspace: Workspace, run: RunRecord, card: int, definition: TaskDefinition | None, asking: bool
) -> TaskFacts:
    record = workspace.cards.find(card)
    if record is None:
        # Whatever waits for it says that it is blocked; otherwise it is out of the run's way.
        return TaskFacts(card, "done")
    steps = workspace.auto_runs.steps(card)
    is_under_review = False
    if steps and steps[-1].ended_at is None and steps[-1].reviewer:
        reviewer = workspace.cards.find(steps[-1].reviewer)
        is_under_review = reviewer is not None and reviewer.active
    phase, why = _phase(workspace, record)
    if phase not in ("done", "working"):
        if definition is None:
            phase, why = "done", ""
        elif fingerprint(definition) != run.tasks[card]:
            phase, why = "aside", "Its task has changed since the run began. Run the plan again"
    return TaskFacts(
        card,
        phase,
        record.turn,
        why,
        unmet=frozenset(each.card for each in workspace.prerequisites.unmet(record)),
        names=frozenset(definition.symbols if definition else ()),
        reviews=definition.reviews if definition else (),
        rounds=definition.rounds if definition else 1,
        steps=steps,
        asking=asking,
        busy=is_under_review
        or card in workspace.auto_runs.jobs
        or card in workspace.reviews.closing
        or card in workspace.firings.cards,
    )


def _phase(workspace: Workspace, record: CardRecord) -> tuple[Phase, str]:
    if record.active:
        return "working", ""
    if record.rests_in == "done":
        return "done", ""
    if record.archived:
        return "aside", "Archived"
    if record.working_elsewhere:
        return "aside", "Being worked on outside Weft"
    if record.state == "new" and record.rests_in == "backlog":
        waiting = workspace.prerequisites.waiting(record)
        return "new", (waiting and waiting.text) or ""
    if record.state in ("stopped", "failed"):
        return "halted", "Stopped" if record.state == "stopped" else "Its turn failed"
    if record.state == "finished" and record.rests_in == "review":
        return "finished", ""
    return ("needs-you", "Needs you") if record.rests_in == "needs-you" else ("aside", "Moved aside by hand")
