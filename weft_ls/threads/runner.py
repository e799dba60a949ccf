"""One card's agent: runs its turns, delivers its messages, and keeps the agent warm in between."""

import asyncio
import contextlib
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from dataclasses import replace
from typing import Any, Literal, TypeVar

from weft_ls.board import wording
from weft_ls.gate import AgentGate, Gatehouse
from weft_ls.gate.actor import card_actor
from weft_ls.protocol import agent_events as events
from weft_ls.protocol.agent_ports import (
    Agent,
    AgentError,
    Answer,
    Message,
    Ports,
    Request,
    Tools,
    new_message_id,
)
from weft_ls.protocol.cards import Problem
from weft_ls.protocol.errors import Refused, WeftError
from weft_ls.system.background import Background
from weft_ls.threads.confinement import ConfinedGate
from weft_ls.threads.grounds import Environment, Ground
from weft_ls.threads.pool import AgentPool, Running
from weft_ls.threads.purse import Tab
from weft_ls.threads.recorder import Recorder
from weft_ls.threads.reminders import Reminders
from weft_ls.threads.roster import Roster, tuning
from weft_ls.threads.servers.notices import Notices
from weft_ls.workspace.cards import holder_key
from weft_ls.workspace.mail import Letter
from weft_ls.workspace.spawned import Owner

Ending = Literal["finished", "stopped"] | Problem
Summarise = Callable[[int, Environment], Awaitable[str | None]]
Done = TypeVar("Done")
Errand = Callable[[AgentGate, Environment], Coroutine[Any, Any, Done]]
"""What one of Weft's tools does on an agent's behalf."""

_INTERRUPT_SECONDS = 10.0
_FAREWELL_SECONDS = 1.0

_log = logging.getLogger(__name__)


