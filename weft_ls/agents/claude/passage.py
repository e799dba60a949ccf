"""Each tool call's passage through the gate, from its verdict to whichever end it meets."""

import asyncio
import contextlib
import logging
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any

from weft_ls.agents.claude.link import Link
from weft_ls.protocol.agent_events import Noted
from weft_ls.protocol.intents import CommandIntent, Verdict, WriteIntent

logger = logging.getLogger(__name__)

# Only a hook of the person's own can keep a cleared write from being made for this long.
_WRITING_SECONDS = 2.0
# A formatter is done by then. A hook that takes longer runs tests, and needs no lock.
_HOOK_LOCK_SECONDS = 5.0
# A result is overtaken by milliseconds.
_RESULT_SECONDS = 1.0
# The hook that ends a batch follows its last result within this time.
_HEAD_START_SECONDS = 0.003
_STOPPING = Verdict("The user is stopping this turn, so the call did not run.")


@dataclass
class _Passage:
    path: str | None
    """None for a command."""
    agent: str | None
    background: bool = False
    """The command runs on after its call has ended."""
    judging: asyncio.Task[Verdict] | None = None
    is_hooked: bool = False
    """The person's hooks may have changed what it wrote."""
    is_uneventful: bool = False
    """It is being finished, and the model need not wait for that."""
    finishing: asyncio.Task[None] | None = None
    ending: asyncio.Event = field(default_factory=asyncio.Event)
    """Set with `finishing`."""
    unlocking: asyncio.Task[None] | None = None
    """Set once the write is made, while the person's hooks run on it."""
    quiet: asyncio.Event = field(default_factory=asyncio.Event)
    """Clear while the process may be writing."""

    @property
    def is_judged_write(self) -> bool:
        return bool(self.path and self.judging and self.judging.done())


