"""Finds what commands really wrote, by a look at their trees as each begins and ends."""

import asyncio
import contextlib
import logging
import os
import stat
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from pathlib import Path

from weft_ls.authorship import PERSON, UNKNOWN, Version
from weft_ls.claims import File
from weft_ls.gate.arbiter import Arbiter
from weft_ls.gate.command_moves import carry_history, moved_away
from weft_ls.gate.command_reading import Plan, read_command
from weft_ls.gate.command_writes import CommandWrites
from weft_ls.gate.lapses import Lapses
from weft_ls.gate.offers import Offers
from weft_ls.gate.ripples import Ripples
from weft_ls.system.git import GitError
from weft_ls.system.settings import file_stamp
from weft_ls.workspace.disk import read_entry
from weft_ls.workspace.journal import content_hash
from weft_ls.workspace.ledger import as_recorded
from weft_ls.workspace.running import Command
from weft_ls.workspace.survey import Difference, Survey
from weft_ls.workspace.workspace import Workspace

MOST_NEW_FILES = 500
_LONG_AGO = 0.0
_LOOK_SECONDS = 1.0
_IDLE_SECONDS = 900.0
# An edit, or an evident writer such as `sed -i`, that takes longer than this is waiting for something else.
_WRITING_SECONDS = 2.0

_log = logging.getLogger(__name__)


