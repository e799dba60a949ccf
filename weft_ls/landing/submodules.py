"""A worktree's submodules. Each is a clone of its own, whose commits would go with the worktree."""

import os
from collections.abc import AsyncIterator
from pathlib import Path

from weft_ls.protocol.errors import Refused
from weft_ls.review.git_writing import Git
from weft_ls.system.git import SUBMODULE, GitError, WorkTree
from weft_ls.system.snapshots import snapshot_commit


async def check_out(git: Git, twin: Path) -> list[str]:
    """From `twin`, the same folder of the main checkout, where that has them. Returns what went wrong."""
    complaints = []
    for path, name in (await _listed(git)).items():
        source, inner = Git(twin / path, git.environment), Git(git.folder / path, git.environment)
        is_local = (source.folder / ".git").exists() and not (inner.folder / ".git").exists()
        settings = ["-c", "protocol.file.allow=always", "-c", f"submodule.{name}.url={source.folder}"]
        try:
            await git.run(*(settings if is_local else []), "submodule", "update", "--init", "--", path)
            if is_local and (address := await source.line("config", "remote.origin.url", allow=1)):
                await inner.run("config", "remote.origin.url", address)
        except GitError as error:
            complaints.append(f"The submodule {path} could not be checked out. {error}")
        if (inner.folder / ".git").exists():
            complaints += await check_out(inner, source.folder)
    return complaints


async def populated(git: Git) -> AsyncIterator[Git]:
    """The innermost first."""
    for path in await _listed(git):
        if (git.folder / path / ".git").exists():
            inner = Git(git.folder / path, git.environment)
            async for nested in populated(inner):
                yield nested
            yield inner


async def hand_over(git: Git, root: Path, refs: str) -> list[str]:
    """Give the main checkout's submodules every commit and change that they lack, under `refs`.

    Returns the paths of those that got any.
    """
    given = []
    async for inner in populated(git):
        path = inner.folder.relative_to(git.folder)
        twin, checkout = Git(root / path, git.environment), WorkTree(inner.folder)
        tips = set((await inner.line("rev-list", "--no-walk", "--all", "--not", "--remotes")).split())
        if dirty := [status.path.rstrip("/") for status in await checkout.status()]:
            tips.add(await snapshot_commit(checkout, dirty, "Unlanded work"))
        if tips and not (twin.folder / ".git").exists():
            raise Refused(
                f"The submodule {path} has work that would be lost, as the main checkout has no copy of it. "
                f"Run `git submodule update --init {path}` there, then try again."
            )
        for tip in [tip for tip in tips if not await twin.succeeds("cat-file", "-e", tip)]:
            await inner.run("update-ref", f"{refs}-{tip[:10]}", tip)
            await twin.run(
                "fetch", "--no-tags", "--", str(inner.folder), f"{refs}-{tip[:10]}:{refs}-{tip[:10]}"
            )
            given.append(str(path))
    return sorted(set(given))


async def _listed(git: Git) -> dict[str, str]:
    """Each one's name, by its path."""
    if not (git.folder / ".gitmodules").is_file():
        return {}
    told = await git.run(
        "config", "-z", "--file", ".gitmodules", "--get-regexp", r"^submodule\..*\.path$", allow=1
    )
    entries = (entry.partition("\n") for entry in os.fsdecode(told).split("\0") if entry)
    names = {path: key.removeprefix("submodule.").removesuffix(".path") for key, _, path in entries}
    return {
        path: names[path]
        for path, blob in (await git.staged(names)).items()
        if blob and blob.mode == SUBMODULE
    }
