"""Follows each card's pull request: pushes its fixes, brings it reviews and failures, and sees it merged."""

import contextlib

from weft_ls.automation.github.gh import GitHubError
from weft_ls.automation.github.proposing import PUSHING, Busy, NothingToPropose, Proposer, doubt_about_code
from weft_ls.automation.github.pushing import Pusher, Unreached
from weft_ls.automation.github.reading import Pull, Reading
from weft_ls.automation.github.telling import Teller
from weft_ls.board import github as rules
from weft_ls.board.record import CardRecord
from weft_ls.landing import Harbour
from weft_ls.landing.branches import find_tip
from weft_ls.protocol.cards import Origin
from weft_ls.protocol.errors import Refused
from weft_ls.protocol.github import OpenPullRequestParams
from weft_ls.review.closing import Closer
from weft_ls.workspace.github_links import PullLink
from weft_ls.workspace.workspace import Workspace

_LOGS = 5


class Pulls:
    def __init__(self, workspace: Workspace, closer: Closer, harbour: Harbour, teller: Teller) -> None:
        self.proposer = Proposer(workspace, closer, harbour)
        self._workspace = workspace
        self._links = workspace.github
        self._closer = closer
        self._harbour = harbour
        self._teller = teller

    def owes_push(self, card: int) -> bool:
        link, record = self._links.pull(card), self._workspace.cards.find(card)
        if link is None or link.settled or record is None:
            return False
        return record.turn > link.pushed_turn and self._has_finished(record)

    def owes_proposal(self, card: int) -> bool:
        issue, record = self._links.issue_of(card), self._workspace.cards.find(card)
        if self._workspace.settings.current.github.open_pull_requests == "never" or not (issue and record):
            return False
        is_new = record.turn > issue[1].proposed_turn and not issue[1].closed
        return is_new and self._has_finished(record) and not (self._links.pull(card) or issue[1].proposed)

    async def propose(self, reading: Reading, card: int) -> None:
        turn, is_opened = self._workspace.cards.get(card).turn, False
        draft = self._workspace.settings.current.github.open_pull_requests == "draft"
        try:
            await self.proposer.open(reading, OpenPullRequestParams(card=card, draft=draft), asked=False)
            is_opened = True
        except NothingToPropose:
            pass
        except Refused as error:
            if self._may_pass(card, error):
                return
        if issue := self._links.issue_of(card):
            issue[1].proposed_turn, issue[1].proposed = turn, is_opened
            self._links.save_issue(*issue)

    async def sync(self, reading: Reading, link: PullLink, *, push: bool = False) -> None:
        """GitHub is read first, so that nothing is pushed to a branch that has been merged."""
        card, pull = link.card, await reading.pull(link.number)
        for name in ("url", "state", "branch", "head", "head_repository", "review", "conflicts"):
            setattr(link, name, getattr(pull, name))
        link.checks = rules.overall(pull.checks)
        link.failed_heads = [] if link.checks == "passed" else link.failed_heads
        self._links.save_pull(link)
        if pull.state in ("merged", "closed"):
            await self._settle(reading, link, pull)
            if push:
                raise Refused(f"Pull request #{link.number} is {pull.state}, so nothing was pushed.")
            return
        if push:
            await self.proposer.push(reading, link, pull, asked=True)
        elif self.owes_push(card):
            await self._push(reading, link, pull)
        origin = Origin(kind="github", name=f"pull request #{link.number}", url=link.url)
        for remark in pull.remarks:
            if remark.verdict == "approved":
                said = f"{remark.author.label} approved pull request #{link.number}.\n\n{remark.text}"
                self._teller.note(card, remark.id, said.strip())
        comments = [remark for remark in pull.remarks if remark.verdict != "approved"]
        if await self._teller.pass_on(reading, origin, card, comments, rules.about_review):
            link.failed_heads = []
        # Failures of a commit that has just been replaced say nothing of the new one.
        if link.head == pull.head:
            await self._pass_on_failures(reading, origin, link, pull)
        self._links.save_pull(link)

    def _has_finished(self, record: CardRecord) -> bool:
        """An agent that asks for the person has not. A held message also puts a card in Needs you."""
        is_held = record.rests_in == "needs-you" and bool(self._workspace.arrivals.held(record.id))
        return record.state == "finished" and not record.archived and (record.rests_in == "review" or is_held)

    async def _push(self, reading: Reading, link: PullLink, pull: Pull) -> None:
        turn = self._workspace.cards.get(link.card).turn
        try:
            await self.proposer.push(reading, link, pull, asked=False)
        except Refused as error:
            if not self._may_pass(link.card, error):
                link.pushed_turn = turn
                self._links.save_pull(link)

    def _may_pass(self, card: int, error: Refused) -> bool:
        """Whether the next look is to try again. Otherwise the card needs the person."""
        if isinstance(error, GitHubError) and error.is_general:
            raise error
        if not isinstance(error, Busy):
            self.proposer.show(card, error)
        if isinstance(error, Busy | Unreached):
            return True
        self._call_person(card)
        return False

    def _call_person(self, card: int) -> None:
        with self._workspace.cards.changing(card) as record:
            record.call_person()

    async def _pass_on_failures(self, reading: Reading, origin: Origin, link: PullLink, pull: Pull) -> None:
        failed = [c for c in pull.checks if c.state == "failed" and self._teller.is_new(link.card, c.id)]
        if not failed:
            return
        why = await doubt_about_code(reading, pull)
        link.failed_heads = list(dict.fromkeys([*link.failed_heads, pull.head]))[-rules.FAILED_ROUNDS - 1 :]
        if len(link.failed_heads) > rules.FAILED_ROUNDS:
            why = why or f"checks still fail after {rules.FAILED_ROUNDS} tries"
        told = [await reading.with_log(check) for check in failed[:_LOGS]] + failed[_LOGS:]
        text = rules.about_checks(pull.head, told)
        await self._teller.tell(origin, link.card, [check.id for check in failed], text, hold=why)

    async def _settle(self, reading: Reading, link: PullLink, pull: Pull) -> None:
        """A turn that is running is left to end."""
        workspace, card = self._workspace, link.card
        worktree, pusher = (
            workspace.worktrees.of(card),
            Pusher(workspace, self._harbour, reading.gh.environment),
        )
        tip = await find_tip(pusher.main, worktree.branch) if worktree else None
        if tip and pull.state == "merged":
            with contextlib.suppress(Unreached):
                await pusher.fetch_pull(reading.place, pull.number, pull.head)
        is_all_in = tip is not None and await pusher.contains(pull.head, tip)
        record = workspace.cards.get(card)
        is_landing = workspace.reviews.closing.get(card, PUSHING) != PUSHING
        if record.active or record.working_elsewhere or is_landing:
            return
        with workspace.store.transaction():
            link.settled = True
            self._links.save_pull(link)
            if pull.state == "closed":
                self._call_person(card)
                workspace.transcript.add(card, "note", f"Pull request #{link.number} was closed unmerged.")
                return
            workspace.transcript.add(
                card,
                "note",
                f"Pull request #{link.number} was merged into {pull.base}. `git pull` brings it.",
            )
            if worktree and tip and is_all_in:
                # As after a landing. A squash leaves no other sign that these commits are in.
                with workspace.worktrees.changing(worktree.id) as changed:
                    changed.start = tip
            workspace.arrivals.take_held(
                card, None, "It was dropped unsent when the pull request was merged."
            )
            self._closer.committer.show([card], None)
            self._closer.mark_done(card)
        await self._harbour.clear_away(card)
