"""Follows the person's typing and saves: enters saves, notices stale ones, and finds typing inside claims."""

import asyncio
import logging

from weft_ls.authorship import PERSON, Version
from weft_ls.claims import File
from weft_ls.gate.notices import Notices
from weft_ls.gate.offers import Offers
from weft_ls.gate.stale_saves import offer_to_merge
from weft_ls.protocol.errors import Refused
from weft_ls.symbols import decode
from weft_ls.system.git import GitError
from weft_ls.workspace import phrases
from weft_ls.workspace.buffers import Buffer, Save
from weft_ls.workspace.resting import with_endings_of
from weft_ls.workspace.workspace import Workspace

# Keystrokes that come within this time share one parse.
_PAUSE_SECONDS = 0.05
_SAVE_SECONDS = 10.0
_BYTE_ORDER_MARK = "\ufeff"

_log = logging.getLogger(__name__)


class TypingWatch:
    def __init__(self, workspace: Workspace, notices: Notices, offers: Offers) -> None:
        self._workspace = workspace
        self._notices = notices
        self._offers = offers
        self.typed: dict[File, frozenset[str]] = {}
        """The symbols that hold unsaved text, in files that had live claims as it was typed."""
        self.stirred = asyncio.Event()
        """Set, and replaced, whenever a held call may be free to go."""

    def wake(self) -> None:
        self.stirred.set()
        self.stirred = asyncio.Event()

    async def run(self) -> None:
        while True:
            files, saves = await self._workspace.buffers.next_changes()
            for work in (*map(self._saved, saves), *map(self._find_typing, files)):
                try:
                    await work
                except (GitError, OSError) as error:
                    _log.warning("An editor's change could not be followed: %s", error)
                except Exception:  # noqa: BLE001 - later saves must still be entered
                    _log.exception("An editor's change could not be followed")
            self.wake()
            await asyncio.sleep(_PAUSE_SECONDS)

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
                on_disk = await workspace.ledger.reconcile(file) or b""
                if buffer not in workspace.buffers.unsaved(file):
                    return
                mark = _BYTE_ORDER_MARK if on_disk.decode().startswith(_BYTE_ORDER_MARK) else ""
                content = (mark + buffer.text.removeprefix(_BYTE_ORDER_MARK)).encode()
                ended = with_endings_of(on_disk, content) if b"\n" in on_disk else content
                await workspace.ledger.write(file, Version(ended, PERSON))
                buffer.owes_announcement = False
            except UnicodeError:
                raise Refused(f"{file.path} is not UTF-8, so only its editor can save it.") from None
            except OSError as error:
                raise Refused(f"{file.path} cannot be written: {error.strerror}.") from error

    async def _saved(self, save: Save) -> None:
        workspace, file = self._workspace, save.file
        try:
            async with workspace.locks.of(file.location):
                await workspace.ledger.enter_save(save)
            workspace.resting.forget(file)
            is_stale = await offer_to_merge(workspace, self._notices, self._offers, save)
        finally:
            # Only now, since an offer keeps the claims on the lost lines alive.
            workspace.buffers.followed_up(save)
            workspace.follower.follow(file)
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
