"""A draft store, and the checks of rows that this host did not write."""

import contextlib
import hashlib
import struct
import tempfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from pydantic import BaseModel, ValidationError

from weft_ls.board.record import CardRecord
from weft_ls.plans.model import RunLimits, TaskDefinition
from weft_ls.plans.runs import RunRecord, StepRecord
from weft_ls.protocol.cards import Holder
from weft_ls.protocol.items import Item
from weft_ls.protocol.limits import MEBIBYTE
from weft_ls.system.store import Store
from weft_ls.workspace import schedules
from weft_ls.workspace.arrivals import HeldLetter
from weft_ls.workspace.auto_runs import Words
from weft_ls.workspace.contents import Contents
from weft_ls.workspace.mail import Letter
from weft_ls.workspace.outsiders import Outsider
from weft_ls.workspace.prompts import OpenPrompt
from weft_ls.workspace.resting import RestingFile
from weft_ls.workspace.reviews import Review
from weft_ls.workspace.worktrees import WorktreeRecord

LARGEST_CONTENT = 128 * MEBIBYTE


class _Text(BaseModel):
    text: str


class _Fact(_Text):
    by: Holder


_RECORDS: dict[tuple[str, str], type[BaseModel]] = {
    ("auto_runs", "run"): RunRecord,
    ("cards", "record"): CardRecord,
    ("files", "resting"): RestingFile,
    ("held", "message"): HeldLetter,
    ("items", "item"): Item,
    ("known_facts", "words"): _Fact,
    ("outbox", "message"): Letter,
    ("outsiders", "record"): Outsider,
    ("pad_revisions", "author"): Holder,
    ("pad_revisions", "words"): _Text,
    ("plan_tasks", "definition"): TaskDefinition,
    ("plans", "limits"): RunLimits,
    ("prompts", "record"): OpenPrompt,
    ("reviews", "record"): Review,
    ("schedule_runs", "record"): schedules.RunRecord,
    ("schedules", "record"): schedules.ScheduleRecord,
    ("steps", "step"): StepRecord,
    ("steps", "words"): Words,
    ("worktrees", "record"): WorktreeRecord,
}
_STORED_AS = {"INTEGER": "'integer'", "REAL": "'real'", "TEXT": "'text', 'blob'"}


@contextlib.contextmanager
def draft_beside(store: Path) -> Iterator[Path]:
    """A place for one, as private as the store and on its disk."""
    with tempfile.TemporaryDirectory(prefix="draft-", dir=store.parent) as folder:
        yield Path(folder, store.name)


@contextlib.contextmanager
def filling(path: Path, migrations: Sequence[str]) -> Iterator[Store]:
    """A new store that takes rows in any order."""
    with contextlib.closing(Store(path, migrations)) as store:
        store.rows("PRAGMA foreign_keys = OFF")
        with store.transaction():
            yield store


def tables_of(store: Store) -> list[str]:
    """Each comes after those that it refers to."""
    return store.values(
        "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite%' ORDER BY rowid"
    )


def columns_of(store: Store, table: str) -> list[str]:
    return store.values("SELECT name FROM pragma_table_info(?)", table)


def insert(store: Store, table: str, row: Sequence[object]) -> None:
    store.write(f"INSERT INTO {table} VALUES ({', '.join('?' * len(row))})", *row)


def unsound_rows(store: Store) -> Iterator[tuple[str, int | None]]:
    """The table and rowid of each that Weft could not read, or that refers to a row that is missing."""
    tables = tables_of(store)
    for table in tables:
        for column, kind in store.rows("SELECT name, type FROM pragma_table_info(?)", table):
            if kind in _STORED_AS:
                odd = f"FROM {table} WHERE typeof({column}) NOT IN ('null', {_STORED_AS[kind]})"
                if table == "schedule_times":  # It has no rowid.
                    yield from ((table, None) for _ in store.rows(f"SELECT 1 {odd}"))
                else:
                    yield from ((table, row) for row in store.values(f"SELECT rowid {odd}"))
    for (table, column), model in _RECORDS.items():
        for row in (
            store.values(f"SELECT rowid FROM {table} WHERE {column} NOTNULL") if table in tables else ()
        ):
            try:
                record = model.model_validate_json(
                    store.value(f"SELECT {column} FROM {table} WHERE rowid = ?", row) or ""
                )
            except ValidationError:
                yield table, row
                continue
            if isinstance(getattr(record, "id", None), int) and getattr(record, "id", row) != row:
                yield table, row
    yield from ((table, row) for table, row, *_ in store.rows("PRAGMA foreign_key_check"))


def keep_whole_journals(store: Store, is_fit: Callable[[bytes], bool] = lambda _: True) -> list[str]:
    """Take each file out of the ledger of which any version is unreadable or unfit. Returns their paths.

    With only that version left out, its lines would be credited to the author of the next.
    """
    _drop_baseless(store)
    contents = Contents(store)
    for digest in store.values("SELECT hash FROM contents ORDER BY depth"):
        if not _is_sound(store, contents, digest, is_fit):
            store.write("DELETE FROM contents WHERE hash = ?", digest)
    _drop_baseless(store)
    broken = (
        "id IN (SELECT file FROM (SELECT file, hash FROM versions UNION SELECT file, hash FROM undos) "
        "WHERE hash NOTNULL AND hash NOT IN (SELECT hash FROM contents))"
    )
    paths = store.values(f"SELECT path FROM files WHERE {broken} ORDER BY path")
    drop_files(store, store.values(f"SELECT id FROM files WHERE {broken}"))
    contents.release(store.values("SELECT hash FROM contents ORDER BY depth DESC"))
    return paths


def drop_files(store: Store, files: list[int]) -> None:
    for table in ("versions", "intents", "overwrites", "undos", "files"):
        column = "id" if table == "files" else "file"
        store.write(f"DELETE FROM {table} WHERE {column} IN (SELECT value FROM json_each(?))", str(files))


def _drop_baseless(store: Store) -> None:
    store.write(
        "WITH RECURSIVE based AS (SELECT hash FROM contents WHERE base IS NULL "
        "UNION SELECT contents.hash FROM contents JOIN based ON base = based.hash) "
        "DELETE FROM contents WHERE hash IS NULL OR hash NOT IN (SELECT hash FROM based WHERE hash NOTNULL)"
    )


def _is_sound(store: Store, contents: Contents, digest: str, is_fit: Callable[[bytes], bool]) -> bool:
    try:
        unpacking = zlib.decompressobj()
        unpacking.decompress(
            store.value("SELECT packed FROM contents WHERE hash = ?", digest), LARGEST_CONTENT
        )
        content = contents.read(digest) if unpacking.eof else None
    except (zlib.error, struct.error, TypeError):
        return False
    return content is not None and hashlib.sha256(content).hexdigest() == digest and is_fit(content)
