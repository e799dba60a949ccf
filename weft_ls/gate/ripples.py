"""Clashes without a shared line: what a change does to code elsewhere.

Writes are only noted as they happen. One task then looks at them in order, and afterwards at the files whose
uses they may have disturbed.
"""

import asyncio
import logging
from collections import deque
from collections.abc import Awaitable
from dataclasses import dataclass
from pathlib import Path

from weft_ls.authorship import PERSON, UNKNOWN
from weft_ls.claims import File
from weft_ls.gate.busy_holders import BusyHolders
from weft_ls.gate.failing_runs import tell_whose_failures
from weft_ls.gate.importers import is_slow_to_search, tell_of_broken_imports
from weft_ls.gate.interface_changes import InterfaceChanges
from weft_ls.gate.notices import Notices
from weft_ls.gate.unseen_writes import Save, UnseenWrites
from weft_ls.gate.use_watch import UseWatch
from weft_ls.protocol.claims import Mark
from weft_ls.references.bodies import body_edited
from weft_ls.references.changes import Change
from weft_ls.references.checked import DATA_FORMATS, syntax_of
from weft_ls.references.dialects import dialect_of
from weft_ls.symbols import decode
from weft_ls.symbols.reading import quick_outline
from weft_ls.system import analyses
from weft_ls.system.git import GitError
from weft_ls.system.worker import WorkerDied
from weft_ls.workspace.disk import is_secret
from weft_ls.workspace.workspace import Workspace

# What is found later than this reaches the agent after its next tool call.
_PATIENCE_SECONDS = 5.0

_log = logging.getLogger(__name__)


@dataclass
class _Write:
    holder: str
    file: File
    before: bytes | None
    after: bytes | None


