"""Writes a board to a file, as it stands at one moment."""

import contextlib
import os
import sqlite3
import tempfile
from pathlib import Path

from weft_ls.board.prose import counted
from weft_ls.protocol.errors import Refused
from weft_ls.protocol.transfer import Transferred
from weft_ls.system import schema
from weft_ls.system.masking import Masker
from weft_ls.system.store import Store
from weft_ls.system.store_faults import fault_behind, reading
from weft_ls.transfer import board_file
from weft_ls.transfer.disarming import disarm
from weft_ls.transfer.drafts import draft_beside, keep_whole_journals

_COUNTED = (
    ("cards", "cards WHERE lane >= 0", "card"),
    ("items", "items", "thread item"),
    ("files", "files", "file history"),
    ("plans", "plans", "plan"),
    ("facts", "known_facts", "fact"),
    ("pads", "pads", "scratchpad"),
    ("schedules", "schedules", "schedule"),
    ("webhooks", "webhooks", "webhook"),
)
"""Each field of the result, its rows, and the word for one."""


def export_board(store: Path, root: Path, masker: Masker, file: Path) -> Transferred:
    """It blocks, and has connections of its own, so it is for a thread."""
    with draft_beside(store) as path:
        try:
            with reading(store) as source:
                source.execute("VACUUM INTO ?", [str(path)])
        except sqlite3.Error as error:
            raise fault_behind(error, store) or error from None
        with contextlib.closing(Store(path, schema.REPOSITORY)) as draft, draft.transaction():
            draft.masker = masker
            notes = _worktree_notes(draft)
            try:
                disarm(draft, str(root), root)
            except ValueError as error:
                raise Refused(f"The board cannot be exported: {error}. Run `weft repair`.") from error
            for _ in draft.mask_anew() if masker else ():
                pass
            notes += [
                f"Who wrote what in {name} is left out, as a version of it holds a secret or cannot be read."
                for name in keep_whole_journals(draft, lambda content: not _holds_secret(masker, content))
            ]
            draft.write("DELETE FROM events")
            _write(draft, root, file)
            return tally_of(draft, file, notes)


def tally_of(draft: Store, file: Path, notes: list[str]) -> Transferred:
    counts = {name: int(draft.value(f"SELECT count(*) FROM {rows}")) for name, rows, _ in _COUNTED}
    words = [counted(counts[name], noun) for name, _, noun in _COUNTED if counts[name]]
    return Transferred(path=str(file), contents=", ".join(words) or "an empty board", notes=notes, **counts)


def _worktree_notes(draft: Store) -> list[str]:
    return [
        f"The worktree of #{card} is not in the file. Commit its work, and take the branch {branch} along."
        for card, branch in draft.rows(
            "SELECT card, json_extract(record, '$.branch') FROM worktrees "
            "WHERE card NOTNULL AND json_extract(record, '$.state') IN ('ready', 'switched') ORDER BY card"
        )
    ]


def _holds_secret(masker: Masker, content: bytes) -> bool:
    return bool(masker and masker.spans(content.decode(errors="replace")))


def _write(draft: Store, root: Path, file: Path) -> None:
    """The file appears whole or not at all, and only its owner may read it."""
    try:
        with tempfile.TemporaryDirectory(prefix=".weft-", dir=file.parent) as folder:
            unfinished = Path(folder, "board")
            unfinished.touch(0o600)
            with unfinished.open("wb") as stream:
                board_file.write(draft, str(root), stream)
                stream.flush()
                os.fsync(stream.fileno())
            unfinished.replace(file)
    except OSError as error:
        raise Refused(f"Cannot write {file}: {error.strerror}. Nothing was exported.") from error
