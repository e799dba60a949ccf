"""Commits what a card has left uncommitted in its worktree, with git's own commit and so with its hooks."""

import os
import tempfile

from weft_ls.landing import submodules
from weft_ls.landing.rebasing import still_marked
from weft_ls.landing.work import copies_among, own_paths
from weft_ls.protocol.cards import Trouble
from weft_ls.review.git_writing import Git
from weft_ls.review.hooks import Troubled
from weft_ls.review.running import run_program
from weft_ls.system.git import WorkTree
from weft_ls.system.snapshots import staging_commands
from weft_ls.workspace import phrases
from weft_ls.workspace.workspace import Workspace
from weft_ls.workspace.worktrees import WorktreeRecord


async def commit_leftovers(
    workspace: Workspace,
    git: Git,
    worktree: WorktreeRecord,
    message: str,
    otherwise: str = "nothing has landed",
) -> bool:
    """Returns whether there were any. Raises `Troubled`, whose text ends in `otherwise`."""
    async for inner in submodules.populated(git):
        await _commit(
            workspace, inner, WorktreeRecord(folder=str(inner.folder), card=worktree.card), message, otherwise
        )
    return await _commit(workspace, git, worktree, message, otherwise)


async def _commit(
    workspace: Workspace, git: Git, worktree: WorktreeRecord, message: str, otherwise: str
) -> bool:
    tree = await _stage(git, worktree, otherwise)
    if tree == await git.line("rev-parse", "HEAD^{tree}"):
        return False
    # The hooks run the card's code, and from its sandbox no signing agent can be reached.
    confined = workspace.sandboxes.strictest([worktree.card] if worktree.card else [])
    with tempfile.NamedTemporaryFile(prefix="weft-") as file:
        file.write(message.encode())
        file.flush()
        command = ["git", "commit", "--quiet", "--cleanup=whitespace", f"--file={file.name}"]
        if confined:
            command = await workspace.sandboxes.confine(
                confined, [*command, "--no-gpg-sign"], git.environment
            )
        seconds = workspace.settings.current.check_seconds
        ran = await run_program(workspace, command, git.folder, git.environment, seconds, worktree.card)
        # The pre-commit framework refuses a commit whose files it has mended, expecting a second try.
        if not ran.passed and await _stage(git, worktree, otherwise) != tree:
            ran = await run_program(workspace, command, git.folder, git.environment, seconds, worktree.card)
    if not ran.passed:
        await git.run("reset", "--quiet")
        text = f"Git or one of the repository's hooks refused the commit, so {otherwise}."
        raise Troubled(Trouble(kind="hook", text=text, output=ran.output or None))
    if confined and await git.signs_commits():
        await git.run(
            "-c", f"core.hooksPath={os.devnull}", "commit", "--amend", "--no-edit", "--cleanup=verbatim"
        )
    return True


async def _stage(git: Git, worktree: WorktreeRecord, otherwise: str) -> str:
    """Returns the index's tree."""
    statuses = await WorkTree(git.folder).status()
    # A `git stash pop` leaves its conflicts with no merge under way.
    unmerged = [each.path for each in statuses if "U" in each.code or each.code == "AA"]
    if marked := still_marked(worktree, unmerged):
        text = f"There are still conflict markers in {phrases.listed(marked)}, so {otherwise}."
        raise Troubled(Trouble(kind="conflict", text=text))
    unstaged = own_paths(worktree, (each for each in statuses if each.code[1] != " "))
    for command in staging_commands(git.folder, unstaged):
        await git.run(*command)
    if worktree.copied:
        staged = os.fsdecode(
            await git.run("diff-index", "--cached", "--name-only", "-z", "--diff-filter=A", "HEAD")
        )
        await git.stage(dict.fromkeys(copies_among(worktree, staged.split("\0"))))
    return await git.line("write-tree")
