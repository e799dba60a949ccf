"""Keeps a card's branch and its pull request's together. Nothing is ever forced."""

import os
import re
from collections.abc import Sequence

from weft_ls.board.github import Place, repository_in
from weft_ls.landing import Harbour
from weft_ls.landing.leftovers import commit_leftovers
from weft_ls.landing.removing import refuse_if_in_use
from weft_ls.landing.work import copies_among, uncommitted
from weft_ls.protocol.cards import Trouble
from weft_ls.protocol.errors import Refused
from weft_ls.review.branch import Branch
from weft_ls.review.git_writing import Git
from weft_ls.review.hooks import Troubled
from weft_ls.review.running import run_program
from weft_ls.system.git import GitError
from weft_ls.threads.grounds import Environment
from weft_ls.workspace import phrases
from weft_ls.workspace.disk import is_secret
from weft_ls.workspace.workspace import Workspace
from weft_ls.workspace.worktrees import WorktreeRecord

_NETWORK_SECONDS = 300
_WORKFLOWS = (".github/workflows/", ".github/actions/")


class Unreached(Troubled):
    """The remote could not be talked to, or refused. Another try may do."""


class Pusher:
    """The caller holds the card's lock. Remotes are reached from the main checkout, whose hooks are yours."""

    def __init__(self, workspace: Workspace, harbour: Harbour, environment: Environment) -> None:
        self._workspace = workspace
        self._keeper = harbour.keeper
        self._environment = environment
        self.main = Git(workspace.trees.repository.root, environment)

    async def remotes(self, *, push: bool = True) -> dict[str, str]:
        """The repository that each pushes to, or else fetches from, as `owner/name`."""
        names = (await self.main.line("remote")).split()
        urls = {name: await self._url(name, push=push) for name in names}
        return {name: found for name, url in urls.items() if (found := repository_in(url))}

    async def remote_for(self, repository: str | None, *, push: bool = True) -> str | None:
        remotes = await self.remotes(push=push)
        return next((name for name in remotes if remotes[name].lower() == (repository or "").lower()), None)

    async def default_remote(self, repository: str) -> tuple[str, str]:
        """Where a new branch goes, and which repository that is: a fork, for someone who works in one."""
        remotes = await self.remotes()
        preferred = await self.main.line("config", "remote.pushDefault", allow=1)
        for name in (preferred, "origin", await self.remote_for(repository)):
            if name and name in remotes:
                return name, remotes[name]
        raise Refused(f"No remote leads to {repository}. Add one with `git remote add`.")

    async def fetch_pull(self, place: Place, number: int, head: str) -> None:
        if not await self.has(head):
            remote = await self.remote_for(place.label, push=False)
            await self._fetch(remote or f"https://{place.host}/{place.label}.git", f"refs/pull/{number}/head")

    async def tip(self, remote: str, branch: str) -> str:
        """Of the branch where the remote pushes, fetched. That may be a fork of where it fetches."""
        ref, url = f"refs/heads/{branch}", await self._url(remote, push=True)
        is_one_place = repository_in(url) == repository_in(await self._url(remote, push=False))
        source = remote if is_one_place else url
        listed = await self._talk(f"{remote} could not be read.", "ls-remote", "--", source, ref)
        found = re.search(rf"(?m)^([0-9a-f]+)\t{re.escape(ref)}$", listed)
        if found is None:
            raise _trouble(f"Nothing was pushed, as {remote} no longer has the branch {branch}.")
        if not await self.has(found[1]):
            await self._fetch(source, ref)
        return found[1]

    async def has(self, commit: str) -> bool:
        return await self.main.succeeds("cat-file", "-e", f"{commit}^{{commit}}")

    async def contains(self, commit: str, ancestor: str) -> bool:
        return await self.main.is_ancestor(ancestor, commit)

    async def ready(self, card: int) -> tuple[WorktreeRecord, Git]:
        worktree = await self._keeper.ensure(card, self._environment)
        git = self._keeper.workshop.git(worktree, self._environment)
        refuse_if_in_use(self._workspace, worktree)
        await Branch.read(git)  # Refuses in the middle of a merge or a rebase.
        return worktree, git

    async def commit(self, card: int, message: str, known: Sequence[str], *, asked: bool) -> str:
        """Commits what is left. Returns the head, of which the `known` commits need no second look."""
        workspace = self._workspace
        worktree, git = await self.ready(card)
        known = [each for each in (worktree.start, *known) if await self.has(each)]
        listed = await git.run(
            *("log", "--format=", "--name-only", "-z", "--cc", "--no-renames", "--no-show-signature"),
            *("HEAD", "--not", *known),
        )
        paths = sorted({*filter(None, os.fsdecode(listed).split("\0")), *await uncommitted(worktree)})
        await self._refuse_what_must_stay(git, worktree, paths, known, asked=asked)
        files = workspace.ledger.journal.files_in(worktree.folder)
        await workspace.follower.catch_up(files)
        if await commit_leftovers(workspace, git, worktree, message, "nothing was pushed"):
            # So that the ledger knows whose lines that commit holds.
            await workspace.follower.catch_up(files)
        return await git.line("rev-parse", "HEAD")

    async def join(self, card: int, theirs: str, shared: str | None) -> str:
        """Returns a head that descends from `theirs`. `shared` is the last commit that both sides had."""
        worktree, git = await self.ready(card)
        head = await git.line("rev-parse", "HEAD")
        if await self.contains(head, theirs):
            return head
        by_hand = f"In {worktree.folder}, run `git merge {theirs[:12]}` or rebase onto that commit"
        advice = f"{by_hand}, then `weft pr push {card}`."
        if shared and not await self.contains(theirs, shared):
            raise _trouble(f"The pull request's branch was rewritten on GitHub. {advice}")
        merge = "-c", f"core.hooksPath={os.devnull}", "merge", "--quiet", "--no-edit", "--no-autostash"
        try:
            if shared and not await self.contains(head, shared):
                # Its agent amended or rebased what reviewers have seen. This makes a new commit of that.
                await git.run(*merge, "--no-ff", "--strategy=ours", "-m", "Keep the pushed commits", shared)
            await git.run(*merge, "--ff", "-m", "Merge the pull request's new commits", theirs)
        except GitError as error:
            await git.succeeds("merge", "--abort")
            text = f"The pull request has commits that do not merge with this card's work. {advice}"
            raise _trouble(text, str(error).removeprefix("git -c failed:").strip()) from error
        finally:
            await self._workspace.follower.catch_up(self._workspace.ledger.journal.files_in(worktree.folder))
        return await git.line("rev-parse", "HEAD")

    async def push(self, remote: str, commit: str, branch: str) -> None:
        await self._talk(
            f"Commit {commit[:8]} was made, but could not be pushed.",
            *("push", "--no-mirror", "--no-follow-tags", "--", remote, f"{commit}:refs/heads/{branch}"),
        )

    async def _refuse_what_must_stay(
        self, git: Git, worktree: WorktreeRecord, paths: list[str], known: list[str], *, asked: bool
    ) -> None:
        private = sorted({*filter(is_secret, paths), *copies_among(worktree, paths)})
        for commit in known:
            private = [path for path, blob in (await git.blobs_in(commit, private)).items() if blob is None]
        if private:
            raise _trouble(
                f"Nothing was pushed, as that would publish what may be a secret: {phrases.listed(private)}. "
                "Have git ignore it, and take it out of any commit."
            )
        if not asked and (workflows := [path for path in paths if path.startswith(_WORKFLOWS)]):
            link = self._workspace.github.pull(worktree.card or 0)
            raise _trouble(
                f"Nothing was pushed, as it changes what GitHub runs: {phrases.listed(workflows)}. "
                f"Read that, then `weft pr {'push' if link else 'open'} {worktree.card}`."
            )

    async def _url(self, remote: str, *, push: bool) -> str:
        return await self.main.line("remote", "get-url", *["--push"] * push, "--", remote)

    async def _fetch(self, remote: str, ref: str) -> None:
        only = "--no-tags", "--no-write-fetch-head", "--no-recurse-submodules"
        await self._talk(f"{ref} could not be fetched.", "fetch", *only, "--", remote, ref)

    async def _talk(self, failure: str, *arguments: str) -> str:
        environment = {**self._environment, "GIT_TERMINAL_PROMPT": "0"}
        command = ["git", *arguments]
        ran = await run_program(self._workspace, command, self.main.folder, environment, _NETWORK_SECONDS)
        if not ran.passed:
            raise Unreached(Trouble(kind="push", text=failure, output=ran.output or None))
        return ran.output


def _trouble(text: str, output: str | None = None) -> Troubled:
    return Troubled(Trouble(kind="push", text=text, output=output or None))
