"""Which agent, provider and model a name means. Agents and providers are both services here."""

import contextlib
import re
from collections.abc import Callable
from dataclasses import dataclass

from weft_ls.agents.catalog import Catalog
from weft_ls.protocol.errors import Misuse
from weft_ls.system.settings import AgentSettings, Settings

DEFAULT = "default"

_LIKE_A_SERVICE = re.compile(r"[A-Za-z][\w-]*")


@dataclass(frozen=True)
class Pick:
    """An agent with one of its models."""

    agent: str
    model: str | None = None
    provider: str | None = None

    @property
    def service(self) -> str:
        return self.provider or self.agent

    @property
    def id(self) -> str:
        return f"{self.service}:{self.model or DEFAULT}"


@dataclass(frozen=True)
class Picker:
    """Its methods raise `Misuse`. A name never falls through to a service that the person did not choose."""

    catalog: Catalog
    settings: Settings
    offers: Callable[[str, str], bool] = lambda service, model: False
    is_missing: Callable[[str], bool] = lambda agent: False

    def pick(self, agent: str | None, model: str | None, current: Pick | None = None) -> Pick:
        """What the person means by these, for a new card or for one that has `current`."""
        if agent:
            self.catalog.kind(agent, self.settings)
        if current and agent not in (None, current.agent):
            current = None
        if model is None:
            return current or self._usual(agent)
        service, name = self._split(model.strip())
        if service is None:
            service = agent if agent and not current else self._service_of(name, agent, current)
        return self._on(service, name, agent, current)

    def is_bare(self, model: str) -> bool:
        return self._split(model)[0] is None

    def subagent_model(self, pick: Pick) -> str | None:
        """One of another service would be asked of this one, so it does not apply."""
        if own := self.settings.agents.get(pick.agent, AgentSettings()).subagent_model:
            service, name = self._split(own)
            if (service or pick.agent) == pick.service:
                return name
        with contextlib.suppress(Misuse):
            usual = self.pick(None, self.settings.subagent_model) if self.settings.subagent_model else None
            if usual and usual.service == pick.service:
                return usual.model
        return None

    def _usual(self, agent: str | None) -> Pick:
        settings = self.settings
        try:
            usual = self.pick(None, settings.model, Pick(settings.agent)) if settings.model else None
        except Misuse as error:
            if agent is None:
                raise Misuse(f"The setting `model` cannot be used. {error}") from error
            usual = None
        name = agent or (usual.agent if usual else settings.agent)
        if usual and usual.model and usual.agent == name:
            return usual
        own = settings.agents.get(name, AgentSettings()).model
        return self.pick(name, own or DEFAULT)

    def _split(self, model: str) -> tuple[str | None, str]:
        prefix, _, rest = model.partition(":")
        return (prefix, rest) if prefix in self._services() else (None, model)

    def _services(self) -> list[str]:
        return [*self.catalog.names(self.settings), *self.settings.providers]

    def _service_of(self, name: str, agent: str | None, current: Pick | None) -> str:
        own = current or self._usual(None)
        if name == DEFAULT:
            return own.agent
        for service in (own.service, own.agent, *([] if agent else self._services())):
            if self.offers(service, name):
                return service
        prefix, colon, _ = name.partition(":")
        if colon and _LIKE_A_SERVICE.fullmatch(prefix):
            raise Misuse(
                f"There is no agent or provider {prefix}; there are {', '.join(self._services())}. One in "
                ".weft.toml needs `weft trust`. "
                f"If {name} is the model's whole name, write {own.service}:{name}."
            )
        return own.service

    def _on(self, service: str, name: str, agent: str | None, current: Pick | None) -> Pick:
        if service in self.settings.providers:
            chosen = self._agent_for(service, agent, current)
            if not name:
                raise Misuse(
                    f"Name a model of {service}, as {service}:NAME. `weft models {service}` lists them."
                )
            return Pick(chosen, name, service)
        if agent not in (None, service):
            raise Misuse(
                f"{service}:{name} is a model of {service}, not of {agent}. Name only one of the two."
            )
        self.catalog.kind(service, self.settings)
        return Pick(service, None if name == DEFAULT else name) if name else self._usual_of(service)

    def _usual_of(self, agent: str) -> Pick:
        own = self.settings.agents.get(agent, AgentSettings()).model
        return self.pick(agent, own) if own and self._split(own)[1] else Pick(agent)

    def _agent_for(self, provider: str, agent: str | None, current: Pick | None) -> str:
        """A card keeps its agent where it can, and so its conversation."""
        settings, names = self.settings, self.catalog.names(self.settings)
        if provider in names:
            raise Misuse(
                f"Bad settings: {provider} is an agent's name, so give `[providers.{provider}]` another."
            )
        own = settings.providers[provider]
        able = []
        for name in dict.fromkeys([*([current.agent] if current else []), settings.agent, *names]):
            with contextlib.suppress(Misuse):
                able += [name] if own.api in self.catalog.kind(name, settings).apis else []
        stays = current.agent if current and current.provider == provider else None
        chosen = agent or stays or own.agent or min(able, key=self.is_missing)
        if chosen not in able:
            raise Misuse(
                f"{chosen} cannot reach the provider {provider}, whose API is {own.api}. "
                f"These can: {', '.join(able)}."
            )
        return chosen
