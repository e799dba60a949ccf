"""Lands one card: commits what is left, rebases, checks the result, and fast-forwards the base."""

import contextlib
import os
from pathlib import Path

from pydantic import BaseModel

from weft_ls.landing import submodules
from weft_ls.landing.branches import checkout_of, find_tip
from weft_ls.landing.carrying import Carrier
from weft_ls.landing.changes import Edit
from weft_ls.landing.keeper import SAVED_REFS, Keeper
from weft_ls.landing.leftovers import commit_leftovers
from weft_ls.landing.queue import CHECKING, SETTING_UP, WAITING, LandingQueue
from weft_ls.landing.rebasing import Rebased, amended, rebase
from weft_ls.landing.removing import refuse_if_in_use
from weft_ls.landing.steps import Blocked
from weft_ls.landing.tree_merge import TreeMerger, places
from weft_ls.landing.work import Work, read_work
from weft_ls.protocol.cards import Trouble
from weft_ls.protocol.errors import Refused
from weft_ls.protocol.review import Commit, Committed
from weft_ls.review.branch import Branch
from weft_ls.review.committing import Committer, Order, with_changelog
from weft_ls.review.git_writing import Git
from weft_ls.review.hooks import Troubled
from weft_ls.review.planning import draft_message
from weft_ls.review.running import run_check
from weft_ls.system.git import SUBMODULE, GitError
from weft_ls.workspace import phrases
from weft_ls.workspace.disk import is_secret
from weft_ls.workspace.workspace import Workspace
from weft_ls.workspace.worktrees import WorktreeRecord

_FACT = "landing"
_ATTEMPTS = 4


class _Leftovers(BaseModel):
    """How to know the commit of what was uncommitted, from before it is made until after it is rebased."""

    subject: str
    on_top_of: str
    """The branch's `_last_commit` without it."""

    def is_that(self, last_commit: str) -> bool:
        return last_commit != self.on_top_of and last_commit.partition(" ")[2] == self.subject


class _UnderWay(BaseModel):
    card: int
    leftovers: _Leftovers | None = None
    commit: str | None = None
    """What the base is about to be moved to."""
    head: str = ""


