"""Explicit claims: making them, giving them up, and their expiry."""

import asyncio
import os
import time
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from weft_ls.claims import Area, File, Reservation
from weft_ls.gate import Gatehouse
from weft_ls.outside.activity import ActivityLog
from weft_ls.protocol.claims import Claim
from weft_ls.symbols import WHOLE_FILE, covers
from weft_ls.symbols.names import meeting
from weft_ls.workspace import phrases
from weft_ls.workspace.transcript import timestamp


class ExplicitClaims:
    def __init__(self, gatehouse: Gatehouse, activity: ActivityLog) -> None:
        self._workspace = gatehouse.workspace
        self._arbiter = gatehouse.arbiter
        self._activity = activity

    async def files_to_compare(self, areas: list[Area]) -> list[File]:
        """Two globs can only be compared by the files that they match."""
        claimed = {one.area.tree for one in self._workspace.live.rules.reservations() if one.area.glob}
        files: list[File] = []
        for tree in claimed & {area.tree for area in areas if area.glob}:
            if checkout := self._workspace.trees.checkout_around(Path(tree)):
                listed = await checkout.run("ls-files", "-z", "--cached", "--others", "--exclude-standard")
                files += [File(tree, os.fsdecode(path)) for path in listed.split(b"\0") if path]
            else:
                files += await asyncio.to_thread(_files_under, tree)
        return files

    def met(self, areas: list[Area], but: str, existing: list[File]) -> list[Claim]:
        """The live claims of everyone else in these areas."""
        rules = self._workspace.live.rules
        found = [
            replace(one, area=replace(one.area, symbols=frozenset(meeting(one.area.symbols, area.symbols))))
            for one in rules.reservations()
            for area in areas
            if one.holder != but and one.area.meets(area, existing)
        ]
        found += [
            Reservation(held.holder, Area(*held.file, symbols=frozenset(meeting(held.symbols, area.symbols))))
            for held in rules.holdings()
            for area in areas
            if held.holder != but and area.includes(held.file)
        ]
        return self.as_claims(found)

    def make(self, reservations: list[Reservation]) -> None:
        with self._workspace.store.transaction():
            self._arbiter.reserve(reservations)
            self.announce(reservations)
            self._log("claimed", "claimed", reservations)

    def release(self, holder: str, areas: list[Area] | None) -> list[Claim]:
        """Explicit claims and those made by writing alike. None is all of them."""
        rules = self._workspace.live.rules

        def within(held: Area) -> frozenset[str]:
            around = [area for area in areas or () if area.includes(held.file)]
            names = {name for area in around for name in area.symbols} if areas else {WHOLE_FILE}
            return frozenset(symbol for symbol in held.symbols if any(covers(name, symbol) for name in names))

        released: list[Reservation] = []
        with self._workspace.store.transaction():
            for one in rules.reservations(holder=holder):
                if symbols := within(one.area):
                    released.append(replace(one, area=replace(one.area, symbols=symbols)))
                    if rest := one.area.symbols - symbols:
                        self._arbiter.reserve([replace(one, area=replace(one.area, symbols=rest))])
                    self.drop([one])
            for held in rules.holdings(holder=holder):
                if symbols := within(Area(*held.file, symbols=frozenset(held.symbols))):
                    released.append(Reservation(holder, Area(*held.file, symbols=symbols)))
                    for symbol in symbols:
                        self._arbiter.release(holder, held.file, symbol)
            self._log("released", "released", released)
        return self.as_claims(released)

    def drop(self, reservations: list[Reservation]) -> None:
        if reservations:
            with self._workspace.store.transaction():
                self._arbiter.unreserve(reservations)
                self.announce(reservations)

    def expire(self) -> None:
        now = time.time()
        for one in self._workspace.live.rules.reservations():
            if one.expires_at and one.expires_at <= now:
                self.drop([one])
                self._log("expired", "ran out of time on", [one])
                place = phrases.where(one.area.file, one.area.symbols)
                self._arbiter.notices.tell(one.holder, f"The claim on {place} has expired.")

    def announce(self, reservations: list[Reservation]) -> None:
        """A glob shows in those of its files that have marks or are open."""
        workspace = self._workspace
        drawn = {*workspace.buffers.open_files(), *workspace.live.files(), *workspace.resting.files}
        drawn |= {one.area.file for one in reservations if not one.area.glob}
        for file in drawn:
            if any(one.area.includes(file) for one in reservations):
                workspace.events.publish("file", str(file.location))

    def as_claims(self, reservations: Iterable[Reservation]) -> list[Claim]:
        claims: dict[tuple[File, str, str], Claim] = {}
        for one in reservations:
            holder = self._workspace.holders.get(one.holder)
            for symbol in one.area.symbols:
                if holder and (one.area.file, symbol, one.holder) not in claims:
                    claims[one.area.file, symbol, one.holder] = Claim(
                        holder=holder,
                        folder=one.area.tree,
                        path=one.area.path,
                        symbol=symbol,
                        live=True,
                        reason=one.reason,
                        expires_at=timestamp(one.expires_at) if one.expires_at else None,
                    )
        return [claims[key] for key in sorted(claims)]

    def _log(self, kind: str, verb: str, reservations: list[Reservation]) -> None:
        if reservations:
            places = [phrases.where(one.area.file, one.area.symbols) for one in reservations]
            self._activity.add(reservations[0].holder, kind, f"{verb} {phrases.listed(places)}")


def _files_under(tree: str) -> list[File]:
    return [File(tree, path.relative_to(tree).as_posix()) for path in Path(tree).rglob("*") if path.is_file()]
