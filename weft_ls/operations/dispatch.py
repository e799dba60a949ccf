"""From a method name and raw JSON to a handler's result."""

from typing import Any

from weft_ls.operations import (  # noqa: F401 - importing these registers their handlers
    adoption,
    agents,
    answers,
    attempts,
    auto_running,
    board,
    board_tools,
    claims,
    collecting,
    committing,
    copilot,
    explaining,
    facts,
    folders,
    github,
    held,
    host,
    mcp_clients,
    mcp_servers,
    money,
    outside,
    pads,
    person,
    plan_authoring,
    plan_import,
    plan_views,
    plan_writing,
    processes,
    reading,
    reviewing,
    rules,
    schedules,
    secrets,
    services,
    starting,
    transfer,
    trust,
    turns,
    webhooks,
    worktrees,
)
from weft_ls.operations.call import Call
from weft_ls.operations.callers import require_open
from weft_ls.operations.performing import parse, perform
from weft_ls.protocol.errors import Misuse
from weft_ls.protocol.operations import OPERATIONS


async def dispatch(call: Call, method: str, params: object) -> dict[str, Any]:
    operation = OPERATIONS.get(method)
    if operation is None:
        raise Misuse(f"There is no operation {method[:80]}.")
    require_open(call, operation)
    return await perform(call, operation, parse(operation, params))
