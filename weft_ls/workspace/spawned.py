"""The processes that this host started, stored so that the next host can end any that it leaves behind."""

import asyncio
from collections.abc import Iterable

from weft_ls.system import processes
from weft_ls.system.processes import ProcessId
from weft_ls.system.store import Store


class Spawned:
    def __init__(self, store: Store) -> None:
        self._store = store

    async def end_leftovers(self) -> None:
        rows = self._store.rows("SELECT pid, started FROM processes")
        await processes.end_trees(ProcessId(*row) for row in rows)
        self._store.write("DELETE FROM processes")

    def family(self) -> "Family":
        return Family(self._store)


class Family:
    """An agent's processes and those seen under them, which may outlive them."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._roots: set[ProcessId] = set()
        self._members: set[ProcessId] = set()

    def found(self, pid: int) -> None:
        if root := processes.identify(pid):
            self._roots = {root, *filter(processes.is_running, self._roots)}
            self._remember(self._members | {root})

    async def take_census(self) -> None:
        for root in self._roots:
            seen = await asyncio.to_thread(processes.descendants, root)
            self._remember(seen | set(filter(processes.is_running, self._members)))

    async def end(self) -> None:
        await processes.end_trees(self._members)
        self._remember(())

    def _remember(self, members: Iterable[ProcessId]) -> None:
        members = set(members)
        if members == self._members:
            return
        with self._store.transaction(durable=False):
            for member in self._members - members:
                self._store.write("DELETE FROM processes WHERE pid = ? AND started = ?", *member)
            for member in members - self._members:
                self._store.write("REPLACE INTO processes VALUES (?, ?)", *member)
        self._members = members
