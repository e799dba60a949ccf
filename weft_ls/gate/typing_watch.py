"""Follows the person's typing and saves: enters saves, notices stale ones, and finds typing inside claims."""

import asyncio
import logging
from collections.abc import Awaitable

from weft_ls.authorship import PERSON, Version
from weft_ls.claims import File
from weft_ls.gate.notices import Notices
from weft_ls.gate.offers import Offers
from weft_ls.gate.stale_saves import StaleSaves
from weft_ls.protocol.errors import Refused
from weft_ls.symbols import decode
from weft_ls.system.background import Background
from weft_ls.system.git import GitError
from weft_ls.workspace import phrases
from weft_ls.workspace.buffers import Buffer, Save
from weft_ls.workspace.workspace import Workspace

# Keystrokes that come within this time share one parse.
_PAUSE_SECONDS = 0.05
_SAVE_SECONDS = 10.0
# An editor has announced a save by then.
_ANNOUNCEMENT_SECONDS = 0.5

_log = logging.getLogger(__name__)


class TypingWatch:
    def __init__(self, workspace: Workspace, notices: Notices, offers: Offers) -> None:
        self._workspace = workspace
        self._notices = notices
        self.mending = Background()
        self._retrying = Background()
        self.stale_saves = StaleSaves(workspace, notices, offers)
        self.typed: dict[File, frozenset[str]] = {}
        """The symbols that hold unsaved text, in files that had live claims as it was typed."""
        self.stirred = asyncio.Event()
        """Set, and replaced, whenever a held call may be free to go."""

    def wake(self) -> None:
        self.stirred.set()
        self.stirred = asyncio.Event()

    async def run(self) -> None:
        buffers = self._workspace.buffers
        for file in self._workspace.overwrites.files():
            self.mend(file)
        try:
            while True:
                files, saves = await buffers.next_changes()
                # Each waits for its file's lock by itself, and ahead of the calls that are woken below.
                for save in saves:
                    self.mending.start(_logged(self._saved(save)))
                for file in (files & self._workspace.overwrites.waiting) - {save.file for save in saves}:
                    if not buffers.unsaved(file):
                        self.mend(file)
                for file in files:
                    await _logged(self._find_typing(file))
                self.wake()
                await asyncio.sleep(_PAUSE_SECONDS)
        finally:
            await self.mending.cancel()
            await self._retrying.cancel()

    def mend(self, file: File) -> None:
        """Soon, put back whatever a save and a write have taken from each other."""
        self.mending.start(_logged(self._mend(file)))

    async def save(self, file: File) -> None:
        """Returns once the file has no unsaved text."""
        unsaved = self._workspace.buffers.unsaved(file)
        if len({buffer.fingerprint for buffer in unsaved}) > 1:
            raise Refused(f"Two editors hold different unsaved text for {file.path}. Save it in one of them.")
        if not unsaved:
            return
        if unsaved[0].editor.save is None:
            await self._write_for(unsaved[0])
            return
        unsaved[0].editor.save(file.location)
        try:
            async with asyncio.timeout(_SAVE_SECONDS):
                while self._workspace.buffers.unsaved(file):
                    await self.stirred.wait()
        except TimeoutError:
            raise Refused(f"The editor has not saved {file.path}. Save it there.") from None

    async def _write_for(self, buffer: Buffer) -> None:
        """LSP has no way to ask an editor to save."""
        workspace, file = self._workspace, buffer.file
        async with workspace.locks.of(file.location):
            try:
                await workspace.ledger.reconcile(file)
                if buffer not in workspace.buffers.unsaved(file):
                    return
                if (content := buffer.as_saved()) is None:
                    raise Refused(f"{file.path} is not UTF-8, so only its editor can save it.")
                await workspace.ledger.write(file, Version(content, PERSON))
                buffer.owes_announcement = False
            except OSError as error:
                raise Refused(f"{file.path} cannot be written: {error.strerror}.") from error

    async def _mend(self, file: File, save: Save | None = None, *, patient: bool = True) -> bool:
        workspace = self._workspace
        try:
            async with workspace.locks.of(file.location):
                if save:
                    await workspace.ledger.enter_save(save)
                was_missing = await self.stale_saves.mend(file, patient=patient)
            if patient and file in workspace.overwrites.files():
                self._retrying.start(_logged(self._mend_again(file)))
            return was_missing
        finally:
            workspace.resting.forget(file)
            workspace.follower.follow(file)

    async def _mend_again(self, file: File) -> None:
        await asyncio.sleep(_ANNOUNCEMENT_SECONDS)
        if file in self._workspace.overwrites.files():
            await self._mend(file, patient=False)

    async def _saved(self, save: Save) -> None:
        workspace, file = self._workspace, save.file
        try:
            is_stale = await self._mend(file, save)
        finally:
            # Only now, since this keeps the claims on the lost lines alive.
            workspace.buffers.followed_up(save)
        if not is_stale and workspace.live.rules.live_in(file):
            symbols = await workspace.parser.touched(file.path, decode(save.previous), decode(save.content))
            for holder, met in workspace.live.rules.rivals(PERSON, file, symbols).items():
                text = f"The person saved a change to {phrases.where(file, met)}."
                self._notices.tell(
                    holder, text, advice="Read it again before you edit it, and keep that change."
                )

    async def _find_typing(self, file: File) -> None:
        workspace = self._workspace
        symbols: frozenset[str] = frozenset()
        for buffer in workspace.buffers.unsaved(file) if workspace.live.rules.live_in(file) else []:
            symbols |= await workspace.parser.touched(file.path, buffer.base_text, buffer.text)
        if symbols != self.typed.pop(file, frozenset()):
            workspace.events.publish("file", str(file.location))
        if symbols:
            self.typed[file] = symbols


async def _logged(work: Awaitable[object]) -> None:
    try:
        await work
    except (GitError, OSError) as error:
        _log.warning("An editor's change could not be followed: %s", error)
    except Exception:  # noqa: BLE001 - later saves must still be entered
        _log.exception("An editor's change could not be followed")
