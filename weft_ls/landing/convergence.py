"""Trial merges in the background: each worktree against its base and against the others."""

import asyncio
import contextlib
import logging
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import combinations
from pathlib import Path

from weft_ls.authorship import is_single_unit
from weft_ls.landing.changes import Edit
from weft_ls.landing.keeper import Keeper, guests
from weft_ls.landing.memo import Memo
from weft_ls.landing.queue import CHECKING, SETTING_UP, WAITING
from weft_ls.landing.rebasing import still_marked
from weft_ls.landing.tree_merge import TreeMerger, Unmerged, places
from weft_ls.landing.trial_checks import TrialChecks
from weft_ls.landing.work import Work, against_base, line_counts, read_work, tally
from weft_ls.protocol.cards import Conflict, Convergence, Tally
from weft_ls.protocol.errors import WeftError
from weft_ls.symbols import WHOLE_FILE, decode, label
from weft_ls.system.git import SUBMODULE, GitError
from weft_ls.system.settings import file_stamp
from weft_ls.threads import Threads
from weft_ls.workspace.cards import holder_key
from weft_ls.workspace.phrases import spelled
from weft_ls.workspace.workspace import Workspace
from weft_ls.workspace.worktrees import Trial, WorktreeRecord

_GATHER_SECONDS = 0.5
# For what no event tells of: a commit in a terminal, a folder deleted by hand.
_LOOK_SECONDS = 3.0
_RADAR_FILES = 200
_AT_ONCE = 4

_log = logging.getLogger(__name__)

_Conflicts = dict[int | None, dict[str, Unmerged]]
"""By the other card, or None for the base."""


@dataclass(frozen=True)
class _OnBase:
    tip: str
    tree: str
    """The base with all of the work that merges."""
    conflicts: dict[str, Unmerged]
    unlanded: Tally | None
    symbols: dict[str, frozenset[str]]


