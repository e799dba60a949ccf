"""Plans as clients see them: the list, the graph, and what an editor shows in a plan's file."""

import contextlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from weft_ls.automation.run_views import NodeState, node_state, run_view
from weft_ls.claims import File
from weft_ls.operations import plan_files
from weft_ls.operations.call import Call, handles
from weft_ls.plans.drawing import draw, lay_out
from weft_ls.plans.ordering import in_order
from weft_ls.protocol import limits
from weft_ls.protocol import plans as p
from weft_ls.protocol.base import Empty
from weft_ls.protocol.cards import Action
from weft_ls.protocol.client_ports import PlanMarks
from weft_ls.protocol.declaring import Operation
from weft_ls.protocol.errors import Misuse, Refused
from weft_ls.workspace.plans import StoredPlan, StoredTask
from weft_ls.workspace.workspace import Workspace


@handles(p.PLANS)
async def list_plans(call: Call, _: Empty) -> p.Plans:
    workspace, trees = call.workspace, call.workspace.trees
    top = call.tree
    stored = workspace.plans.all()
    plans = [await _imported(workspace, File(str(top), each.path), each) for each in stored]
    # Nothing is left of one whose file and cards are all gone.
    plans = [
        plan
        for plan, each in zip(plans, stored, strict=True)
        if (top / plan.path).exists() or any(task.card for task in workspace.plans.tasks(each.id))
    ]
    for path in sorted(await _files(workspace, top) - {each.path for each in stored})[: limits.PAGE_SIZE]:
        if (file := trees.locate(top / path)) and file.path == path:
            with contextlib.suppress(Misuse):
                plans.append(await _view(call, file))
    return p.Plans(plans=sorted(plans, key=lambda plan: plan.path))


@handles(p.GRAPH)
async def graph(call: Call, params: p.GraphParams) -> p.Graph:
    workspace = call.workspace
    if params.path is None:
        return _laid_out(None, _card_nodes(workspace))
    file = plan_files.plan_file(call, params.path)
    if stored := workspace.plans.at(file.path):
        plan, tasks = await _imported(workspace, file, stored), workspace.plans.tasks(stored.id)
        return _laid_out(plan, [_task_node(workspace, file, task, _state(workspace, task)) for task in tasks])
    definitions = plan_files.require_valid(file, await plan_files.read(file)).tasks
    nodes = [
        _task_node(workspace, file, StoredTask(0, None, False, each), ("planned", "Not imported"))
        for each in definitions
    ]
    return _laid_out(await _view(call, file), nodes)


async def plan_view(call: Call, path: str) -> p.Plan:
    return await _view(call, plan_files.plan_file(call, path))


async def plan_marks(call: Call, path: Path, text: str) -> PlanMarks | None:
    """None for a file that is no plan. One with errors has nothing to run."""
    file = call.workspace.trees.locate(path)
    if file is None or not plan_files.is_plan(call.workspace, file):
        return None
    reading = await plan_files.check(call, file, text)
    if reading.faults.errors:
        return PlanMarks(reading.faults.all, [])
    actions = [(1, _action("run-plan", "Run plan", p.RUN_PLAN, file))]
    actions.append((1, _action("import-plan", "Import", p.IMPORT_PLAN, file)))
    actions += [(lines["heading"], _run_task(file, key)) for key, lines in reading.lines.items()]
    return PlanMarks(reading.faults.all, actions)


async def _view(call: Call, file: File) -> p.Plan:
    if stored := call.workspace.plans.at(file.path):
        return await _imported(call.workspace, file, stored)
    reading = await plan_files.check(call, file)
    return p.Plan(
        path=file.path,
        file=str(file.location),
        title=reading.plan.title,
        tasks=len(reading.plan.tasks),
        done=0,
        imported=False,
        errors=len(reading.faults.errors) or None,
        actions=[] if reading.faults.errors else _plan_actions(file, None, is_done=False),
    )


