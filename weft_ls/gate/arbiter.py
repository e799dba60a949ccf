"""Runs the claim rules for the host: holds writes, takes answers, and wakes the writes that may go on."""

import asyncio
import contextlib
import functools
from collections.abc import Iterator

from weft_ls.claims import File, Grant, Reservation, Rules, Wait
from weft_ls.gate.clash_prompts import sync_clash_prompts
from weft_ls.gate.notices import Notices
from weft_ls.workspace.workspace import Workspace


class Arbiter:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace
        self._live = workspace.live
        self._held: dict[int, asyncio.Future[Grant]] = {}
        self.notices = Notices(workspace)

    def request(self, holder: str, file: File, symbols: frozenset[str]) -> asyncio.Future[Grant]:
        """Done at once, unless the write is held. Cancel it to withdraw the write."""
        granted = asyncio.get_running_loop().create_future()
        with self._deciding() as rules:
            patient = self._workspace.settings.current.clashes == "wait"
            wait = self._place_kept(rules, holder, file) or rules.request(
                holder, file, symbols, patient=patient
            )
            wait.symbols = symbols
            self._held[wait.id] = granted
        granted.add_done_callback(functools.partial(self._hold_ended, wait))
        return granted

    def in_the_way(self, holder: str, file: File, symbols: frozenset[str]) -> set[str]:
        """Those for whom a request would wait."""
        return self._live.rules.in_the_way(Wait(0, holder, file, symbols))

    def wrote(self, holder: str, file: File, symbols: frozenset[str]) -> None:
        with self._deciding() as rules:
            rules.wrote(holder, file, symbols, hand_over=self._workspace.settings.current.handover == "write")

    def forget_unwritten(self, holder: str, file: File, symbols: frozenset[str]) -> None:
        with self._deciding() as rules:
            rules.forget_unwritten(holder, file, symbols)

    def release(self, holder: str, file: File | None, symbol: str | None) -> None:
        with self._deciding() as rules:
            rules.release(holder, file, symbol)

    def reserve(self, reservations: list[Reservation]) -> None:
        with self._deciding(durable=True) as rules:
            for reservation in reservations:
                rules.reserve(reservation)

    def unreserve(self, reservations: list[Reservation]) -> None:
        with self._deciding(durable=True) as rules:
            rules.unreserve(reservations)

    def answer(self, first: frozenset[str], second: frozenset[str]) -> None:
        """Each of `first` goes before each of `second`."""
        outcome = f"{self._workspace.holders.who(*first)} first"
        with self._deciding(outcome, durable=True) as rules:
            for later in second:
                for wait in self._live.waits_of(later):
                    wait.patient = wait.patient or self._live.decision.blockers[wait.id] <= first
                for earlier in first:
                    rules.put_first(earlier, later)

    def end_turn(self, holder: str, *, finished: bool) -> None:
        with self._deciding() as rules:
            if not finished:
                for wait in self._live.waits_for(holder):
                    self.notices.half_done(wait, holder)
            rules.end_turn(holder)
        self.notices.forget(holder)

    @contextlib.contextmanager
    def _deciding(self, outcome: str = "Cleared", *, durable: bool = False) -> Iterator[Rules]:
        """`outcome` is what the threads show for the clash prompts that this change closes."""
        store = self._workspace.store
        with store.transaction(durable=durable):
            before = self._live.decision
            with self._live.changing() as rules:
                yield rules
            after = self._live.decision
            for grant in after.grants:
                self.notices.granted(grant)
                store.on_commit(functools.partial(self._wake, grant))
            for wait in rules.state.waits:
                for blocker in after.blockers[wait.id] - before.blockers.get(wait.id, frozenset()):
                    self.notices.waiting(wait, blocker)
            if before.unanswered or after.unanswered:
                sync_clash_prompts(self._workspace, outcome)

    def _place_kept(self, rules: Rules, holder: str, file: File) -> Wait | None:
        """A wait outlives a host that dies. The resumed turn's next write takes it over, or ends it."""
        left = [wait for wait in self._live.waits_of(holder) if wait.id not in self._held]
        kept = next((wait for wait in left if wait.file == file), None)
        for wait in left:
            if wait is not kept:
                rules.withdraw(wait)
        return kept

    def _wake(self, grant: Grant) -> None:
        granted = self._held.pop(grant.wait.id, None)
        if granted and not granted.done():
            granted.set_result(grant)

    def _hold_ended(self, wait: Wait, granted: asyncio.Future[Grant]) -> None:
        if granted.cancelled():
            self._held.pop(wait.id, None)
            with self._deciding() as rules:
                rules.withdraw(wait)
