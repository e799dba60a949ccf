"""One Claude Code process, driven through the SDK."""

import asyncio
import logging
from collections.abc import Coroutine, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, cast

from claude_agent_sdk import ClaudeAgentOptions, ClaudeSDKClient, PermissionMode

from weft_ls.agents import forms
from weft_ls.agents.claude import command, problems, reloading
from weft_ls.agents.claude.activity import Activity
from weft_ls.agents.claude.frames import Frame, blocks_of
from weft_ls.agents.claude.hooks import Hooks
from weft_ls.agents.claude.link import Link
from weft_ls.agents.claude.meter import Meter
from weft_ls.agents.claude.modes import CLI_MODES, Modes
from weft_ls.agents.claude.narration import Narration
from weft_ls.agents.claude.offerings import offered
from weft_ls.agents.claude.passage import Passages
from weft_ls.agents.claude.prompts import Prompts
from weft_ls.agents.claude.receipts import Receipts
from weft_ls.agents.claude.rival_hooks import RivalHooks
from weft_ls.agents.claude.shell_calls import BackgroundCommands
from weft_ls.agents.claude.tool_server import tool_servers
from weft_ls.agents.claude.transport import ProcessTransport, RequestRefused
from weft_ls.agents.claude.writes import WRITING_TOOLS
from weft_ls.agents.ending import Ending
from weft_ls.agents.process import Process
from weft_ls.protocol.agent_events import Exited, Noted, Rested
from weft_ls.protocol.agent_ports import AgentError, Launch, Message, Ports, ToolSpec, Tuning
from weft_ls.protocol.cards import Problem
from weft_ls.system.zones import zone_of

logger = logging.getLogger(__name__)

_ANSWER_SECONDS = 60.0
# The turn that reports ended background work begins within milliseconds, but some work gets none.
_FOLLOW_UP_SECONDS = 2.0


