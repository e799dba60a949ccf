"""Keeps uncommitted work as a commit under `refs/weft/snapshots/`, without touching the index or a file."""

import contextlib
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path

from weft_ls.system.git import GitError, WorkTree

_REFS = "refs/weft/snapshots"
_PATHS_PER_COMMAND = 500
_IDENTITY = {
    f"GIT_{role}_{part}": value
    for role in ("AUTHOR", "COMMITTER")
    for part, value in (("NAME", "Weft"), ("EMAIL", "weft@localhost"))
}


async def take_snapshot(checkout: WorkTree, paths: Sequence[str], message: str) -> str:
    """Returns its name."""
    return await keep_commit(checkout, await snapshot_commit(checkout, paths, message))


async def snapshot_commit(checkout: WorkTree, paths: Sequence[str], message: str) -> str:
    """Like a stash: its first parent is HEAD, and its second holds what was staged."""
    head = await checkout.head()
    parents = ["-p", head] if head else []
    with tempfile.TemporaryDirectory(prefix="weft-snapshot-") as folder:
        variables = {"GIT_INDEX_FILE": f"{folder}/index", **_IDENTITY}

        async def commit(text: str) -> str:
            tree = (await checkout.run("write-tree", variables=variables)).decode().strip()
            made = await checkout.run(
                "commit-tree", "--no-gpg-sign", tree, *parents, "-m", text, variables=variables
            )
            return made.decode().strip()

        # There is no index yet in a new repository, and one with conflicts is no tree.
        with contextlib.suppress(FileNotFoundError, GitError):
            shutil.copyfile((await checkout.git_folders())[0] / "index", Path(folder, "index"))
            parents += ["-p", await commit("Staged")]
        await checkout.run("read-tree", head or "--empty", variables=variables)
        for start in range(0, len(paths), _PATHS_PER_COMMAND):
            batch = paths[start : start + _PATHS_PER_COMMAND]
            await checkout.run(
                "update-index", "--add", "--remove", "--replace", "--", *batch, variables=variables
            )
        return await commit(message)


async def keep_commit(checkout: WorkTree, commit: str) -> str:
    """The name holds the commit's id, so no snapshot ever replaces another."""
    name = f"{_REFS}/{commit[:10]}"
    await checkout.run("update-ref", name, commit)
    return name.removeprefix("refs/")
