"""The ledger: every version of each file that an agent went for or the person saved, with its author.

Whoever enters a version holds the file's lock.
"""

import asyncio
import contextlib
import errno
import stat
import time
from collections import OrderedDict
from dataclasses import replace

from weft_ls.authorship import PERSON, UNKNOWN, History, Version, contains_change
from weft_ls.claims import File
from weft_ls.system.links import link_target
from weft_ls.system.store import Store
from weft_ls.workspace.buffers import Buffers, Save
from weft_ls.workspace.disk import is_secret, read_disk, read_entry
from weft_ls.workspace.events import Events
from weft_ls.workspace.journal import Dated, Journal, content_hash, is_executable
from weft_ls.workspace.running import RunningCommands
from weft_ls.workspace.saving import discard_agents_drafts, discard_draft
from weft_ls.workspace.saving import save as save_file
from weft_ls.workspace.trees import Trees

_CACHED_HISTORIES = 64
_VERSIONS_PER_STEP = 8
_CLOCK_TICK_SECONDS = 0.01


def as_recorded(file: File, content: bytes | None) -> bytes | None:
    """A secret file is recorded by its hash alone."""
    if content is None or not is_secret(file.path):
        return content
    return f"sha256:{content_hash(content)}\n".encode()


class Ledger:
    def __init__(
        self, store: Store, events: Events, trees: Trees, buffers: Buffers, running: RunningCommands
    ) -> None:
        self._buffers = buffers
        self._running = running
        self.journal = Journal(store)
        self._store = store
        self._events = events
        self._trees = trees
        self._histories: OrderedDict[File, tuple[int, History]] = OrderedDict()
        self._credits = 0
        """Counts the corrections to journals, each of which outdates a fold that is under way."""

    async def reconcile(self, file: File) -> bytes | None:
        """The file's bytes on disk. A difference is entered as a save, a command's, or unknown."""
        head = await self._head(file)
        content = read_entry(file)
        if save := self._buffers.save_behind(file, content):
            self._enter_save(save, head)
        elif (latest := self.journal.latest(file)) and (candidate := self._running.author_of(file)):
            version = Version(content, *candidate, inferred=True, head=head)
            if self._enter(file, version):
                self._running.entered(file, self.journal.content(latest.hash), version)
        else:
            self._enter(file, Version(content, UNKNOWN, head=head))
        return content

    async def begin(self, file: File, content: bytes | None) -> None:
        """Say what a file held before a change that is already on disk, unless the ledger knows the file."""
        self._begin(file, content, await self._head(file))

    async def enter_disk(self, file: File, author: str, turn: int | None) -> None:
        """Weft has had git change the file, so no command that happens to run is to be credited."""
        head = await self._head(file)
        self._enter(file, Version(read_entry(file), author, turn, head=head))

    def forget(self, file: File) -> None:
        self.journal.forget(file)
        self._histories.pop(file, None)

    async def enter_save(self, save: Save) -> None:
        """A save that the disk has since moved on from is left as the ledger found it."""
        head = await self._head(save.file)
        if read_disk(save.file.location) == save.content:
            self._enter_save(save, head)

    async def write(
        self, file: File, *versions: Version, mode: int | None = None, merges_save: bool = False
    ) -> None:
        """Weft's own write, of the last version. The others say who wrote which part. Reconcile first.

        A save is merged anew from the journal after a crash, so there no part goes in before it is on disk.
        """
        head = await self._head(file)
        *parts, last = (replace(version, head=head) for version in versions)
        # No lock holds back an editor or a command.
        found = read_entry(file)
        is_unchanged = not self._differs(file, found)
        with self._store.transaction():
            # An intent has one author, who would be given the others' parts if the host died.
            for part in parts if is_unchanged and not merges_save else ():
                self._append(file, part, mode or _mode_and_time(file)[0], time.time())
            if last.content is not None:
                author, turn = (PERSON, None) if parts and merges_save else (last.author, last.turn)
                self.intend(file, last.content, author, turn)
        try:
            if not is_unchanged or read_entry(file) != found:
                raise OSError(errno.EAGAIN, "it changed just now")
            save_file(file.location, last.content, mode)
        except OSError:
            self.journal.drop_intent(file)
            raise
        with self._store.transaction():
            for version in (*parts, last) if merges_save else (last,):
                self._enter(file, version)
            self.journal.drop_intent(file)

    def is_up_to_date(self, file: File) -> bool:
        return not self._differs(file, read_entry(file))

    def rewrite(self, file: File, versions: list[Dated]) -> None:
        """Tell the file's past anew, more briefly or with other authors. It must end as it did."""
        with self._store.transaction():
            self.journal.replace(file, versions)
            self._events.publish("file", str(file.location))
        self._histories.pop(file, None)
        self._credits += 1

    def intend(self, file: File, content: bytes | None, author: str, turn: int | None) -> None:
        """Stored before the agent acts, so that its write is credited even if the host dies."""
        with self._store.transaction():
            self.journal.intend(file, as_recorded(file, content), author, turn)
        self._buffers.expect(file, content)

    async def settle(
        self, file: File, intended: bytes | None, author: str, turn: int, *, succeeded: bool
    ) -> bool:
        """Enter what a tool call did, and return whether it wrote."""
        head = await self._head(file)
        content = read_disk(file.location)
        wrote = content == intended or (succeeded and self._differs(file, content))
        if not wrote:
            discard_agents_drafts(file.location)
        # The durable intent already covers a power cut.
        with self._store.transaction(durable=False):
            if wrote:
                self._enter(file, Version(intended, author, turn, head=head))
            if content != intended:
                self._enter(file, Version(content, UNKNOWN, head=head))
            self.journal.drop_intent(file)
        return wrote

    def credit(
        self, file: File, version: int, author: str, turn: int | None, *, inferred: bool = False
    ) -> None:
        """Correct a version's author, which became known only after it was entered."""
        with self._store.transaction(durable=False):
            self.journal.credit(version, author, turn, inferred=inferred)
            self._events.publish("file", str(file.location))
        self._histories.pop(file, None)
        self._credits += 1

    async def settle_cut_off(self) -> None:
        """Credit the writes that were under way when the last host died."""
        for file, intended, author, turn in self.journal.intents():
            head = await self._head(file)
            discard_draft(file.location)
            discard_agents_drafts(file.location)
            content, latest = read_entry(file), self.journal.latest(file)
            with self._store.transaction():
                if content_hash(as_recorded(file, content)) == intended:
                    self._enter(file, Version(content, author, turn, head=head))
                elif latest and not is_secret(file.path):
                    # The person may have saved on top of it while no host ran.
                    before, after = map(self.journal.content, (latest.hash, intended))
                    if contains_change(before, after, content):
                        self._enter(file, Version(after, author, turn, head=head))
                self.journal.drop_intent(file)

    async def history(self, file: File) -> tuple[int, History]:
        """The fold of the file's versions, and the id of the last one."""
        last, history = self._histories.get(file, (0, History()))
        credits = self._credits
        while versions := self.journal.versions_after(file, last, _VERSIONS_PER_STEP):
            for _, version in versions:
                history = history.then(version)
            last = versions[-1][0]
            if len(versions) == _VERSIONS_PER_STEP:
                await asyncio.sleep(0)
        if credits != self._credits:
            return await self.history(file)
        self._histories[file] = last, history
        self._histories.move_to_end(file)
        if len(self._histories) > _CACHED_HISTORIES:
            self._histories.popitem(last=False)
        return last, history

    def _begin(self, file: File, content: bytes | None, head: str | None) -> None:
        if self.journal.latest(file) is None:
            self._enter(file, Version(content, UNKNOWN, head=head))

    def _enter_save(self, save: Save, head: str | None) -> None:
        # What it replaced is not the person's doing, and the ledger may not have seen that.
        is_new = not save.follows_save and self._differs(save.file, save.content)
        if is_new or self.journal.latest(save.file) is None:
            self._enter(save.file, Version(save.previous, UNKNOWN, head=head), save.noticed_at)
        if self._enter(save.file, Version(save.content, PERSON, head=head), save.noticed_at):
            return
        # The watcher was quicker than the editor's word.
        latest = self.journal.latest(save.file)
        if latest and (latest.author == UNKNOWN or latest.inferred):
            self.credit(save.file, latest.version, PERSON, None)

    def _enter(self, file: File, version: Version, by: float | None = None) -> bool:
        """Returns whether the version is new. `by` is a time at which it is known to have been there."""
        mode, changed_at = _mode_and_time(file)
        # A change may be noticed long after it was made.
        return self._append(file, version, mode, min(by or time.time(), changed_at))

    def _append(self, file: File, version: Version, mode: int | None, at: float) -> bool:
        mode = None if version.content is None or link_target(version.content) else mode
        latest = self.journal.latest(file)
        if latest and latest.executable == is_executable(mode) and not self._differs(file, version.content):
            return False
        with self._store.transaction(durable=False):
            recorded = replace(version, content=as_recorded(file, version.content))
            self.journal.append(file, recorded, mode, at)
            self._events.publish("file", str(file.location))
        self._buffers.notice(file)
        return True

    def _differs(self, file: File, content: bytes | None) -> bool:
        latest = self.journal.latest(file)
        return latest is None or latest.hash != content_hash(as_recorded(file, content))

    async def _head(self, file: File) -> str | None:
        checkout = self._trees.checkout(file)
        return await checkout[0].head() if checkout else None


def _mode_and_time(file: File) -> tuple[int | None, float]:
    with contextlib.suppress(FileNotFoundError, NotADirectoryError):
        status = file.location.lstat()
        return stat.S_IMODE(status.st_mode), status.st_ctime + _CLOCK_TICK_SECONDS
    return None, time.time()
