"""Git as the person would run it: in their environment, with their identity, filters and signing."""

import asyncio
import contextlib
import os
import signal
import tempfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from weft_ls.system import links, nested_git
from weft_ls.system.git import EXECUTABLE, REGULAR, GitError, in_batches

_GIT_SECONDS = 600
_LOCK_ATTEMPTS = 40
_LOCK_SECONDS = 0.05


class Blob(NamedTuple):
    mode: str
    id: str


Blobs = Mapping[str, Blob | None]
"""By path. None is no file."""


@dataclass(frozen=True)
class Git:
    folder: Path
    environment: Mapping[str, str]
    copy_of: Path | None = None
    """For a scratch checkout, the one whose repository it borrows."""

    async def run(
        self, *arguments: str, text: bytes = b"", index: Path | None = None, allow: int = 0
    ) -> bytes:
        """Raises `GitError` on any exit status but 0 and `allow`."""
        more = {"GIT_TERMINAL_PROMPT": "0", "GIT_LITERAL_PATHSPECS": "1", "GIT_OPTIONAL_LOCKS": "0"}
        more |= {"GIT_INDEX_FILE": str(index)} if index else {}
        if not nested_git.is_exposed(self.copy_of or self.folder):
            return await self._run(arguments[0], list(arguments), more, text, allow)
        with contextlib.ExitStack() as stack:
            making = nested_git.made_safe(self.folder, arguments, copy_of=self.copy_of)
            safe = await asyncio.to_thread(stack.enter_context, making)
            return await self._run(arguments[0], safe.arguments, more | safe.variables, text, allow)

    async def _run(
        self, name: str, arguments: list[str], more: Mapping[str, str], text: bytes, allow: int
    ) -> bytes:
        pipe = asyncio.subprocess.PIPE
        try:
            process = await asyncio.create_subprocess_exec(
                "git",
                *arguments,
                cwd=self.folder,
                env={**self.environment, **more},
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                start_new_session=True,
            )
        except OSError as error:
            raise GitError(f"git could not be run in {self.folder}: {error.strerror}") from error
        try:
            async with asyncio.timeout(_GIT_SECONDS):
                output, complaint = await process.communicate(text)
        except TimeoutError:
            raise GitError(f"git {name} was stopped, as a filter or signing took too long.") from None
        finally:
            if process.returncode is None:
                with contextlib.suppress(ProcessLookupError):
                    os.killpg(process.pid, signal.SIGTERM)
        if process.returncode not in (0, allow):
            raise GitError(f"git {name} failed: {complaint.decode(errors='replace').strip()}")
        return output

    async def line(
        self, *arguments: str, text: bytes = b"", index: Path | None = None, allow: int = 0
    ) -> str:
        return os.fsdecode(await self.run(*arguments, text=text, index=index, allow=allow)).removesuffix("\n")

    async def succeeds(self, *arguments: str) -> bool:
        try:
            await self.run(*arguments)
        except GitError:
            return False
        return True

    async def is_ancestor(self, earlier: str, later: str) -> bool:
        return await self.succeeds("merge-base", "--is-ancestor", earlier, later)

    async def signs_commits(self) -> bool:
        return await self.line("config", "--type=bool", "commit.gpgSign", allow=1) == "true"

    async def commit_tree(self, tree: str, parents: Iterable[str], message: bytes) -> str:
        signed = await self.signs_commits()
        options = [*(word for parent in parents for word in ("-p", parent)), *(["-S"] if signed else [])]
        return await self.line("commit-tree", *options, tree, text=message)

    async def path_of(self, name: str) -> Path:
        """Where git keeps one of its own files."""
        return self.folder / await self.line("rev-parse", "--git-path", name)

    async def blobs_in(self, tree: str | None, paths: Iterable[str]) -> dict[str, Blob | None]:
        found: dict[str, Blob | None] = dict.fromkeys(paths)
        for fields, path in await self.listed(["ls-tree", "-z", tree], list(found)) if tree else []:
            found[path] = Blob(fields[0], fields[2]) if fields[1] == "blob" else None
        return found

    async def staged(self, paths: Iterable[str]) -> dict[str, Blob | None]:
        """Raises `GitError` if one of them has a conflict."""
        found: dict[str, Blob | None] = dict.fromkeys(paths)
        for fields, path in await self.listed(["ls-files", "--stage", "-z"], list(found)):
            if fields[2] != "0":
                raise GitError(f"{path} has a conflict in git's index. Resolve it, then `git add` the file.")
            if path in found:
                found[path] = Blob(*fields[:2])
        return found

    async def store(
        self, path: str, content: bytes | None, like: Blob | None, executable: bool | None
    ) -> Blob | None:
        """Through the path's filters. `like` is the file at HEAD, whose mode it keeps unless told."""
        if content is None:
            return None
        if target := links.link_target(content):
            return Blob(links.GIT_MODE, await self.store_unfiltered(target))
        if executable is None:
            executable = like is not None and like.mode == EXECUTABLE
        mode = EXECUTABLE if executable else REGULAR
        # `git add` leaves the endings of a file committed with CRLF alone, which `hash-object` does not.
        as_it_is = like is not None and b"\r\n" in content and b"\r\n" in await self.read(like)
        how = "--no-filters" if as_it_is and not await self._is_filtered(path) else f"--path={path}"
        return Blob(mode, await self.line("hash-object", "-w", how, "--stdin", text=content))

    async def store_unfiltered(self, content: bytes) -> str:
        return await self.line("hash-object", "-w", "--no-filters", "--stdin", text=content)

    async def read(self, blob: Blob | None, *, as_path: str | None = None) -> bytes:
        """With `as_path`, as git would write it there."""
        if blob and blob.mode == links.GIT_MODE:
            return links.as_link(await self.run("cat-file", "blob", blob.id))
        how = ["--filters", f"--path={as_path}"] if as_path else ["blob"]
        return await self.run("cat-file", *how, blob.id) if blob else b""

    async def tree_with(self, base: str | None, blobs: Blobs) -> str:
        with tempfile.TemporaryDirectory(prefix="weft-", ignore_cleanup_errors=True) as folder:
            index = Path(folder, "index")
            await self.run("read-tree", base or "--empty", index=index)
            await self.stage(blobs, index)
            return await self.line("write-tree", index=index)

    async def stage(self, blobs: Blobs, index: Path | None = None) -> None:
        """Editors poll git, so the person's index may be locked for a moment."""
        gone = [path for path, blob in blobs.items() if blob is None]
        entries = [f"{blob.mode} {blob.id}\t{path}" for path, blob in blobs.items() if blob]
        commands = (("--force-remove", "-z", "--stdin"), gone), (("--replace", "-z", "--index-info"), entries)
        for options, records in commands:
            text = b"".join(os.fsencode(record) + b"\0" for record in records)
            for attempts_left in reversed(range(_LOCK_ATTEMPTS if records else 0)):
                try:
                    await self.run("update-index", *options, text=text, index=index)
                    break
                except GitError as error:
                    if not attempts_left or "index.lock" not in str(error):
                        raise
                    await asyncio.sleep(_LOCK_SECONDS)

    async def differing(self, old: str, new: str) -> list[str]:
        listed = await self.run("diff-tree", "-r", "-z", "--name-only", "--no-renames", old, new)
        return [os.fsdecode(path) for path in listed.split(b"\0") if path]

    async def _is_filtered(self, path: str) -> bool:
        told = await self.run("check-attr", "-z", "filter", "ident", "working-tree-encoding", "--", path)
        return not {b"unspecified", b"unset"}.issuperset(told.split(b"\0")[2::3])

    async def listed(self, command: list[str], paths: list[str]) -> list[tuple[list[str], str]]:
        records = []
        for batch in in_batches(paths):
            listed = await self.run(*command, "--", *batch)
            for record in filter(None, listed.split(b"\0")):
                fields, _, path = record.partition(b"\t")
                records.append((fields.decode().split(), os.fsdecode(path)))
        return records
