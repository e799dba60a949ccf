"""What the person's own hooks, such as a formatter, do to a file as part of an agent's edit."""

import itertools
import time
from typing import NamedTuple

from weft_ls.authorship import UNKNOWN
from weft_ls.claims import File
from weft_ls.gate.actor import Actor
from weft_ls.gate.staleness import Judged, shown_diff
from weft_ls.protocol.intents import Inapplicable, WriteIntent
from weft_ls.symbols import decode
from weft_ls.workspace.disk import is_secret
from weft_ls.workspace.journal import Entry
from weft_ls.workspace.workspace import Workspace

# A later change is more likely the person's, in a program that Weft cannot see.
_HOOK_SECONDS = 30.0
_JUST_NOW_SECONDS = 5.0
_CALLS_REMEMBERED = 8


class _Edit(NamedTuple):
    file: File
    judged: Judged
    at: float


class HookWrites:
    def __init__(self, workspace: Workspace, actor: Actor) -> None:
        self._workspace = workspace
        self._actor = actor
        self._edits: dict[str, _Edit] = {}

    def expect(self, call: str, file: File, judged: Judged) -> None:
        self._edits[call] = _Edit(file, judged, time.time())
        if len(self._edits) > _CALLS_REMEMBERED:
            del self._edits[next(iter(self._edits))]

    def forget_all(self) -> None:
        self._edits.clear()

    async def enter(self, call: str) -> tuple[File, Judged] | None:
        """Credits what nothing else explains since the edit, and returns that change."""
        edit, ledger = self._edits.pop(call, None), self._workspace.ledger
        if edit is None:
            return None
        async with self._workspace.locks.of(edit.file.location):
            if await ledger.reconcile(edit.file) == edit.judged.after:
                return None
            if not (entries := self._right_after(edit)):
                return None
            self.credit(edit.file, *entries)
        after = ledger.journal.content(entries[-1].hash)
        if after is None or is_secret(edit.file.path):
            return None
        # It claims nothing: a formatter passes over the whole file, others' functions included.
        if diff := shown_diff(edit.file, Judged(edit.judged.before, after, edit.judged.symbols)):
            self._actor.written(call, diff)
        return edit.file, Judged(edit.judged.after, after, edit.judged.symbols)

    async def enter_overtaken(self, intent: WriteIntent, file: File, judged_at: int) -> Judged | None:
        """A write that came without its lock, and that a hook had changed before Weft could look."""
        workspace, journal = self._workspace, self._workspace.ledger.journal
        entries = journal.entries(file)[-2:]
        if len(entries) < 2 or entries[0].head != entries[1].head:
            return None
        latest = entries[1]
        if (
            latest.author != UNKNOWN
            or latest.version <= judged_at
            or latest.at < time.time() - _JUST_NOW_SECONDS
        ):
            return None
        before, after = (journal.content(entry.hash) for entry in entries)
        try:
            intended = intent.rewrite(before)
        except Inapplicable:
            return None
        meant = await workspace.parser.touched(file.path, decode(before), decode(intended))
        if after is None or not meant <= await workspace.parser.touched(
            file.path, decode(before), decode(after)
        ):
            return None
        self.credit(file, latest)
        return Judged(before, after, meant)

    def credit(self, file: File, *entries: Entry, inferred: bool = True) -> None:
        workspace, actor = self._workspace, self._actor
        for entry in entries:
            workspace.ledger.credit(file, entry.version, actor.key, actor.turn().number, inferred=inferred)
        workspace.resting.forget(file)
        workspace.follower.follow(file)

    def _right_after(self, edit: _Edit) -> list[Entry]:
        entries = self._workspace.ledger.journal.entries(edit.file)
        own = [at for at, entry in enumerate(entries) if entry.author == self._actor.key]
        if not own:
            return []

        def is_hooks(entry: Entry) -> bool:
            in_time = entry.at < edit.at + _HOOK_SECONDS
            return entry.author == UNKNOWN and entry.head == entries[own[-1]].head and in_time

        return list(itertools.takewhile(is_hooks, entries[own[-1] + 1 :]))
