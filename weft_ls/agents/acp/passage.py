"""Each call's passage through the gate and past the person, and the watch on those that come to neither."""

import asyncio
import contextlib
import json
import logging
import os
from dataclasses import dataclass, field
from pathlib import Path

from weft_ls.agents.acp import rewrites
from weft_ls.agents.acp.calls import Call, Change, Edits, Leave, Run, is_inside
from weft_ls.agents.acp.consent import Consent
from weft_ls.agents.acp.link import Link
from weft_ls.agents.acp.profile import Profile
from weft_ls.agents.read_only import files_read
from weft_ls.agents.writes import admit_all
from weft_ls.protocol.agent_events import Enforced, Noted
from weft_ls.protocol.intents import CommandIntent, PathIntent, Unasked, Verdict, WriteIntent
from weft_ls.workspace.saving import save

logger = logging.getLogger(__name__)

_TURN = "the turn"
_WRITING_SECONDS = 2.0
# How long before Weft hears of a call the agent may have read the call's file.
_LAG_SECONDS = 2.0


@dataclass
class _Passage:
    intents: list[WriteIntent] = field(default_factory=list)
    run: CommandIntent | None = None
    due: dict[str, bytes | None] = field(default_factory=dict)
    """What each file is to hold afterwards, as last judged."""
    doubtful: list[str] = field(default_factory=list)
    """The files that changed so lately that the agent may have worked from older text."""
    deciding: asyncio.Task[object] | None = field(default_factory=asyncio.current_task)
    """Until it is cleared."""
    ended: asyncio.Event = field(default_factory=asyncio.Event)


