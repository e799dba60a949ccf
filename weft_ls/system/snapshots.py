"""Keeps uncommitted work as a commit under `refs/weft/snapshots/`, without touching the index or a file."""

import contextlib
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from weft_ls.system.git import GitError, WorkTree, in_batches

_REFS = "refs/weft/snapshots"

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
    with tempfile.TemporaryDirectory(prefix="weft-snapshot-", ignore_cleanup_errors=True) as folder:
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
        for command in staging_commands(checkout.folder, paths):
            await checkout.run(*command, variables=variables)
        return await commit(message)


def staging_commands(top: Path, paths: Sequence[str]) -> Iterator[list[str]]:
    """Those that bring the index up to these files. Git will not look at one that is behind a link now."""
    behind = {path for path in paths if os.path.realpath((top / path).parent) != str((top / path).parent)}
    groups = (
        (["--force-remove"], sorted(behind)),
        (["--add", "--remove", "--replace"], sorted({*paths} - behind)),
    )
    for options, group in groups:
        for batch in in_batches(group):
            yield ["update-index", *options, "--", *batch]


async def keep_commit(checkout: WorkTree, commit: str) -> str:
    """The name holds the commit's id, so no snapshot ever replaces another."""
    name = f"{_REFS}/{commit[:10]}"
    await checkout.run("update-ref", name, commit)
    return name.removeprefix("refs/")
