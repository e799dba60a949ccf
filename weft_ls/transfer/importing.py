"""Brings an exported board into a repository that has none, in one transaction."""

import asyncio
import contextlib
import sqlite3
from pathlib import Path

from pydantic import ValidationError

from weft_ls.claims import File
from weft_ls.protocol.errors import Misuse, Refused
from weft_ls.protocol.transfer import Transferred
from weft_ls.system import schema
from weft_ls.system.masking import Masker
from weft_ls.system.store import Store
from weft_ls.transfer import board_file
from weft_ls.transfer.board_file import DamagedFile
from weft_ls.transfer.disarming import CARRIED, disarm
from weft_ls.transfer.drafts import columns_of, draft_beside, keep_whole_journals, unsound_rows
from weft_ls.transfer.exporting import tally_of
from weft_ls.workspace.workspace import Workspace
from weft_ls.workspace.worktrees import WorktreeRecord

_IN_THE_WAY = {
    "cards": "cards (archived ones and the copilot count)",
    "plans": "plans",
    "known_facts": "facts",
    "pads": "scratchpads",
    "schedules": "schedules",
    "webhooks": "webhooks",
}
_KEEP_OWN = ("contents", "outsiders", "conversations", "arrivals", "facts")
"""Where both boards have a row with the same key, this one's stays."""


async def import_board(workspace: Workspace, file: Path) -> Transferred:
    store, root = workspace.store, workspace.trees.repository.root
    _require_empty(store)
    with draft_beside(store.path) as draft:
        sandbox = workspace.settings.current.sandbox
        result = await asyncio.to_thread(_prepare, file, draft, root, store.masker, sandbox)
        store.rows("ATTACH ? AS draft", str(draft))
        try:
            with store.transaction():
                _require_empty(store)
                files = _take_over(workspace)
        finally:
            store.rows("DETACH draft")
    for each in files:
        workspace.resting.forget(each)
        workspace.follower.follow(each)
    await workspace.follower.catch_up(files)
    return result


def _require_empty(store: Store) -> None:
    if present := [
        name for table, name in _IN_THE_WAY.items() if store.value(f"SELECT 1 FROM {table} LIMIT 1")
    ]:
        raise Refused(
            f"This board already has {', '.join(present)}, so nothing was imported. "
            "Import into a clone that has no board yet."
        )


def _prepare(file: Path, path: Path, root: Path, masker: Masker, sandbox: bool) -> Transferred:
    try:
        old_root = board_file.read(file, path)
    except PermissionError as error:
        raise Refused(f"Cannot read {file}: {error.strerror}. Nothing was imported.") from error
    with contextlib.closing(Store(path, schema.REPOSITORY)) as draft, draft.transaction():
        draft.masker = masker
        try:
            for table, _ in unsound_rows(draft):
                raise ValueError(f"a row of its {table} cannot be read")
            if broken := keep_whole_journals(draft):
                raise ValueError(f"a version of {broken[0]} in its ledger cannot be read")
            disarm(draft, old_root, root)
            for _ in draft.mask_anew() if masker else ():
                pass
        except (ValidationError, Misuse, TypeError, KeyError, sqlite3.Error) as error:
            raise DamagedFile(file, "one of its rows cannot be read") from error
        except ValueError as error:
            raise DamagedFile(file, str(error)) from error
        if sandbox:
            draft.write("UPDATE cards SET record = json_set(record, '$.sandbox', json('true'))")
        return tally_of(draft, file, _notes(draft))


def _notes(draft: Store) -> list[str]:
    notes = {
        "cards": "No card runs until you start it, and those in auto or yolo mode are now in edits.",
        "schedules WHERE next NOTNULL": "The schedules are paused: `weft schedule list`, then `resume`.",
        "webhooks": "The webhooks are off and have no tokens: `weft webhook rotate`, then `on`.",
    }
    return [note for rows, note in notes.items() if draft.value(f"SELECT 1 FROM {rows} LIMIT 1")]


def _take_over(workspace: Workspace) -> list[File]:
    """Returns the files whose journals came in."""
    store = workspace.store
    last_card = store.value("SELECT seq FROM draft.sqlite_sequence WHERE name = 'cards'") or 0
    files = [File(*row) for row in store.rows("SELECT tree, path FROM draft.files")]
    _make_way(workspace, files, last_card)
    first_file = store.value("SELECT coalesce(max(id), 0) FROM main.files")
    first_batch = store.value("SELECT coalesce(max(batch), 0) FROM main.undos")
    renumbered = {
        "files": {"id": f"id + {first_file}"},
        "versions": {"id": "NULL", "file": f"file + {first_file}"},
        "undos": {"id": "NULL", "file": f"file + {first_file}", "batch": f"batch + {first_batch}"},
        "inbox": {"id": "NULL"},
    }
    for table in CARRIED:
        if table == "worktrees":
            for stored in store.values("SELECT record FROM draft.worktrees"):
                workspace.worktrees.add(WorktreeRecord.model_validate_json(stored))
            continue
        values = ", ".join(renumbered.get(table, {}).get(name, name) for name in columns_of(store, table))
        verb = "INSERT OR IGNORE" if table in _KEEP_OWN else "INSERT"
        order = "ORDER BY id" if table in renumbered else ""
        store.write(f"{verb} INTO main.{table} SELECT {values} FROM draft.{table} {order}")
    # No later card may get the number of one that was deleted, whose lines still bear it.
    own_last = store.value("SELECT max(card) FROM main.spend") or 0
    store.write(
        "UPDATE main.sqlite_sequence SET seq = max(seq, ?, ?) WHERE name = 'cards'", last_card, own_last
    )
    for card in store.values("SELECT id FROM main.cards"):
        workspace.events.publish("card", card)
    workspace.events.publish("overview", "schedules")
    return files


def _make_way(workspace: Workspace, files: list[File], last_card: int) -> None:
    """What this board's deleted cards left must not pass to the imported ones that have their numbers."""
    store = workspace.store
    authors = store.values("SELECT DISTINCT author FROM main.versions WHERE author GLOB 'card:*'")
    for file in {*files, *workspace.ledger.journal.files_by(authors)}:
        workspace.ledger.forget(file)
        workspace.resting.drop(file)
    shift = max(last_card, store.value("SELECT max(card) FROM main.spend") or 0)
    store.write("UPDATE main.spend SET card = card + ?", shift)
    store.write("UPDATE main.deleted_cards SET id = id + ?", shift)
    store.write("UPDATE main.landed SET author = 'card:0' WHERE author GLOB 'card:*'")
    store.write("DELETE FROM main.worktrees WHERE card NOTNULL")