class Ripples:
    def __init__(self, workspace: Workspace, notices: Notices) -> None:
        self.patience_seconds = _PATIENCE_SECONDS
        self._workspace = workspace
        self._notices = notices
        self._worker = workspace.parser.worker
        self._busy = BusyHolders(workspace)
        self._changes = InterfaceChanges(workspace)
        self._uses = UseWatch(workspace, notices, self._busy, self._changes, self._worker)
        self._unseen = UnseenWrites(workspace)
        self._writes: deque[_Write] = deque()
        self._current: _Write | None = None
        self._searches: asyncio.Queue[tuple[File, list[Change]]] = asyncio.Queue()
        """For the importers of removed names, where that is too slow for an agent to wait for."""
        self._last_sound: dict[File, bytes | None] = {}
        """What each file that is now broken held before it was."""
        self._overdue: set[str] = set()
        """The holders that have waited in vain, and do not wait again until the backlog is gone."""
        self._work = asyncio.Event()
        self._progress = asyncio.Event()

    def wrote(self, holder: str, file: File, before: bytes | None, after: bytes | None) -> None:
        """Called with the file locked, so it only takes note."""
        self._busy.wrote(holder, file)
        if before != after and syntax_of(file.path) and not is_secret(file.path):
            self._unseen.seen(file)
            self._note(_Write(holder, file, before, after))

    def leaves_calm(self, file: File, before: bytes | None, after: bytes | None) -> bool:
        """Whether it stays inside one function, in a file whose uses nobody's change has disturbed."""
        dialect = dialect_of(file.path)
        if dialect is None or file in self._last_sound or self._uses.may_mark(file):
            return False
        old, new = (quick_outline(file.path, decode(content)) for content in (before, after))
        return not (old is None or new is None or body_edited(dialect, old, new) is None)

    async def command_ended(
        self, holder: str, folder: Path, command: str, output: str, *, failed: bool
    ) -> None:
        await self._logging_failure(
            tell_whose_failures(
                self._workspace, self._notices, self._busy, holder, folder, command, output, failed=failed
            )
        )

    async def caught_up(self, holder: str) -> None:
        """Returns once the holder has been told what its writes so far broke, or that is slow in coming."""
        try:
            async with asyncio.timeout(self.patience_seconds):
                while holder not in self._overdue and self._owes(holder):
                    await self._progress.wait()
        except TimeoutError:
            self._overdue.add(holder)

    def end_turn(self, holder: str) -> None:
        self._busy.end_turn(holder)
        self._uses.end_turn(holder)
        self._changes.doubt(*self._changes.files())
        self._work.set()

    def marked_files(self) -> set[File]:
        return self._uses.marked_files()

    def marks(self, file: File) -> list[Mark]:
        return self._uses.marks(file)

    async def run(self) -> None:
        """Its work in the background, until it is cancelled."""
        for file in self._changes.files():
            self._notice(file, None)
            self._uses.disturb_around(file)
        async with asyncio.TaskGroup() as tasks:
            tasks.create_task(self._unseen.follow(self._notice))
            tasks.create_task(self._work_through())
            tasks.create_task(self._search_large_trees())

    def _owes(self, holder: str) -> bool:
        if any(write and write.holder == holder for write in (self._current, *self._writes)):
            return True
        return self._uses.is_behind_on(self._busy.written_by(holder))

    def _note(self, write: _Write) -> None:
        waiting = next((other for other in reversed(self._writes) if other.file == write.file), None)
        if waiting and (waiting.holder, waiting.after) == (write.holder, write.before):
            waiting.after = write.after
        else:
            self._writes.append(write)
        self._work.set()

    def _notice(self, file: File, saved: Save | None) -> None:
        """The ledger or the claims have news of a file, which may be only what `wrote` has said."""
        is_changed = self._changes.follows(file) or file in self._last_sound
        if saved and (is_changed or self._busy.any_busy()):
            self._note(_Write(PERSON, file, *saved))
        if self._unseen.seen(file):
            self._uses.disturb(file)
            if is_changed:
                journal = self._workspace.ledger.journal
                latest = journal.latest(file)
                content = journal.content(latest.hash if latest else None)
                self._note(_Write(UNKNOWN, file, content, content))
        elif file in self._uses.marked_files():
            self._uses.disturb(file)
        self._changes.doubt(file)
        self._work.set()

    async def _work_through(self) -> None:
        while True:
            if self._writes:
                self._current = self._writes.popleft()
                await self._logging_failure(self._look_at(self._current))
                self._current = None
            elif self._uses.is_behind:
                await self._logging_failure(self._uses.look_at_next())
            elif self._changes.has_doubts:
                await self._logging_failure(self._changes.expire_next(kept=self._uses.marked_changes()))
            else:
                self._overdue.clear()
                self._work.clear()
                await self._work.wait()
            self._progress.set()
            self._progress = asyncio.Event()

    async def _look_at(self, write: _Write) -> None:
        holder, file = write.holder, write.file
        if holder != UNKNOWN and await self._is_harmless(write):
            return
        sound = self._last_sound.get(file)
        found = await self._worker.call(analyses.inspect, file.path, write.before, write.after, sound)
        if found.fault and self._busy.is_busy(holder):
            text = f"The edit left {file.path} with a syntax error at line {found.fault.line + 1}"
            advice = "Mend it next: it fails for everyone who works in this folder."
            self._notices.tell(holder, f"{text}: {found.fault.message}.", advice=advice, again=True)
        if dialect_of(file.path) is None:
            return
        if found.after is None:
            self._last_sound.setdefault(file, write.before)
            return
        self._last_sound.pop(file, None)
        known, fresh = self._changes.of(file), []
        if holder == UNKNOWN:
            self._changes.find(file, found.after)
        else:
            fresh = self._changes.enter(holder, file, found.before, found.after)
        self._uses.disturb(file, *self._uses.marked_files())
        if self._changes.of(file) != known:
            self._uses.disturb_around(file)
        removals = [change for change in fresh if change.new is None]
        if removals and self._busy.is_busy(holder):
            if await is_slow_to_search(self._workspace, file):
                self._searches.put_nowait((file, removals))
            else:
                await self._search(file, removals)

    async def _search(self, file: File, removals: list[Change]) -> None:
        await tell_of_broken_imports(self._workspace, self._notices, self._busy, self._worker, file, removals)

    async def _search_large_trees(self) -> None:
        while True:
            await self._logging_failure(self._search(*await self._searches.get()))

    async def _is_harmless(self, write: _Write) -> bool:
        """Whether the outlines that the gate has made show that syntax and interface are as they were."""
        file, parser = write.file, self._workspace.parser
        if write.after is None or syntax_of(file.path) in DATA_FORMATS or file in self._last_sound:
            return False
        after = await parser.outline(file.path, decode(write.after))
        dialect = dialect_of(file.path)
        if dialect is None:
            return after.valid
        if write.before is None and after.valid and not self._changes.around(file):
            return True
        body = body_edited(dialect, await parser.outline(file.path, decode(write.before)), after)
        if body is not None:
            self._uses.body_edited(write.holder, file, after.lines[body.start : body.stop])
        return body is not None

    async def _logging_failure(self, work: Awaitable[None]) -> None:
        """All of this is advice, so nothing that goes wrong in it may fail a tool call or end the task."""
        try:
            await work
        except (WorkerDied, GitError, OSError) as error:
            _log.warning("What a change does elsewhere could not be worked out: %s", error)
        except Exception:  # noqa: BLE001
            _log.exception("What a change does elsewhere could not be worked out")