class Passages:
    def __init__(self, link: Link, profile: Profile, consent: Consent) -> None:
        self.calls: dict[str, Call] = {}
        """Those that have not ended."""
        self._link = link
        self._profile = profile
        self._consent = consent
        self._is_held = profile.held
        self._open: dict[Call, _Passage] = {}
        self._watched: set[Call] = set()
        self._reached: set[Call] = set()
        self._deciding = 0

    async def begin_turn(self) -> None:
        await self._link.ports.gate.watch(Unasked(_TURN, () if self._is_held else None, whole_turn=True))

    async def notice(self, call: Call) -> None:
        """A call has been announced, or told more of."""
        if call.kind == "read" and call.paths and not call.gated:
            call.gated = True
            await self._link.ports.gate.read(call.paths[0])
        elif not (call.ended or (self._deciding and self._is_held)):
            await self._watch(call)

    async def clear(self, call: Call, need: Edits | Run | Leave, text: str) -> str | None:
        """A refusal, or None with the call's files locked until `finish`."""
        self._deciding += 1
        refusal: str | None = "Cancelled."
        try:
            # An agent that waits is not writing, and must not be credited with what others do meanwhile.
            for watched in list(self._watched if self._is_held else self._watched & {call}):
                self._watched.discard(watched)
                await self._link.ports.gate.suspend(watched.id)
            refusal = self._consent.forbids(call, need) or await self._admit(call, need, text)
        except Exception as error:
            logger.exception("The gate failed")
            refusal = self._link.refuse_unchecked(error)
        finally:
            self._deciding -= 1
            if refusal is not None:
                call.gated = True
                await asyncio.shield(self.finish(call, succeeded=False))
        for other in list(self.calls.values()):
            await self.notice(other)
        return refusal

    async def reach(self, call: Call, paths: list[str]) -> str | None:
        """The guard's refusal of a call that reads these, or writes them unforeseeably."""
        self._reached.add(call)
        detail = json.dumps(call.input, indent=2, ensure_ascii=False) if call.input else None
        intent = PathIntent(
            call.id,
            tuple(paths),
            "write" if call.writes else "read",
            deep=call.kind != "read",
            detail=None if call.kind == "read" else detail,
            may_do_more=call.kind not in ("read", "search"),
        )
        return (await self._link.ports.gate.reach(intent)).refusal

    def due(self, call: Call) -> dict[str, bytes | None]:
        """What the call is cleared to leave in each file that it has locked."""
        passage = self._open.get(call)
        return passage.due if passage and not passage.deciding else {}

    def is_running(self, call: Call) -> bool:
        return call in self._open and self._open[call].run is not None

    async def end(self, call: Call, output: str) -> None:
        """The agent says that the call is over."""
        passage, succeeded = self._open.get(call), not self._profile.has_failed(call)
        if passage and passage.deciding:
            # It has given up waiting.
            passage.deciding.cancel()
            return
        # Its end may be the first that is heard of it.
        await self._watch(call)
        if not (passage and passage.run and passage.run.background):
            await self.finish(call, succeeded, output)
        if call in self._reached and call not in self._open:
            self._reached.discard(call)
            await self._link.ports.gate.finish(call.id, succeeded)
        in_tree = any(is_inside(path, self._profile.folder) for path in call.paths)
        if self._is_held and call.writes and in_tree and succeeded and not call.gated:
            self._is_held = False
            self._link.report(Enforced("detected"))
            self._link.report(
                Noted(f"{self._profile.title} edited without asking, so Weft cannot hold its writes.")
            )
            await self.begin_turn()

    async def finish(self, call: Call, succeeded: bool, output: str = "") -> None:
        gate, passage = self._link.ports.gate, self._open.pop(call, None)
        try:
            if passage and passage.intents:
                await self._finish_writes(passage, succeeded)
            elif passage or call in self._watched:
                self._watched.discard(call)
                await gate.finish(call.id, succeeded, output)
        except Exception as error:
            logger.exception("The gate could not settle a call")
            self._link.report(Noted(f"Weft could not record what a call wrote: {error!r}"))
        finally:
            if passage:
                passage.ended.set()

    async def let_writes_land(self) -> None:
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_WRITING_SECONDS):
                for passage in list(self._open.values()):
                    if passage.intents and not passage.deciding:
                        await passage.ended.wait()

    async def end_turn(self) -> None:
        self._reached.clear()
        for call in [*self._open, *self._watched]:
            await self.finish(call, succeeded=False)
        await self._link.ports.gate.finish(_TURN, True)

    async def _watch(self, call: Call) -> None:
        may_write = (call.writes and call.paths) or call.command is not None
        if may_write and not call.gated and call not in self._watched:
            self._watched.add(call)
            paths = tuple(call.paths) if call.writes else None
            await self._link.ports.gate.watch(Unasked(call.id, paths, call.command))

    async def _admit(self, call: Call, need: Edits | Run | Leave, text: str) -> str | None:
        gate, passage = self._link.ports.gate, _Passage()
        if not isinstance(need, Leave):
            await self.finish(call, succeeded=False)
            self._open[call], call.gated = passage, True
        if isinstance(need, Edits):
            passage.intents = [_intent(call, at, one, passage) for at, one in enumerate(need.changes)]
            verdict = await admit_all(gate, passage.intents)
        elif isinstance(need, Run):
            passage.run = CommandIntent(call.id, need.command, need.folder, need.background)
            verdict = await gate.run(passage.run)
        elif need.run:
            self._reached.add(call)
            verdict = await gate.reach(CommandIntent(call.id, need.run.command, need.run.folder))
        else:
            verdict = Verdict(await self.reach(call, call.paths) if call.paths else None)
        if verdict.refusal is None and not call.approved and self._consent.is_needed(call, need):
            verdict = await self._ask(call, need, text, passage)
        if verdict.refusal is None:
            passage.deciding = None
            if self._profile.computes_early:
                edited = [intent.path for intent in passage.intents if not intent.whole]
                passage.doubtful = [path for path in edited if _changed_since(path, call.began_at)]
            for path in files_read(need.command, need.folder) if isinstance(need, Run) else ():
                await gate.read(path)
        return verdict.refusal

    async def _ask(self, call: Call, need: Edits | Run | Leave, text: str, passage: _Passage) -> Verdict:
        gate = self._link.ports.gate
        for intent in [passage.run] if passage.run else passage.intents:
            await gate.suspend(intent.call)
        if refusal := await self._consent.ask(call, need, text):
            return Verdict(refusal)
        # An agent that hands its work to the client may ask twice about one thing.
        call.approved = self._profile.uses_client
        if passage.run:
            return await gate.resume(call.id)
        return await admit_all(gate, passage.intents, suspended=True)

    async def _finish_writes(self, passage: _Passage, succeeded: bool) -> None:
        gate = self._link.ports.gate
        try:
            for path in passage.doubtful if succeeded else ():
                if rewrites.contents(path) != passage.due[path]:
                    save(Path(os.path.realpath(path)), passage.due[path], None)
        finally:
            # The agent's next edit of this file begins from this one's result.
            for call in self.calls.values() if succeeded else ():
                for path in call.found.keys() & passage.due.keys() if self._profile.computes_early else ():
                    call.found[path] = rewrites.contents(path)
            for intent in passage.intents:
                await gate.finish(intent.call, succeeded)
        for intent in passage.intents if succeeded else ():
            # Its formatter ran before the call ended.
            await gate.hooks_ended(intent.call)


def _intent(call: Call, position: int, change: Change, passage: _Passage) -> WriteIntent:
    def rewrite(before: bytes | None) -> bytes | None:
        passage.due[change.path] = change.rewrite(before)
        return passage.due[change.path]

    return WriteIntent(f"{call.id}#{position}" if position else call.id, change.path, rewrite, change.whole)


def _changed_since(path: str, moment: float) -> bool:
    with contextlib.suppress(OSError):
        return Path(path).stat().st_ctime > moment - _LAG_SECONDS
    return False
