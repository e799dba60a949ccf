"""Drops the live claims whose change a commit or a revert has taken away, until it comes back."""

from collections import defaultdict
from collections.abc import Collection

from weft_ls.authorship import PERSON, UNKNOWN
from weft_ls.claims import File
from weft_ls.gate.arbiter import Arbiter
from weft_ls.symbols import WHOLE_FILE, decode, overlap
from weft_ls.symbols.names import definition_of, meeting
from weft_ls.workspace import phrases
from weft_ls.workspace.ledger import as_recorded
from weft_ls.workspace.workspace import Workspace


class Lapses:
    def __init__(self, workspace: Workspace, arbiter: Arbiter) -> None:
        self.stashing: set[str] = set()
        """Holders that have stashed their own work, and will want its place back."""
        self._workspace = workspace
        self._arbiter = arbiter
        self._dropped: dict[str, dict[File, set[str]]] = defaultdict(dict)
        """By holder, for the rest of its turn."""

    async def drop_in(self, files: Collection[File]) -> None:
        """The files' resting claims are up to date."""
        claimed = {holding.file for holding in self._workspace.live.rules.state.holdings}
        for file in claimed.intersection(files):
            if self._suspects(file):
                await self._drop(file)
        for holder, dropped in self._dropped.items():
            for file in dropped.keys() & files:
                self._revive(holder, file, dropped[file])

    def end_turn(self, holder: str) -> None:
        self._dropped.pop(holder, None)

    def _revive(self, holder: str, file: File, dropped: set[str]) -> None:
        """The person popped a stash, or switched back."""
        uncommitted = self._workspace.resting.files[file].symbols.get(holder, ())
        back = meeting(dropped, uncommitted)
        dropped -= back
        latest = self._workspace.ledger.journal.latest(file)
        if not back or (latest and latest.author == holder):
            return
        back -= self._workspace.live.rules.live_in(file).get(holder, set())
        if free := {one for one in back if not self._arbiter.in_the_way(holder, file, frozenset({one}))}:
            self._arbiter.wrote(holder, file, frozenset(free))
            text = (
                f"This thread's change to {phrases.where(file, free)} is uncommitted in the work tree again."
            )
            self._arbiter.notices.tell(holder, text, again=True)

    def _suspects(self, file: File) -> list[tuple[str, str]]:
        """Live claims with no uncommitted change of their holder's behind them."""
        workspace = self._workspace
        resting = workspace.resting.files[file]
        busy = self.stashing | {one.holder for one in workspace.running.all if file in one.targets}
        if not resting.committable or workspace.locks.of(file.location).locked():
            return []
        return [
            (holding.holder, symbol)
            for holding in workspace.live.rules.holdings(file=file)
            if holding.holder not in busy and holding.symbols == holding.written
            for symbol in holding.written
            if not any(overlap(symbol, own) for own in resting.symbols.get(holding.holder, ()))
        ]

    async def _drop(self, file: File) -> None:
        workspace, checkout = self._workspace, self._workspace.trees.checkout(file)
        latest = workspace.ledger.journal.latest(file)
        if checkout is None or latest is None:
            return
        ((_, version),) = workspace.ledger.journal.versions_after(file, latest.version - 1, 1)
        head = await checkout[0].head()
        # An agent that edits a function back to how it was is still at work there.
        if version.head == head and not version.inferred and version.author not in (PERSON, UNKNOWN):
            return
        committed = as_recorded(file, await checkout[0].committed(checkout[1]))
        changed = await workspace.parser.touched(file.path, decode(committed), decode(version.content))
        is_offered = any(found.offer and found.offer.file == file for found in workspace.prompts.all())
        may_come_back = (
            is_offered or workspace.buffers.is_saving(file) or file in workspace.overwrites.waiting
        )
        if may_come_back or workspace.ledger.journal.latest(file) != latest:
            return
        gone: dict[str, set[str]] = defaultdict(set)
        for holder, symbol in self._suspects(file):
            if symbol == WHOLE_FILE:
                is_gone = committed == version.content
            else:
                is_gone = not any(overlap(definition_of(symbol), definition_of(other)) for other in changed)
            if is_gone:
                self._arbiter.release(holder, file, symbol)
                self._dropped[holder].setdefault(file, set()).add(symbol)
                gone[holder].add(symbol)
        for holder, symbols in gone.items():
            if holder != version.author:
                await self._tell_if_lost(holder, file, symbols, version.content)

    async def _tell_if_lost(self, holder: str, file: File, symbols: set[str], now: bytes | None) -> None:
        """Its agent would go on as if its lines were there. After a commit, they are."""
        journal = self._workspace.ledger.journal
        own = [entry.hash for entry in journal.entries(file) if entry.author == holder]
        left = journal.content(own[-1]) if own else now
        changed = await self._workspace.parser.touched(file.path, decode(left), decode(now))
        if lost := meeting(symbols, changed):
            self._arbiter.notices.tell(
                holder,
                f"This thread's change to {phrases.where(file, lost)} has left the work tree.",
                advice="The person may have stashed or reverted it. Do not redo it unasked; say so if it "
                "is still gone when you finish.",
                again=True,
            )
