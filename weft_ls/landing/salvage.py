"""Finds what of a worktree no commit can hold, and yet may be someone's work."""

import asyncio
import filecmp
import os
from pathlib import Path, PurePosixPath

from weft_ls.authorship import UNKNOWN, is_single_unit
from weft_ls.landing.includes import few_files
from weft_ls.landing.work import copies_among
from weft_ls.protocol import limits
from weft_ls.system.git import SUBMODULE, Status, WorkTree
from weft_ls.workspace.disk import is_secret
from weft_ls.workspace.workspace import Workspace
from weft_ls.workspace.worktrees import WorktreeRecord

IGNORED = "!!"


async def beyond_git(workspace: Workspace, worktree: WorktreeRecord, statuses: list[Status]) -> list[str]:
    """Ignored files that someone may have written, copies that were changed, and repositories cloned in."""
    checkout, root = WorkTree(Path(worktree.folder)), workspace.trees.repository.root
    ignored = [status.path for status in statuses if status.code == IGNORED]
    folders = [status.path for status in statuses if status.path.endswith("/")] + await _gitlinks(checkout)
    found = {
        *await checkout.ignored_among(_written(workspace, worktree)),
        *await asyncio.to_thread(_unlike_the_main_checkout, worktree, root, ignored),
        *(path.rstrip("/") for path in folders if (checkout.folder / path / ".git").is_dir()),
        *(each.path.rstrip("/") for each in statuses if each.code == "??" and each.path.endswith("/")),
    }
    return sorted(path for path in found if found.isdisjoint(map(str, PurePosixPath(path).parents)))


def _written(workspace: Workspace, worktree: WorktreeRecord) -> list[str]:
    trees, journal = workspace.trees, workspace.ledger.journal
    return [
        file.path
        for file in journal.files_in(worktree.folder)
        if trees.checkout(file) == (trees.checkout_around(Path(worktree.folder)), file.path)
        and file.location.is_file()
        and any(entry.author != UNKNOWN and not entry.inferred for entry in journal.entries(file))
    ]


def _unlike_the_main_checkout(worktree: WorktreeRecord, root: Path, ignored: list[str]) -> list[str]:
    """Of the copies, and of the texts that are ignored one by one, as `.env.local` is and `build/` is not."""
    folder = Path(worktree.folder)
    paths = [path for path in ignored if not copies_among(worktree, [path]) and _may_be_typed(folder / path)]
    for copy in worktree.copied:
        inside = few_files(folder / copy) or ()
        paths += [str(each.relative_to(folder)) for each in (folder / copy, *inside) if each.is_file()]
    _, changed, gone = filecmp.cmpfiles(folder, root, paths)
    return changed + gone


def _may_be_typed(path: Path) -> bool:
    if not path.is_file() or path.is_symlink() or not 0 < path.stat().st_size <= limits.PARSED_FILE_BYTES:
        return False
    return is_secret(path.name) or not is_single_unit(path.read_bytes())


async def _gitlinks(checkout: WorkTree) -> list[str]:
    """`git add` makes one of a clone, whose commits stay in the clone."""
    records = os.fsdecode(await checkout.run("ls-files", "--stage", "-z")).split("\0")
    return [record.partition("\t")[2] for record in records if record.startswith(SUBMODULE)]
