"""A SQLite file with numbered migrations and nestable transactions."""

import contextlib
import fcntl
import json
import os
import re
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from weft_ls.protocol.errors import Refused
from weft_ls.system.masking import Masker
from weft_ls.system.schema import WORDS
from weft_ls.system.store_faults import StoreFault, fault_behind

_ROWS_PER_STEP = 50
_WRITTEN_TABLE = re.compile(r"(?:INSERT (?:OR \w+ )?INTO|REPLACE INTO|UPDATE(?: OR \w+)?) (\w+)")


class Store:
    """Used from the event loop only. A transaction never spans an `await`."""

    def __init__(self, path: Path, migrations: Sequence[str]) -> None:
        self.path = path
        self.masker = Masker()
        self.on_fault: Callable[[StoreFault], object] | None = None
        """With this set, the first fault is final: nothing more is stored, as if the process had died."""
        self.fault: StoreFault | None = None
        self._on_commit: list[Callable[[], object]] = []
        self._on_rollback: list[Callable[[], object]] = []
        self._durable: bool | None = None
        try:
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self._connection = sqlite3.connect(path, isolation_level=None, timeout=10)
            self._migrate(migrations)
        except (sqlite3.Error, OSError) as error:
            if isinstance(error, sqlite3.Error):
                self._raise_fault(error)
            raise Refused(f"Weft cannot open its store {path}: {error}. See `weft doctor`.") from error

    def close(self) -> None:
        self._connection.close()

    @contextlib.contextmanager
    def transaction(self, *, durable: bool = True) -> Iterator[None]:
        """Joins the enclosing transaction, if any. One that is not durable can be lost in a power cut."""
        self._require_no_fault()
        if self._connection.in_transaction:
            yield
            return
        if durable != self._durable:
            self._execute(f"PRAGMA synchronous = {'FULL' if durable else 'NORMAL'}")
            self._durable = durable
        self._execute("BEGIN IMMEDIATE")
        callbacks = self._on_rollback
        try:
            yield
            self._require_no_fault()
            self._execute("COMMIT")
            callbacks = self._on_commit
        except BaseException:
            self._connection.rollback()
            raise
        finally:
            self._on_commit, self._on_rollback = [], []
            for callback in callbacks:
                callback()

    @property
    def is_durable(self) -> bool:
        """Of the transaction that is open."""
        return bool(self._durable)

    def on_commit(self, callback: Callable[[], object]) -> None:
        self._on_commit.append(callback)

    def on_rollback(self, callback: Callable[[], object]) -> None:
        self._on_rollback.append(callback)

    def write(self, sql: str, *values: object) -> int:
        """Returns the id of the row inserted, if one was."""
        if self.masker and (table := _WRITTEN_TABLE.match(sql)) and table[1] in WORDS:
            values = tuple(self._masked(value) if isinstance(value, str) else value for value in values)
        with self.transaction():
            return self._execute(sql, values).lastrowid or 0

    def rows(self, sql: str, *values: object) -> list[Any]:
        try:
            return self._connection.execute(sql, values).fetchall()
        except sqlite3.Error as error:
            self._raise_fault(error)
            raise

    def each_row(self, sql: str) -> Iterator[Any]:
        """For more rows than fit in memory."""
        return self._execute(sql)

    def values(self, sql: str, *values: object) -> list[Any]:
        return [row[0] for row in self.rows(sql, *values)]

    def value(self, sql: str, *values: object) -> Any:
        """The first column of the first row, or None."""
        return next(iter(self.values(sql, *values)), None)

    def shrink(self) -> None:
        """Give the room of deleted rows back to the disk. Not inside a transaction."""
        self._connection.executescript("PRAGMA incremental_vacuum")

    def mask_anew(self) -> Iterator[tuple[str, list[int]]]:
        """Mask what was stored before its value was known, in steps. Each names a table and changed rows."""
        for table, columns in WORDS.items():
            query = f"SELECT rowid, {', '.join(columns)} FROM {table} WHERE rowid > ? ORDER BY rowid LIMIT ?"
            update = f"UPDATE {table} SET {', '.join(f'{each} = ?' for each in columns)} WHERE rowid = ?"
            last = 0
            while rows := self.rows(query, last, _ROWS_PER_STEP):
                last = rows[-1][0]
                changed = [row for row in rows if any(self._masked(text) != text for text in row[1:])]
                for row, *texts in changed:
                    self.write(update, *texts, row)
                yield table, [row[0] for row in changed]

    def wipe(self) -> None:
        """Leave nothing of deleted or replaced rows in the file or its log. Not inside a transaction."""
        self._connection.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")

    def fact(self, name: str) -> Any:
        return self.value("SELECT value FROM facts WHERE name = ?", name)

    def set_fact(self, name: str, value: str | bytes) -> None:
        self.write("REPLACE INTO facts VALUES (?, ?)", name, value)

    def _execute(self, sql: str, values: Sequence[object] = ()) -> sqlite3.Cursor:
        try:
            return self._connection.execute(sql, values)
        except sqlite3.Error as error:
            self._raise_fault(error)
            raise

    def _raise_fault(self, error: sqlite3.Error) -> None:
        if fault := fault_behind(error, self.path):
            if self.on_fault and not self.fault:
                self.fault = fault
                self.on_fault(fault)
            raise fault from error

    def _require_no_fault(self) -> None:
        if self.fault:
            raise StoreFault(str(self.fault))

    def _masked(self, text: str) -> str:
        if text.startswith('{"'):
            with contextlib.suppress(ValueError, RecursionError):
                record = json.loads(text)
                masked = self.masker.data(record)
                return text if masked == record else json.dumps(masked, separators=(",", ":"))
        return self.masker.text(text)

    def _migrate(self, migrations: Sequence[str]) -> None:
        if self.value("PRAGMA user_version") > len(migrations):
            self.close()
            raise Refused(
                f"{self.path} was written by a newer Weft, and is left as it is. Upgrade Weft to open it."
            )
        # SQLite does not wait for a rival that is changing the journal mode too, so hosts take turns.
        folder = os.open(self.path.parent, os.O_RDONLY)
        try:
            fcntl.flock(folder, fcntl.LOCK_EX)
            # It takes effect only in a new file, and must come first there.
            self._connection.execute("PRAGMA auto_vacuum = INCREMENTAL")
            self._connection.execute("PRAGMA journal_mode = WAL")
        finally:
            os.close(folder)
        self._connection.execute("PRAGMA foreign_keys = ON")
        if self.value("PRAGMA user_version") == len(migrations):
            return
        # The version is read under the write lock, since several hosts share the user's store.
        with self.transaction():
            for script in migrations[self.value("PRAGMA user_version") :]:
                for statement in script.split(";"):
                    self._connection.execute(statement)
            self._connection.execute(f"PRAGMA user_version = {len(migrations)}")
