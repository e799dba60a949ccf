"""One process that speaks ACP, and its turns."""

import asyncio
import contextlib
import logging
from collections.abc import Sequence
from typing import Any

from weft_ls.agents.acp import failures
from weft_ls.agents.acp.calls import SIGNS_OF_WORK, Frame
from weft_ls.agents.acp.client import Client
from weft_ls.agents.acp.consent import PLANNING, Consent
from weft_ls.agents.acp.link import Link
from weft_ls.agents.acp.narration import Narration
from weft_ls.agents.acp.passage import Passages
from weft_ls.agents.acp.profile import Profile
from weft_ls.agents.acp.session import Session
from weft_ls.agents.acp.spending import Spending
from weft_ls.agents.acp.steering import Steering
from weft_ls.agents.acp.wire import Refusal, Wire
from weft_ls.agents.ending import Ending
from weft_ls.agents.process import Process
from weft_ls.agents.tool_bridge import ToolBridge
from weft_ls.board.status_line import split_status
from weft_ls.board.wording import as_notes
from weft_ls.protocol.agent_events import Exited, Noted, Rested
from weft_ls.protocol.agent_ports import AgentError, Message, Ports, ToolSpec, Tuning
from weft_ls.protocol.cards import Problem
from weft_ls.system.background import Background

logger = logging.getLogger(__name__)


