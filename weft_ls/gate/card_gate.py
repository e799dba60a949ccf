"""One card's way through the gate: claims, file lock, stored intent, and the ledger once the agent acts."""

import asyncio
import logging
import os
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from weft_ls.authorship import UNKNOWN, unified_diff
from weft_ls.claims import File
from weft_ls.gate.arbiter import Arbiter
from weft_ls.gate.staleness import Judged, Sight
from weft_ls.protocol.intents import Inapplicable, Verdict, WriteIntent
from weft_ls.symbols import decode
from weft_ls.system.background import Background
from weft_ls.workspace.cards import holder_key
from weft_ls.workspace.ledger import is_secret, read_disk
from weft_ls.workspace.workspace import Workspace

# An adapter always ends its calls; this only keeps a frozen agent from freezing everyone else.
_LEASE_SECONDS = 120.0

_log = logging.getLogger(__name__)


@dataclass
class _Write:
    intent: WriteIntent
    file: File
    governed: bool
    """False outside the repository, where a write takes the lock but has no claims or ledger."""
    lock: asyncio.Lock
    judged: Judged | None = None
    resting: Mapping[str, frozenset[str]] = field(default_factory=dict)
    waited: bool = False
    lease: asyncio.TimerHandle | None = None
    """Set while the file is locked for the agent."""


class CardGate:
    def __init__(
        self, workspace: Workspace, arbiter: Arbiter, card: int, on_written: Callable[[str, str], None]
    ) -> None:
        """`on_written` gets the call and its diff."""
        self._workspace = workspace
        self._arbiter = arbiter
        self._card = card
        self._holder = holder_key(card)
        self._on_written = on_written
        self._sight = Sight(workspace.parser)
        self._writes: dict[str, _Write] = {}
        self._admitting = Background()
        self._settling = Background()

    async def write(self, intent: WriteIntent) -> Verdict:
        real = Path(os.path.realpath(intent.path))
        file = self._workspace.trees.locate(real)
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
                if not write.waited:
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
            await asyncio.shield(self._settling.start(self._settle(write, succeeded)))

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

    def diff_of(self, call: str | None) -> str | None:
        write = self._writes.get(call or "")
        return _diff(write.file, write.judged) if write and write.judged else None

    async def _admit(self, write: _Write) -> Verdict:
        try:
            refusal = await self._hold_until_free(write)
        except BaseException:
            self._writes.pop(write.intent.call, None)
            self._forget_claims(write)
            raise
        if refusal is None:
            loop = asyncio.get_running_loop()
            write.lease = loop.call_later(_LEASE_SECONDS, self._lease_expired, write)
            return Verdict()
        self._writes.pop(write.intent.call, None)
        # A write that is turned back after its wait keeps its claims, so that the redo does not queue again.
        if not write.waited:
            self._forget_claims(write)
        return Verdict(refusal)

    async def _hold_until_free(self, write: _Write) -> str | None:
        """A refusal, or None with the file locked. The lock is never held while waiting for a claim."""
        granted: frozenset[str] | None = None
        while True:
            await write.lock.acquire()
            admitted = False
            try:
                judged = await self._judge(write)
                if isinstance(judged, str):
                    return judged
                hold = None
                if write.governed and (granted is None or not judged.symbols <= granted):
                    hold = self._arbiter.request(self._holder, write.file, judged.symbols)
                if hold is None or hold.done():
                    refusal = self._commit_to(write, judged)
                    admitted = refusal is None
                    return refusal
            finally:
                if not admitted:
                    write.lock.release()
            grant = await hold
            write.waited, granted = True, judged.symbols
            if write.intent.whole and not grant.by_answer:
                self._sight.must_read(write.file)

    async def _judge(self, write: _Write) -> Judged | str:
        file, workspace = write.file, self._workspace
        if workspace.cards.get(self._card).state != "working":
            return "Weft refused this edit, because your turn has ended."
        before = await workspace.ledger.reconcile(file) if write.governed else read_disk(file.location)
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
            write.resting = await self._others_resting(file)
            symbols = await workspace.parser.touched(file.path, decode(before), decode(after))
        write.judged = Judged(before, after, symbols)
        return write.judged

    def _commit_to(self, write: _Write, judged: Judged) -> str | None:
        if not write.governed:
            return None
        if write.intent.whole and (refusal := self._sight.wipes_unseen(write.file, judged)):
            return refusal
        turn = self._workspace.cards.get(self._card).turn
        self._workspace.ledger.intend(write.file, judged.after, self._holder, turn)
        return None

    async def _others_resting(self, file: File) -> Mapping[str, frozenset[str]]:
        _, history = await self._workspace.ledger.history(file)
        if history.authors <= {self._holder, UNKNOWN}:
            return {}
        await self._workspace.resting.refresh(file)
        return self._workspace.resting.standing(file)

    async def _settle(self, write: _Write, succeeded: bool) -> None:
        judged, file, workspace = write.judged, write.file, self._workspace
        if judged is None or write.lease is None:
            self._forget_claims(write)
            return
        try:
            turn = workspace.cards.get(self._card).turn
            wrote = succeeded
            if write.governed:
                wrote = await workspace.ledger.settle(
                    file, judged.after, self._holder, turn, succeeded=succeeded
                )
                workspace.follower.follow(file)
            if not wrote:
                self._forget_claims(write)
                return
            self._sight.wrote(file, judged, whole=write.intent.whole)
            with workspace.store.transaction(durable=False):
                if write.governed:
                    self._arbiter.notices.wrote(self._holder, file, judged.symbols, write.resting)
                    self._arbiter.wrote(self._holder, file, judged.symbols)
                if diff := _diff(file, judged):
                    self._on_written(write.intent.call, diff)
        finally:
            self._unlock(write)

    def _forget_claims(self, write: _Write) -> None:
        if write.governed and write.judged:
            self._arbiter.forget_unwritten(self._holder, write.file, write.judged.symbols)

    def _unlock(self, write: _Write) -> None:
        if write.lease:
            write.lease.cancel()
            write.lease = None
            write.lock.release()

    def _lease_expired(self, write: _Write) -> None:
        _log.warning("Card %d kept %s locked for too long", self._card, write.file.path)
        self._settling.start(self.finish(write.intent.call, succeeded=False))


def _diff(file: File, judged: Judged) -> str | None:
    return None if is_secret(file.path) else unified_diff(file.path, judged.before, judged.after) or None
