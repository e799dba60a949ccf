"""One Codex app server, and when it works and rests."""

import asyncio
from collections.abc import Callable, Sequence
from typing import Self

from weft_ls.agents.codex import command, problems
from weft_ls.agents.codex.approvals import Approvals
from weft_ls.agents.codex.calls import Calls
from weft_ls.agents.codex.connection import Connection, Json
from weft_ls.agents.codex.link import Link
from weft_ls.agents.codex.narration import Narration
from weft_ls.agents.codex.prompts import Prompts
from weft_ls.agents.codex.session import COMPACT, Session
from weft_ls.agents.ending import Ending
from weft_ls.agents.process import Process
from weft_ls.agents.tool_bridge import ToolBridge
from weft_ls.board.wording import as_notes
from weft_ls.protocol.agent_events import Exited, Noted, Received, Rested, Woke
from weft_ls.protocol.agent_ports import AgentError, Launch, Message, Ports, ToolSpec, Tuning, new_message_id
from weft_ls.protocol.cards import Problem
from weft_ls.protocol.intents import Unasked
from weft_ls.system.background import Background

_DROPPED = "Your turn ended while these calls were held, so they never ran: {}. Redo them, and wait for each."


class CodexAgent:
    def __init__(self, launch: Launch, process: Process, tools: Sequence[ToolSpec]) -> None:
        self._launch = launch
        self._process = process
        self._tools = tools
        self._changed = asyncio.Event()
        self._link = link = Link(launch.memory)
        self._connection = Connection(process)
        self._session = session = Session(self._connection, link, launch)
        self._narration = Narration(link)
        self._prompts = Prompts(link, session)
        self._calls = Calls(link, session, launch.folder, self._changed.set, self._is_listening)
        self._approvals = Approvals(link, session, self._calls, self._prompts, launch)
        self._bridge: ToolBridge | None = None
        self._turns: dict[str, str | None] = {}
        """The running one of each thread. None for one that is yet to be announced."""
        self._last_ended: str | None = None
        self._sending = 0
        self._working = False
        self._plan: str | None = None
        self._sequels = Background()
        """What may lead from a turn that has ended to another."""
        self._has_reminded = False
        self._limits: Json = {}
        self._problem: Problem | None = None
        self._chores = Background()
        self._ending = Ending(self._end)
        self._reading = asyncio.create_task(self._read())

    @classmethod
    async def start(cls, launch: Launch, spawned: Callable[[int], None], tools: Sequence[ToolSpec]) -> Self:
        arguments, environment = command.arguments(launch), command.environment(launch)
        process = await Process.start(arguments, launch.folder, environment, spawned, problems.TROUBLES)
        agent = cls(launch, process, tools)
        try:
            await agent._session.greet()
        except BaseException as error:
            await agent.close()
            if isinstance(error, AgentError):
                raise AgentError(problems.TROUBLES.not_started(error.problem.text)) from error
            raise
        return agent

    @property
    def alive(self) -> bool:
        return not self._ending.has_begun

    def bind(self, ports: Ports) -> None:
        self._link.bind(ports)

    async def send(self, message: Message) -> None:
        await self._sequels.cancel()
        self._has_reminded = False
        await self._send(message)

    async def interrupt(self) -> None:
        self._approvals.barred = True
        self._sending += 1
        self._begin_work()
        try:
            await self._sequels.cancel()
            for thread in list(self._turns):
                await self._interrupt_turn(thread)
            await self._connection.drop_requests()
            for thread in {call.thread for call in self._calls.open.values()}:
                await self._connection.attempt("thread/backgroundTerminals/clean", threadId=thread)
            await self._calls.end_all(may_be_writing=True)
        finally:
            self._sending -= 1
            self._changed.set()

    async def tune(self, tuning: Tuning) -> None:
        """A new model or effort holds from the next turn."""
        self._prompts.tune(tuning)

    async def stop_task(self, task: str) -> None:
        if task in self._turns:
            await self._interrupt_turn(task)
        elif (call := self._calls.open.get(task)) and (
            process := (await self._running(call.thread)).get(task)
        ):
            method = "thread/backgroundTerminals/terminate"
            await self._connection.request(method, threadId=call.thread, processId=process)

    async def close(self) -> None:
        self._link.silence()
        await self._ending.complete()

    async def _send(self, message: Message) -> None:
        self._sending += 1
        try:
            if self._session.thread is None:
                await self._open()
            if not self._working:
                # What Codex writes without asking is found by comparing the tree with this look at it.
                await self._link.ports.gate.watch(Unasked(message.id, (), whole_turn=True))
            self._approvals.barred, self._problem = False, None
            await self._say(message)
            self._begin_work()
        finally:
            self._sending -= 1
            self._changed.set()

    async def _open(self) -> None:
        if self._bridge is None:
            self._bridge = await ToolBridge.open(self._tools, self._link.ports.tools.call)
        await self._session.open(self._bridge.command)

    async def _say(self, message: Message) -> None:
        thread = self._session.thread or ""
        if thread not in self._turns:
            self._narration.models[thread] = self._session.model
        if message.text.strip() == COMPACT:
            self._turns.setdefault(thread, None)
            await self._connection.request("thread/compact/start", threadId=thread)
            self._link.report(Received(message.id))
        elif (turn := await self._session.say(message)) != self._last_ended:
            self._turns[thread] = turn

    async def _interrupt_turn(self, thread: str) -> None:
        await self._connection.attempt(
            "turn/interrupt", threadId=thread, turnId=self._turns.get(thread) or ""
        )

    async def _running(self, thread: str) -> dict[str, str]:
        """The processes of a thread's commands, by call."""
        listed = await self._connection.attempt("thread/backgroundTerminals/list", threadId=thread)
        return {each["itemId"]: each["processId"] for each in (listed or {}).get("data", [])}

    def _is_listening(self) -> bool:
        """Whether the model will be asked again, and so would read a note."""
        return self.alive and not self._approvals.barred and self._session.thread in self._turns

    def _begin_work(self) -> None:
        if not self._working:
            self._working = True
            self._chores.start(self._rest_when_idle())

    async def _rest_when_idle(self) -> None:
        while True:
            self._changed.clear()
            await self._calls.settled()
            if not (self._sending or self._turns or self._calls.open or self._sequels):
                break
            await self._changed.wait()
        problem, self._problem, self._working = self._problem, None, False
        self._link.report(Rested(problem))

    def _observe(self, method: str, params: Json) -> None:
        thread = params.get("threadId", "")
        self._narration.observe(method, params)
        match method, params:
            case "turn/started", {"turn": turn}:
                self._turn_started(thread, turn)
            case "turn/completed", {"turn": turn}:
                self._turn_completed(thread, turn)
            case "item/started", {"item": item}:
                self._calls.began(thread, item, self._narration.parents.get(thread))
            case "item/completed", {"item": {"type": "plan", "text": plan}} if thread == self._session.thread:
                self._plan = plan
            case "item/completed", {"item": item}:
                self._calls.completed(item)
            case "thread/tokenUsage/updated", {"tokenUsage": tokens, "turnId": turn}:
                self._narration.spent(thread, tokens, is_news=self._turns.get(thread) == turn)
            case "account/rateLimits/updated", {"rateLimits": limits}:
                self._limits = limits

    def _turn_started(self, thread: str, turn: Json) -> None:
        self._turns[thread] = turn["id"]
        if not (self._working or self._sending):
            self._link.report(Woke())
        self._begin_work()
        if thread != self._session.thread:
            self._narration.subagent_changed(thread, turn["status"])
        if self._approvals.barred:
            self._chores.start(self._interrupt_turn(thread))

    def _turn_completed(self, thread: str, turn: Json) -> None:
        if self._turns.get(thread) in (None, turn["id"]):
            self._turns.pop(thread, None)
        if any(call.thread == thread for call in self._calls.open.values()):
            self._chores.start(self._sweep(thread))
        self._changed.set()
        if thread != self._session.thread:
            self._narration.subagent_changed(thread, turn["status"])
            return
        plan, self._plan, self._last_ended = self._plan, None, turn["id"]
        if turn["status"] == "failed":
            provider = self._launch.provider.name if self._launch.provider else None
            self._problem = problems.of_turn(turn.get("error") or {}, self._limits, provider)
            if self._turns or self._calls.open:
                self._link.report(Noted(f"{self._problem.text}\nBackground work is still running."))
        elif turn["status"] == "completed" and not self._sending:
            dropped = [
                call.summary for call in self._calls.open.values() if call.thread == thread and call.asking
            ]
            if plan or dropped:
                self._sequels.start(self._follow_up(plan, dropped)).add_done_callback(
                    lambda _: self._changed.set()
                )

    async def _sweep(self, thread: str) -> None:
        await self._calls.sweep(thread, set(await self._running(thread)))

    async def _follow_up(self, plan: str | None, dropped: list[str]) -> None:
        """In code mode a model may end its turn while a call is held. Codex then drops the call, unsaid."""
        text = None
        if dropped and not self._has_reminded:
            self._has_reminded, text = True, as_notes([_DROPPED.format("; ".join(dropped))])
        elif dropped:
            self._link.report(Noted(f"Codex ended its turn, and so dropped: {'; '.join(dropped)}"))
        elif plan:
            text = await self._prompts.propose(plan)
        try:
            if text:
                await self._send(Message(new_message_id(), text))
        except AgentError as error:
            self._problem = error.problem

    async def _answer(self, method: str, params: Json) -> Json | None:
        match method:
            case "item/commandExecution/requestApproval" | "item/fileChange/requestApproval":
                return await self._approvals.decide(params)
            case "item/tool/requestUserInput":
                return await self._prompts.ask_questions(params)
            case "mcpServer/elicitation/request":
                return await self._prompts.elicit(params)
            case "item/permissions/requestApproval":
                # With any granted, Codex would no longer ask about what they cover.
                return {"permissions": {}, "scope": "turn"}
        return None

    async def _read(self) -> None:
        await self._connection.read(self._observe, self._answer)
        if self.alive:
            problem = self._process.crash
            await self._ending.complete()
            self._link.report(Exited(problem))
            self._link.silence()

    async def _end(self) -> None:
        self._approvals.barred = True
        await self._chores.cancel()
        await self._sequels.cancel()
        await self._process.end()
        await self._connection.drop_requests()
        await self._calls.end_all(may_be_writing=False)
        if self._bridge:
            await self._bridge.close()
