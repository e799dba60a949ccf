"""Which branch a worktree starts from, which it is on, and where a branch is checked out."""

import contextlib
import os
from pathlib import Path

from weft_ls.protocol.errors import Misuse, Refused
from weft_ls.review.git_writing import Git
from weft_ls.system.address import find_repository
from weft_ls.workspace.workspace import Workspace
from weft_ls.workspace.worktrees import WorktreeRecord

_USUAL_BASES = ("main", "master", "trunk", "develop")


async def plan_worktree(
    workspace: Workspace, folder: Path, branch: str | None = None, base: str | None = None
) -> WorktreeRecord:
    """For a card that would otherwise run in `folder`. Raises `WeftError`, and changes nothing."""
    trees = workspace.trees
    if trees.repository.common is None:
        raise Refused(
            "This folder is not a git repository, so a card cannot have a worktree. Run `git init`."
        )
    top = trees.tree_of(folder) or trees.repository.root
    git = Git(top, os.environ)
    branches = await local_branches(git)
    if not branches:
        raise Refused(
            "A worktree starts from a branch, and this repository has none yet. Make a first commit."
        )
    around = next((each.base for each in workspace.worktrees.in_use() if each.folder == str(top)), None)
    base = base or workspace.settings.current.worktree_base or around or await _usual_base(git, branches)
    await require_branch(git, base, branches)
    if branch:
        await _require_free(workspace, git, branch, base, branches)
    return WorktreeRecord(
        branch=branch or "", is_named=bool(branch), base=base, inside=str(folder.relative_to(top))
    )


async def require_branch(git: Git, name: str, branches: list[str]) -> None:
    if name in branches:
        return
    advice = "`git branch` lists them."
    for ref, local in (await _remote_branches(git)).items():
        if name in (ref, local):
            advice = (
                f"A card lands on a local one, such as {local}."
                if local in branches
                else f"Make one to land on: `git branch {local} {ref}`."
            )
    raise Misuse(f"There is no local branch {name}. {advice}")


async def remote_twin(git: Git, branch: str) -> str | None:
    """As for `git switch`, the branch of that name on a remote, if only one has it."""
    twins = [ref for ref, local in (await _remote_branches(git)).items() if local == branch]
    return f"refs/remotes/{twins[0]}" if len(twins) == 1 else None


async def local_branches(git: Git) -> list[str]:
    return (await git.line("for-each-ref", "--format=%(refname:lstrip=2)", "refs/heads")).splitlines()


async def find_tip(git: Git, branch: str) -> str | None:
    return await git.line("rev-parse", "--quiet", "--verify", f"refs/heads/{branch}", allow=1) or None


async def tip_of(git: Git, base: str) -> str:
    if tip := await find_tip(git, base):
        return tip
    raise Refused(
        f"The base branch {base} is gone. Bring it back, or name another: `weft land ID --onto BRANCH`."
    )


async def checkout_of(git: Git, branch: str) -> Path | None:
    """`git` is in the main checkout. Refuses if the branch is being rebased anywhere."""
    ref = f"refs/heads/{branch}"
    common = find_repository(git.folder).common or git.folder
    for name in (*common.glob("rebase-*/head-name"), *common.glob("worktrees/*/rebase-*/head-name")):
        with contextlib.suppress(OSError):
            if os.fsdecode(name.read_bytes()).strip() == ref:
                raise Refused(f"A rebase of {branch} is under way. Finish or abort it, then try again.")
    # Git names the main checkout wrongly where its git folder lies elsewhere, as a submodule's does.
    if await git.line("symbolic-ref", "--quiet", "HEAD", allow=1) == ref:
        return git.folder
    listed = await git.line("for-each-ref", "--format=%(worktreepath)", ref)
    return Path(listed).resolve() if listed and Path(listed, ".git").exists() else None


async def _remote_branches(git: Git) -> dict[str, str]:
    """From `origin/main` to `main`."""
    listed = await git.line("for-each-ref", "--format=%(refname:lstrip=2)", "refs/remotes")
    return {ref: ref.partition("/")[2] for ref in listed.splitlines()}


async def _usual_base(git: Git, branches: list[str]) -> str:
    """The branch that is checked out. With a detached HEAD, the repository's default."""
    current = await git.line("symbolic-ref", "--quiet", "HEAD", allow=1)
    default = await git.line("symbolic-ref", "--quiet", "refs/remotes/origin/HEAD", allow=1)
    names = (current.removeprefix("refs/heads/"), default.removeprefix("refs/remotes/origin/"), *_USUAL_BASES)
    if found := next((name for name in names if name in branches), None):
        return found
    raise Refused("No branch is checked out, so there is none to start from. Name one with `--base BRANCH`.")


async def _require_free(workspace: Workspace, git: Git, branch: str, base: str, branches: list[str]) -> None:
    is_odd = branch.startswith("-") or branch in ("HEAD", "@") or "\0" in branch
    if is_odd or not await git.succeeds("check-ref-format", f"refs/heads/{branch}"):
        raise Misuse(f"Git does not allow {branch!r} as a branch's name. See `git help check-ref-format`.")
    for other in branches:
        if other.startswith(f"{branch}/") or branch.startswith(f"{other}/"):
            raise Refused(
                f"Git cannot have a branch {branch} beside the branch {other}. Choose another name."
            )
    if branch == base:
        raise Refused(f"{branch} is the branch that the card would land on. Choose another for its worktree.")
    for worktree in workspace.worktrees.not_removed():
        if worktree.branch == branch:
            raise Refused(f"{branch} is the branch of card {worktree.card}. Choose another.")
    if folder := await checkout_of(git, branch):
        raise Refused(f"{branch} is checked out in {folder}, and git allows a branch one worktree only.")
