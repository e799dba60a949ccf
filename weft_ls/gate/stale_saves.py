"""Where a save and another write have replaced each other, puts both changes on disk."""

import errno
from dataclasses import dataclass, replace

from weft_ls.authorship import PERSON, UNKNOWN
from weft_ls.authorship.replaying import in_parts, replay
from weft_ls.claims import File
from weft_ls.gate.crossings import Crossings
from weft_ls.gate.notices import Notices
from weft_ls.gate.offers import Offers
from weft_ls.workspace.buffers import Buffer
from weft_ls.workspace.cards import card_of
from weft_ls.workspace.disk import is_secret
from weft_ls.workspace.ledger import as_recorded
from weft_ls.workspace.overwrites import Overwrite
from weft_ls.workspace.workspace import Workspace

_READ_AGAIN = "Read it again before you edit it, and keep the person's change."


@dataclass(frozen=True)
class _Outcome:
    content: bytes | None
    """With every change that merges, and the person's side of the rest."""
    conflicts: int
    both: bytes | None
    """With the rest as well. The same as `content` for a file that has no lines to merge."""
    is_marked: bool
    authors: list[str]


class StaleSaves:
    def __init__(self, workspace: Workspace, notices: Notices, offers: Offers) -> None:
        self._workspace = workspace
        self._notices = notices
        self._offers = offers

    async def mend(self, file: File, *, patient: bool) -> bool:
        """With the file locked. Safe to repeat, after a crash too. Returns whether any change was missing.

        While `patient`, a version that nothing explains may be a newer save that has yet to be announced.
        """
        workspace = self._workspace
        if file not in workspace.overwrites.files():
            workspace.overwrites.waiting.discard(file)
            return False
        current = as_recorded(file, await workspace.ledger.reconcile(file))
        overwrites = workspace.overwrites.of(file)
        for entry in Crossings(workspace.ledger.journal, file, overwrites).uncredited():
            workspace.ledger.credit(file, entry.version, PERSON, None)
        crossings = Crossings(workspace.ledger.journal, file, overwrites)
        outcome = await self._outcome(file, crossings)
        may_hear_more = patient or workspace.overwrites.awaits_late_write(file)
        is_early = may_hear_more and crossings.missed_the_unexplained()
        if outcome is None or (outcome.content, outcome.conflicts) == (current, 0):
            workspace.overwrites.waiting.discard(file)
            if not is_early and workspace.overwrites.of(file) == overwrites:
                workspace.overwrites.drop(file, len(overwrites))
            return False
        if not is_early and await self._put_together(file, current, outcome, crossings):
            workspace.overwrites.waiting.discard(file)
            workspace.overwrites.drop(file, len(overwrites))
        else:
            workspace.overwrites.waiting.add(file)
        return True

    async def caught_up(self, buffer: Buffer) -> tuple[bytes, bytes] | None:
        """With the file locked: the file, and the buffer with all that it lacks, if that is clean."""
        workspace, file = self._workspace, buffer.file
        if is_secret(file.path) or not (buffer.was_clean and workspace.buffers.lags(buffer)):
            return None
        current, text = await workspace.ledger.reconcile(file), buffer.as_saved()
        if not (current and text):
            return None
        overwrites = [*workspace.overwrites.of(file), Overwrite(buffer.base, text)]
        outcome = await self._outcome(file, Crossings(workspace.ledger.journal, file, overwrites))
        return (current, outcome.content) if outcome and outcome.content and not outcome.conflicts else None

    async def _outcome(self, file: File, crossings: Crossings) -> _Outcome | None:
        _, history = await self._workspace.ledger.history(file)
        start, steps, authors = crossings.plan(history)
        if not steps:
            return None
        if is_secret(file.path):
            # Only a save's text is kept, so even one that changed nothing cannot give way.
            steps = [replace(step, merges=not step.wins) for step in steps]
        content, conflicts = replay(start, steps, None)
        both, marked = content, 0
        if conflicts and not is_secret(file.path):
            both, marked = replay(start, steps, ("your save", self._who(authors)))
        return _Outcome(content, conflicts, both, bool(marked), authors)

    async def _put_together(
        self, file: File, current: bytes | None, outcome: _Outcome, crossings: Crossings
    ) -> bool:
        """False if it has to wait."""
        workspace, who = self._workspace, self._who(outcome.authors)
        cards = [card for card in map(card_of, outcome.authors) if card and workspace.cards.find(card)]
        has_rest = outcome.both != outcome.content
        # With no card to ask on, the file is the one place where both sides can be seen.
        marks = has_rest and outcome.is_marked and not cards
        content = outcome.both if marks else outcome.content
        if content != current and workspace.buffers.unsaved(file):
            return False
        in_full = workspace.overwrites.in_full(file, content)
        if content != current and in_full is None:
            self._tell_of_lost_save(file, outcome.authors)
            return True
        if has_rest and cards:
            # Before the write, after which nothing else would know of those lines.
            await self._offer(cards[-1], file, outcome)
        if (
            in_full is not None
            and content != current
            and not await self._write(file, current, in_full, crossings)
        ):
            return False
        if not outcome.conflicts:
            text, advice = f"Merged your save of {file.path} with lines by {who}.", _READ_AGAIN
        elif marks:
            text = f"Resolve the conflict markers in {file.path}: you and {who} changed the same lines."
            advice = "Both versions now stand between conflict markers. Leave those to the person."
        elif has_rest and cards:
            text = f"Answer #{cards[-1]}: your save of {file.path} left out lines by {who}."
            advice = "It removed some of yours, and the person is asked whether to merge them back."
        elif set(outcome.authors) <= {PERSON, UNKNOWN}:
            text, advice = f"Your save of {file.path} replaced {who}, which your editor had not loaded.", ""
        else:
            text = f"Your save of {file.path} replaced a change by {who}, who is asked to redo it."
            advice = "It removed your lines. Read it, and redo them."
        workspace.buffers.tell(file, text)
        note = "was merged with" if not outcome.conflicts else "conflicts with"
        note = f"The person's save of {file.path} {note} a change by {who} that their editor had not loaded."
        for author in outcome.authors:
            is_left_to_it = bool(outcome.conflicts) and not (marks or (has_rest and cards))
            self._notices.tell(author, note, advice=advice, lasting=is_left_to_it, again=True)
        return True

    def _tell_of_lost_save(self, file: File, authors: list[str]) -> None:
        """A secret file's, whose text was in the memory of the last host."""
        text = f"A write by {self._who(authors)} replaced the person's save of {file.path}."
        for author in authors:
            advice = "Weft could not put it back. Tell the person, whose editor may still have it."
            self._notices.tell(author, text, advice=advice, lasting=True, again=True)

    async def _offer(self, card: int, file: File, outcome: _Outcome) -> None:
        who = self._who(outcome.authors)
        text = f"A save from an editor that had an older {file.path} removed lines by {who}. Merge them back?"
        if outcome.is_marked:
            text += " Where you changed the same lines, both versions go between conflict markers."
        await self._offers.make(
            card, text, file, without=outcome.content, restored=outcome.both, author=PERSON
        )

    async def _write(self, file: File, current: bytes | None, content: bytes, crossings: Crossings) -> bool:
        workspace = self._workspace
        if workspace.buffers.unsaved(file):
            return False
        parts = in_parts(current, content, () if is_secret(file.path) else crossings.changes_by_others())
        try:
            await workspace.ledger.write(file, *parts, merges_save=True)
        except OSError as error:
            if error.errno != errno.EAGAIN and file not in workspace.overwrites.waiting:
                text = f"{file.path} cannot be written: {error.strerror}. Mend that and save it again."
                workspace.buffers.tell(file, f"{text} Until then it lacks a change, which Weft keeps.")
            return False
        return True

    def _who(self, authors: list[str]) -> str:
        agents = [author for author in authors if author not in (PERSON, UNKNOWN)]
        return self._workspace.holders.who(*agents) if agents else "another save of yours"