class Lander:
    def __init__(
        self, workspace: Workspace, keeper: Keeper, merger: TreeMerger, committer: Committer
    ) -> None:
        self._workspace = workspace
        self._keeper = keeper
        self._merger = merger
        self._committer = committer
        self._carrier = Carrier(workspace, merger)
        self.queue = LandingQueue(workspace.cards)

    async def land(self, order: Order) -> Committed:
        """No commits, where there is nothing to land. A `Troubled` is also put on the card."""
        card = order.cards[0]
        order.progress(WAITING)
        async with self.queue.at_the_front(card), self._keeper.locks[card]:
            order.progress("Committing")
            self._note(_UnderWay(card=card))
            try:
                with self._committer.committing(order, "Git could not land the card."):
                    return await self._land(card, order)
            finally:
                self._note(None)

    async def recover(self) -> None:
        """A landing that was cut off is rolled back, or if its base had moved, is left `is_closing`."""
        await self._carrier.recover()
        stored, git = self._workspace.store.fact(_FACT), self._merger.git
        cut_off = _UnderWay.model_validate_json(stored) if stored else None
        worktree = self._workspace.worktrees.of(cut_off.card) if cut_off else None
        if cut_off is None or worktree is None:
            return
        card, commit = cut_off.card, cut_off.commit
        has_landed = commit and await git.is_ancestor(commit, f"refs/heads/{worktree.base}")
        if cut_off.leftovers and worktree.exists and not has_landed:
            own = Git(Path(worktree.folder), os.environ)
            with contextlib.suppress(GitError):
                if cut_off.leftovers.is_that(await _last_commit(own)):
                    await _uncommit(own, worktree)
        with self._workspace.store.transaction():
            self._note(None)
            if not (commit and has_landed):
                text = f"The landing was cut off and rolled back, so {worktree.base} is as it was."
                self._committer.show([card], Trouble(kind="git", text=f"{text} Land the card again."))
            elif not worktree.is_closing:
                self._landed(card, worktree, commit, cut_off.head)

    async def _land(self, card: int, order: Order) -> Committed:
        workspace, keeper = self._workspace, self._keeper
        self.queue.refuse_if_halted(card)
        worktree = await keeper.inspect(card)
        if not (worktree.exists or worktree.saved or await find_tip(self._merger.git, worktree.branch)):
            return Committed(commits=[], notes=[])
        worktree = await keeper.ensure(card, order.environment)
        git = keeper.workshop.git(worktree, order.environment)
        refuse_if_in_use(workspace, worktree)
        await Branch.read(git)  # Refuses in the middle of a merge or a rebase.
        files = workspace.ledger.journal.files_in(worktree.folder)
        await workspace.follower.catch_up(files)
        message = draft_message(workspace, [workspace.cards.get(card)])
        leftovers = _Leftovers(subject=message.partition("\n")[0].strip(), on_top_of=await _last_commit(git))
        under_way = _UnderWay(card=card, leftovers=leftovers)
        self._note(under_way)
        had_leftovers = await commit_leftovers(workspace, git, worktree, message)
        committed = await _last_commit(git) if had_leftovers else None
        # A hook may have reworded it.
        under_way.leftovers = (
            leftovers.model_copy(update={"subject": committed.partition(" ")[2]}) if committed else None
        )
        self._note(under_way)
        try:
            # So that the ledger knows whose lines that commit holds.
            await workspace.follower.catch_up(files)
            await submodules.hand_over(git, keeper.workshop.root, f"{SAVED_REFS}/{card}")
            for _ in range(_ATTEMPTS):
                if landed := await self._attempt(under_way, worktree.id, git, order):
                    return landed
            raise Refused(
                f"Other commits kept arriving on {worktree.base}, so nothing has landed. Try again."
            )
        except (Refused, GitError, OSError):
            with contextlib.suppress(GitError):
                if committed == await _last_commit(git):
                    await _uncommit(git, worktree)
            raise

    async def _attempt(
        self, under_way: _UnderWay, worktree_id: int, git: Git, order: Order
    ) -> Committed | None:
        """None if the base moved meanwhile."""
        card = under_way.card
        order.progress("Rebasing")
        worktree = self._workspace.worktrees.get(worktree_id)
        work = await read_work(self._merger, worktree, committed_only=True)
        if work.head == work.fork:
            return Committed(commits=[], notes=[])
        rebased = await rebase(self._merger, git, worktree, work)
        head, reached = rebased.head, work.head
        # Otherwise nothing would look at the worktree again before it is removed.
        if rebased.conflicts or order.check or worktree.is_named or head == work.tip:
            await self._take_up_base(card, worktree, git, work, rebased)
            reached = head
        edits = (await self._merger.changes(work.tip, head)).edits
        if not edits:
            return Committed(commits=[], notes=[])
        main = Git(self._keeper.workshop.root, order.environment)
        try:
            if order.check:
                if folder := await checkout_of(main, worktree.base):
                    await self._carrier.rehearse(Git(folder, order.environment), work.tip, head)
                await self.queue.unless_halted(card, self._check(order.check, worktree_id, order))
            order.progress("Landing")
            commit = await self._with_changelog(git, order, head)
            async with self._committer.one_at_a_time:
                self.queue.refuse_if_halted(card)
                self._note(under_way.model_copy(update={"commit": commit, "head": reached}))
                if not await self._fast_forward(main, worktree.base, work.tip, commit):
                    return None
        except Blocked as error:
            text = (
                f"Nothing has landed on {worktree.base}. {error} Commit, undo or save that, then land the "
                "card again."
            )
            raise Troubled(Trouble(kind="blocked", text=text)) from error
        self._landed(card, worktree, commit, reached)
        made = Commit(id=commit, folder=str(main.folder), paths=sorted(edits))
        return Committed(commits=[made], notes=_about_edits(edits))

    async def _take_up_base(
        self, card: int, worktree: WorktreeRecord, git: Git, work: Work, rebased: Rebased
    ) -> None:
        """Put the worktree on top of its base. Raises `Troubled` for conflicts."""
        if rebased.conflicts and not rebased.marked:
            raise Troubled(_about_conflicts(worktree, rebased))
        with self._workspace.worktrees.changing(worktree.id) as record:
            record.marked = sorted(rebased.conflicts)
        if rebased.marked:
            with self._workspace.reviews.changing(card) as review:
                review.message = rebased.message.decode(errors="replace").strip()
        if rebased.head != work.head or rebased.marked:
            files = rebased.marked or rebased.head
            # A copied file that was committed leaves the branch, and stays in the folder.
            if copies := (await self._merger.changes(work.tree, work.head)).edits:
                files = await git.tree_with(files, {path: edit.new for path, edit in copies.items()})
            try:
                if not await self._carrier.carry(git, worktree.ref, work.head, rebased.head, files=files):
                    raise Blocked("Its branch moved.")
            except Blocked as error:
                raise Refused(
                    f"The worktree of card {card} changed while it landed. {error} Try again."
                ) from error
            self._keeper.say(card, *await submodules.check_out(git, self._keeper.workshop.root))
        with self._workspace.worktrees.changing(worktree.id) as record:
            record.start = work.tip
        if rebased.conflicts:
            raise Troubled(_about_conflicts(worktree, rebased))

    async def _check(self, command: str, worktree_id: int, order: Order) -> None:
        workshop, worktree = self._keeper.workshop, self._workspace.worktrees.get(worktree_id)
        if workshop.set_up_is_due(worktree):
            order.progress(SETTING_UP)
            await workshop.set_up(worktree, order.environment)
        order.progress(CHECKING)
        git = workshop.git(worktree, order.environment)
        ran = await run_check(self._workspace, command, git.folder, git.environment, worktree.card)
        if not ran.passed:
            text = (
                f"The check `{command}` failed on {worktree.base} plus this card's work, so nothing has "
                "landed."
            )
            raise Troubled(Trouble(kind="check", text=text, output=ran.output or None))

    async def _with_changelog(self, git: Git, order: Order, head: str) -> str:
        """Added last, and never in the worktree, so that no two cards conflict over it."""
        entries = self._committer.entries(order)
        return (
            await amended(self._merger, git, head, await with_changelog(git, head, entries))
            if entries
            else head
        )

    async def _fast_forward(self, main: Git, base: str, old: str, new: str) -> bool:
        if folder := await checkout_of(main, base):
            return await self._carrier.carry(Git(folder, main.environment), f"refs/heads/{base}", old, new)
        if await find_tip(main, base) != old:
            return False
        await main.run("update-ref", "-m", "weft: land", f"refs/heads/{base}", new, old)
        return True

    def _landed(self, card: int, worktree: WorktreeRecord, commit: str, head: str) -> None:
        with self._workspace.worktrees.changing(worktree.id) as record:
            record.start, record.marked, record.is_closing = head, [], True
            self._committer.announce([card], commit, f"Landed on {worktree.base} as {commit[:8]}.")

    def _note(self, under_way: _UnderWay | None) -> None:
        self._workspace.store.set_fact(_FACT, under_way.model_dump_json() if under_way else "")


