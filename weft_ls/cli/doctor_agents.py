"""The part of `weft doctor` that starts each agent, with no host and no model."""

import asyncio
import os
from pathlib import Path

from weft_ls.agents.catalog import Catalog
from weft_ls.agents.picking import DEFAULT, Pick, Picker
from weft_ls.agents.probe import probe
from weft_ls.board.prose import counted
from weft_ls.cli.checks import Check
from weft_ls.cli.views.card import ENFORCEMENTS
from weft_ls.protocol.agent_ports import AgentError
from weft_ls.protocol.errors import Misuse
from weft_ls.system.environment import for_card
from weft_ls.system.programs import Programs
from weft_ls.system.settings import Settings


def check_agents(root: Path, settings: Settings) -> list[Check]:
    catalog, programs = Catalog([]), Programs()
    picks, checks = _check_models(Picker(catalog, settings))
    needed = {settings.agent, *settings.agents, *(pick.agent for pick in picks)}

    async def check(name: str) -> Check:
        # An agent that nothing names is the person's to use or not.
        is_needed = name in needed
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
        offers = counted(models, "model")
        return Check(
            kind.title, "ok", f"starts, with {offers}; {ENFORCEMENTS[kind.enforcement]}; at {found.program}"
        )

    async def check_all() -> list[Check]:
        return await asyncio.gather(*map(check, dict.fromkeys([*catalog.names(settings), settings.agent])))

    return asyncio.run(check_all()) + checks


def _check_models(picker: Picker) -> tuple[list[Pick], list[Check]]:
    """What the settings spell out. Who has a bare name is known only to the host."""
    settings, picks, checks = picker.settings, [], []
    for setting in ("model", "backup_model", "subagent_model", "name_model"):
        name = getattr(settings, setting)
        try:
            picks += [picker.pick(None, name, Pick(settings.agent))] if name and ":" in name else []
        except Misuse as error:
            checks.append(Check(setting, "warning" if picker.is_bare(name) else "failed", str(error)))
    for name, provider in settings.providers.items():
        try:
            picker.pick(None, f"{name}:{DEFAULT}")
        except Misuse as error:
            checks.append(Check(name, "failed", str(error)))
            continue
        if provider.key_variable and not os.environ.get(provider.key_variable):
            advice = "Set it where this provider's cards start, unless `weft secret list` shows it granted."
            checks.append(Check(name, "warning", f"{provider.key_variable} is not set", advice))
        else:
            checks.append(Check(name, "ok", f"a provider at {provider.url}; not tried"))
    return [pick for pick in picks if not pick.provider], checks
