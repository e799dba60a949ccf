"""What a confined command may reach."""

import contextlib
import itertools
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from weft_ls.guards.places import SETTINGS_NAMES
from weft_ls.system.address import BOARD_NAME_FILE, git_folder_of

Access = Literal["write", "read", "hide"]


"""What is written here runs commands outside the sandbox, or loosens a guard."""

_GUARDED_IN_GIT = ("hooks", "config", "config.worktree", "commondir", "gitdir", "info", BOARD_NAME_FILE)
_SHARED_BY_WORKTREES = ("objects", "refs", "logs", "reftable", "lfs", "rr-cache")
_NEEDED_IN_RUN = ("/etc/resolv.conf", "/run/current-system", "/run/opengl-driver", "/run/media")


@dataclass(frozen=True)
class Policy:
    rules: Mapping[Path, Access]
    """By real path. The deepest rule above a path decides, and with none it can be read."""
    network: bool

    def access(self, path: str | Path) -> Access:
        real = real_path(path)
        return next((self.rules[each] for each in (real, *real.parents) if each in self.rules), "read")

    @property
    def outermost_first(self) -> list[tuple[Path, Access]]:
        return sorted(self.rules.items(), key=lambda rule: (len(rule[0].parts), rule[0]))


@dataclass(frozen=True)
class Places:
    """All by real path, but for `guarded`, `hooks` and `needed`."""

    tree: Path
    temp: Path
    common: Path | None = None
    """Git's common directory."""
    writable: Sequence[Path] = ()
    guarded: Sequence[Path] = ()
    """Kept from writes, where they lie in a writable folder."""
    hidden: Sequence[Path] = ()
    hooks: Sequence[Path] = ()
    """Git's folders of hooks. One that a command could make is made first, since a mount needs it there."""
    needed: Sequence[Path] = ()
    """Kept in sight, where they lie in a hidden folder."""


def policy_for(places: Places, *, network: bool) -> Policy:
    """It looks at the disk. Whatever a command could have put there may only narrow what it gets."""
    rules: dict[Path, Access] = dict.fromkeys((*places.writable, places.tree, places.temp), "write")
    rules |= dict.fromkeys(places.hidden, "hide")
    policy = Policy(rules, network)
    for path in map(real_path, (*places.needed, *map(Path, _NEEDED_IN_RUN))):
        if path not in rules and policy.access(path) == "hide":
            rules[path] = "read"
    guarded = [folder / name for folder in (places.tree, *places.writable) for name in SETTINGS_NAMES]
    guarded += [folder / ".git" for folder in places.writable if folder != places.tree]
    if places.common:
        rules |= _for_commits(places.tree, places.common)
        guarded += _guarded_in_git(places.tree, places.common)
        # Git reads it once anything turns on `extensions.worktreeConfig`, and a mount needs it there.
        if policy.access(own := git_folder_of(places.tree) or places.common) == "write":
            with contextlib.suppress(OSError):
                (own / "config.worktree").touch(exist_ok=False)
    for folder in map(real_path, places.hooks):
        if policy.access(folder) == "write":
            with contextlib.suppress(OSError):
                folder.mkdir(parents=True)
    for path in sorted(map(real_path, (*guarded, *places.guarded, *places.hooks))):
        if path != places.tree and policy.access(path) == "write":
            rules[path] = "read"
    _pin_folders_above_guarded(rules, policy)
    return policy


def real_path(path: str | Path) -> Path:
    return Path(os.path.realpath(path))


def _pin_folders_above_guarded(rules: dict[Path, Access], policy: Policy) -> None:
    """With no rule of its own, `.husky` could be renamed, and a new `.husky/_` made in its place."""
    for path in [path for path, access in rules.items() if access != "write" and path.exists()]:
        for folder in itertools.takewhile(lambda above: above not in rules, path.parents):
            if policy.access(folder) == "write":
                rules[folder] = "write"


def _for_commits(tree: Path, common: Path) -> dict[Path, Access]:
    """Git's folder has a rule of its own even inside the tree, so that it cannot be moved aside."""
    own = git_folder_of(tree)
    if own == common:
        return {common: "write"}
    if own is None or not (own.parent == common / "worktrees" or own == tree / ".git"):
        return {}
    shared = [common / name for name in _SHARED_BY_WORKTREES]
    return {path: "write" for path in (own, *shared) if real_path(path) == path}


def _guarded_in_git(tree: Path, common: Path) -> list[Path]:
    own = git_folder_of(tree) or common
    folders = [own, *_submodules(own / "modules")]
    link = [] if own == tree / ".git" else [tree / ".git"]
    return [*link, own / "worktrees", *(folder / name for folder in folders for name in _GUARDED_IN_GIT)]


def _submodules(modules: Path) -> Iterable[Path]:
    for folder, inner, files in os.walk(modules):
        if "HEAD" in files:
            inner[:] = [name for name in inner if name == "modules"]
            yield Path(folder)