class Runner:
    """It is the `Thread` port of its agent."""

    def __init__(
        self,
        gatehouse: Gatehouse,
        pool: AgentPool,
        roster: Roster,
        card: int,
        tools: Tools,
        on_woken: Callable[[int], None],
        summarise: Summarise,
    ) -> None:
        self._workspace = workspace = gatehouse.workspace
        self._pool = pool
        self._roster = roster
        self._card = card
        self._on_woken = on_woken
        self._summarise = summarise
        self._has_forgotten = False
        self._recorder = Recorder(workspace, card)
        self._reminders = Reminders(workspace, card)
        self._notices = Notices(workspace, card)
        self._actor = card_actor(workspace, card, self._recorder.written)
        self._branches = gatehouse.desk.branches
        self._gate = ConfinedGate(gatehouse, self._actor, card)
        self._ports = Ports(self._gate, self, tools)
        self._tab = Tab(workspace, card, {})
        self._running: Running | None = None
        self._ground: Ground | None = None
        self._rest: events.Rested | None = events.Rested()
        """None while the agent works."""
        self._sent: dict[str, int] = {}
        self._briefed_in: str | None = None
        self._interrupting = False
        self._stopping = False
        self._suspension: tuple[asyncio.Event, asyncio.Event] | None = None
        """Set as the agent has come to a halt, and as it may go on."""
        self._nudged = asyncio.Event()
        self._working = Background()
        self._errands = Background()

    @property
    def agent(self) -> Agent | None:
        return self._running.agent if self._running and self._running.agent.alive else None

    @property
    def working(self) -> bool:
        return self._rest is None

    async def run_turn(self, prepare: Callable[[], Awaitable[Ground]]) -> Ending:
        """Returns once nothing of the turn can write any more."""
        self._reminders.begin_turn()
        conversation = self._working.start(self._converse(prepare))
        self._working.start(self._count_processes())
        if self._stopping:
            conversation.cancel()
        await asyncio.wait([conversation])
        await self._working.cancel()
        await self._errands.cancel()
        ending = "stopped" if conversation.cancelled() else conversation.result()
        if self._stopping and self.agent:
            # The agent reports what the turn cost only as it comes to rest.
            with contextlib.suppress(AgentError):
                await self._interrupt(_FAREWELL_SECONDS)
        if self._stopping or isinstance(ending, Problem):
            await self.close_agent()
        await self._gate.finish_all()
        with self._workspace.store.transaction(durable=False):
            self._recorder.end_turn()
            self._workspace.outbox.settle_sent(self._card, received=ending == "finished")
        self._sent.clear()
        if self._stopping:
            ending, self._stopping = "stopped", False
        self._interrupting = False
        if self._suspension:
            await self.close_agent()
        if self._suspension:
            self._suspension[0].set()
        return ending

    @contextlib.asynccontextmanager
    async def suspended(self) -> AsyncIterator[None]:
        """The agent is gone for the block, while its turn and its claims stand. Call it only in a turn."""
        halted, resumed = self._suspension = asyncio.Event(), asyncio.Event()
        self._nudged.set()
        try:
            await halted.wait()
            yield
        finally:
            self._suspension = None
            resumed.set()

    async def within_turn(self, errand: Errand[Done]) -> Done:
        """It ends with the turn, whether or not the agent takes its call back."""

        async def attempt(ground: Ground) -> Done | WeftError:
            try:
                return await errand(self._gate, ground.environment)
            except WeftError as error:
                return error

        if not (self._working and self._ground):
            raise Refused("Your turn has ended.")
        task = self._errands.start(attempt(self._ground))
        try:
            await asyncio.wait([task])
        finally:
            task.cancel()
        outcome = Refused("It was stopped with your turn.") if task.cancelled() else task.result()
        if isinstance(outcome, WeftError):
            raise outcome
        return outcome

    def nudge(self, *, interrupt: bool = False) -> None:
        """A message is due."""
        self._interrupting = self._interrupting or interrupt
        self._nudged.set()

    async def stop(self) -> None:
        self._stopping = True
        await self._working.cancel()

    async def close_agent(self) -> None:
        running, self._running = self._running, None
        if running:
            await self._pool.end(running)
        if self._running is None:
            self._rest = events.Rested()

    def report(self, event: events.AgentEvent) -> None:
        if isinstance(event, events.CallEnded) and self._running:
            event = self._running.relay.pictures.restored(event)
        match event:
            case events.Received(message):
                if message in self._sent:
                    self._workspace.outbox.received(self._sent.pop(message))
                self._workspace.copilot.received(message)
                if message == self._briefed_in:
                    with self._workspace.cards.changing(self._card, durable=False) as record:
                        record.briefing = None
            case events.Remembered(memory) if not memory:
                self._has_forgotten = True
                self._nudged.set()
            case events.Woke():
                self._rest = None
                self._on_woken(self._card)
            case events.Rested(problem) | events.Exited(problem):
                self._rest = events.Rested(problem)
                self._nudged.set()
            case _:
                self._recorder.record(event)
                self._reminders.observe(event)
                self._tab.observe(event)
                if self._tab.pause:
                    self._nudged.set()

    async def ask(self, request: Request) -> Answer:
        if self._gate.waives(request):
            return Answer("allow")
        return await self._workspace.prompts.ask(self._card, request, self._gate.diff_of(request.call))

    def take_notes(self) -> str | None:
        notes = self._workspace.inbox.take(holder_key(self._card))
        return wording.as_notes([*notes, *self._reminders.take()]) or None

    def has_budget(self) -> bool:
        return self._tab.has_budget()

    async def _converse(self, prepare: Callable[[], Awaitable[Ground]]) -> Ending:
        try:
            while True:
                ground = await prepare()
                self._tab = Tab(self._workspace, self._card, ground.environment)
                if ground != self._ground:
                    self._ground = ground
                    await self.close_agent()
                if self._running and await self._pool.has_stale_servers(self._running) and self._rest:
                    await self.close_agent()
                await self._branches.begin_turn(self._actor)
                self._has_forgotten |= self._workspace.cards.get(self._card).needs_recap
                if ending := await self._deliver_until_rest(ground):
                    return ending
                await self._halt()
        except AgentError as error:
            return error.problem
        except Exception as error:  # noqa: BLE001 - the card must settle, and say why
            _log.exception("The turn of card %d failed", self._card)
            advice = "Continue the card. `weft host logs` has the details."
            return Problem(kind="crashed", text=f"Weft could not run this turn: {error}", advice=advice)

    async def _halt(self) -> None:
        await self._interrupt(_INTERRUPT_SECONDS)
        await self.close_agent()
        if self._suspension:
            halted, resumed = self._suspension
            halted.set()
            await resumed.wait()
        if not self._workspace.outbox.has_due(self._card):
            self._workspace.outbox.put(self._card, Letter(text=wording.CONTINUE), show=False)

    async def _deliver_until_rest(self, ground: Ground) -> Ending | None:
        """None if the turn is to be suspended."""
        if self._rest:
            self._rest = events.Rested()
        ending: Ending = "finished"
        while True:
            self._nudged.clear()
            if self._suspension:
                return None
            if self._interrupting:
                await self._interrupt(_INTERRUPT_SECONDS)
                ending = "stopped"
            if self._has_forgotten:
                await self._recap(ground)
            if self._rest and self._rest.problem:
                return self._rest.problem
            if self._rest is None and (pause := self._tab.pause):
                await self._interrupt(_INTERRUPT_SECONDS)
                return pause
            if self._workspace.outbox.has_due(self._card):
                agent = self.agent or await self._start_agent(ground)
                if not self._has_forgotten:
                    await self._send_next(agent)
                ending = "finished"
            elif self._rest:
                return ending
            else:
                await self._nudged.wait()

    async def _recap(self, ground: Ground) -> None:
        """For an agent that could not resume. Some find that out only as they are sent a message."""
        text = await self._summarise(self._card, ground.environment)
        self._has_forgotten, self._briefed_in = False, None
        self._reminders.start_over()
        with self._workspace.cards.changing(self._card) as record:
            record.briefing, record.needs_recap = text, False
            if text and not (
                self._workspace.outbox.has_due(self._card) or (self._rest and self._rest.problem)
            ):
                self._workspace.outbox.put(self._card, Letter(text=wording.CONTINUE), show=False)

    async def _send_next(self, agent: Agent) -> None:
        with self._workspace.store.transaction(durable=False):
            self._workspace.rules.about_to_send(self._card)
        if due := self._workspace.outbox.take_due(self._card):
            letter_id, letter = due
            message = Message(new_message_id(), self._with_notes(letter), tuple(letter.images))
            message = self._briefed(self._with_news(message))
            self._sent[message.id] = letter_id
            self._workspace.cards.touch(self._card)
            self._rest = None
            await agent.send(message)

    def _briefed(self, message: Message) -> Message:
        briefing = self._workspace.cards.get(self._card).briefing
        if briefing is None or message.text.startswith("/") or self._briefed_in in self._sent:
            return message
        self._briefed_in = message.id
        return replace(message, text=f"{briefing}\n\n{message.text}")

    def _with_news(self, message: Message) -> Message:
        record = self._workspace.cards.get(self._card)
        if not record.copilot or message.text.startswith("/"):
            return message
        if record.briefing is not None:
            self._workspace.copilot.forget()
        return replace(message, text=f"{message.text}\n\n{self._workspace.copilot.news_for(message.id)}")

    def _with_notes(self, letter: Letter) -> str:
        # Anything after a slash command would become its argument.
        notes = None if letter.text.startswith("/") else self.take_notes()
        return "\n\n".join(filter(None, [letter.text, *letter.added, notes]))

    async def _interrupt(self, seconds: float) -> None:
        try:
            async with asyncio.timeout(seconds):
                if self._rest is None and self.agent:
                    await self.agent.interrupt()
                while self._rest is None:
                    await self._nudged.wait()
                    self._nudged.clear()
        except TimeoutError:
            await self.close_agent()
        self._interrupting = False
        await self._errands.cancel()
        await self._gate.finish_all()
        with self._workspace.store.transaction(durable=False):
            self._recorder.end_turn()
            # An interrupt drops the messages that the agent had queued.
            self._workspace.outbox.settle_sent(self._card, received=False)
        self._sent.clear()

    async def _start_agent(self, ground: Ground) -> Agent:
        await self.close_agent()
        kind, launch = await self._roster.launch(self._workspace.cards.get(self._card), ground)
        self._gate.launched(launch)
        self._running = await self._pool.take(
            kind,
            launch,
            is_shared=not any(
                (ground.instructions, ground.persona, launch.sandbox, launch.tools, launch.without_servers)
            ),
        )
        self._running.family.owner = Owner("agent", self._card)
        self._running.agent.bind(self._ports)
        self._notices.follow(self._running.relay)
        await self._running.relay.wait_for_starts()
        latest = tuning(self._workspace.cards.get(self._card))
        if latest != launch.tuning:
            await self._running.agent.tune(latest)
        return self._running.agent

    async def _count_processes(self) -> None:
        """If the host and the agent both die, the agent's commands can only be found by stored pids."""
        while True:
            census = await self._workspace.spawned.next_census()
            if self._running:
                self._running.family.count(census)