class Converger:
    def __init__(self, workspace: Workspace, keeper: Keeper, merger: TreeMerger, threads: Threads) -> None:
        self.checks = TrialChecks(workspace, keeper.workshop, threads)
        self._workspace = workspace
        self._keeper = keeper
        self._merger = merger
        self._threads = threads
        self._stamps: dict[int, tuple[object, object]] = {}
        self._works: dict[int, Work] = {}
        self._on_base: dict[int, _OnBase] = {}
        self._merges = Memo[_OnBase]()
        self._pairs = Memo[dict[str, Unmerged]]()
        self._symbols = Memo[frozenset[str]]()
        self._one_at_a_time = asyncio.Lock()

    async def run(self) -> None:
        workspace = self._workspace
        while True:
            cursor = workspace.events.latest
            await self.refresh()
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_LOOK_SECONDS if workspace.worktrees.present else None):
                    while cursor == workspace.events.latest:
                        await workspace.events.next_ring()
            await asyncio.sleep(_GATHER_SECONDS)

    async def refresh(self, *, thorough: bool = False) -> None:
        """`thorough` also reads the worktrees of which nothing known has changed."""
        workspace = self._workspace
        async with self._one_at_a_time:
            steps = {workspace.reviews.closing.get(card) for card in workspace.worktrees.present}
            # A landing is about to move the base, so all of this would be done again.
            if steps - {None, WAITING, SETTING_UP, CHECKING} and not thorough:
                return
            cards = [card for card in workspace.worktrees.present if card not in workspace.reviews.closing]
            for start in range(0, len(cards), _AT_ONCE):
                batch = cards[start : start + _AT_ONCE]
                await asyncio.gather(*(self._look_at(card, thorough=thorough) for card in batch))
            ready = {
                each.card: each
                for each in workspace.worktrees.in_use()
                if each.card and each.state == "ready"
            }
            self._on_base = {card: each for card, each in self._on_base.items() if card in ready}
            self._works = {card: each for card, each in self._works.items() if card in ready}
            try:
                conflicts = await self._conflicts()
            except (GitError, OSError) as error:
                _log.warning("The worktrees could not be merged on trial: %s", error)
                return
            for card, on_base in self._on_base.items():
                if (
                    card in cards
                    and (worktree := workspace.worktrees.of(card))
                    and workspace.cards.find(card)
                ):
                    self._show(card, worktree, on_base, conflicts[card])

    async def _look_at(self, card: int, *, thorough: bool) -> None:
        workspace, lock = self._workspace, self._keeper.locks[card]
        worktree = workspace.worktrees.of(card)
        if worktree is None or not worktree.exists or lock.locked():
            return
        stamps, earlier = await self._stamps_of(card, worktree), self._stamps.get(card, (None, None))
        if (stamps == earlier and not thorough) or lock.locked():
            return
        self._stamps[card], work = stamps, self._works.pop(card, None)
        try:
            sharing = [] if Path(worktree.folder, ".git").exists() else guests(workspace, worktree)
            async with lock:
                worktree = await self._keeper.inspect(card)
                if worktree.state == "ready":
                    work = self._works[card] = await (
                        against_base(self._merger, worktree, work.head, work.snapshot)
                        if work and stamps[0] == earlier[0] and not thorough
                        else read_work(self._merger, worktree)
                    )
                    with workspace.worktrees.changing(worktree.id, durable=False) as record:
                        record.snapshot = work.snapshot if work.snapshot != work.head else None
            if work and worktree.state == "ready":
                key = work.tip, work.fork, work.tree
                on_base = await self._merges.get(key, lambda: self._merge_with_base(work))
                marked = dict.fromkeys(still_marked(worktree), Unmerged(frozenset(), None))
                self._on_base[card] = replace(on_base, conflicts=marked | on_base.conflicts)
            elif worktree.state == "missing":
                for each in (card, *(guest.id for guest in sharing)):
                    await self._threads.stop(each)
        except (WeftError, GitError, OSError) as error:
            self._on_base.pop(card, None)
            convergence = Convergence(state="conflicts", text=f"It cannot be merged. {error}", conflicts=[])
            workspace.worktrees.show_trial(card, Trial(convergence=convergence, unlanded=None, symbols={}))

    async def _stamps_of(self, card: int, worktree: WorktreeRecord) -> tuple[object, object]:
        """One that changes with the worktree, and one with its base."""
        workspace, folder = self._workspace, Path(worktree.folder)
        files = [folder / ".git"]
        with contextlib.suppress(GitError, OSError):
            checkout = workspace.trees.checkout_around(folder) if files[0].exists() else None
            files += await checkout.head_files() if checkout else []
        record = workspace.cards.find(card)
        written = workspace.ledger.journal.last_version_in(worktree.folder)
        base = (workspace.trees.repository.common or folder) / "refs/heads" / worktree.base
        own = list(map(file_stamp, files)), written, record and (record.turn, record.active)
        return own, (worktree.base, worktree.start, file_stamp(base))

    async def _merge_with_base(self, work: Work) -> _OnBase:
        merger = self._merger
        merged = await merger.merge(work.fork, work.tip, work.tree)
        tree = work.tree if work.fork == work.tip else await merger.git.tree_with(work.tip, merged.blobs)
        edits = list((await merger.changes(work.fork, work.tree)).edits.items())[:_RADAR_FILES]
        symbols = {path: await self._touched(path, edit) for path, edit in edits}
        return _OnBase(work.tip, tree, merged.conflicts, tally(await line_counts(merger.git, work)), symbols)

    async def _touched(self, path: str, edit: Edit) -> frozenset[str]:
        async def work() -> frozenset[str]:
            texts = [await self._merger.read(blob) for blob in edit if not (blob and blob.mode == SUBMODULE)]
            if len(texts) < len(edit) or any(map(is_single_unit, texts)):
                return frozenset({WHOLE_FILE})
            return await self._workspace.parser.touched(path, *map(decode, texts))

        return await self._symbols.get((path, edit), work)

    async def _conflicts(self) -> dict[int, _Conflicts]:
        conflicts: dict[int, _Conflicts] = defaultdict(dict)
        records = {card: self._workspace.cards.find(card) for card in self._on_base}
        for card, on_base in self._on_base.items():
            conflicts[card] = {None: on_base.conflicts} if on_base.conflicts else {}
        standing = [card for card, record in records.items() if record and record.rests_in != "done"]
        bases = {each.card: each.base for each in self._workspace.worktrees.in_use()}
        for one, other in combinations(sorted(standing), 2):
            ours, theirs, record = self._on_base[one], self._on_base[other], records[one]
            # Of several attempts at one task, only one is to land.
            are_rivals = (
                record is not None and other not in record.attempts and bases.get(one) == bases.get(other)
            )
            if are_rivals and ours.tip == theirs.tip and (found := await self._between(ours, theirs)):
                conflicts[one][other] = conflicts[other][one] = found
        return conflicts

    async def _between(self, ours: _OnBase, theirs: _OnBase) -> dict[str, Unmerged]:
        key = ours.tip, ours.tree, theirs.tree
        return await self._pairs.get(key, lambda: self._merger.conflicts(*key))

    def _show(self, card: int, worktree: WorktreeRecord, on_base: _OnBase, conflicts: _Conflicts) -> None:
        can_merge = on_base.unlanded is not None and not on_base.conflicts
        check, output = self.checks.result(card, worktree, on_base.tip, on_base.tree if can_merge else None)
        who = self._workspace.holders.who
        sentences = [
            f"Conflicts with {who(holder_key(other)) if other else worktree.base}: {places(found)}."
            for other, found in conflicts.items()
        ]
        sentences += [f"The check fails on its merge with {worktree.base}."] if check == "failed" else []
        if not sentences:
            passed = ", and the check passes" if check == "passed" else ""
            sentences = [
                f"Merges cleanly with {worktree.base}{passed}." if on_base.unlanded else "Nothing to land."
            ]
        listed = [
            Conflict(
                card=other, path=spelled(path), symbols=sorted(set(map(label, each.symbols - {WHOLE_FILE})))
            )
            for other, found in conflicts.items()
            for path, each in sorted(found.items())
        ]
        convergence = Convergence(
            state="conflicts" if listed else "failing" if check == "failed" else "clean",
            text=" ".join(sentences),
            conflicts=listed,
            check=check,
            output=output,
        )
        trial = Trial(convergence=convergence, unlanded=on_base.unlanded, symbols=on_base.symbols)
        self._workspace.worktrees.show_trial(card, trial)
