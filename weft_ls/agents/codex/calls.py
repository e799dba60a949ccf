"""Each call's passage through the gate, from its start to whichever end it meets."""

import asyncio
import contextlib
import logging
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any

from weft_ls.agents.codex import items
from weft_ls.agents.codex.connection import Json
from weft_ls.agents.codex.link import Link
from weft_ls.agents.codex.patches import Change, changes_of
from weft_ls.agents.codex.session import Session
from weft_ls.agents.tool_bridge import TOOL_SERVER
from weft_ls.protocol.agent_events import CallEnded, Enforced, Noted, TaskChanged
from weft_ls.protocol.cards import Task
from weft_ls.protocol.intents import Unasked
from weft_ls.system.background import Background

# Codex announces no end for a call that it has aborted, though its write may still be under way.
_WRITING_SECONDS = 2.0

logger = logging.getLogger(__name__)


@dataclass
class Call:
    item: Json
    thread: str
    changes: list[Change]
    summary: str
    asking: bool = False
    """Codex waits for the answer."""
    answered: bool = False
    refusal: str | None = None
    task: Task | None = None
    """Set once a command has outlived its turn."""
    ended: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def id(self) -> str:
        return str(self.item["id"])

    @property
    def parts(self) -> list[str]:
        """Its names at the gate and on the card."""
        return [change.intent.call for change in self.changes] or [self.id]


class Calls:
    def __init__(
        self,
        link: Link,
        session: Session,
        folder: str,
        changed: Callable[[], None],
        is_listening: Callable[[], bool],
    ) -> None:
        self.open: dict[str, Call] = {}
        self._is_listening = is_listening
        self._link = link
        self._session = session
        self._folder = folder
        self._changed = changed
        self._settling = Background()
        self._in_order = asyncio.Lock()
        self._has_escaped = False

    def began(self, thread: str, item: Json, parent: str | None) -> None:
        if item["id"] in self.open:
            return
        changes = changes_of(item) if item["type"] == "fileChange" else []
        announcements = items.beginnings(item, changes, self._folder, parent)
        if not announcements:
            return
        summary = ", ".join(announcement.summary for announcement in announcements)
        call = self.open[item["id"]] = Call(item, thread, changes, summary)
        for announcement in announcements:
            self._link.report(announcement)
        if item["type"] == "commandExecution" and item.get("processId"):
            self._escaped(call, Unasked(call.id, None, items.script_of(item)))
        elif item["type"] == "mcpToolCall" and item["server"] != TOOL_SERVER and not item.get("readOnlyHint"):
            self._settle(self._link.ports.gate.watch(Unasked(call.id, None)))

    def completed(self, item: Json) -> None:
        if call := self.open.get(item["id"]):
            output, failed, images = items.outcome(item)
            if call.changes and not (call.answered or failed):
                self._escaped(call, Unasked(call.id, tuple(change.intent.path for change in call.changes)))
            self.end(call, CallEnded(call.id, call.refusal or output, failed, images))

    def end(self, call: Call, ending: CallEnded | None = None) -> None:
        """With no `ending`, it was cut short."""
        if self.open.pop(call.id, None) is None:
            return
        ending = ending or CallEnded(call.id, call.refusal or "Stopped.", failed=True)
        call.ended.set()
        if call.task:
            status = "failed" if ending.failed else "done"
            self._link.report(TaskChanged(call.task.model_copy(update={"status": status})))
        self._settle(self._finish(call, ending))
        self._changed()

    async def settled(self) -> None:
        """Returns once the ledger has what the calls that ended so far wrote."""
        await self._settling.drain()

    async def sweep(self, thread: str, running: set[str]) -> None:
        """After a turn: its `running` commands become tasks, and a call that Codex has dropped ends."""
        calls = [call for call in self.open.values() if call.thread == thread and not call.asking]
        for call in calls:
            if call.id in running and call.task is None:
                call.task = Task(id=call.id, kind="command", title=call.summary, status="running")
                self._link.report(TaskChanged(call.task))
        dropped = [call for call in calls if call.id not in running]
        await self._let_end(dropped)
        for call in dropped:
            if not call.asking:
                self.end(call)

    async def end_all(self, *, may_be_writing: bool) -> None:
        if may_be_writing:
            await self._let_end([call for call in self.open.values() if call.answered and not call.refusal])
        for call in list(self.open.values()):
            self.end(call)
        await self.settled()

    async def pass_on_notes(self, thread: str) -> None:
        is_heard = thread == self._session.thread and self._is_listening()
        if is_heard and (notes := self._link.ports.thread.take_notes()):
            await self._session.tell(thread, notes)

    def _escaped(self, call: Call, unasked: Unasked) -> None:
        call.answered = True
        self._settle(self._link.ports.gate.watch(unasked))
        if not self._has_escaped:
            self._has_escaped = True
            self._link.report(Enforced("detected"))
            self._link.report(Noted("Codex acted without asking Weft. Check the hooks in its config."))

    async def _let_end(self, calls: list[Call]) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_WRITING_SECONDS):
                for call in calls:
                    await call.ended.wait()

    def _settle(self, work: Coroutine[Any, Any, None]) -> None:
        async def in_order() -> None:
            async with self._in_order:
                await work

        self._settling.start(in_order())

    async def _finish(self, call: Call, ending: CallEnded) -> None:
        gate = self._link.ports.gate
        for part in call.parts:
            try:
                await gate.finish(part, not ending.failed, ending.output)
            except Exception as error:
                logger.exception("The gate could not settle a call")
                self._link.report(Noted(f"Weft could not record what a call wrote: {error!r}"))
            self._link.report(CallEnded(part, ending.output, ending.failed, ending.images))
        if self._is_listening():
            await gate.caught_up()
            await self.pass_on_notes(call.thread)
