"""Reads a command against the disk: which files of the repository it evidently writes."""

import asyncio
import contextlib
import fnmatch
import glob
import itertools
import os
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from weft_ls.claims import File
from weft_ls.shell import Effects, Target, effects_of
from weft_ls.shell.effects import Manner
from weft_ls.system.git import GitError, WorkTree
from weft_ls.workspace.dirt import is_litter, is_nameable, walk
from weft_ls.workspace.disk import is_secret
from weft_ls.workspace.survey import LARGEST_FILE_BYTES
from weft_ls.workspace.workspace import Workspace

MOST_CLAIMS = 100
_MOST_MATCHES = 5_000
_LONGEST_TEXT_BYTES = 2 * 1024 * 1024


@dataclass
class Plan:
    effects: Effects
    trees: set[str] = field(default_factory=set)
    """Where it may write."""
    targets: dict[File, Manner] = field(default_factory=dict)


async def read_command(workspace: Workspace, text: str, folder: str, home_folder: Path) -> Plan:
    """`home_folder` is where its holder works, which a program may write to from anywhere."""
    effects = await asyncio.to_thread(effects_of, text, folder, RealDisk())
    plan = Plan(effects)
    if effects.read_only:
        return plan
    found = await asyncio.to_thread(_files_of_all, workspace, effects.targets, _in_use(workspace))
    for file, manner in found:
        # Whatever comes after it, a command that wipes a file has wiped it.
        if plan.targets.get(file) not in ("replace", "remove"):
            plan.targets[file] = manner
    await _drop_uncared_for(workspace, plan.targets)
    places = {folder, str(home_folder), *effects.folders, *(reach.folder for reach in effects.reaches)}
    trees = [workspace.trees.tree_of(Path(os.path.realpath(place))) for place in places if place]
    plan.trees = {str(tree) for tree in trees if tree} | {file.tree for file in plan.targets}
    return plan


def worth_claiming(workspace: Workspace, targets: Iterable[File]) -> list[File]:
    """Past a limit, only the files in which someone is at work."""
    files = sorted(targets)
    if len(files) <= MOST_CLAIMS:
        return files
    in_use, rules = _in_use(workspace), workspace.live.rules
    return [file for file in files if file in in_use or rules.reservations(file=file)]


def _in_use(workspace: Workspace) -> set[File]:
    resting = {file for file, known in workspace.resting.files.items() if known.symbols}
    return (
        workspace.live.files() | resting | workspace.resting.behind | set(workspace.buffers.unsaved_files())
    )


def _files_of_all(
    workspace: Workspace, targets: list[Target], in_use: set[File]
) -> list[tuple[File, Manner]]:
    found = []
    for target in targets:
        # Removing a link leaves alone what it points to.
        if target.manner == "remove" and os.path.islink(target.path):  # noqa: PTH114 - it never raises
            continue
        for file in _files_of(workspace, target, in_use):
            if ".git" not in file.path.split("/") and is_nameable(file.path) and _can_be_kept(file):
                found.append((file, target.manner))
    return found


def _files_of(workspace: Workspace, target: Target, in_use: set[File]) -> list[File]:
    real = os.path.realpath(target.path)
    if not (target.source or RealDisk().is_folder(real)):
        file = workspace.trees.locate(real)
        is_pointless = target.manner == "remove" and not os.path.lexists(real)
        return [file] if file and not is_pointless else []
    listed = os.path.realpath(target.source or real)
    # Those in use come first, since the walk may be cut short.
    inside = [str(file.location) for file in in_use if file.location.is_relative_to(real)]
    files = [
        file
        for path in inside
        if os.path.lexists(listed + path[len(real) :]) and (file := workspace.trees.locate(path))
    ]
    if (tree := workspace.trees.tree_of(Path(real))) and not is_litter(real[len(str(tree)) :]):
        names = (prefix + name for prefix, names in walk(listed, "") for name in names)
        for name in itertools.islice(names, _MOST_MATCHES):
            files.append(File(str(tree), f"{real}/{name}"[len(str(tree)) + 1 :]))
    return [
        file
        for file in files
        if fnmatch.fnmatchcase(file.location.name, target.named) and not file.location.is_symlink()
    ]


async def _drop_uncared_for(workspace: Workspace, targets: dict[File, Manner]) -> None:
    """Logs and build products are nobody's work, and two cards that write one need not take turns."""
    journal = workspace.ledger.journal
    by_checkout: dict[WorkTree | None, dict[str, File]] = defaultdict(dict)
    for file in targets:
        checkout, path = workspace.trees.checkout(file) or (None, file.path)
        by_checkout[checkout][path] = file
    for checkout, files in by_checkout.items():
        fresh = {path for path, file in files.items() if not journal.latest(file)}
        logs = [
            path
            for path, file in files.items()
            if targets[file] == "log" or (is_litter(path) and path in fresh)
        ]
        wiped = [path for path in fresh if targets[files[path]] != "edit" and not is_secret(path)]
        dropped: set[str] = set()
        with contextlib.suppress(GitError):
            committed = await checkout.blobs(logs) if checkout and logs else {}
            dropped |= {path for path in logs if not committed.get(path)}
            dropped |= await checkout.ignored_among(wiped) if checkout else set()
        for path in dropped:
            del targets[files[path]]


def _can_be_kept(file: File) -> bool:
    """A name that the system rejects is the command's to complain of."""
    try:
        return file.location.stat().st_size <= LARGEST_FILE_BYTES
    except OSError as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)


class RealDisk:
    home = str(Path.home())

    def is_folder(self, path: str) -> bool:
        return os.path.isdir(path)  # noqa: PTH112 - it never raises, as for a name that is too long

    def exists(self, path: str) -> bool:
        return os.path.lexists(path)

    def matches(self, pattern: str, folder: str) -> list[str]:
        return sorted(itertools.islice(glob.iglob(pattern, root_dir=folder), _MOST_MATCHES))  # noqa: PTH207

    def git_setting(self, name: str, folder: str) -> str | None:
        with contextlib.suppress(GitError, ValueError):
            return WorkTree(Path(folder)).setting(name)
        return None

    def text(self, path: str) -> str | None:
        with contextlib.suppress(OSError):
            if Path(path).is_file() and 0 < Path(path).stat().st_size <= _LONGEST_TEXT_BYTES:
                return Path(path).read_text(errors="replace")
        return None