class Passages:
    """The calls that are at or through the gate. Each is finished exactly once."""

    def __init__(self, link: Link) -> None:
        self.barred = False
        """While set, no call is cleared: the turn is being cut short."""
        self.withholding: set[str] = set()
        """Running tasks, such as a forked `/skill`, whose results and subagents' come only as they end."""
        self._link = link
        self._open: dict[str, _Passage] = {}

    async def write(self, intent: WriteIntent, agent: str | None) -> Verdict:
        # One agent's writes to a file run in turn, so an earlier one has ended, even if unannounced.
        await self._finish_where(lambda passage: (passage.agent, passage.path) == (agent, intent.path))
        if self.barred:
            return _STOPPING
        passage = self._open[intent.call] = _Passage(intent.path, agent)
        passage.quiet.set()
        return await self._judge(intent.call, self._link.ports.gate.write(intent))

    async def run(self, intent: CommandIntent, agent: str | None) -> Verdict:
        if self.barred:
            return _STOPPING
        passage = self._open[intent.call] = _Passage(None, agent)
        passage.quiet.set()
        return await self._judge(intent.call, self._link.ports.gate.run(intent))

    def run_on(self, call: str) -> bool:
        """Keep a command open until `finish_background`. Returns whether the call is one."""
        passage = self._open.get(call)
        if passage and passage.path is None:
            passage.background = True
        return bool(passage and passage.background)

    async def suspend(self, call: str) -> None:
        if passage := self._open.get(call):
            passage.quiet.set()
        await self._link.ports.gate.suspend(call)

    async def resume(self, call: str) -> Verdict:
        if call not in self._open:
            return _STOPPING
        return await self._judge(call, self._link.ports.gate.resume(call))

    def await_hooks(self) -> None:
        """A hook of the person's has begun on some write, which stays locked while that may rewrite it."""

        async def unlock_in_time(call: str) -> None:
            await asyncio.sleep(_HOOK_LOCK_SECONDS)
            await self._link.ports.gate.finish(call, True)

        writes = {
            call: passage
            for call, passage in self._open.items()
            if passage.is_judged_write and not passage.finishing
        }
        for call, passage in writes.items():
            passage.is_hooked = True
            # Claude Code does not say which. Among several, one may be unwritten, and needs its lock.
            if len(writes) == 1 and not passage.unlocking:
                passage.quiet.set()
                passage.unlocking = asyncio.create_task(unlock_in_time(call))

    async def conclude(self, call: str, succeeded: bool) -> None:
        """Its result has come. A write that brings no note is entered while the agent asks its model."""

        async def finish_soon() -> None:
            await asyncio.sleep(_HEAD_START_SECONDS)
            await self._finish(call, True, "")

        passage = self._open.get(call)
        is_plain = succeeded and passage and passage.path and not (passage.is_hooked or passage.finishing)
        if passage and is_plain and self._link.ports.gate.is_uneventful(call):
            passage.is_uneventful, passage.finishing = True, asyncio.create_task(finish_soon())
            passage.ending.set()
            passage.quiet.set()
        else:
            await self.finish(call, succeeded)

    async def end_batch(self, agent: str | None, calls: list[str]) -> None:
        """Returns once those of its calls that may bring a note are finished."""
        await self._await_results(agent)
        for call in calls:
            if call in self._open and not self._open[call].is_uneventful:
                await self.finish(call, succeeded=False)

    async def let_settle(self, agent: str | None) -> None:
        await self._await_results(agent)
        await self._finish_where(lambda passage: passage.agent == agent and passage.is_uneventful)

    async def _await_results(self, agent: str | None) -> None:
        """An agent's next hook can overtake the result of its last write, which says if that was made."""
        for call, passage in list(self._open.items()):
            if passage.agent != agent or not passage.is_judged_write or passage.is_uneventful:
                continue
            if agent and self.withholding:
                # Had it failed, its own hook would have ended it. One that was denied has changed nothing.
                await self.finish(call, succeeded=True)
                continue
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_RESULT_SECONDS):
                    await passage.ending.wait()
            if (passage.finishing or passage.unlocking) and not passage.is_uneventful:
                await self.finish(call, succeeded=False)

    def is_open(self, call: str) -> bool:
        return call in self._open

    async def finish(self, call: str, succeeded: bool, output: str = "") -> None:
        if call in self._open and not self._open[call].background:
            await self.finish_background(call, succeeded, output)

    async def finish_background(self, call: str, succeeded: bool, output: str = "") -> None:
        if passage := self._open.get(call):
            if not passage.finishing:
                passage.finishing = asyncio.create_task(self._finish(call, succeeded, output))
                passage.ending.set()
            # An interrupt cancels the hook that called this, and the file must be unlocked all the same.
            await asyncio.shield(passage.finishing)

    async def finish_all(self) -> None:
        for call in list(self._open):
            await self.finish_background(call, succeeded=False)

    async def finish_all_of(self, agent: str) -> None:
        await self.let_writes_land(agent)
        await self._finish_where(lambda passage: passage.agent == agent)

    async def let_writes_land(self, agent: str | None = None) -> None:
        """An aborted call is announced as ended at once, though its write may still be under way."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_WRITING_SECONDS):
                for passage in list(self._open.values()):
                    if agent in (None, passage.agent):
                        await passage.quiet.wait()

    def failed(self, error: Exception) -> Verdict:
        logger.error("The gate failed", exc_info=error)
        return Verdict(self._link.refuse_unchecked(error))

    async def _judge(self, call: str, judgement: Coroutine[Any, Any, Verdict]) -> Verdict:
        passage = self._open[call]
        passage.judging = asyncio.create_task(judgement)
        try:
            verdict = await passage.judging
        except asyncio.CancelledError:
            await self.finish(call, succeeded=False)
            if (hook := asyncio.current_task()) and hook.cancelling():
                raise
            return _STOPPING
        except Exception as error:  # noqa: BLE001 - the gate fails closed
            verdict = self.failed(error)
        if verdict.refusal is None and (self.barred or passage.finishing):
            verdict = _STOPPING
        if verdict.refusal is not None:
            await self.finish(call, succeeded=False)
        elif passage.path:
            passage.quiet.clear()
        return verdict

    async def _finish_where(self, wanted: Callable[[_Passage], bool]) -> None:
        for call in [call for call, passage in self._open.items() if wanted(passage)]:
            await self.finish(call, succeeded=False)

    async def _finish(self, call: str, succeeded: bool, output: str) -> None:
        passage = self._open[call]
        passage.quiet.set()
        try:
            if passage.judging and passage.judging.cancel():
                await asyncio.wait([passage.judging])
            if passage.unlocking:
                passage.unlocking.cancel()
            await self._link.ports.gate.finish(call, succeeded or passage.unlocking is not None, output)
            if passage.is_hooked:
                await self._link.ports.gate.hooks_ended(call)
        except Exception as error:
            logger.exception("The gate could not settle a call")
            what = f"a write to {passage.path}" if passage.path else "what a command wrote"
            self._link.report(Noted(f"Weft could not record {what}: {error!r}"))
        finally:
            del self._open[call]
