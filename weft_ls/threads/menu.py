"""One menu of models, from what each installed agent and each provider reports."""

import asyncio
import contextlib
import time
import urllib.request
from typing import Any

import orjson

from weft_ls.agents.probe import probe
from weft_ls.protocol.agent_ports import AgentError, Provider
from weft_ls.protocol.agents import AgentInfo, ModelInfo
from weft_ls.protocol.cards import Choice
from weft_ls.protocol.errors import Misuse
from weft_ls.threads.grounds import Environment
from weft_ls.threads.roster import DEFAULT, Pick, Roster
from weft_ls.workspace.options import keep_offering, read_offering
from weft_ls.workspace.workspace import Workspace

_FRESH_SECONDS = 24 * 3600
_PROVIDER_SECONDS = 10
_LISTING_BYTES = 16 * 1024 * 1024


class Menu:
    def __init__(self, workspace: Workspace, roster: Roster) -> None:
        self._workspace = workspace
        self._roster = roster
        self._one_at_a_time = asyncio.Lock()
        self._missing: set[str] = set()

    def models(self) -> list[ModelInfo]:
        """As last reported."""
        settings, listed = self._workspace.settings.current, []
        for agent in self._roster.names:
            offering = read_offering(self._workspace.store, agent)
            if agent not in self._missing and (offering.at or agent == settings.agent):
                has_default = any(choice.id == DEFAULT for choice in offering.models)
                choices = [*([] if has_default else [Choice(id=DEFAULT, title="Default")]), *offering.models]
                listed += [_info(Pick(agent, choice.id), choice) for choice in choices]
        for name, provider in settings.providers.items():
            choices = [Choice(id=model, title=model) for model in provider.models]
            with contextlib.suppress(Misuse):
                for choice in choices or read_offering(self._workspace.store, f"provider {name}").models:
                    listed.append(_info(self._roster.pick(None, f"{name}:{choice.id}"), choice))
        return listed

    async def survey(self, environment: Environment, *, refresh: bool = False) -> list[AgentInfo]:
        """Start each installed agent that has not reported lately, just long enough to hear its models."""
        async with self._one_at_a_time:
            providers = self._workspace.settings.current.providers
            asking = [
                self._ask_provider(name, environment, refresh)
                for name in providers
                if not providers[name].models
            ]
            agents = asyncio.gather(
                *(self._ask_agent(name, environment, refresh) for name in self._roster.names)
            )
            await asyncio.gather(agents, *asking)
            return agents.result()

    async def pick(
        self, agent: str | None, model: str | None, environment: Environment, current: Pick | None = None
    ) -> Pick:
        """As `Roster.pick`, after asking the other agents about a model that none is known to have."""
        roster = self._roster
        pick = roster.pick(agent, model, current)
        is_unplaced = pick.provider or (
            pick.model == model and model and not roster.offers(pick.agent, model)
        )
        if agent is None and is_unplaced:
            others = [name for name in roster.names if name != pick.agent]
            if any([await roster.find(roster.kind(name), environment) for name in others]):
                await self.survey(environment)
                return roster.pick(agent, model, current)
        return pick

    async def _ask_agent(self, name: str, environment: Environment, refresh: bool) -> AgentInfo:
        kind, problem = self._roster.kind(name), None
        found = await self._roster.find(kind, environment)
        (self._missing.discard if found else self._missing.add)(name)
        if found and (refresh or self._is_stale(name)):
            store, family = self._workspace.store, self._workspace.spawned.family()
            try:
                offered = await probe(kind, found, family.found)
                # A project's own commands are not among those of an empty folder.
                keep_offering(
                    store, name, offered.models, read_offering(store, name).commands or offered.commands
                )
            except AgentError as error:
                problem = error.problem
            finally:
                await family.end()
        return AgentInfo(
            name=name,
            title=kind.title,
            enforcement=kind.enforcement,
            program=found.program if found else None,
            install=kind.install,
            problem=problem,
        )

    async def _ask_provider(self, name: str, environment: Environment, refresh: bool) -> None:
        """One that cannot be reached keeps the models that it last listed."""
        if refresh or self._is_stale(f"provider {name}"):
            with contextlib.suppress(AgentError, OSError, ValueError, LookupError, TypeError):
                listed = await asyncio.to_thread(_listing, self._roster.provider(name, environment))
                models = [Choice(id=each["id"], title=each.get("name") or each["id"]) for each in listed]
                keep_offering(self._workspace.store, f"provider {name}", models, [])

    def _is_stale(self, name: str) -> bool:
        return time.time() - read_offering(self._workspace.store, name).at > _FRESH_SECONDS


def _info(pick: Pick, choice: Choice) -> ModelInfo:
    return ModelInfo(
        id=pick.id,
        agent=pick.agent,
        provider=pick.provider,
        name=choice.id,
        title=choice.title,
        description=choice.description,
    )


def _listing(provider: Provider) -> list[dict[str, Any]]:
    request = urllib.request.Request(
        provider.url + ("/v1/models" if provider.api == "anthropic" else "/models")
    )
    if provider.key:
        request.add_unredirected_header("Authorization", f"Bearer {provider.key}")
    with urllib.request.urlopen(request, timeout=_PROVIDER_SECONDS) as response:
        return list(orjson.loads(response.read(_LISTING_BYTES))["data"])