class ClaudeAgent:
    def __init__(self, launch: Launch, link: Link, process: Process, tools: Sequence[ToolSpec]) -> None:
        folder, home = Path(launch.folder), command.home_folder(launch)
        self._link = link
        self._process = process
        self._tuning = launch.tuning
        self._modes = Modes(link, launch.tuning.mode)
        self._passages = Passages(link)
        self._background = BackgroundCommands(self._passages)
        self._activity = Activity(link)
        self._narration = Narration(link, folder, home)
        self._receipts = Receipts(link, command.config_folder(launch))
        self._failure = problems.TurnFailure(zone_of(launch.environment))
        self._meter = Meter(
            link, self._ask_cost, is_priced=launch.provider is None, is_new=not link.memory.session
        )
        self._rivals = RivalHooks(lambda: self._client.get_mcp_status())
        self._problem: Problem | None = None
        self._transport = ProcessTransport(process, self._observe, self._elicit)
        self._hooks = Hooks(link, self._passages, folder, home)
        options = ClaudeAgentOptions(
            hooks=self._hooks.matchers() | reloading.matchers(launch),
            can_use_tool=Prompts(link, self._passages, self._modes, self._rivals, folder, home).can_use_tool,
            mcp_servers=tool_servers(tools, link),
            system_prompt=(
                {"type": "preset", "preset": "claude_code", "snapshot": False}
                if launch.instructions_vary
                else None
            ),
            forward_subagent_text=True,
            ask_when_auto_mode_cannot_check=True,
        )
        self._client = ClaudeSDKClient(options, self._transport)
        self._steering = asyncio.Lock()
        self._chores: set[asyncio.Task[None]] = set()
        self._awaiting_follow_up: asyncio.Task[None] | None = None
        self._ending = Ending(self._end)

    async def connect(self) -> None:
        try:
            await self._control(self._client.connect())
        except BaseException as error:
            await self.close()
            if isinstance(error, AgentError):
                raise AgentError(problems.TROUBLES.not_started(error.problem.text)) from error
            raise
        self._link.report(offered(await self._client.get_server_info() or {}))
        self._transport.ended.add_done_callback(lambda _: self._ending.begin())

    @property
    def alive(self) -> bool:
        return not self._ending.has_begun and self._transport.is_ready() and self._process.exit_code is None

    def bind(self, ports: Ports) -> None:
        self._link.bind(ports)

    async def send(self, message: Message) -> None:
        self._require_alive()
        # Expected at once, so that no `Rested` slips in while an interrupt or a tuning goes first.
        self._activity.expect(message.id)
        self._receipts.expect(message.id)
        await asyncio.shield(self._deliver(message))

    async def interrupt(self) -> None:
        async with self._steering:
            self._require_alive()
            self._activity.awake = self._passages.barred = True
            await self._cut_short()

    async def tune(self, tuning: Tuning) -> None:
        async with self._steering:
            self._require_alive()
            if tuning.mode != self._modes.current:
                with self._modes.switching(tuning.mode):
                    mode = cast(PermissionMode, CLI_MODES[tuning.mode])
                    await self._control(self._client.set_permission_mode(mode))
            if tuning.model != self._tuning.model:
                await self._control(self._client.set_model(tuning.model))
                self._tuning = replace(self._tuning, model=tuning.model)
            if tuning.effort != self._tuning.effort:
                settings = {"effortLevel": tuning.effort}
                await self._control(self._transport.request("apply_flag_settings", settings=settings))
            self._tuning = tuning

    async def stop_task(self, task: str) -> None:
        self._require_alive()
        await self._passages.let_writes_land(task)
        try:
            if task in self._activity.tasks:
                await self._control(self._client.stop_task(task))
        except AgentError:
            # One that ended by itself meanwhile is as good as stopped.
            if task in self._activity.tasks:
                raise

    async def close(self) -> None:
        self._link.silence()
        await self._ending.complete()

    async def _deliver(self, message: Message) -> None:
        async with self._steering:
            self._passages.barred = False
            self._transport.send(_user_frame(message))

    async def _observe(self, frame: Frame) -> None:
        if self._passages.barred and frame.get("subtype") in ("init", "task_started"):
            self._begin_chore(self._cut_short_again())
        await self._background.observe(frame)
        await self._finish_ended_calls(frame)
        for observer in (self._receipts, self._activity, self._failure, self._rivals, self._narration):
            observer.observe(frame)
        self._hooks.observe(frame)
        if self._meter.observe(frame):
            self._begin_chore(self._meter.read_in_time())
        match frame:
            case {"type": "system", "permissionMode": str(mode)}:
                self._modes.observe(mode)
            case {"subtype": "hook_started", "hook_event": "PostToolUse", "hook_name": str(name)}:
                if name.partition(":")[2] in WRITING_TOOLS:
                    self._passages.await_hooks()
            case {"subtype": "task_started", "task_id": task}:
                if not frame.get("tool_use_id"):
                    self._passages.withholding.add(task)
                self._begin_chore(self._process.note_descendants())
            case {"subtype": "task_notification", "task_id": task}:
                self._passages.withholding.discard(task)
                self._begin_chore(self._passages.finish_all_of(task))
            case {"type": "result"}:
                self._conclude_turn(frame)
        await self._rest_if_done()

    async def _finish_ended_calls(self, frame: Frame) -> None:
        """No hook ends a write that was made, or a call that a rule or another hook denied."""
        for block in blocks_of(frame["message"]["content"]) if frame.get("type") == "user" else []:
            if block["type"] == "tool_result":
                await self._passages.conclude(block["tool_use_id"], not block.get("is_error"))

    def _conclude_turn(self, result: Frame) -> None:
        self._problem = self._failure.conclude(result)
        if self._problem and self._activity.tasks:
            self._link.report(Noted(f"{self._problem.text}\nBackground work is still running."))
        self._begin_chore(self._process.note_descendants())

    async def _rest_if_done(self) -> None:
        activity = self._activity
        if not (activity.awake and activity.quiet) or self._ending.has_begun:
            if self._awaiting_follow_up:
                self._awaiting_follow_up.cancel()
                self._awaiting_follow_up = None
            return
        if activity.follow_up_due:
            self._awaiting_follow_up = self._awaiting_follow_up or self._begin_chore(self._forgo_follow_up())
            return
        await self._passages.finish_all()
        # A message may have been sent meanwhile.
        if activity.awake and activity.quiet:
            self._transport.withdraw_elicitations()
            self._narration.wind_up()
            problem, self._problem = self._problem, None
            activity.awake = self._passages.barred = False
            self._link.report(Rested(problem))

    async def _forgo_follow_up(self) -> None:
        await asyncio.sleep(_FOLLOW_UP_SECONDS)
        self._awaiting_follow_up = None
        self._activity.follow_up_due = False
        await self._rest_if_done()

    async def _cut_short(self) -> None:
        await self._passages.let_writes_land()
        # Queued messages would otherwise begin the next turn. Background commands ignore an interrupt.
        await self._control(self._transport.request("interrupt", cancel_queued=True))
        self._activity.follow_up_due = False
        for task in list(self._activity.tasks):
            await self.stop_task(task)
        await self._rest_if_done()

    async def _cut_short_again(self) -> None:
        """Work began that was already on its way when the turn was interrupted."""
        async with self._steering:
            if self._passages.barred:
                await self._cut_short()

    async def _ask_cost(self) -> str:
        """In words. `get_usage` has figures, but also reads the account's limits from its service."""
        try:
            return str((await self._transport.request("get_session_cost")).get("text"))
        except RequestRefused:
            return ""

    async def _elicit(self, request: Frame) -> Frame:
        server, message = str(request.get("mcp_server_name")), str(request.get("message"))
        schema, url = request.get("requested_schema"), request.get("url")
        return await forms.elicit(self._link.ports.thread, server, message, schema, url)

    async def _control(self, request: Coroutine[Any, Any, object]) -> None:
        """The SDK would wait out its timeout for a process that has gone."""
        answer = asyncio.create_task(request)
        # Cancelled, the SDK's connect tidies up, and trips over a disconnect that got there first.
        answer.add_done_callback(lambda _: answer.cancelled() or answer.exception())
        try:
            outcomes: list[asyncio.Future[Any]] = [answer, self._transport.ended]
            await asyncio.wait(outcomes, timeout=_ANSWER_SECONDS, return_when=asyncio.FIRST_COMPLETED)
        finally:
            answer.cancel()
        if answer.done():
            if error := answer.exception():
                raise AgentError(problems.TROUBLES.refused(str(error))) from error
        elif self._transport.ended.done():
            await self._process.let_exit()
            raise AgentError(self._process.crash)
        else:
            raise AgentError(problems.TROUBLES.unresponsive())

    def _require_alive(self) -> None:
        if not self.alive:
            raise AgentError(self._process.crash)

    def _begin_chore(self, work: Coroutine[Any, Any, None]) -> asyncio.Task[None]:
        """For work that must not hold up the reading of frames."""
        chore = asyncio.create_task(work)
        self._chores.add(chore)
        chore.add_done_callback(self._end_chore)
        return chore

    def _end_chore(self, chore: asyncio.Task[None]) -> None:
        self._chores.discard(chore)
        if not chore.cancelled() and (error := chore.exception()) and self.alive:
            logger.error("Background work for an agent failed", exc_info=error)

    async def _end(self) -> None:
        self._passages.barred = True
        self._receipts.stop()
        try:
            if self._transport.ended.done():
                await self._process.let_exit()
            else:
                await self._passages.let_writes_land()
            await self._process.end()
            await self._client.disconnect()
        except Exception:
            logger.exception("Could not end an agent cleanly")
        for chore in self._chores:
            chore.cancel()
        # Only now is it certain that no write is still to come.
        await self._passages.finish_all()
        self._activity.abandon_tasks()
        self._narration.wind_up()
        self._link.report(Exited(self._process.crash))
        self._link.silence()


def _user_frame(message: Message) -> Frame:
    sources = [
        {"type": "base64", "media_type": image.media_type, "data": image.data} for image in message.images
    ]
    blocks = [*({"type": "image", "source": source} for source in sources), *blocks_of(message.text or None)]
    return {
        "type": "user",
        "uuid": message.id,
        "message": {"role": "user", "content": blocks if sources else message.text},
        "parent_tool_use_id": None,
        "session_id": "default",
    }