async def _uncommit(git: Git, worktree: WorktreeRecord) -> None:
    """Uncommitted again, the work can still be reviewed by the hunk."""
    if await git.line("rev-list", "-1", f"refs/heads/{worktree.base}..HEAD"):
        await git.run("reset", "--quiet", "HEAD^")


async def _last_commit(git: Git) -> str:
    """As much of it as a rebase keeps."""
    return await git.line("log", "-1", "--no-show-signature", "--format=%at %s")


def _about_edits(edits: dict[str, Edit]) -> list[str]:
    notes = []
    if moved := [path for path, edit in edits.items() if edit.new and edit.new.mode == SUBMODULE]:
        notes.append(f"It moves the submodule {phrases.listed(moved)}: run `git submodule update`.")
    if secret := [path for path, edit in edits.items() if edit.old is None and is_secret(path)]:
        notes.append(f"It adds what may be a secret, which git does not ignore: {phrases.listed(secret)}.")
    return notes


def _about_conflicts(worktree: WorktreeRecord, rebased: Rebased) -> Trouble:
    text = f"This card and {worktree.base} both changed {places(rebased.conflicts)}, so nothing has landed. "
    if rebased.marked:
        text += (
            f"The worktree is now on top of {worktree.base}, with conflict markers in these files, to be "
            "edited."
        )
    else:
        text += (
            f"No markers can show that. In the worktree, commit, run `git rebase {worktree.base}`, and "
            "resolve it."
        )
    return Trouble(kind="conflict", text=text, output=phrases.spelled("\n".join(sorted(rebased.conflicts))))
