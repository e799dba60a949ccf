"""Reading one work tree's HEAD and status. Git runs off the loop, and never takes the index lock."""

import asyncio
import os
import re
import stat
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from weft_ls.system import links, nested_git
from weft_ls.system.settings import file_stamp

REGULAR, EXECUTABLE, SUBMODULE = "100644", "100755", "160000"
UNDER_WAY = {
    "MERGE_HEAD": "merge",
    "rebase-merge": "rebase",
    "rebase-apply": "rebase",
    "CHERRY_PICK_HEAD": "cherry-pick",
    "REVERT_HEAD": "revert",
}
"""What has stopped half way, by the name that it leaves in git's folder."""

_PATHS_PER_COMMAND = 500
_LINK = "link:"
_ESCAPED = re.compile(r'["\\\x00-\x1f\x7f]')
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0"}


class GitError(Exception):
    """A git command failed."""


class Status(NamedTuple):
    path: str
    """That of a folder, which is ignored whole or is a repository of its own, ends in a slash."""
    code: str
    """Git's two letters: for the index, then for the file."""


class WorkTree:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._git_folders: list[Path] = []
        self._head_files: tuple[object, list[Path]] = None, []
        self._stamp: object = None
        self._branch: tuple[object, str | None] = None, None
        self._head: str | None = None
        self._blobs: dict[str, str | None] = {}
        self._tracked: tuple[object, list[str]] = None, []

    async def head(self) -> str | None:
        """None before the first commit. Asks git only when a file that HEAD depends on has changed."""
        stamp = [file_stamp(path) for path in await self.head_files()]
        if stamp != self._stamp:
            found = await self.run("rev-parse", "--quiet", "--verify", "HEAD", allow=1)
            self._stamp, self._head, self._blobs = stamp, found.decode().strip() or None, {}
        return self._head

    async def branch(self) -> str | None:
        """None where HEAD is detached."""
        stamp = [file_stamp(path) for path in await self.head_files()]
        if stamp != self._branch[0]:
            found = await self.run("symbolic-ref", "--quiet", "HEAD", allow=1)
            # Not `--short`, which says `heads/v2` where there is also a tag `v2`.
            self._branch = stamp, found.decode(errors="replace").strip().removeprefix("refs/heads/") or None
        return self._branch[1]

    async def head_files(self) -> list[Path]:
        """The files of which one changes whenever HEAD moves."""
        stamp, files = self._head_files
        if files and file_stamp(files[0]) == stamp:
            return files
        own, common = await self.git_folders()
        files = [own / "HEAD", common / "packed-refs", *{f / "reftable/tables.list" for f in (own, common)}]
        stamp, target = file_stamp(files[0]), os.fsdecode(files[0].read_bytes()).strip()
        if target.startswith("ref: "):
            files.append(common / target.removeprefix("ref: "))
        self._head_files = stamp, files
        return files

    async def blobs(self, paths: Iterable[str]) -> dict[str, str | None]:
        """The id of each path's content at HEAD; None for a path that is not there. A link's is marked."""
        head = await self.head()
        known = self._blobs
        paths = list(paths)
        missing = [path for path in paths if path not in known]
        for batch in in_batches(missing):
            found: dict[str, str | None] = dict.fromkeys(batch)
            listed = (
                await self.run("--literal-pathspecs", "ls-tree", "-z", head, "--", *batch) if head else b""
            )
            for entry in filter(None, listed.split(b"\0")):
                details, _, path = entry.partition(b"\t")
                mode, kind, blob = details.decode().split()
                blob = _LINK + blob if mode == links.GIT_MODE else blob
                found[os.fsdecode(path)] = blob if kind == "blob" else None
            known.update(found)
        return {path: known[path] for path in paths}

    async def checked_out(self, blob: str, path: str) -> bytes:
        """The blob as git would write it to this path."""
        if blob.startswith(_LINK):
            return links.as_link(await self.run("cat-file", "blob", blob.removeprefix(_LINK)))
        return await self.run("cat-file", "--filters", f"--path={path}", blob)

    async def tracked(self, *pathspecs: str) -> list[str]:
        """The same question again asks git only if the index has changed."""
        key = pathspecs, file_stamp((await self.git_folders())[0] / "index")
        if key[1] is None or key != self._tracked[0]:
            listed = await self.run("ls-files", "-z", "--", *pathspecs)
            self._tracked = key, [os.fsdecode(path) for path in listed.split(b"\0") if path]
        return list(self._tracked[1])

    async def ignores(self, path: str) -> bool:
        return bool(await self.run("check-ignore", "--", f"./{path}", allow=1))

    async def ignored(self) -> set[str]:
        """A folder that is ignored whole stands for its files, and ends in a slash."""
        listed = await self.run(
            "ls-files", "-z", "--others", "--ignored", "--exclude-standard", "--directory"
        )
        paths = set(filter(None, os.fsdecode(listed).split("\0")))
        # Also listed is a folder that merely has nothing but ignored files so far, along with those.
        return paths - {f"{folder}/" for path in paths for folder in PurePosixPath(path).parents}

    async def ignored_among(self, paths: list[str]) -> set[str]:
        # Git prints these escaped, and takes `-z` here only for paths on its standard input.
        ignored = {path for path in paths if _ESCAPED.search(path) and await self.ignores(path)}
        for some in in_batches(paths):
            batch = {f"./{path}": path for path in some}
            listed = await self.run("-c", "core.quotePath=false", "check-ignore", "--", *batch, allow=1)
            ignored |= {batch[line] for line in os.fsdecode(listed).split("\n") if line in batch}
        return ignored

    async def committed(self, path: str) -> bytes | None:
        """The file as it is at HEAD."""
        blob = (await self.blobs([path]))[path]
        return await self.checked_out(blob, path) if blob else None

    async def file_at(self, commit: str, path: str) -> tuple[bytes | None, int | None]:
        """Its content and its permissions."""
        listed = await self.run("--literal-pathspecs", "ls-tree", "-z", commit, "--", path)
        details = listed.partition(b"\t")[0].decode().split()
        if details[:1] == [links.GIT_MODE]:
            return await self.checked_out(_LINK + details[2], path), None
        if not details or not stat.S_ISREG(mode := int(details[0], 8)):
            return None, None
        return await self.checked_out(details[2], path), stat.S_IMODE(mode)

    async def is_merging(self) -> bool:
        """Whether a merge, a rebase or the like has stopped half way."""
        own = (await self.git_folders())[0]
        return any((own / name).exists() for name in UNDER_WAY)

    async def status(
        self,
        pathspecs: Iterable[str] = (),
        *,
        within: str = ".",
        untracked: bool = True,
        ignored: bool = False,
    ) -> list[Status]:
        """Pathspecs are read from the folder `within`; the paths found are from the top."""
        pathspecs = list(pathspecs)
        listed = await self.run(
            *("-C", within, "status", "--porcelain", "-z", "--no-renames"),
            "--untracked-files=all" if untracked or ignored else "--untracked-files=no",
            "--ignored=matching" if ignored else "--ignored=no",
            *("--", *pathspecs),
        )
        found = [Status(entry[3:], entry[:2]) for entry in os.fsdecode(listed).split("\0") if entry]
        if not nested_git.is_exposed(self.folder):
            return found
        codes = dict(found)
        dirty = await self._dirty_submodules(pathspecs, within, untracked=untracked)
        return [each for each in found if each.path not in dirty] + [
            Status(path, codes.get(path, " ")[0] + "M") for path in dirty
        ]

    async def _dirty_submodules(self, pathspecs: list[str], within: str, *, untracked: bool) -> list[str]:
        """For where git may not look into them itself."""
        listed = await self.run("-C", within, "ls-files", "--stage", "--full-name", "-z", "--", *pathspecs)
        dirty = []
        for record in os.fsdecode(listed).split("\0"):
            details, _, path = record.partition("\t")
            if details.startswith(SUBMODULE) and details.endswith(" 0"):
                inner = self.folder / path
                is_there = os.path.realpath(inner) == str(inner) and os.path.lexists(inner / ".git")
                if is_there and await WorkTree(inner).status(untracked=untracked):
                    dirty.append(path)
        return dirty

    async def git_folders(self) -> list[Path]:
        """Its own, and the one that it shares with the other worktrees."""
        if not self._git_folders:
            listed = await self.run("rev-parse", "--git-dir", "--git-common-dir")
            self._git_folders = [(self.folder / os.fsdecode(line)).resolve() for line in listed.splitlines()]
        return self._git_folders

    def setting(self, name: str) -> str | None:
        """From git's configuration. It blocks."""
        return os.fsdecode(self._run(("config", "--null", "--get", name), 1, {})).removesuffix("\0") or None

    async def run(self, *arguments: str, allow: int = 0, variables: Mapping[str, str] = {}) -> bytes:
        """The command's output. Raises `GitError` on any exit status but 0 and `allow`."""
        return await asyncio.to_thread(self._run, arguments, allow, variables)

    def _run(self, arguments: tuple[str, ...], allow: int, variables: Mapping[str, str]) -> bytes:
        # Imported here: it runs `git version` as it loads, and a folder without git needs no git.
        import git

        try:
            with nested_git.made_safe(self.folder, arguments) as safe:
                status, output, complaint = git.Git(self.folder).execute(
                    ["git", "-C", str(self.folder), *safe.arguments],
                    env={**_ENVIRONMENT, **variables, **safe.variables},
                    with_extended_output=True,
                    with_exceptions=False,
                    stdout_as_string=False,
                    strip_newline_in_stdout=False,
                )
        except git.GitError as error:
            raise GitError(f"git could not be run in {self.folder}: {error}") from error
        if status not in (0, allow):
            raise GitError(f"git {' '.join(arguments[:3])} failed in {self.folder}: {complaint}")
        return bytes(output)


def read_numstat(listed: bytes) -> dict[str, tuple[int, int]]:
    """The lines added to and removed from each file, from `--numstat -z` without renames."""
    records = (record.split("\t", 2) for record in os.fsdecode(listed).split("\0") if record)
    return {
        path: (int(added), int(removed)) if added.isdigit() else (0, 0) for added, removed, path in records
    }


def in_batches(paths: Sequence[str]) -> Iterator[Sequence[str]]:
    """Each is short enough for one command line."""
    return (paths[start : start + _PATHS_PER_COMMAND] for start in range(0, len(paths), _PATHS_PER_COMMAND))