class AcpAgent:
    def __init__(
        self, profile: Profile, link: Link, process: Process, belongings: contextlib.AsyncExitStack
    ) -> None:
        self._profile = profile
        self._link = link
        self._process = process
        self._belongings = belongings
        self._wire = Wire(process, profile.troubles, self._handle)
        self._session = Session(self._wire, profile, link)
        self._consent = Consent(link, profile.folder, profile.launch.tuning.mode)
        self._narration = Narration(link, profile)
        self._spending = Spending(link)
        self._passages = Passages(link, profile, self._consent)
        self._steering: Steering = Steering(link, profile, self._session, lambda: self._is_steerable())
        self._client = Client(link, profile, self._passages, self._narration, self._steering)
        self._is_instructed = profile.takes_instructions
        self._was_planning = False
        self._prompts = False
        """Updates outside a prompt are a replay of the session, which the card already shows."""
        self._is_answered = False
        self._is_stopping = False
        self._unreceived: Message | None = None
        self._failure: Problem | None = None
        """Why the prompt fails, as told outside the protocol."""
        self._listening = Background()
        self._turn: asyncio.Task[None] | None = None
        self._proposing: asyncio.Task[str | None] | None = None
        self._ending = Ending(self._end)

    async def connect(self, tools: Sequence[ToolSpec]) -> None:
        bridge = await ToolBridge.open(tools, self._call_tool) if tools else None
        if bridge:
            self._belongings.push_async_callback(bridge.close)
        try:
            await self._session.open(bridge.command if bridge else None)
        except AgentError as error:
            if error.problem.kind != "crashed":
                raise
            raise AgentError(self._profile.troubles.not_started(error.problem.text)) from error
        except (LookupError, TypeError, AttributeError) as error:
            raise AgentError(
                self._profile.troubles.not_started(f"It does not speak ACP: {error!r}")
            ) from error
        self._listening.start(self._profile.listen(self._session.id or "", self._hear))
        self._wire.ended.add_done_callback(lambda _: self._ending.begin())

    @property
    def alive(self) -> bool:
        return self._is_running and not (self._session.is_outdated and self._turn is None)

    def bind(self, ports: Ports) -> None:
        self._link.bind(ports)

    async def send(self, message: Message) -> None:
        self._require_running()
        self._steering.queue.append(message)
        self._steering.steer()
        if self._proposing:
            self._proposing.cancel()
        self._turn = self._turn or asyncio.create_task(self._take_turn())

    async def interrupt(self) -> None:
        self._require_running()
        if self._turn is None:
            self._link.report(Rested())
            return
        self._is_stopping = True
        self._steering.queue.clear()
        if self._proposing:
            self._proposing.cancel()
        await self._client.halt()
        # Told first, so that it does not take a withdrawn call for a refusal and carry on.
        if self._prompts:
            await self._cancel()
        await self._client.withdraw()

    async def tune(self, tuning: Tuning) -> None:
        self._require_running()
        await self._session.tune(tuning)
        self._consent.enter(tuning.mode)

    async def stop_task(self, task: str) -> None:
        """The protocol has no background tasks, so none was ever reported."""

    async def close(self) -> None:
        self._link.silence()
        await self._ending.complete()

    @property
    def _is_running(self) -> bool:
        return not self._ending.has_begun and not self._wire.ended.done()

    def _is_steerable(self) -> bool:
        return self._prompts and not (self._is_answered or self._is_stopping)

    def _require_running(self) -> None:
        if not self._is_running:
            raise AgentError(self._process.crash)

    async def _call_tool(self, name: str, arguments: Frame) -> str:
        result = await self._link.ports.tools.call(name, arguments)
        await self._steering.pass_notes()
        return self._steering.with_notes(result)

    async def _handle(self, method: str, params: Any, is_notification: bool) -> Frame | None:
        if not is_notification:
            return await self._client.answer(method, params)
        if method.endswith("session/update"):
            self._observe(params["update"])
        return None

    def _observe(self, update: Frame) -> None:
        self._session.observe(update)
        if not self._prompts:
            return
        if self._unreceived and update["sessionUpdate"] in SIGNS_OF_WORK:
            self._steering.received(self._unreceived)
            self._unreceived = None
        self._spending.observe(update, self._named())
        for observer in (self._profile, self._steering, self._narration, self._client):
            observer.observe(update)

    def _hear(self, news: Frame | Problem) -> None:
        if isinstance(news, Problem):
            self._failure = news
            if news.resets_at and self._prompts:
                # The agent would sit the limit out, where the card could move to its backup model.
                self._listening.start(self._cancel())
        elif news["sessionUpdate"] == "retrying":
            self._link.report(Noted(f"Trying again: {news['text']}"))
        else:
            self._spending.observe(news, self._named(news.get("model")))

    def _named(self, model: str | None = None) -> str | None:
        model = model or self._session.model
        return model and self._profile.card_model(model)

    async def _cancel(self) -> None:
        await self._wire.notify("session/cancel", {"sessionId": self._session.id})

    async def _take_turn(self) -> None:
        queue, problem = self._steering.queue, None
        try:
            while queue and not (problem or self._is_stopping):
                problem = await self._exchange(queue.popleft())
                if not (queue or problem or self._is_stopping):
                    await self._propose_plan()
        except AgentError:
            # The process has gone, which `Exited` tells.
            return
        except Exception as error:
            logger.exception("A turn failed")
            advice = "Continue the card. `weft host logs` has the details."
            problem = Problem(
                kind="crashed", text=f"Weft could not follow this turn: {error!r}", advice=advice
            )
        problem = None if self._is_stopping else problem
        queue.clear()
        self._turn, self._is_stopping = None, False
        self._link.report(Rested(problem))

    async def _exchange(self, message: Message) -> Problem | None:
        name = message.text.removeprefix("/").partition(" ")[0]
        if message.text.startswith("/") and name in self._profile.barred_commands:
            self._steering.received(message)
            self._link.report(
                Noted(f"/{name} runs in a subagent that Weft cannot gate. Ask for it in words.")
            )
            return None
        await self._passages.begin_turn()
        self._session.remember()
        self._narration.last_words, self._failure = "", None
        response, problem = ({}, None) if self._is_stopping else await self._prompt(message)
        self._narration.end_block()
        self._spending.conclude(response, self._named())
        await self._client.end_turn()
        if failure := self._profile.failure_in(self._narration.last_words):
            return failures.of_turn(self._profile.troubles, None, failure)
        if self._failure and (self._failure.resets_at or response.get("stopReason") != "end_turn"):
            return self._failure
        return problem or failures.of_stop(response.get("stopReason"))

    async def _prompt(self, message: Message) -> tuple[Frame, Problem | None]:
        blocks = [*self._steering.blocks(message), *self._preamble(message)]
        self._unreceived, self._prompts, self._is_answered, self._client.barred = message, True, False, False
        response: Frame = {}
        problem = None
        try:
            response = await self._session.ask("session/prompt", {"prompt": blocks})
            if self._unreceived and response.get("stopReason") != "cancelled":
                self._steering.received(message)
        except Refusal as refusal:
            problem = refusal.problem
        self._is_answered = True
        await self._steering.conclude()
        self._unreceived, self._prompts = None, False
        return response, problem

    def _preamble(self, message: Message) -> list[Frame]:
        if message.text.startswith("/"):
            # Anything after a slash command would become its argument.
            return []
        planning = self._consent.mode == "plan"
        notes = [] if self._is_instructed else [self._profile.launch.instructions]
        notes += [PLANNING] if planning else ["Plan mode is over."] if self._was_planning else []
        self._is_instructed, self._was_planning = True, planning
        return [{"type": "text", "text": f"\n\n{as_notes(notes)}"}] if any(notes) else []

    async def _propose_plan(self) -> None:
        plan = split_status(self._narration.last_words)[0].strip()
        if self._consent.mode != "plan" or not plan:
            return
        proposing = self._proposing = asyncio.create_task(self._consent.propose(plan))
        try:
            await asyncio.wait([proposing])
        finally:
            self._proposing = None
            proposing.cancel()
        if not proposing.cancelled() and (reply := proposing.result()):
            self._steering.queue.append(Message("", reply))

    async def _end(self) -> None:
        turn, self._is_stopping, self._client.barred = self._turn, True, True
        try:
            if self._wire.ended.done():
                await self._process.let_exit()
            else:
                await self._passages.let_writes_land()
            if turn and turn.cancel():
                await asyncio.wait([turn])
            await self._belongings.aclose()
            await self._client.withdraw()
            await self._client.end_commands()
            await self._steering.cancel()
            await self._listening.cancel()
            await self._wire.close()
            if turn:
                # Only now is it certain that no write is still to come.
                self._narration.end_block()
                await self._client.end_turn()
        except Exception:
            logger.exception("Could not end an agent cleanly")
        self._link.report(Exited(self._process.crash))
        self._link.silence()
