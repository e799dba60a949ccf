"""Starts and ends agent processes, and keeps one warm spare."""

import asyncio
import contextlib
import logging
import os
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace

from weft_ls.protocol.agent_ports import Agent, AgentError, AgentKind, Launch
from weft_ls.system.background import Background
from weft_ls.threads.servers.plans import Plan, Planner
from weft_ls.threads.servers.relay import Relay
from weft_ls.workspace.spawned import Family
from weft_ls.workspace.workspace import Workspace

# The spare starts after the card that prompted it, so as not to slow its first token or a run of edits.
_SPARE_DELAY_SECONDS = 1.0
_MOST_SPARE_DELAYS = 4
# A start that takes longer is waiting for something else, and holds up no other.
_START_SECONDS = 3.0

_log = logging.getLogger(__name__)


@dataclass(frozen=True, eq=False)
class Running:
    agent: Agent
    family: Family
    launch: Launch
    relay: Relay


class AgentPool:
    def __init__(self, workspace: Workspace) -> None:
        self.planner = Planner(workspace)
        self._spare_surroundings: object = None
        self._workspace = workspace
        self._running: set[Running] = set()
        self._spare: Running | None = None
        self._spare_keeper: asyncio.Task[None] | None = None
        self._cores = asyncio.Semaphore(os.cpu_count() or 1)
        self._keepers = Background()
        self._endings = Background()

    def __len__(self) -> int:
        return len(self._running)

    async def take(self, kind: AgentKind, launch: Launch, *, is_shared: bool = True) -> Running:
        """Raises `AgentError`. A spare is of use only in a folder that other cards share."""
        if kind.surroundings and self._spare and self._spare.launch == launch:
            now = await asyncio.to_thread(kind.surroundings, launch)
            if now != self._spare_surroundings or not (self._spare and self._spare.agent.alive):
                self.drop_spare()
        if self._spare and await self.has_stale_servers(self._spare):
            self.drop_spare()
        spare = self._spare
        if spare and spare.launch == launch and spare.agent.alive:
            self._spare = None
            running = spare
        else:
            running = await self._start(kind, launch)
        if (
            is_shared
            and kind.surroundings
            and not launch.memory
            and self._workspace.settings.current.warm_spare
        ):
            if self._spare_keeper:
                self._spare_keeper.cancel()
            self._spare_keeper = self._keepers.start(self._keep_spare(kind, launch))
        return running

    async def has_stale_servers(self, running: Running) -> bool:
        """One of its MCP servers has failed, or their settings or secrets have changed."""
        plans = await self._plans(running.launch)
        return running.relay.has_lost_one or plans != running.relay.plans

    def end(self, running: Running) -> asyncio.Future[None]:
        """The ending goes on even if whoever awaits it is cancelled."""
        return asyncio.shield(self._endings.start(self._end(running)))

    async def close(self) -> None:
        await self._keepers.cancel()
        await asyncio.gather(*map(self.end, list(self._running)))
        await self._endings.drain()

    async def _plans(self, launch: Launch) -> list[Plan]:
        return [] if launch.without_servers else await self.planner.plans(launch.folder, launch.environment)

    async def _start(self, kind: AgentKind, launch: Launch) -> Running:
        family = self._workspace.spawned.family()
        plans = await self._plans(launch)
        relay = Relay(self.planner, plans, launch.folder, self._workspace.secrets.masker, family.found)
        try:
            await relay.open()
            async with self._turn_to_start():
                agent = await kind.adapter(replace(launch, servers=relay.commands), family.found)
            running = Running(agent, family, launch, relay)
        except BaseException:
            await asyncio.shield(self._endings.start(_end_unborn(relay, family)))
            raise
        self._running.add(running)
        return running

    @contextlib.asynccontextmanager
    async def _turn_to_start(self) -> AsyncIterator[None]:
        """A start takes a whole core, so many at once would leave none for the board or the person."""
        await self._cores.acquire()
        with contextlib.ExitStack() as turn:
            turn.callback(self._cores.release)
            turn.callback(asyncio.get_running_loop().call_later(_START_SECONDS, turn.close).cancel)
            yield

    async def _end(self, running: Running) -> None:
        await asyncio.gather(running.relay.close(), running.agent.close())
        await running.family.end()
        self._running.discard(running)

    async def _keep_spare(self, kind: AgentKind, launch: Launch) -> None:
        if kind.surroundings and (self._spare is None or self._spare.launch != launch):
            self.drop_spare()
            for _ in range(_MOST_SPARE_DELAYS):
                await asyncio.sleep(_SPARE_DELAY_SECONDS)
                if not self._workspace.lull.is_in_a_run():
                    break
            self._spare_surroundings = await asyncio.to_thread(kind.surroundings, launch)
            try:
                self._spare = await self._start(kind, launch)
            except AgentError as error:
                _log.warning("No spare agent could be started: %s", error)
        await asyncio.sleep(self._workspace.settings.current.agent_idle_seconds)
        self.drop_spare()

    def drop_spare(self) -> None:
        if self._spare:
            self.end(self._spare)
            self._spare = None


async def _end_unborn(relay: Relay, family: Family) -> None:
    await relay.close()
    await family.end()
