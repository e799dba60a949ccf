"""Copies the ignored files that `.worktreeinclude` lists into a worktree."""

import asyncio
import hashlib
import os
import shutil
import sys
from collections import defaultdict
from collections.abc import Iterable
from itertools import islice
from pathlib import Path, PurePosixPath

from weft_ls.protocol.errors import Refused
from weft_ls.review.running import run_program
from weft_ls.system.git import WorkTree, in_batches
from weft_ls.system.settings import file_stamp
from weft_ls.workspace.workspace import Workspace

INCLUDE_FILE = ".worktreeinclude"

_VIRTUAL_ENVIRONMENT = "pyvenv.cfg"
_COPY = ("/bin/cp", "-RpH", "-c" if sys.platform == "darwin" else "--reflink=auto")

_FEW_FILES = 500


async def listed(root: Path) -> list[str]:
    """Files, and folders that are included whole. No virtual environment: its scripts name their folder."""
    if not (root / INCLUDE_FILE).is_file():
        return []
    checkout = WorkTree(root)
    found = await checkout.run("ls-files", "-z", "--others", "--ignored", f"--exclude-from={INCLUDE_FILE}")
    matched = [path.rstrip("/") for path in os.fsdecode(found).split("\0") if path]
    return await asyncio.to_thread(
        _chosen, root, matched, {path.rstrip("/") for path in await checkout.ignored()}
    )


async def copy(workspace: Workspace, paths: Iterable[str], target: Path) -> None:
    """Over whatever is there."""
    root = workspace.trees.repository.root
    by_folder: dict[Path, list[str]] = defaultdict(list)
    for path in paths:
        await asyncio.to_thread(delete, target / path)
        by_folder[(target / path).parent].append(str(root / path))
    for folder, sources in by_folder.items():
        folder.mkdir(parents=True, exist_ok=True)
        for batch in in_batches(sources):
            command = [*_COPY, *batch, str(folder)]
            if not (ran := await run_program(workspace, command, root, {}, 0)).passed:
                raise Refused(f"What {INCLUDE_FILE} lists could not be copied: {ran.output}")


def few_files(folder: Path) -> list[Path] | None:
    """None for a folder as large as one of packages."""
    every = (Path(top, name) for top, _, names in os.walk(folder) for name in names)
    found = list(islice(every, _FEW_FILES + 1))
    return found if len(found) <= _FEW_FILES else None


def stamp(path: Path) -> str:
    """Changes when the file or the folder does. Of a large folder, only the top is looked at."""
    stamps = [file_stamp(each) for each in (path, *sorted(few_files(path) or ()))]
    return hashlib.sha256(repr(stamps).encode()).hexdigest()[:16]


def delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def _chosen(root: Path, matched: list[str], ignored: set[str]) -> list[str]:
    patterns = (root / INCLUDE_FILE).read_text(encoding="utf-8-sig", errors="surrogateescape").splitlines()
    has_exceptions = any(pattern.startswith("!") for pattern in patterns)
    from pathspec import GitIgnoreSpec  # It loads RE2, which most hosts never need.

    spec = GitIgnoreSpec.from_lines([] if has_exceptions else patterns)
    chains = [[*map(str, reversed(PurePosixPath(path).parents[:-1])), path] for path in matched]
    steps = {step for chain in chains for step in chain[:-1] or chain}
    environments = {step for step in steps if (root / step / _VIRTUAL_ENVIRONMENT).exists()}
    around = {str(folder) for each in environments for folder in PurePosixPath(each).parents}
    whole = {step for step in steps - around if spec.match_file(f"{step}/")}
    chosen = set()
    for chain in chains:
        first = next((at for at, step in enumerate(chain) if step in ignored), None)
        if first is not None and environments.isdisjoint(chain):
            chosen.add(next((step for step in chain[first:] if step in whole), chain[-1]))
    return sorted(path for path in chosen if (root / path).exists())