class ShellWatch:
    def __init__(self, workspace: Workspace, arbiter: Arbiter, offers: Offers, ripples: Ripples) -> None:
        self._workspace = workspace
        self._notices = arbiter.notices
        self._running = workspace.running
        self._writes = CommandWrites(workspace, arbiter, offers, ripples)
        self._surveys: dict[str, Survey] = {}
        self._looking: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        self._expected: set[str] = set()
        self._begun = asyncio.Event()
        self.lapses = Lapses(workspace, arbiter)
        workspace.running.on_written = self._writes.take

    def expect_commands(self, folder: Path) -> None:
        """The first look at a tree costs the most, so it is taken while the agent starts or reads."""
        tree = None if str(folder) in self._surveys else self._workspace.trees.tree_of(folder)
        if tree and str(tree) not in self._surveys:
            self._expected.add(str(tree))
            self._begun.set()

    async def begin(self, command: Command) -> None:
        """What changed until now is not this command's."""
        for tree in command.trees:
            await self._look(tree, command.targets)
        command.git_stamps = await self._git_stamps(command)
        command.began_at = time.time()
        self._running.all.append(command)
        self._begun.set()
        # An edit of imports alone claims nothing, so it may be under way even now.
        for file in command.targets:
            if self._workspace.locks.of(file.location).locked():
                async with self._locked(file):
                    pass

    def begin_at_once(self, command: Command) -> None:
        """It is under way, so a look would put what it has written down to nobody."""
        self._running.all.append(command)
        self._begun.set()

    def forget(self, command: Command) -> None:
        if command in self._running.all:
            self._running.all.remove(command)

    async def end(self, command: Command) -> None:
        if command not in self._running.all:
            return
        try:
            for tree in command.trees:
                await self._look(tree, command.targets | (command.confined_to or set()))
        finally:
            self._running.all.remove(command)
            command.ended.set()
            await self._writes.ended(command)

    @contextlib.asynccontextmanager
    async def run_unheld(
        self, text: str, folder: str, author: str = PERSON, turn: int | None = None
    ) -> AsyncIterator[Command]:
        """A command that the person typed or set a rule for is never held, but its writes have an author."""
        plan = await read_command(self._workspace, text, folder, Path(folder))
        command = command_for(plan, author, turn, text)
        try:
            if not plan.effects.read_only:
                await self.begin(command)
            yield command
        finally:
            await self.end(command)

    async def let_commands_finish(self, path: str) -> None:
        """A command holds no lock, so an edit gives one that is rewriting its file the moment it needs."""
        aimed = [command for command in self._running.all if command.targets]
        file = self._workspace.trees.locate(path) if aimed else None
        for command in aimed:
            if file in command.targets:
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(command.began_at + _WRITING_SECONDS - time.time()):
                        await command.ended.wait()

    async def run(self) -> None:
        """Enters a long command's writes as it goes, and lets go of the trees when no command comes."""
        try:
            while True:
                self._begun.clear()
                while self._expected:
                    await self._look(self._expected.pop(), ())
                while self._running.all:
                    await asyncio.sleep(_LOOK_SECONDS)
                    await self._look_in_passing()
                try:
                    async with asyncio.timeout(_IDLE_SECONDS if self._surveys else None):
                        await self._begun.wait()
                except TimeoutError:
                    self._forget_trees(tree for tree in self._surveys if not self._looking[tree].locked())
        finally:
            self._forget_trees(self._surveys)

    async def _look_in_passing(self) -> None:
        """Only where the watcher makes that cheap."""
        watched = {tree for tree, survey in self._surveys.items() if survey.finder.is_watching}
        stamps = {one: await self._git_stamps(one) for one in list(self._running.all) if one.trees <= watched}
        for tree in {tree for command in stamps for tree in command.trees}:
            await self._look(tree, ())
        # What git had done by then is entered now, so it no longer clouds what these commands write.
        for command, fresh in stamps.items():
            command.git_stamps, command.spared_by_git = fresh, set()

    async def _git_stamps(self, command: Command) -> dict[Path, object]:
        paths = []
        for tree in command.trees:
            if checkout := self._workspace.trees.checkout_around(Path(tree)):
                with contextlib.suppress(GitError, OSError):
                    own, common = await checkout.git_folders()
                    paths += await checkout.head_files()
                    paths += [] if command.uses_stash else [own / "ORIG_HEAD", common / "logs/refs/stash"]
                    # `git restore` moves only the index. Any other script may have run it itself.
                    paths += [own / "index"] if command.only_checks else []
        return {path: file_stamp(path) for path in paths}

    def _forget_trees(self, trees: Iterable[str]) -> None:
        for tree in list(trees):
            self._surveys.pop(tree).finder.close()

    async def _look(self, tree: str, targets: Iterable[File]) -> None:
        """It never fails: a broken repository must not bar the commands that would mend it."""
        workspace = self._workspace
        async with self._looking[tree]:
            survey = self._surveys.setdefault(tree, Survey(workspace.trees, tree))
            also = {file.path for file in (*workspace.resting.files, *targets) if file.tree == tree}
            try:
                await self._enter_all(tree, await survey.look(also))
            except (GitError, OSError) as error:
                _log.warning("What commands wrote in %s may be put down to nobody: %s", tree, error)

    async def _enter_all(self, tree: str, differences: list[Difference]) -> None:
        journal = self._workspace.ledger.journal
        commands = [one for one in self._running.all if tree in one.trees and one.confined_to != set()]
        known, new = [], []
        for difference in differences:
            if journal.latest(difference.file):
                known.append(difference)
            elif commands and difference.known:
                new.append(difference)
        if len(new) > MOST_NEW_FILES:
            # Uncommitted text that was overwritten is nowhere else.
            new.sort(key=lambda one: one.before is None)
            text = f"A command changed {len(new)} more files. The ledger takes {MOST_NEW_FILES} of them."
            for command in commands:
                self._notices.tell(command.holder, text)
        made = {
            one for one in new[:MOST_NEW_FILES] if one.before is None and os.path.lexists(one.file.location)
        }
        await self._enter_each(
            [*known, *(one for one in new[:MOST_NEW_FILES] if one not in made)], commands, {}
        )
        if made:
            sources = await moved_away(self._workspace, commands)
            await self._enter_each([one for one in new if one in made], commands, sources)

    async def _enter_each(
        self, differences: list[Difference], commands: list[Command], sources: dict[str, File]
    ) -> None:
        for difference in differences:
            try:
                await self._enter(difference, commands, sources)
            except (GitError, OSError) as error:
                _log.warning("%s could not be entered: %s", difference.file.path, error)

    async def _enter(self, difference: Difference, commands: list[Command], sources: dict[str, File]) -> None:
        """`sources` are the files that it may have been moved from, by their hashes."""
        workspace, file = self._workspace, difference.file
        before, mode, ledger = difference.before, difference.mode, workspace.ledger
        latest = ledger.journal.latest(file)
        for command in commands:
            if await self._is_spared_by_git(command, file):
                command.spared_by_git.add(file)
        is_written = difference.known and self._running.author_of(file) is not None
        if latest is None and not is_written:
            return
        # A file that was followed is up to date in the ledger, but for this change.
        needs_before = is_written and (latest is None or file not in workspace.resting.files)
        if needs_before and difference.clean_at:
            checkout, commit, path = difference.clean_at
            before, mode = await checkout.file_at(commit, path)
            for command in commands:
                command.found_clean.add(file)
        async with self._locked(file) as is_locked:
            if not is_locked:
                return
            found = workspace.trees.checkout(file)
            head, now = await found[0].head() if found else None, read_entry(file)
            if latest is None and before == now and _is_executable(file) == bool((mode or 0) & stat.S_IXUSR):
                return
            # An edit may have entered it meanwhile.
            is_behind = latest is None or latest.hash != content_hash(as_recorded(file, now))
            source = (
                sources.get(content_hash(as_recorded(file, now)) or "") if now and before is None else None
            )
            if source and ledger.journal.latest(file) is None:
                carry_history(workspace, source, file)
            elif needs_before and is_behind and latest == ledger.journal.latest(file):
                earlier = Version(as_recorded(file, before), UNKNOWN, head=head)
                with workspace.store.transaction(durable=False):
                    ledger.journal.append(file, earlier, mode, _LONG_AGO)
            await ledger.reconcile(file)
        workspace.follower.follow(file)

    async def _is_spared_by_git(self, command: Command, file: File) -> bool:
        """Whether a commit or a switch that came while the command ran has left this file's change alone."""
        moved, checkout = command.git_has_moved(), self._workspace.trees.checkout(file)
        if not moved or checkout is None or any(path.name == "stash" for path in moved):
            return False
        if await checkout[0].is_merging():
            return False
        return await checkout[0].committed(checkout[1]) != read_entry(file)

    @contextlib.asynccontextmanager
    async def _locked(self, file: File) -> AsyncIterator[bool]:
        """False if an edit keeps the lock. It then enters whatever it finds as it settles."""
        lock = self._workspace.locks.of(file.location)
        try:
            async with asyncio.timeout(_WRITING_SECONDS):
                await lock.acquire()
        except TimeoutError:
            yield False
            return
        try:
            yield True
        finally:
            lock.release()


def command_for(plan: Plan, holder: str, turn: int | None, text: str) -> Command:
    shuffles = plan.effects.shuffles or bool(plan.effects.unstashes)
    only_commits = all(reach.verb == "commit" for reach in plan.effects.reaches)
    only_checks = plan.effects.opaque and plan.effects.only_checks and only_commits
    return Command(
        holder, turn, text, plan.trees, set(plan.targets), shuffles=shuffles, only_checks=only_checks
    )


def _is_executable(file: File) -> bool:
    mode = file.location.lstat().st_mode if os.path.lexists(file.location) else 0
    return stat.S_ISREG(mode) and bool(mode & stat.S_IXUSR)
