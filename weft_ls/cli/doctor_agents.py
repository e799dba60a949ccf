"""The part of `weft doctor` that starts each agent, with no host and no model."""

import asyncio
import os
from pathlib import Path

from weft_ls.agents.catalog import Catalog
from weft_ls.agents.probe import probe
from weft_ls.cli.checks import Check
from weft_ls.cli.views.card import ENFORCEMENTS
from weft_ls.protocol.agent_ports import AgentError
from weft_ls.protocol.errors import Misuse
from weft_ls.system.environment import for_card
from weft_ls.system.programs import Programs
from weft_ls.system.settings import Settings


def check_agents(root: Path, settings: Settings) -> list[Check]:
    catalog, programs = Catalog([]), Programs()

    async def check(name: str) -> Check:
        # An agent that nothing names is the person's to use or not.
        is_needed = name == settings.agent or name in settings.agents
        try:
            kind = catalog.kind(name, settings)
        except Misuse as error:
            return Check(name, "failed", str(error))
        found = await programs.find(kind.command[0], for_card(os.environ), root)
        if found is None and is_needed:
            return Check(kind.title, "failed", f"no program at {kind.command[0]}", kind.install)
        if found is None:
            return Check(kind.title, "ok", "not installed")
        try:
            models = len((await probe(kind, found)).models)
        except AgentError as error:
            return Check(
                kind.title, "failed" if is_needed else "warning", error.problem.text, error.problem.advice
            )
        offers = f"{models} model{'s' * (models != 1)}"
        return Check(
            kind.title, "ok", f"starts, with {offers}; {ENFORCEMENTS[kind.enforcement]}; at {found.program}"
        )

    async def check_all() -> list[Check]:
        return await asyncio.gather(*map(check, dict.fromkeys([*catalog.names(settings), settings.agent])))

    return asyncio.run(check_all())
