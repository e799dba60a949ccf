"""Which repository a folder belongs to, and where its host listens.

Every start of `weft-ls` passes through here, so it reads git's files itself, runs nothing, and does
without `dataclasses`, which takes as long to import as Python takes to start.
"""

import hashlib
import os
import re
import stat
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from weft_ls.protocol.errors import Refused, WeftError

PROJECT_FILE = ".weft.toml"
BOARD_NAME_FILE = "weft-board"
"""In git's common directory, once the repository has a board."""

# Not TMPDIR or XDG_RUNTIME_DIR: an editor and a terminal often disagree on those, and a socket's
# path may not pass 104 bytes on macOS.
_SOCKETS_PARENT = Path("/tmp")
_CORE_WORKTREE = r"(?m)^\s*worktree\s*=\s*(.+?)\s*$"


class Repository(NamedTuple):
    """What one host and one board belong to. Both paths are real."""

    root: Path
    """The main work tree, or the plain folder. A bare repository has the work tree it was found from."""
    common: Path | None
    """Git's common directory."""

    @property
    def key(self) -> Path:
        """The same from every work tree, and before and after `git init`."""
        if self.common is None:
            return self.root
        return self.common.parent if self.common.name == ".git" else self.common


def find_repository(folder: Path) -> Repository:
    tree = work_tree(folder)
    if tree is None:
        return Repository(_plain_root(_real(folder)), None)
    git_folder = git_folder_of(tree)
    if git_folder is None:
        return Repository(tree, None)
    link = _read(git_folder / "commondir")
    if not link:
        return Repository(tree, git_folder)
    common = _real(git_folder / link)
    return Repository(_main_tree(common) or tree, common)


def work_tree(path: Path) -> Path | None:
    """The nearest folder with a `.git`, from `path` upwards. The path need not exist."""
    # On strings, since every edit asks several times.
    folder = os.path.realpath(path).rstrip("/")
    while not os.path.lexists(f"{folder}/.git"):
        if not folder:
            return None
        folder = folder.rpartition("/")[0]
    return Path(folder or "/")


def git_folder_of(tree: Path) -> Path | None:
    entry = tree / ".git"
    link = _read(entry)
    folder = _real(tree / link.removeprefix("gitdir:").strip() if link.startswith("gitdir:") else entry)
    return folder if folder.is_dir() else None


def require_utf8_name(folder: Path) -> Path:
    """Folders go into the store and the protocol, which hold only Unicode."""
    try:
        str(folder).encode()
    except UnicodeEncodeError:
        shown = os.fsencode(folder).decode(errors="backslashreplace")
        raise Refused(f"Weft cannot work in {shown}, because its path is not UTF-8. Rename it.") from None
    return folder


def disabled_file(repository: Repository) -> Path:
    """Not in the store, since `weft disable` must work when the host does not, and must not start one."""
    return repository.common / "weft-disabled" if repository.common else repository.root / ".weft-disabled"


def is_disabled(repository: Repository) -> bool:
    return os.path.lexists(disabled_file(repository))


def weft_home(environment: Mapping[str, str] | None = None) -> Path | None:
    value = (os.environ if environment is None else environment).get("WEFT_HOME")
    return _real(Path(value).expanduser()) if value else None


def socket_path(repository: Repository, environment: Mapping[str, str] | None = None) -> Path:
    """Where the host listens. Makes the folder, and raises `WeftError` if someone else could write there."""
    environment = os.environ if environment is None else environment
    home = weft_home(environment) or _real(Path(environment.get("HOME") or Path.home()))
    digest = hashlib.sha256(os.fsencode(home) + b"\0" + os.fsencode(repository.key)).hexdigest()
    return private_folder() / f"{digest[:24]}.sock"


def private_folder() -> Path:
    """The user's own, on a path short enough for sockets."""
    folder = _SOCKETS_PARENT / f"weft-{os.getuid()}"
    try:
        folder.mkdir(mode=0o700, exist_ok=True)
        status = folder.lstat()
    except OSError as error:
        raise WeftError(f"Cannot make {folder} for Weft's sockets: {error.strerror}.") from error
    if not stat.S_ISDIR(status.st_mode) or status.st_uid != os.getuid() or status.st_mode & 0o077:
        raise WeftError(
            f"{folder} holds Weft's sockets, so it must be a folder that only you can open. "
            "Remove it and try again."
        )
    return folder


def _plain_root(folder: Path) -> Path:
    """Without git, only the project's settings can mark its top."""
    marked = (above for above in (folder, *folder.parents) if os.path.lexists(above / PROJECT_FILE))
    return next(marked, folder)


def _main_tree(common: Path) -> Path | None:
    if git_folder_of(common.parent) == common:
        return common.parent
    # A submodule's git folder lies inside its parent's, and names its work tree.
    named = re.search(_CORE_WORKTREE, _read(common / "config"))
    return _real(common / named[1].strip('"')) if named else None


def _read(file: Path) -> str:
    try:
        return os.fsdecode(file.read_bytes()).strip()
    except OSError:
        return ""


def _real(path: Path) -> Path:
    # Unlike `Path.resolve`, this does not raise on a loop of links.
    return Path(os.path.realpath(path))
