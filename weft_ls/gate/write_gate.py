"""A write's way through the gate: claims, file lock, stored intent, and the ledger once the agent acts."""

import asyncio
import contextlib
import functools
import logging
import os
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from weft_ls.claims import File, Grant
from weft_ls.gate.actor import Actor
from weft_ls.gate.gatehouse import Gatehouse
from weft_ls.gate.hook_writes import HookWrites
from weft_ls.gate.late_writes import LateWrites
from weft_ls.gate.masks import writes_mask_over_value
from weft_ls.gate.radar import in_other_trees
from weft_ls.gate.staleness import Judged, Sight, shown_diff
from weft_ls.gate.taking_back import ask_to_take_back, authors_taken_back
from weft_ls.protocol.intents import Inapplicable, Verdict, WriteIntent
from weft_ls.symbols import decode
from weft_ls.symbols.reading import quick_outline
from weft_ls.system.background import Background
from weft_ls.workspace.disk import read_disk

_Wait = Callable[[], Awaitable[str | None]]
"""Ends in a refusal, or in None for the write to be judged again."""

_log = logging.getLogger(__name__)


@dataclass(eq=False)
class _Write:
    intent: WriteIntent
    file: File
    governed: bool
    """False outside the repository, where a write takes the lock but has no claims or ledger."""
    lock: asyncio.Lock
    judged: Judged | None = None
    resting: Mapping[str, frozenset[str]] = field(default_factory=dict)
    waited: bool = False
    granted: frozenset[str] | None = None
    """The symbols that it waited for."""
    passed: frozenset[str] = frozenset()
    """Those whom it may go ahead of."""
    lease: asyncio.TimerHandle | None = None
    """Set while the file is locked for the agent."""
    expiry: asyncio.Task[None] | None = None
    version: int = 0
    """The file's latest in the ledger when it was judged."""
    settled: bool = False


