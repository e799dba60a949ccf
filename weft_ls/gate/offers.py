"""Offers to put back lines that a save or a command removed."""

import functools
from collections.abc import Collection

from weft_ls.authorship import PERSON, Version, unified_diff
from weft_ls.authorship.replaying import merge_versions
from weft_ls.claims import File
from weft_ls.gate.notices import Notices
from weft_ls.gate.staleness import shortened_diff
from weft_ls.protocol.cards import Choice
from weft_ls.protocol.errors import Refused
from weft_ls.symbols import decode
from weft_ls.workspace.cards import holder_key
from weft_ls.workspace.disk import is_secret
from weft_ls.workspace.prompts import Offer, OpenPrompt
from weft_ls.workspace.workspace import Workspace

RESTORE = Choice(id="allow", title="Restore them")
MERGE_BACK = Choice(id="allow", title="Merge them back")
LEAVE = Choice(id="deny", title="Leave them out")


class Offers:
    def __init__(self, workspace: Workspace, notices: Notices) -> None:
        self._workspace = workspace
        self._notices = notices

    async def make(
        self,
        card: int,
        text: str,
        file: File,
        *,
        without: bytes | None,
        restored: bytes | None,
        author: str,
        turn: int | None = None,
    ) -> None:
        """Ask on this card. `without` is the file as it was left, `restored` the same with the lines back."""
        workspace = self._workspace
        if is_secret(file.path) or without == restored:
            return
        symbols = await workspace.parser.touched(file.path, decode(without), decode(restored))
        if workspace.cards.find(card) is None:
            return
        with workspace.store.transaction():
            keep = functools.partial(workspace.ledger.journal.keep, file)
            offer = Offer(
                file=file,
                without=keep(without),
                restored=keep(restored),
                author=author,
                turn=turn,
                symbols=symbols,
            )
            if any(found.offer == offer for found in workspace.prompts.of(card)):
                return
            workspace.prompts.open(
                card,
                blocking=False,
                offer=offer,
                kind="permission",
                text=text,
                diff=shortened_diff(unified_diff(file.path, without, restored)),
                choices=[MERGE_BACK if author == PERSON else RESTORE, LEAVE],
            )
            workspace.events.publish("file", str(file.location))

    async def answer(self, found: OpenPrompt, offer: Offer, choice: Choice) -> None:
        workspace, file = self._workspace, offer.file
        async with workspace.locks.of(file.location):
            workspace.prompts.get(found.prompt.id)
            outcome = choice.title
            if choice.id != LEAVE.id:
                outcome += await self._restore(found.card, offer)
            with workspace.store.transaction():
                workspace.prompts.close(found.prompt.id, outcome)
                workspace.events.publish("file", str(file.location))

    def withdraw_needless(self, files: Collection[File]) -> None:
        """The agent redid its lines, or the person put them back by hand."""
        workspace, journal = self._workspace, self._workspace.ledger.journal
        for found in workspace.prompts.all():
            offer = found.offer
            if offer is None or offer.file not in files or workspace.locks.of(offer.file.location).locked():
                continue
            latest = journal.latest(offer.file)
            hashes = offer.without, latest.hash if latest else None, offer.restored
            without, current, restored = map(journal.content, hashes)
            if merge_versions(without, current, restored, None) == (current, 0):
                with workspace.store.transaction():
                    workspace.prompts.close(found.prompt.id, "The lines are back")
                    workspace.events.publish("file", str(offer.file.location))

    async def _restore(self, card: int, offer: Offer) -> str:
        workspace, file = self._workspace, offer.file
        current = await workspace.ledger.reconcile(file)
        if workspace.buffers.unsaved(file):
            raise Refused(f"{file.path} has unsaved text in an editor. Save it, then answer again.")
        without, restored = map(workspace.ledger.journal.content, (offer.without, offer.restored))
        merged = merge_versions(without, current, restored, ("now", f"#{card}"))
        if merged is None:
            raise Refused(
                f"{file.path} has changed again and has no lines to merge. Ask the card to redo it."
            )
        try:
            await workspace.ledger.write(file, Version(merged.content, offer.author, offer.turn))
        except OSError as error:
            raise Refused(f"{file.path} cannot be written: {error.strerror}.") from error
        workspace.follower.follow(file)
        self._notices.tell(holder_key(card), f"The lines that were lost from {file.path} are back.")
        marked = (merged.content or b"").count(b"<<<<<<< ") > (current or b"").count(b"<<<<<<< ")
        return f", between conflict markers in {file.path}" if marked else ""
