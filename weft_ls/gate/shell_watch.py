"""Finds what commands really wrote, by a look at their trees as each begins and ends."""

import asyncio
import contextlib
import logging
import time
from collections import defaultdict
from collections.abc import AsyncIterator, Iterable
from pathlib import Path

from weft_ls.authorship import PERSON, UNKNOWN, Version
from weft_ls.claims import File
from weft_ls.gate.arbiter import Arbiter
from weft_ls.gate.command_reading import Plan, read_command
from weft_ls.gate.command_writes import CommandWrites
from weft_ls.gate.lapses import Lapses
from weft_ls.gate.offers import Offers
from weft_ls.gate.ripples import Ripples
from weft_ls.system.git import GitError
from weft_ls.system.settings import file_stamp
from weft_ls.workspace.disk import read_disk
from weft_ls.workspace.journal import content_hash
from weft_ls.workspace.ledger import as_recorded
from weft_ls.workspace.running import Command
from weft_ls.workspace.survey import Difference, Survey
from weft_ls.workspace.workspace import Workspace

MOST_NEW_FILES = 500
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
        self._begun = asyncio.Event()
        self.lapses = Lapses(workspace, arbiter)
        workspace.running.on_written = self._writes.take
        workspace.follower.caught_up_on = self.lapses.drop_in

    async def begin(self, command: Command) -> None:
        """What changed until now is not this command's."""
        for tree in command.trees:
            await self._look(tree, command.targets)
            if checkout := self._workspace.trees.checkout_around(Path(tree)):
                with contextlib.suppress(GitError, OSError):
                    common = (await checkout.git_folders())[1]
                    for path in (*await checkout.head_files(), common / "logs/refs/stash"):
                        command.git_stamps[path] = file_stamp(path)
        command.began_at = time.time()
        self._running.all.append(command)
        self._begun.set()
        # An edit of imports alone claims nothing, so it may be under way even now.
        for file in command.targets:
            if self._workspace.locks.of(file.location).locked():
                async with self._locked(file):
                    pass

    async def end(self, command: Command) -> None:
        if command not in self._running.all:
            return
        try:
            for tree in command.trees:
                await self._look(tree, command.targets)
        finally:
            self._running.all.remove(command)
            command.ended.set()
            await self._writes.drain()

    @contextlib.asynccontextmanager
    async def run_by_person(self, text: str, folder: str) -> AsyncIterator[Command]:
        """The person's own command is never held, but what it writes is theirs."""
        plan = await read_command(self._workspace, text, folder, Path(folder))
        command = command_for(plan, PERSON, None, text)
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
                while self._running.all:
                    await asyncio.sleep(_LOOK_SECONDS)
                    for tree in {tree for command in self._running.all for tree in command.trees}:
                        if tree in self._surveys and self._surveys[tree].finder.is_watching:
                            await self._look(tree, ())
                try:
                    async with asyncio.timeout(_IDLE_SECONDS if self._surveys else None):
                        await self._begun.wait()
                except TimeoutError:
                    self._forget_trees(tree for tree in self._surveys if not self._looking[tree].locked())
        finally:
            self._forget_trees(self._surveys)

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
        commands = [command for command in self._running.all if tree in command.trees]
        known, new = [], []
        for difference in differences:
            if journal.latest(difference.file):
                known.append(difference)
            elif commands and difference.known:
                new.append(difference)
        if len(new) > MOST_NEW_FILES:
            new.sort(key=lambda one: not any(one.file in command.targets for command in commands))
            text = f"A command changed {len(new)} more files. The ledger takes {MOST_NEW_FILES} of them."
            for command in commands:
                self._notices.tell(command.holder, text)
        for difference in [*known, *new[:MOST_NEW_FILES]]:
            try:
                await self._enter(difference, commands)
            except (GitError, OSError) as error:
                _log.warning("%s could not be entered: %s", difference.file.path, error)

    async def _enter(self, difference: Difference, commands: list[Command]) -> None:
        workspace, file = self._workspace, difference.file
        before, ledger = difference.before, workspace.ledger
        latest, now = ledger.journal.latest(file), read_disk(file.location)
        if file.location.is_symlink() or (latest and latest.hash == content_hash(as_recorded(file, now))):
            return
        for command in commands:
            if await self._is_spared_by_git(command, file):
                command.spared_by_git.add(file)
        # A file that was followed is up to date in the ledger, but for this change.
        needs_before = difference.known and file not in workspace.resting.files and bool(commands)
        if needs_before and difference.clean_at:
            checkout, commit, path = difference.clean_at
            before = await checkout.content_at(commit, path)
        if latest is None and (before == now or self._running.author_of(file) is None):
            return
        async with self._locked(file) as is_locked:
            if not is_locked:
                return
            await ledger.begin(file, before)
            if needs_before and latest and latest == ledger.journal.latest(file):
                earlier = Version(as_recorded(file, before), UNKNOWN)
                ledger.journal.append(file, earlier, None, 0.0)
            await ledger.reconcile(file)
        workspace.follower.follow(file)

    async def _is_spared_by_git(self, command: Command, file: File) -> bool:
        """Whether a commit or a switch that came while the command ran has left this file's change alone."""
        moved, checkout = command.git_has_moved(), self._workspace.trees.checkout(file)
        if not moved or checkout is None or any(path.name == "stash" for path in moved):
            return False
        head = await checkout[0].head()
        committed = await checkout[0].content_at(head, checkout[1]) if head else None
        return committed != read_disk(file.location)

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
    return Command(holder, turn, text, plan.trees, set(plan.targets), shuffles=plan.effects.shuffles)