async def _imported(workspace: Workspace, file: File, stored: StoredPlan) -> p.Plan:
    changed = await plan_files.has_changed(workspace, file, stored.id)
    tasks, run = workspace.plans.tasks(stored.id), run_view(workspace, stored.id)
    records = [workspace.cards.get(task.card) for task in tasks if task.card]
    done = sum(task.done for task in tasks) + sum(workspace.cards.column(each) == "done" for each in records)
    return p.Plan(
        path=stored.path,
        file=str(file.location),
        title=stored.title,
        tasks=len(tasks),
        done=done,
        imported=True,
        changed=changed or None,
        run=run,
        actions=_plan_actions(file, run, is_done=done == len(tasks) and not changed, changed=changed),
    )


async def _files(workspace: Workspace, top: Path) -> set[str]:
    """Those in `plans/`, and those elsewhere that git does not ignore."""
    found = {
        f"{plan_files.FOLDER}/{path.name}" for path in (top / plan_files.FOLDER).glob(f"*{plan_files.SUFFIX}")
    }
    found |= {path.name for path in top.glob(f"*{plan_files.SUFFIX}")}
    if checkout := workspace.trees.checkout_around(top):
        listed = await checkout.run(
            "ls-files", "-z", "-co", "--exclude-standard", "--", f":(glob)**/*{plan_files.SUFFIX}"
        )
        found |= {os.fsdecode(path) for path in listed.split(b"\0") if path}
    return {path for path in found if path.isprintable()}


def _state(workspace: Workspace, task: StoredTask) -> tuple[NodeState, str]:
    if task.card:
        return node_state(workspace, workspace.cards.get(task.card))
    return ("done", "Done") if task.done else ("blocked", "Its card was deleted. Import the plan again")


def _task_node(workspace: Workspace, file: File, task: StoredTask, standing: tuple[NodeState, str]) -> p.Node:
    definition, (state, text) = task.definition, standing
    return p.Node(
        key=definition.key,
        title=workspace.cards.get(task.card).title if task.card else definition.title,
        state=state,
        text=text,
        after=list(definition.after),
        layer=0,
        lane=0,
        card=task.card,
        actions=[_run_task(file, definition.key)] if state in ("planned", "waiting", "review") else [],
    )


def _card_nodes(workspace: Workspace) -> list[p.Node]:
    waits = workspace.prerequisites.all()
    cards = sorted({*waits, *(card for after in waits.values() for card in after)})
    if len(cards) > limits.GRAPH_CARDS:
        raise Refused(
            f"More than {limits.GRAPH_CARDS} cards have dependencies. Name a plan, or archive some."
        )
    records = {card: record for card in cards if (record := workspace.cards.find(card))}
    after = {card: [each for each in waits.get(card, []) if each in records] for card in records}
    nodes = []
    for card in in_order(after):
        state, text = node_state(workspace, records[card])
        needs, title = list(map(str, after[card])), records[card].title
        nodes.append(
            p.Node(
                key=str(card), title=title, state=state, text=text, after=needs, layer=0, lane=0, card=card
            )
        )
    return nodes


def _laid_out(plan: p.Plan | None, nodes: Sequence[p.Node]) -> p.Graph:
    places = lay_out({node.key: node.after for node in nodes})
    nodes = [
        node.model_copy(update={"layer": places[node.key][0], "lane": places[node.key][1]}) for node in nodes
    ]
    return p.Graph(plan=plan, nodes=nodes, lines=draw(nodes))


def _plan_actions(file: File, run: p.AutoRun | None, *, is_done: bool, changed: bool = False) -> list[Action]:
    state = run.state if run else None
    table: list[tuple[bool, str, str, Operation[Any, Any]]] = [
        (state != "running" and not is_done, "run-plan", "Run plan", p.RUN_PLAN),
        (state in ("running", "stuck"), "stop-plan", "Stop", p.STOP_PLAN),
        (True, "import-plan", "Import changes" if changed else "Import", p.IMPORT_PLAN),
    ]
    return [_action(name, title, operation, file) for applies, name, title, operation in table if applies]


def _run_task(file: File, key: str) -> Action:
    return _action("run-task", "Run task", p.RUN_PLAN, file, task=key)


def _action(name: str, title: str, operation: Operation[Any, Any], file: File, **params: str) -> Action:
    return Action(
        id=name, title=title, method=operation.method, params={"path": str(file.location), **params}
    )
