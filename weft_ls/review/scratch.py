"""A checkout of one tree, apart from the work tree, in which checks and commit hooks run.

In the work tree they would see, and a formatting hook would stage, everyone's lines.
"""

import asyncio
import hashlib
import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from weft_ls.review.git_writing import Git
from weft_ls.system import locations
from weft_ls.workspace.workspace import Workspace


def scratch_folder(workspace: Workspace, checkout: Path) -> Path:
    name = hashlib.sha256(os.fsencode(checkout)).hexdigest()[:12]
    return locations.state_folder(workspace.trees.repository) / "scratch" / name / checkout.name


async def check_out(workspace: Workspace, git: Git, tree: str, head: str, links: Sequence[str] = ()) -> Git:
    """`head` is what its HEAD file is to say. The folder is kept, so the next is quick."""
    folder = scratch_folder(workspace, git.folder)
    common = git.folder / await git.line("rev-parse", "--git-common-dir")
    # Like a linked worktree, with the repository's objects and settings, but in no list of git's.
    (folder / ".git").mkdir(parents=True, exist_ok=True)
    write_anew(folder / ".git" / "commondir", os.fsencode(common.resolve()) + b"\n")
    write_anew(folder / ".git" / "HEAD", os.fsencode(head) + b"\n")
    (folder / ".git" / "index.lock").unlink(missing_ok=True)
    # Git would otherwise follow a shared `core.worktree`, and reset and clean the person's own files.
    write_anew(folder / ".git" / "config.worktree", b"[core]\nbare = false\nworktree = ..\n")
    environment = {**git.environment, "GIT_DIR": str(folder / ".git"), "GIT_WORK_TREE": str(folder)}
    scratch = Git(folder, environment, copy_of=git.folder)
    await scratch.run("-c", "submodule.recurse=false", "read-tree", "--reset", "-u", tree)
    await scratch.run("clean", "-ffdxq")
    for linked in (*workspace.settings.current.scratch_links, *links):
        await asyncio.to_thread(_link, git.folder / linked, folder / linked, folder)
    return scratch


def write_anew(file: Path, content: bytes) -> None:
    """Never through a link, which a confined check or hook may have left in its place."""
    file.unlink(missing_ok=True)
    file.write_bytes(content)


def _link(source: Path, target: Path, within: Path) -> None:
    """A real folder of links, since git's ignore rules for a folder do not match a link to one."""
    if (
        not source.exists()
        or os.path.lexists(target)
        or not target.resolve().is_relative_to(within.resolve())
    ):
        return
    if source.is_file():
        target.parent.mkdir(parents=True, exist_ok=True)
        target.symlink_to(source)
        return
    target.mkdir(parents=True)
    for entry in source.iterdir():
        if entry.name == ".gitignore":
            shutil.copyfile(entry, target / entry.name)
        else:
            (target / entry.name).symlink_to(entry)
