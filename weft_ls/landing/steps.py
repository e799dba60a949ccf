"""What moving a checkout to another commit does to each of its files, and what stands in the way."""

import contextlib
import hashlib
import stat
from collections.abc import Mapping
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from weft_ls.authorship import PERSON, with_endings_of
from weft_ls.claims import File
from weft_ls.landing.changes import Edit
from weft_ls.landing.tree_merge import TreeMerger
from weft_ls.protocol.errors import Refused
from weft_ls.review.git_writing import Blob, Git
from weft_ls.review.separating import merge
from weft_ls.symbols import WHOLE_FILE, decode
from weft_ls.symbols.names import meeting
from weft_ls.system import links
from weft_ls.system.git import EXECUTABLE, REGULAR, SUBMODULE
from weft_ls.workspace import phrases
from weft_ls.workspace.disk import is_secret, read_entry
from weft_ls.workspace.saving import save
from weft_ls.workspace.workspace import Workspace


class Blocked(Refused):
    """Its message is the obstacles."""


class Step(NamedTuple):
    path: str
    before: Blob | None
    after: Blob | None
    is_merged: bool
    """The file has uncommitted changes, so the two hold its very bytes, which no filter is to touch."""


class Write(NamedTuple):
    step: Step
    before: bytes | None
    after: bytes | None


async def plan_writes(
    workspace: Workspace, merger: TreeMerger, git: Git, edits: Mapping[str, Edit]
) -> tuple[list[Write], list[str]]:
    """With the obstacles, in words. Removals come first, since a file may take a folder's place."""
    writes, obstacles = [], []
    for path, edit in sorted(edits.items(), key=lambda pair: (pair[1].new is not None, pair[0])):
        old, new = (None if blob and blob.mode == SUBMODULE else blob for blob in edit)
        file = File(str(git.folder), path)
        if old == new:
            continue
        planned = _blocked(workspace, file, edits) or await _plan(workspace, merger, git, file, old, new)
        if isinstance(planned, str):
            obstacles.append(planned)
        else:
            writes.append(planned)
    return writes, obstacles


def write_all(top: Path, writes: list[Write]) -> None:
    for step, before, after in writes:
        # No lock holds back an editor or a command.
        file = File(str(top), step.path)
        if read_entry(file) != before:
            raise Blocked(f"{step.path} changed just now.")
        if before != after or step.before != step.after:
            put(file, after, step.before, step.after)


async def filter_anew(git: Git, writes: list[Write]) -> None:
    """Files that come with their `.gitattributes`, as after `git lfs track`, were planned without it."""
    if all(PurePosixPath(write.step.path).name != ".gitattributes" for write in writes):
        return
    for step, _, written in writes:
        file = File(str(git.folder), step.path)
        wanted = written if step.is_merged else await _content(git, step.after, step.path)
        if wanted != written and read_entry(file) == written:
            put(file, wanted, step.after, step.after)


async def contents_of(git: Git, step: Step) -> tuple[bytes | None, bytes | None]:
    as_path = None if step.is_merged else step.path
    return await _content(git, step.before, as_path), await _content(git, step.after, as_path)


def put(file: File, content: bytes | None, was: Blob | None, blob: Blob | None) -> None:
    if content is not None or read_entry(file) is not None:
        save(file.location, content, None)
    if content is None:
        with contextlib.suppress(OSError):
            for folder in PurePosixPath(file.path).parents[:-1]:
                (file.tree / Path(folder)).rmdir()
    elif blob and blob.mode != links.GIT_MODE and (was is None or was.mode != blob.mode):
        mode = stat.S_IMODE(file.location.stat().st_mode)
        file.location.chmod(mode | (mode & 0o444) >> 2 if blob.mode == EXECUTABLE else mode & ~0o111)


async def _plan(
    workspace: Workspace, merger: TreeMerger, git: Git, file: File, old: Blob | None, new: Blob | None
) -> Write | str:
    current, path = read_entry(file), file.path
    base = current if _is_stored_as(current, old) else await _content(git, old, path)
    wanted = await _content(git, new, path)
    if current == base and not workspace.live.rules.live_in(file):
        return Write(Step(path, old, new, False), current, wanted)
    if current != base:
        base, wanted = with_endings_of(current, base), with_endings_of(current, wanted)
    symbols = await workspace.parser.touched(path, decode(base), decode(wanted))
    for rival, met in workspace.live.rules.rivals(PERSON, file, symbols).items():
        return f"{phrases.sentence(workspace.holders.who(rival))} is working on {phrases.where(file, met)}."
    if current in (base, wanted):
        return Write(Step(path, old if current == base else new, new, False), current, wanted)
    merged = None if is_secret(path) else await merge(workspace, path, base, current, wanted)
    changed = await workspace.parser.touched(path, decode(base), decode(current))
    shared = meeting(symbols, changed)
    # A file that has no symbols is as good as its lines merge.
    if merged is None or (shared - {WHOLE_FILE} and merged.content != current):
        await workspace.resting.refresh(file)
        authors = [
            key for key, theirs in workspace.resting.standing(file).items() if not shared or theirs & shared
        ]
        by = f" by {workspace.holders.who(*authors)}" if authors else ""
        return f"There are uncommitted changes{by} to {phrases.where(file, shared)}."
    before, after = [
        None
        if content is None
        else Blob(blob.mode if blob else REGULAR, await merger.git.store_unfiltered(content))
        for content, blob in ((current, old), (merged.content, new))
    ]
    return Write(Step(path, before, after, True), current, merged.content)


def _blocked(workspace: Workspace, file: File, edits: Mapping[str, Edit]) -> str | None:
    if workspace.buffers.unsaved(file):
        return f"{file.path} has unsaved text in an editor."
    if edits[file.path].new is None:
        return None
    top, location = Path(file.tree), file.location
    above = [top / folder for folder in PurePosixPath(file.path).parents[:-1]]
    below = location.rglob("*") if location.is_dir() and not location.is_symlink() else ()
    for other in (*above, *below):
        name = other.relative_to(top).as_posix()
        if read_entry(File(file.tree, name)) is not None and not (name in edits and edits[name].new is None):
            return f"{name} is in the way of {file.path}."
    return None


def _is_stored_as(content: bytes | None, blob: Blob | None) -> bool:
    """Spares most files a run of git."""
    if content is None or blob is None:
        return content is None and blob is None
    return (
        hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest() == blob.id
    )


async def _content(git: Git, blob: Blob | None, as_path: str | None) -> bytes | None:
    return await git.read(blob, as_path=as_path) if blob else None
