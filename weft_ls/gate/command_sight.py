"""Turns back a command that would replace or remove a file which holds work that its agent has not seen."""

import contextlib

from weft_ls.authorship import unified_diff
from weft_ls.claims import File
from weft_ls.gate.actor import Actor
from weft_ls.gate.staleness import shortened_diff
from weft_ls.workspace.disk import is_secret, read_disk
from weft_ls.workspace.journal import content_hash
from weft_ls.workspace.ledger import as_recorded
from weft_ls.workspace.workspace import Workspace

_DIFF_CHARACTERS = 8_000


class CommandSight:
    def __init__(self, workspace: Workspace, actor: Actor) -> None:
        self._workspace = workspace
        self._actor = actor
        self._seen: dict[File, set[str | None]] = {}
        """Each file's versions that the agent has read, or has been shown in a refusal."""

    def read(self, path: str) -> None:
        file = self._workspace.trees.locate(path)
        if file and self._workspace.ledger.journal.latest(file):
            with contextlib.suppress(OSError):
                self._saw(file, read_disk(file.location))

    async def note(self, files: list[File], first_seen: dict[File, bytes | None]) -> None:
        """Bring the ledger up to the disk, and keep what each file held when the command first came."""
        workspace = self._workspace
        for file in files:
            with contextlib.suppress(PermissionError):
                first_seen.setdefault(file, read_disk(file.location))
                if workspace.ledger.journal.latest(file):
                    async with workspace.locks.of(file.location):
                        await workspace.ledger.reconcile(file)

    def would_wipe(
        self, files: list[File], first_seen: dict[File, bytes | None], passed: frozenset[str]
    ) -> str | None:
        """The refusal shows the change, so the same command passes the next time."""
        reasons, diffs = [], []
        for file in filter(first_seen.__contains__, files):
            now, earlier = read_disk(file.location), first_seen[file]
            if now is None or content_hash(as_recorded(file, now)) in self._seen.get(file, ()):
                continue
            if now != earlier:
                reasons.append(f"{file.path} changed while your command was held")
            elif unseen := self._unseen_change(file, passed):
                author, earlier = unseen
                reasons.append(f"{self._workspace.holders.who(author)} changed {file.path} during your turn")
            else:
                continue
            diffs.append("" if is_secret(file.path) else unified_diff(file.path, earlier, now))
            self._saw(file, now)
        if not reasons:
            return None
        return (
            f"Weft turned this command back and ran none of it: {'; '.join(reasons)}, and it would wipe "
            "that. Read the file again and keep that change, unless your task is to remove it.\n\n"
            + shortened_diff("".join(diffs), _DIFF_CHARACTERS)
        ).rstrip()

    def _unseen_change(self, file: File, passed: frozenset[str]) -> tuple[str, bytes | None] | None:
        """The first author whose work of this turn is unread, and the file before it."""
        journal = self._workspace.ledger.journal
        unseen = None
        for author, before, after in journal.changes_since(
            file, self._actor.turn().began_at, self._actor.key
        ):
            if after in self._seen.get(file, ()):
                unseen = None
            elif unseen is None and author not in passed:
                unseen = author, journal.content(before)
        return unseen

    def _saw(self, file: File, content: bytes | None) -> None:
        self._seen.setdefault(file, set()).add(content_hash(as_recorded(file, content)))
