"""The shell commands that are running, as candidates for changes that nothing else explains."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Protocol

from weft_ls.authorship import UNKNOWN, Version
from weft_ls.claims import File
from weft_ls.system.settings import file_stamp

COARSEST_CLOCK_SECONDS = 2.0
"""How far a file's times may lag behind its change."""


@dataclass(eq=False)
class Command:
    holder: str
    turn: int | None
    text: str
    """Empty where it is no command, but an agent's own writing."""
    trees: set[str]
    targets: set[File] = field(default_factory=set)
    """The files that it evidently writes."""
    reached: set[File] = field(default_factory=set)
    """The files in which git evidently discards work, or brings its holder's own back."""
    confined_to: set[File] | None = None
    """Set for an editing tool that passed no gate: it is a candidate for these files alone."""
    last_resort: bool = False
    """It stands for the whole turn of an agent that need not ask."""
    shuffles: bool = False
    """It has git move existing work about, which is nobody's write."""
    only_checks: bool = False
    """It is a test, lint or type run, or a commit. Their hooks may put unstaged work aside for a while."""
    turn_began_at: float | None = None
    git_stamps: dict[Path, object] = field(default_factory=dict)
    """As it began, of the files that change when anyone moves HEAD, merges or uses the stash."""
    spared_by_git: set[File] = field(default_factory=set)
    began_at: float = field(default_factory=time.time)
    ended: asyncio.Event = field(default_factory=asyncio.Event)
    wipes: dict[File, dict[str, set[str]]] = field(default_factory=dict)
    """The live claims, by holder, that it met in targets which it replaces or removes."""
    uses_stash: bool = False
    approved: bool = False
    """The person has let it discard others' work."""
    diffs: dict[File, tuple[bytes | None, bytes | None]] = field(default_factory=dict)
    claimed: dict[File, set[str]] = field(default_factory=dict)
    """The live claims that its holder owes to its writes alone."""
    found_clean: set[File] = field(default_factory=set)
    """The files that were as committed before the change that is being entered."""
    versions: set[int] = field(default_factory=set)
    """Those in the ledger that were put down to it."""
    discards: int = 0
    """The files in which it took away others' resting work."""
    show_diff: Callable[[str], object] = lambda diff: None
    may_claim: Callable[[], bool] = lambda: False

    def may_write(self, file: File) -> bool:
        return file.tree in self.trees and (self.confined_to is None or file in self.confined_to)

    def git_has_moved(self) -> list[Path]:
        return [path for path, stamp in self.git_stamps.items() if file_stamp(path) != stamp]

    def git_may_have_written(self, file: File) -> bool:
        if self.shuffles:
            return True
        moved = [] if file in self.spared_by_git else self.git_has_moved()
        if [path.name for path in moved] == ["index"]:
            # Git writes the index after the files that it restores.
            with contextlib.suppress(OSError):
                return moved[0].stat().st_ctime_ns >= file.location.stat().st_ctime_ns
        return bool(moved)


@dataclass(frozen=True)
class Written:
    file: File
    before: bytes | None
    version: Version
    candidates: list[Command]


class LateEdit(Protocol):
    file: File


class RunningCommands:
    def __init__(self) -> None:
        self.all: list[Command] = []
        self.late_edits: dict[LateEdit, Callable[[File], bool]] = {}
        """For each edit that may yet come without its lock, whether a file's change on disk is that edit."""
        self.on_written: Callable[[Written], None] = lambda written: None

    def author_of(self, file: File) -> tuple[str, int | None] | None:
        """The holder and turn to which an unexplained change of the file is put down, as inferred."""
        authors = {(command.holder, command.turn) for command in self._candidates(file)}
        return (UNKNOWN, None) if len(authors) > 1 else next(iter(authors), None)

    def entered(self, file: File, before: bytes | None, version: Version) -> None:
        """The ledger has entered a change that it put down to a command."""
        self.on_written(Written(file, before, version, self._candidates(file)))

    def _candidates(self, file: File) -> list[Command]:
        running = [command for command in self.all if command.may_write(file)]
        if not running or any(explains(file) for explains in self.late_edits.values()):
            return []
        with contextlib.suppress(OSError):
            changed_by = file.location.lstat().st_ctime + COARSEST_CLOCK_SECONDS
            running = [one for one in running if one.began_at < changed_by or file in one.targets]
        if aimed := [command for command in running if file in command.targets or command.confined_to]:
            return aimed
        running = [command for command in running if not command.last_resort] or running
        running = [command for command in running if file in command.reached] or running
        if any(one.git_may_have_written(file) for one in running):
            return []
        return running
