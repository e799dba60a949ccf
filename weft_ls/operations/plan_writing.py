"""Having an agent draft a plan, and checking one."""

import itertools
import os
from pathlib import Path

from weft_ls.board.record import title_from
from weft_ls.claims import File
from weft_ls.operations import plan_files
from weft_ls.operations.call import Call, handles
from weft_ls.operations.plan_files import FOLDER, SUFFIX
from weft_ls.operations.starting import create_card
from weft_ls.plans.guide import drafting_prompt
from weft_ls.plans.naming import key_from
from weft_ls.protocol import plans as p
from weft_ls.protocol.errors import Misuse, Refused
from weft_ls.protocol.messages import CreateCardParams

_WORDS_IN_A_NAME = 5


@handles(p.VALIDATE_PLAN)
async def validate_plan(call: Call, params: p.ValidatePlanParams) -> p.PlanCheck:
    file = plan_files.plan_file(call, params.path)
    reading = await plan_files.check(call, file, params.text)
    faults = reading.faults
    return p.PlanCheck(
        path=file.path, valid=not faults.errors, tasks=len(reading.plan.tasks), faults=faults.all
    )


@handles(p.DRAFT_PLAN)
async def draft_plan(call: Call, params: p.DraftPlanParams) -> p.PlanDraft:
    goal = params.goal.strip()
    if not goal and not params.document:
        raise Misuse("Say what the plan is for, or name a document that does.")
    document = call.caller.folder / params.document if params.document else None
    if document and not os.path.isfile(document):  # noqa: PTH113
        raise Misuse(f"There is no file {str(params.document)[:200]}.")
    subject = title_from(goal or Path(params.document or "").stem)
    file = _named(call, params.path) if params.path else _free_file(call, subject)
    is_pondering = call.workspace.settings.checked().mode == "plan"
    new = CreateCardParams(
        prompt=drafting_prompt(goal, str(document) if document else None, file.path),
        title=f"Plan: {subject}",
        folder=file.tree,
        agent=params.agent,
        model=params.model,
        # In plan mode it could not write the file.
        mode="ask" if is_pondering else None,
        worktree=False,
    )
    return p.PlanDraft(path=file.path, card=await create_card(call, new))


def _named(call: Call, path: str) -> File:
    file = call.file(path)
    if not (file.path.endswith(SUFFIX) and file.path.isprintable()):
        raise Misuse(f"A plan's name ends in {SUFFIX}, so that Weft finds it.")
    if os.path.lexists(file.location):
        raise Refused(f"{file.path} exists. Choose another name, or start a card to change it.")
    return file


def _free_file(call: Call, subject: str) -> File:
    name = "-".join(key_from(subject).split("-")[:_WORDS_IN_A_NAME]) or "plan"
    endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
    files = (call.file(str(call.tree / FOLDER / f"{name}{ending}{SUFFIX}")) for ending in endings)
    return next(
        file for file in files if not (os.path.lexists(file.location) or call.workspace.plans.at(file.path))
    )
