"""A write that came after its lock had lapsed, as it does after a prompt that Weft cannot see."""

import contextlib

from weft_ls.authorship import PERSON, contains_change
from weft_ls.claims import File
from weft_ls.gate.actor import Actor
from weft_ls.gate.gatehouse import Gatehouse
from weft_ls.gate.hook_writes import HookWrites
from weft_ls.gate.staleness import Judged
from weft_ls.protocol.intents import Inapplicable, WriteIntent
from weft_ls.symbols import decode
from weft_ls.workspace.journal import Entry
from weft_ls.workspace.ledger import as_recorded
from weft_ls.workspace.overwrites import Overwrite, is_certain

# An agent reads the file a moment before it writes.
_VERSIONS_TRIED = 8


class LateWrites:
    def __init__(self, gatehouse: Gatehouse, actor: Actor, hook_writes: HookWrites) -> None:
        self._workspace = gatehouse.workspace
        self._journal = gatehouse.workspace.ledger.journal
        self._typing = gatehouse.typing
        self._actor = actor
        self._hook_writes = hook_writes

    async def enter(
        self, intent: WriteIntent, file: File, since: int, judged: Judged | None
    ) -> Judged | None:
        """With the file locked. The write is the change after the version `since` that it explains."""
        workspace = self._workspace
        await workspace.ledger.reconcile(file)
        entries = self._journal.entries(file)
        for at in reversed(range(1, len(entries))):
            entry = entries[at]
            if entry.version <= since:
                break
            if not is_certain(entry) and (made := self._made(intent, file, entries[: at + 1], judged)):
                before, after = made
                self._hook_writes.credit(file, entry, inferred=False)
                if as_recorded(file, before) != self._journal.content(entries[at - 1].hash):
                    self._crossed(file, before, after)
                symbols = await workspace.parser.touched(file.path, decode(before), decode(after))
                return Judged(before, after, symbols)
        if overtaken := await self._hook_writes.enter_overtaken(intent, file, since):
            return overtaken
        later = [entry for entry in entries if entry.version > since]
        if judged is None or not any(entry.author == PERSON for entry in later):
            return None
        meant = as_recorded(file, judged.before), as_recorded(file, judged.after)
        first = next((one for one in later if contains_change(*meant, self._journal.content(one.hash))), None)
        if first is None:
            # A save replaced it before the ledger could look.
            self._crossed(file, judged.before, judged.after)
        elif not is_certain(first):
            self._hook_writes.credit(file, first, inferred=True)
        return judged

    def _made(
        self, intent: WriteIntent, file: File, entries: list[Entry], judged: Judged | None
    ) -> tuple[bytes | None, bytes | None] | None:
        """What the agent read and wrote, if the last entry is its write."""
        after = self._journal.content(entries[-1].hash)
        if after is None:
            return None
        is_as_judged = judged is not None and as_recorded(file, judged.after) == after
        for entry in () if is_as_judged and intent.whole else reversed(entries[-_VERSIONS_TRIED - 1 : -1]):
            with contextlib.suppress(Inapplicable):
                if intent.rewrite(before := self._journal.content(entry.hash)) == after:
                    return before, after
        return (judged.before, judged.after) if judged and is_as_judged else None

    def _crossed(self, file: File, before: bytes | None, after: bytes | None) -> None:
        versions = as_recorded(file, before), as_recorded(file, after)
        self._workspace.overwrites.add(file, Overwrite(*versions, self._actor.key, self._actor.turn().number))
        self._typing.mend(file)
