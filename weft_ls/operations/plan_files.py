"""Finding a plan's file, reading it, and checking it against this machine's settings."""

import asyncio
import functools
import os
from pathlib import Path

from weft_ls.claims import File
from weft_ls.operations.call import Call
from weft_ls.plans.model import PlanDefinition
from weft_ls.plans.reading import Reading, read_plan
from weft_ls.protocol import limits
from weft_ls.protocol.cards import MODES_STRICTEST_FIRST, Mode
from weft_ls.protocol.errors import Misuse, Refused, WeftError
from weft_ls.system.address import require_utf8_name
from weft_ls.workspace.workspace import Workspace

SUFFIX = ".plan.md"
FOLDER = "plans"

_FAULTS_IN_A_REFUSAL = 10


def plan_file(call: Call, path: str) -> File:
    """From the caller's folder, or else from the top of its tree, or else by name in `plans/`."""
    if not path.strip() or len(path) > limits.PLAN_PATH_LENGTH:
        raise Misuse("Give the path of a plan's file. `weft plans` lists them.")
    trees, first = call.workspace.trees, call.file(path)
    top = Path(first.tree)
    others = (trees.locate(top / path), trees.locate(top / FOLDER / f"{path}{SUFFIX}"))
    known = (
        file
        for file in (first, *others)
        if file and (os.path.isfile(file.location) or call.workspace.plans.at(_utf8(file).path))  # noqa: PTH113
    )
    return _utf8(next(known, first))


def plan_path(call: Call, path: str) -> str:
    """As the store has it: from the top of the work tree."""
    return plan_file(call, path).path


def is_plan(workspace: Workspace, file: File) -> bool:
    return file.path.isprintable() and (
        file.path.lower().endswith(SUFFIX) or workspace.plans.at(file.path) is not None
    )


def is_looser(mode: Mode, than: Mode) -> bool:
    return MODES_STRICTEST_FIRST.index(mode) > MODES_STRICTEST_FIRST.index(than)


async def read(file: File, text: str | None = None) -> Reading:
    """`text` stands in for the file. Raises `Misuse` if that cannot be read."""
    return await asyncio.to_thread(lambda: read_plan(_content(file) if text is None else text, _name(file)))


async def has_changed(workspace: Workspace, file: File, plan: int) -> bool:
    """In what it says, since it was imported. Not so if it cannot be read, as there is nothing to import."""
    try:
        digest = await asyncio.to_thread(lambda: _digest(_content(file), _name(file)))
    except Misuse:
        return False
    return workspace.plans.differs(plan, digest)


async def check(call: Call, file: File, text: str | None = None, allowed: Mode | None = None) -> Reading:
    """As `read`, with the faults that depend on the settings."""
    reading, usual = await read(file, text), call.workspace.settings.current.mode
    faults = reading.faults
    named: dict[tuple[str, str], int] = {}
    for task in reading.plan.tasks:
        lines = reading.lines[task.key]
        names = [("agent", task.agent), ("persona", task.persona)]
        names += [("review-agent", review.agent) for review in task.reviews]
        named |= {(field, name): lines[field] for field, name in names if name and (field, name) not in named}
        if task.mode and is_looser(task.mode, usual) and (not allowed or is_looser(task.mode, allowed)):
            advice = f"It counts only with `weft plan import --allow-mode {task.mode}`."
            faults.warn(lines["mode"], f"The mode {task.mode} is looser than your own, {usual}. {advice}")
    for (field, name), line in named.items():
        try:
            if field == "persona":
                call.workspace.personas.choose(name)
            else:
                call.threads.roster.pick(name, None)
        except WeftError as error:
            faults.error(line, str(error))
    return reading


def require_valid(file: File, reading: Reading) -> PlanDefinition:
    if errors := sorted(reading.faults.errors, key=lambda fault: fault.line):
        listed = [f"{file.path}:{fault.line}: {fault.text}" for fault in errors[:_FAULTS_IN_A_REFUSAL]]
        rest = ["`weft plan validate` lists the rest."] if errors[_FAULTS_IN_A_REFUSAL:] else []
        raise Refused("\n".join(["The plan has faults, so nothing was changed.", *listed, *rest]))
    return reading.plan


def _name(file: File) -> str:
    return file.location.name.removesuffix(".md").removesuffix(".plan")


# Editors read a graph again whenever a card changes.
@functools.lru_cache(maxsize=16)
def _digest(content: bytes, name: str) -> str:
    reading = read_plan(content, name)
    return "" if reading.faults.errors else reading.plan.digest


def _utf8(file: File) -> File:
    require_utf8_name(file.location)
    return file


def _content(file: File) -> bytes:
    if not file.path.lower().endswith((".md", ".markdown")):
        # Faults quote the text, and other files may hold what an agent is not to read.
        raise Misuse(
            f"There is no plan {file.path[:200]}. A plan is a Markdown file; `weft plans` lists them."
        )
    try:
        if not file.location.is_file():
            raise Misuse(f"There is no file {file.path}. `weft plans` lists the plans.")
        with file.location.open("rb") as opened:
            return opened.read(limits.PLAN_BYTES + 1)
    except OSError as error:
        raise Misuse(f"Cannot read {file.path}: {error.strerror}.") from None