class WriteGate:
    def __init__(self, gatehouse: Gatehouse, actor: Actor) -> None:
        self._workspace = workspace = gatehouse.workspace
        self._gatehouse = gatehouse
        self._arbiter = gatehouse.arbiter
        self._actor = actor
        self._holder = actor.key
        self._sight = Sight(workspace.parser)
        self._writes: dict[str, _Write] = {}
        self._hook_writes = HookWrites(workspace, actor)
        self._late_writes = LateWrites(gatehouse, actor, self._hook_writes)
        self._admitting = Background()
        self._settling = Background()

    def foresee(self, intent: WriteIntent) -> None:
        if file := self._governed(intent.path):
            with contextlib.suppress(Inapplicable, OSError):
                quick_outline(file.path, decode(intent.rewrite(read_disk(file.location))))

    async def write(self, intent: WriteIntent) -> Verdict:
        real = Path(os.path.realpath(intent.path))
        file = self._governed(real)
        lock = self._workspace.locks.of(real)
        write = _Write(intent, file or File(str(real.parent), real.name), file is not None, lock)
        self._writes[intent.call] = write
        return await self._admitting.start(self._admit(write))

    async def suspend(self, call: str) -> None:
        write = self._writes.get(call)
        if write and write.lease:
            try:
                self._workspace.ledger.journal.drop_intent(write.file)
                # A write that waited keeps its place. Any other must not hold cards up behind its prompt.
                # Unless it cannot be judged again after the prompt, which only its claims then make safe.
                if self._actor.waits and not write.waited:
                    self._forget_claims(write)
            finally:
                self._unlock(write)

    async def resume(self, call: str) -> Verdict:
        write = self._writes.get(call)
        if write is None or write.lease:
            return Verdict()
        return await self._admitting.start(self._admit(write))

    async def finish(self, call: str, succeeded: bool) -> None:
        if write := self._writes.pop(call, None):
            await asyncio.shield(self._settling.start(self._finish(write, succeeded)))

    def is_uneventful(self, call: str) -> bool:
        write = self._writes.get(call)
        if not (write and write.lease and write.judged) or write.resting.keys() - {self._holder}:
            return False
        file, judged = write.file, write.judged
        if in_other_trees(self._workspace, self._holder, file, judged.symbols):
            return False
        return self._gatehouse.ripples.leaves_calm(file, judged.before, judged.after)

    async def hooks_ended(self, call: str) -> None:
        if change := await asyncio.shield(self._settling.start(self._hook_writes.enter(call))):
            self._sight.wrote(*change, whole=False)

    async def made(self, intent: WriteIntent) -> None:
        """The write has happened, and this host never judged it: the last one did, or none could start."""
        if file := self._governed(intent.path):
            latest = self._workspace.ledger.journal.latest(file)
            lock = self._workspace.locks.of(file.location)
            write = _Write(intent, file, True, lock, version=latest.version - 1 if latest else 0)
            async with lock:
                if made := await self._enter_late(write):
                    self._wrote(write, made)

    async def read(self, path: str) -> None:
        if file := self._workspace.trees.locate(path):
            try:
                self._sight.saw(file, await asyncio.to_thread(read_disk, file.location))
            except OSError as error:
                _log.info("The agent's own read will report this: %s", error)

    async def finish_all(self) -> None:
        """The agent is at rest or gone, so none of its calls can still write."""
        await self._admitting.cancel()
        for call in list(self._writes):
            await self.finish(call, succeeded=False)
        await self._settling.drain()
        self._hook_writes.forget_all()

    def diff_of(self, call: str | None) -> str | None:
        writes = [
            write for key, write in self._writes.items() if call in (key, key.rpartition("#")[0] or key)
        ]
        return "".join(shown_diff(one.file, one.judged) or "" for one in writes if one.judged) or None

    def _governed(self, path: str | Path) -> File | None:
        """No commit could ever settle a claim on one of git's own files, such as a hook."""
        file = self._workspace.trees.locate(path)
        return None if file is None or ".git" in file.path.split("/") else file

    async def _admit(self, write: _Write) -> Verdict:
        try:
            refusal = await self._hold_until_free(write)
        except BaseException:
            self._close(write)
            self._forget_claims(write)
            raise
        if refusal is None:
            loop = asyncio.get_running_loop()
            write.lease = loop.call_later(self._actor.lease_seconds, self._lease_expired, write)
            self._workspace.lull.edit_began()
            return Verdict()
        self._close(write)
        # A write that is turned back after its wait keeps its claims, so that the redo does not queue again.
        if not write.waited:
            self._forget_claims(write)
        return Verdict(refusal)

    async def _hold_until_free(self, write: _Write) -> str | None:
        """A refusal, or None with the file locked. The lock is never held while waiting."""
        write.granted = None
        while True:
            await write.lock.acquire()
            outcome: str | _Wait | None = "unjudged"
            try:
                outcome = await self._try(write)
            finally:
                if outcome is not None:
                    write.lock.release()
            if not callable(outcome):
                return outcome
            if refusal := await outcome():
                return refusal

    async def _try(self, write: _Write) -> str | _Wait | None:
        """A refusal, something to wait for, or None with the intent stored."""
        judged = await self._judge(write)
        if isinstance(judged, str):
            return judged
        if refusal := writes_mask_over_value(self._workspace.secrets.masker, write.file.path, judged):
            return refusal
        if not write.governed:
            return None
        file, actor, desk = write.file, self._actor, self._gatehouse.desk
        blind = write.intent.whole and not self._sight.has_seen(file, judged.before)
        losers = await authors_taken_back(self._workspace, actor, file, judged, blind=blind)
        if hold := await desk.obstacle(actor, [file], judged.symbols):
            return functools.partial(desk.wait_out, actor, hold)
        if write.granted is None or not judged.symbols <= write.granted:
            if not actor.waits and (rivals := self._arbiter.in_the_way(actor.key, file, judged.symbols)):
                return self._arbiter.notices.denial(actor.key, file, judged.symbols, rivals)
            grant = self._arbiter.request(actor.key, file, judged.symbols)
            if not grant.done():
                return functools.partial(self._wait_for_claim, write, judged, grant)
            write.passed |= grant.result().by_answer | grant.result().by_loop
        if losers - write.passed and not (blind and write.waited):
            return functools.partial(self._ask_to_take_back, write, judged, losers - write.passed)
        if write.intent.whole and (refusal := self._sight.wipes_unseen(file, judged)):
            return refusal
        self._workspace.ledger.intend(file, judged.after, actor.key, actor.turn().number)
        return None

    async def _wait_for_claim(self, write: _Write, judged: Judged, granted: Awaitable[Grant]) -> None:
        grant = await granted
        write.waited, write.granted = True, judged.symbols
        write.passed |= grant.by_answer | grant.by_loop
        if write.intent.whole and not grant.by_answer:
            self._sight.must_read(write.file)

    async def _ask_to_take_back(self, write: _Write, judged: Judged, authors: frozenset[str]) -> str | None:
        if not write.waited:
            self._forget_claims(write)
        desk = self._gatehouse.desk
        refusal = await ask_to_take_back(self._workspace, desk, self._actor, write.file, judged, authors)
        if refusal is None:
            write.passed |= authors
            self._sight.saw(write.file, judged.before)
        return refusal

    async def _judge(self, write: _Write) -> Judged | str:
        file, workspace = write.file, self._workspace
        if not self._actor.turn().active:
            return "Weft refused this edit, because your turn has ended."
        try:
            before = await workspace.ledger.reconcile(file) if write.governed else read_disk(file.location)
        except OSError as error:
            return f"Weft wrote nothing, because it cannot read {file.path}: {error.strerror}."
        if write.judged and (
            refusal := await self._sight.changed_while_held(
                file, write.judged, before, whole=write.intent.whole
            )
        ):
            return refusal
        try:
            after = write.intent.rewrite(before)
        except Inapplicable as error:
            return str(error)
        symbols: frozenset[str] = frozenset()
        if write.governed:
            write.version = latest.version if (latest := workspace.ledger.journal.latest(file)) else 0
            write.resting = await self._others_resting(file)
            symbols = await workspace.parser.touched(file.path, decode(before), decode(after))
        write.judged = Judged(before, after, symbols)
        return write.judged

    async def _others_resting(self, file: File) -> Mapping[str, frozenset[str]]:
        if await self._workspace.resting.is_only(self._holder, file):
            return {}
        await self._workspace.resting.refresh(file)
        return self._workspace.resting.standing(file)

    async def _finish(self, write: _Write, succeeded: bool) -> None:
        if write.expiry:
            await asyncio.wait([write.expiry])
        try:
            await self._settle(write, succeeded)
        finally:
            if self._workspace.running.late_edits.pop(write, None):
                self._gatehouse.typing.mend(write.file)

    def _close(self, write: _Write) -> None:
        self._writes.pop(write.intent.call, None)
        self._workspace.running.late_edits.pop(write, None)

    def _is_on_disk(self, write: _Write, file: File) -> bool:
        """Whether the call explains how the file differs from the ledger."""
        journal = self._workspace.ledger.journal
        if file != write.file or (latest := journal.latest(file)) is None:
            return False
        with contextlib.suppress(Inapplicable, OSError):
            return write.intent.rewrite(journal.content(latest.hash)) == read_disk(file.location)
        return False

    async def _settle(self, write: _Write, succeeded: bool, *, keep_claims: bool = False) -> None:
        judged = write.judged
        if judged and write.lease:
            try:
                if await self._enter(write, judged, succeeded):
                    self._wrote(write, judged)
                    return
            finally:
                self._unlock(write)
        elif judged and succeeded and write.governed and not write.settled:
            async with write.lock:
                if made := await self._enter_late(write):
                    self._wrote(write, made)
                    return
        if not keep_claims:
            self._forget_claims(write)

    async def _enter(self, write: _Write, judged: Judged, succeeded: bool) -> bool:
        """Returns whether the call wrote."""
        if not write.governed:
            return succeeded
        turn = self._actor.turn().number
        try:
            return await self._workspace.ledger.settle(
                write.file, judged.after, self._holder, turn, succeeded=succeeded
            )
        finally:
            self._workspace.follower.follow(write.file)

    async def _enter_late(self, write: _Write) -> Judged | None:
        return await self._late_writes.enter(write.intent, write.file, write.version, write.judged)

    def _wrote(self, write: _Write, judged: Judged) -> None:
        file, holder = write.file, self._holder
        write.settled = True
        self._sight.wrote(file, judged, whole=write.intent.whole)
        with self._workspace.store.transaction(durable=False):
            if write.governed:
                self._hook_writes.expect(write.intent.call, file, judged)
                self._arbiter.notices.wrote(holder, file, judged.symbols, write.resting)
                self._arbiter.wrote(holder, file, judged.symbols)
                self._gatehouse.ripples.wrote(holder, file, judged.before, judged.after)
            if diff := shown_diff(file, judged):
                self._actor.written(write.intent.call, diff)

    def _forget_claims(self, write: _Write) -> None:
        if write.governed and write.judged:
            self._arbiter.forget_unwritten(self._holder, write.file, write.judged.symbols)

    def _unlock(self, write: _Write) -> None:
        if write.lease:
            write.lease.cancel()
            write.lease = None
            write.lock.release()
            self._workspace.lull.edit_ended()

    def _lease_expired(self, write: _Write) -> None:
        """The call stays open, since its write may yet come."""
        _log.info("%s kept %s locked for too long", self._holder, write.file.path)
        self._workspace.running.late_edits[write] = functools.partial(self._is_on_disk, write)
        write.expiry = self._settling.start(self._settle(write, False, keep_claims=not self._actor.waits))
