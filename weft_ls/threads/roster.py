"""Which agent a model belongs to, and how each agent is launched."""

from dataclasses import dataclass

from weft_ls.agents.catalog import Catalog
from weft_ls.board import wording
from weft_ls.board.record import CardRecord
from weft_ls.protocol.agent_ports import AgentError, AgentKind, Launch, Provider, Tuning
from weft_ls.protocol.cards import Problem
from weft_ls.protocol.errors import Misuse
from weft_ls.system.programs import Found, Programs
from weft_ls.system.settings import AgentSettings
from weft_ls.threads.grounds import Environment, Ground
from weft_ls.workspace.options import read_offering
from weft_ls.workspace.workspace import Workspace

DEFAULT = "default"


@dataclass(frozen=True)
class Pick:
    """An agent with one of its models."""

    agent: str
    model: str | None = None
    provider: str | None = None

    @property
    def id(self) -> str:
        return f"{self.provider or self.agent}:{self.model or DEFAULT}"


def pick_of(record: CardRecord) -> Pick:
    return Pick(record.agent, record.model, record.provider)


def tuning(record: CardRecord) -> Tuning:
    return Tuning(record.mode, record.model, record.effort)


class Roster:
    def __init__(self, workspace: Workspace, catalog: Catalog) -> None:
        self._workspace = workspace
        self._settings = workspace.settings
        self._catalog = catalog
        self._programs = Programs()

    @property
    def names(self) -> list[str]:
        return self._catalog.names(self._settings.current)

    def kind(self, name: str) -> AgentKind:
        """Raises `Misuse`."""
        return self._catalog.kind(name, self._settings.current)

    def launcher_arguments(self, kind: AgentKind) -> tuple[str, ...]:
        return self._catalog.launcher_arguments(kind, self._settings.current)

    async def find(self, kind: AgentKind, environment: Environment) -> Found | None:
        return await self._programs.find(kind.command[0], environment, self._workspace.trees.repository.root)

    def pick(self, agent: str | None, model: str | None, current: Pick | None = None) -> Pick:
        """What the person means by these, for a new card or for one that has `current`. Raises `Misuse`."""
        settings = self._settings.current
        if model is None:
            if current and agent in (None, current.agent):
                return current
            usual = self.pick(None, settings.model) if settings.model else Pick(settings.agent)
            name = self.kind(agent or usual.agent).name
            own = settings.agents.get(name, AgentSettings()).model
            return usual if usual.model and usual.agent == name else self.pick(name, own or DEFAULT)
        prefix, _, rest = model.partition(":")
        if rest and prefix in settings.providers:
            return Pick(self._agent_for(prefix, agent), rest, prefix)
        if rest and prefix in self.names:
            if agent not in (None, prefix):
                raise Misuse(f"{model} is a model of {prefix}, not of {agent}. Leave the agent out.")
            agent, model = prefix, rest
        usual_agent = current.agent if current else settings.agent
        if agent is None and model != DEFAULT:
            agent = next((name for name in (usual_agent, *self.names) if self.offers(name, model)), None)
        return Pick(self.kind(agent or usual_agent).name, None if model == DEFAULT else model)

    def offers(self, agent: str, model: str) -> bool:
        return any(choice.id == model for choice in read_offering(self._workspace.store, agent).models)

    async def launch(self, record: CardRecord, ground: Ground) -> tuple[AgentKind, Launch]:
        """Raises `AgentError`."""
        settings = self._settings.current
        instructions = wording.INSTRUCTIONS + (wording.KEPT_CHANGELOG if settings.changelog else "")
        pick, environment = pick_of(record), ground.environment
        try:
            kind = self.kind(pick.agent)
        except Misuse as error:
            raise _unready(
                str(error), "Mend the settings and retry, or hand the card to another agent."
            ) from error
        found = await self.find(kind, environment)
        if found is None:
            raise _unready(
                f"There is no program to run at {kind.command[0]}.",
                f"{kind.install} `weft doctor` checks it.",
            )
        subagents = settings.agents.get(kind.name, AgentSettings()).subagent_model
        if subagents is None and settings.subagent_model:
            usual = self.pick(None, settings.subagent_model)
            subagents = usual.model if (usual.agent, usual.provider) == (pick.agent, pick.provider) else None
        return kind, Launch(
            folder=record.folder,
            environment=found.environment,
            instructions=instructions + ground.instructions,
            tuning=tuning(record),
            program=found.program,
            memory=record.memory,
            arguments=kind.command[1:],
            provider=self.provider(pick.provider, environment) if pick.provider else None,
            subagent_model=subagents,
            agent=kind.name,
        )

    def provider(self, name: str, environment: Environment) -> Provider:
        """Raises `AgentError`."""
        own = self._settings.current.providers.get(name)
        if own is None:
            raise _unready(
                f"The settings have no provider {name}.", "Put it back, or change the card's model."
            )
        if own.key_variable and not environment.get(own.key_variable):
            advice = "Set it in the terminal or the editor that you use, and retry from there."
            raise _unready(
                f"The provider {name} takes its key from {own.key_variable}, which is not set.", advice
            )
        return Provider(name, own.api, own.url.rstrip("/"), environment.get(own.key_variable or ""))

    def _agent_for(self, provider: str, agent: str | None) -> str:
        settings = self._settings.current
        own = settings.providers[provider]
        able = [
            name for name in dict.fromkeys([settings.agent, *self.names]) if own.api in self.kind(name).apis
        ]
        # One that has reported its models is installed.
        able.sort(key=lambda name: not read_offering(self._workspace.store, name).at)
        chosen = agent or own.agent or next(iter(able), None)
        if chosen is None or chosen not in able:
            raise Misuse(
                f"{chosen or 'Weft'} cannot reach the provider {provider}, whose API is {own.api}. "
                f"These can: {', '.join(able) or 'none'}."
            )
        return chosen


def _unready(text: str, advice: str) -> AgentError:
    return AgentError(Problem(kind="setup", text=text, advice=advice))
