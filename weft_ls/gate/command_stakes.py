"""Whose uncommitted work a git command, or a formatter aimed at a folder, would reach."""

import functools
import os
import shlex
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

from weft_ls.authorship import PERSON, UNKNOWN
from weft_ls.claims import File
from weft_ls.shell import GitReach, Sweep
from weft_ls.system.git import GitError, Status, WorkTree
from weft_ls.workspace import phrases
from weft_ls.workspace.dirt import is_litter, is_nameable
from weft_ls.workspace.disk import is_secret
from weft_ls.workspace.workspace import Workspace

_FILES_NAMED = 30


@dataclass
class Stakes:
    owners: dict[File, frozenset[str]] = field(default_factory=dict)
    stashes: dict[str, WorkTree] = field(default_factory=dict)
    """The stash entries that would be dropped."""

    def others(self, holder: str) -> dict[File, frozenset[str]]:
        return {file: owners - {holder} for file, owners in self.owners.items() if owners - {holder}}

    def only_by(self, holder: str) -> list[File]:
        return [file for file, owners in self.owners.items() if owners == {holder}]


async def stakes_of(workspace: Workspace, reaches: list[GitReach], home_folder: Path) -> Stakes:
    stakes = Stakes()
    for reach in reaches:
        folder = Path(os.path.realpath(reach.folder or home_folder))
        tree, checkout = workspace.trees.tree_of(folder), workspace.trees.checkout_around(folder)
        if tree is None or checkout is None or not folder.is_dir():
            continue
        if reach.stashes:
            stakes.stashes |= dict.fromkeys(await stash_entries(checkout, reach.stashes), checkout)
            continue
        is_merging = await checkout.is_merging()
        for path, code in await _reached(checkout, reach, folder):
            file = File(str(tree), f"{checkout.folder}/{path}"[len(str(tree)) + 1 :])
            if code == "!!":
                stakes.owners |= await _ignored_work(workspace, file)
            elif not (code == "??" and (is_litter(path) or path.endswith("/"))):
                owners = await _owners(workspace, file)
                # What a merge has staged came from a commit.
                stakes.owners[file] = owners - {UNKNOWN} if is_merging and code[0] not in " ?" else owners
    return stakes


async def stash_entries(checkout: WorkTree, which: str) -> list[str]:
    entries = (await checkout.run("stash", "list", "--format=%H")).decode().split()
    position = which.removeprefix("stash@{").removesuffix("}")
    return (
        entries[int(position) : int(position) + 1] if position.isdecimal() and len(position) < 10 else entries
    )


async def sweep_refusal(workspace: Workspace, holder: str, sweep: Sweep, home_folder: Path) -> str | None:
    """None where nobody else has work in the formatter's way."""
    folder = Path(os.path.realpath(sweep.folder))
    reach = GitReach("commit", str(folder), frozenset({"staged", "unstaged", "untracked"}), (".",))
    owners = defaultdict(frozenset, (await stakes_of(workspace, [reach], home_folder)).owners)
    for file in {*workspace.resting.files, *workspace.live.files(), *owners}:
        owners[file] |= {*workspace.resting.standing(file), *workspace.live.rules.live_in(file)}
    for file in workspace.buffers.unsaved_files():
        owners[file] |= {PERSON}
    swept = {
        file: found
        for file, found in owners.items()
        if file.path.endswith(sweep.endings or "")
        and file.location.is_relative_to(folder)
        and file.location.exists()
    }
    for reservation in workspace.live.rules.reservations():
        file = reservation.area.file
        if file.location.is_relative_to(folder) and (
            file.path.endswith(sweep.endings or "") or not file.location.suffix
        ):
            swept[file] = swept.get(file, frozenset()) | {reservation.holder}
    stakes = Stakes(swept)
    if not (others := stakes.others(holder)):
        return None
    own = stakes.only_by(holder)
    advice = "You have no file there that is yours alone, so leave it."
    if own:
        advice = f"Run it on your own files instead: {sweep.command} {arguments_for(own)}"
    return f"Weft did not run this: it would reformat {whose(workspace, others)}. {advice}"


def whose(workspace: Workspace, owners: dict[File, frozenset[str]]) -> str:
    who = workspace.holders.who(*{owner for found in owners.values() for owner in found})
    names = sorted(phrases.spelled(file.path) for file in owners)
    return f"uncommitted work by {who} in {phrases.listed(names)}"


def arguments_for(files: list[File]) -> str:
    """Absolute, so that they hold wherever the agent's shell stands."""
    named = shlex.join(sorted(str(file.location) for file in files)[:_FILES_NAMED])
    return named if len(files) <= _FILES_NAMED else f"{named} (and {len(files) - _FILES_NAMED} more)"


async def _reached(checkout: WorkTree, reach: GitReach, folder: Path) -> list[Status]:
    pathspecs, kinds = reach.pathspecs, reach.kinds
    if reach.unless_revision:
        name = f"{reach.unless_revision}^{{tree}}"
        if await checkout.run("rev-parse", "--quiet", "--verify", "--end-of-options", name, allow=1):
            pathspecs = pathspecs[1:]
            if not pathspecs:
                return []
    status = functools.partial(
        checkout.status, within=str(folder), untracked="untracked" in kinds, ignored="ignored" in kinds
    )
    try:
        listed = await status(pathspecs)
    except GitError:
        # A pathspec that git rejects: the worst is assumed.
        listed = await status()
    return [entry for entry in listed if not kinds.isdisjoint(_kinds_of(entry.code))]


def _kinds_of(code: str) -> list[str]:
    if code in ("??", "!!"):
        return ["untracked" if code == "??" else "ignored"]
    return [kind for kind, letter in zip(("staged", "unstaged"), code, strict=True) if letter != " "]


async def _owners(workspace: Workspace, file: File) -> frozenset[str]:
    if not is_nameable(file.path) or workspace.ledger.journal.latest(file) is None:
        return frozenset({UNKNOWN})
    async with workspace.locks.of(file.location):
        await workspace.ledger.reconcile(file)
    _, hunks = await workspace.resting.hunks(file)
    workspace.follower.follow(file)
    return frozenset(hunk.author for hunk in hunks)


async def _ignored_work(workspace: Workspace, ignored: File) -> dict[File, frozenset[str]]:
    """Ignored files are build products, but for secrets and those that someone is known to have written."""
    owners = {ignored: frozenset({UNKNOWN})} if is_secret(ignored.path) else {}
    for file in list(workspace.resting.files):
        if file.location.is_relative_to(ignored.location) and file.location.exists():
            owners[file] = owners.get(file, frozenset()) | await _owners(workspace, file)
    return owners
