"""What Weft writes to GitHub for a card: its commits, and a pull request for them."""

import contextlib
from collections.abc import AsyncIterator
from urllib.parse import urlencode

from weft_ls.automation.github.pushing import Pusher
from weft_ls.automation.github.reading import Pull, Reading
from weft_ls.board.prose import counted
from weft_ls.board.record import title_from
from weft_ls.landing import Harbour
from weft_ls.landing.branches import find_tip, plan_worktree
from weft_ls.protocol.cards import Trouble
from weft_ls.protocol.errors import Refused
from weft_ls.protocol.github import OpenPullRequestParams
from weft_ls.review.closing import Closer
from weft_ls.review.hooks import Troubled
from weft_ls.review.planning import draft_message
from weft_ls.system.git import GitError
from weft_ls.workspace.github_links import PullLink
from weft_ls.workspace.workspace import Workspace

PUSHING = "Pushing to GitHub"

_BODY_CHARACTERS = 60_000


class Proposer:
    def __init__(self, workspace: Workspace, closer: Closer, harbour: Harbour) -> None:
        self._workspace = workspace
        self._links = workspace.github
        self._committer = closer.committer
        self._harbour = harbour

    async def open(self, reading: Reading, params: OpenPullRequestParams, *, asked: bool) -> None:
        """Safe to repeat: a pull request that the branch already has is taken up."""
        workspace, card, gh, place = self._workspace, params.card, reading.gh, reading.place
        record, pusher = workspace.cards.get(card), self._pusher(reading)
        self._require_free(card)
        if record.turn == 0:
            raise Refused(f"Card {card} has not run, so it has no work for a pull request.")
        remote, repository = await pusher.default_remote(place.label)
        if workspace.worktrees.of(card) is None:
            await self._harbour.isolate(card, gh.environment)
        async with self._at_rest(card):
            worktree, _ = await pusher.ready(card)
            base, name = params.base or worktree.base, f"{repository.partition('/')[0]}:{worktree.branch}"
            head = await pusher.commit(card, draft_message(workspace, [record]), [], asked=asked)
            if head == worktree.start:
                raise NothingToPropose(f"Card {card} has no changes that {worktree.base} lacks.")
            await self._require_published(pusher, worktree.base, worktree.start, card, asked=asked)
            await pusher.push(remote, head, worktree.branch)
            found = await gh.rest(place, f"pulls?{urlencode({'head': name, 'state': 'open'})}")
            title, body = params.title or record.title, self._body(params)
            wanted = {"title": title, "body": body, "head": name, "base": base, "draft": params.draft}
            made = found[0] if found else await gh.rest(place, "pulls", workspace.secrets.masker.data(wanted))
            link = PullLink(
                card=card,
                place=place,
                number=made["number"],
                url=made["html_url"],
                state="draft" if made.get("draft") else "open",
                branch=worktree.branch,
                head_repository=repository,
                head=head,
                shared=head,
                pushed_turn=record.turn,
            )
            with workspace.store.transaction():
                self._links.save_pull(link)
                self._committer.announce([card], head, f"Pushed {head[:8]}, and follows {link.url}")

    async def follow(self, reading: Reading, card: int, pull: Pull) -> PullLink:
        """The card's branch takes in the pull request's commits. Nothing is pushed until after a turn."""
        workspace, keeper, pusher = self._workspace, self._harbour.keeper, self._pusher(reading)
        self._require_free(card)
        if pull.state in ("merged", "closed"):
            raise Refused(f"Pull request #{pull.number} is {pull.state}, so there is nothing to follow.")
        for other in self._links.followed():
            if other.url == pull.url:
                raise Refused(f"Card {other.card} follows #{pull.number}. See `weft pr unfollow`.")
        await pusher.fetch_pull(reading.place, pull.number, pull.head)
        record, root = workspace.cards.get(card), workspace.trees.repository.root
        if workspace.worktrees.of(card) is None and record.turn:
            await self._harbour.isolate(card, reading.gh.environment)
        elif workspace.worktrees.of(card) is None:
            base = pull.base if await find_tip(pusher.main, pull.base) else None
            await keeper.give(card, await plan_worktree(workspace, root, base=base))
        async with self._at_rest(card):
            worktree = await keeper.inspect(card)
            if worktree.state == "planned" and not await find_tip(pusher.main, worktree.branch):
                await pusher.main.run("branch", "--no-track", worktree.branch, pull.head)
            else:
                await pusher.join(card, pull.head, None)
            link = PullLink(
                card=card,
                place=reading.place,
                shared=pull.head,
                pushed_turn=record.turn,
                **{name: getattr(pull, name) for name in _AS_ON_GITHUB},
            )
            with workspace.store.transaction():
                self._links.save_pull(link)
                workspace.transcript.add(card, "note", f"It follows {pull.url}")
        return link

    async def push(self, reading: Reading, link: PullLink, pull: Pull, *, asked: bool) -> None:
        workspace, card, pusher = self._workspace, link.card, self._pusher(reading)
        async with self._at_rest(card):
            turn, shared = workspace.cards.get(card).turn, link.shared
            remote = await pusher.remote_for(pull.head_repository)
            if remote is None:
                raise Refused(
                    f"No remote leads to {pull.head_repository or 'the deleted fork'}, where the pull "
                    f"request's branch is. Add one with `git remote add`, then `weft pr push {card}`."
                )
            # The pull request may lag behind the last push, so the branch itself is asked.
            theirs = shared if pull.head == shared else await pusher.tip(remote, pull.branch)
            if not asked and theirs != shared:
                why = await doubt_about_code(reading, pull)
                why = why or (None if await pusher.contains(theirs, shared) else "it was rewritten")
                if why:
                    raise Refused(
                        f"Nothing was pushed: the pull request's branch has moved, and {why}. "
                        f"Look at that, then `weft pr push {card}`."
                    )
            await pusher.commit(card, self._message(card, link), [theirs, shared], asked=asked)
            head = await pusher.join(card, theirs, shared)
            if head != theirs:
                await pusher.push(remote, head, pull.branch)
            with workspace.store.transaction():
                link.head, link.shared, link.pushed_turn = head, head, turn
                if head != theirs:
                    link.checks = link.checks and "pending"
                    self._committer.announce(
                        [card], head, f"Pushed {head[:8]} to pull request #{link.number}."
                    )
                self._links.save_pull(link)

    def show(self, card: int, error: Exception) -> None:
        """On the card, unless it is there already."""
        trouble = error.trouble if isinstance(error, Troubled) else Trouble(kind="push", text=str(error))
        record = self._workspace.cards.find(card)
        if record and (record.trouble is None or record.trouble.text != trouble.text):
            self._committer.show([card], trouble)

    def _pusher(self, reading: Reading) -> Pusher:
        return Pusher(self._workspace, self._harbour, reading.gh.environment)

    def _require_free(self, card: int) -> None:
        record, link = self._workspace.cards.get(card), self._links.pull(card)
        if record.copilot or record.reviews or record.archived or record.rests_in == "done":
            raise Refused(f"Card {card} is Done, archived, a reviewer or the copilot, so it follows nothing.")
        if link and not link.settled:
            raise Refused(
                f"Card {card} already follows #{link.number}. `weft pr push {card}` pushes to that."
            )
        self._require_rest(card)

    def _require_rest(self, card: int) -> None:
        record = self._workspace.cards.get(card)
        if record.active or record.working_elsewhere:
            raise Busy(f"Card {card} is in a turn. `weft wait {card}` returns when that is over.")
        if (step := self._workspace.reviews.closing.get(card, PUSHING)) != PUSHING:
            raise Busy(f"Card {card} is on its way to Done ({step.lower()}).")

    @contextlib.asynccontextmanager
    async def _at_rest(self, card: int) -> AsyncIterator[None]:
        """No turn, landing or removal begins in the block."""
        reviews = self._workspace.reviews
        await self._workspace.firings.settled(card)
        async with self._harbour.keeper.locks[card]:
            self._require_rest(card)
            reviews.show_closing(card, PUSHING)
            try:
                yield
            except (GitError, OSError) as error:
                text = "Git could not push the card's work."
                raise Troubled(Trouble(kind="git", text=text, output=str(error))) from error
            finally:
                reviews.show_closing(card, None)
        if self._workspace.cards.get(card).trouble:
            with self._workspace.cards.changing(card) as record:
                record.trouble = None
                is_waited_for = record.state != "finished" or self._workspace.arrivals.held(card)
                if record.rests_in == "needs-you" and not is_waited_for:
                    record.rests_in = "review"

    async def _require_published(
        self, pusher: Pusher, base: str, start: str, card: int, *, asked: bool
    ) -> None:
        """A card's branch also holds the commits that the person has not pushed yet."""
        count = int(await pusher.main.line("rev-list", "--count", start, "--not", "--remotes"))
        words = f"{counted(count, 'commit')} of {base} that no remote has"
        if count and not asked:
            raise Refused(f"A pull request would also publish {words}. `weft pr open {card}` does so.")
        if count:
            self._workspace.transcript.add(card, "note", f"Its pull request also holds {words}.")

    def _body(self, params: OpenPullRequestParams) -> str:
        if params.body is not None:
            return params.body
        report, issue = self._last_words(params.card), self._links.issue_of(params.card)
        closes = f"Closes {issue[1].url}" if issue else ""
        return f"{report[:_BODY_CHARACTERS]}\n\n{closes}".strip()

    def _message(self, card: int, link: PullLink) -> str:
        said = title_from(self._last_words(card)).rstrip(".:")
        return self._workspace.reviews.of(card).message or said or f"Follow up on pull request #{link.number}"

    def _last_words(self, card: int) -> str:
        return self._workspace.transcript.report(card, self._workspace.cards.get(card).turn)


class Busy(Refused):
    """The card is not at rest."""


class NothingToPropose(Refused):
    """The card has no changes."""


async def doubt_about_code(reading: Reading, pull: Pull) -> str | None:
    """Whoever owns a fork decides what its code does, and so what its checks print."""
    if pull.fork_owner and await reading.doubt_about(pull.fork_owner):
        return f"its code is in the fork of {pull.fork_owner.label}, who is not known to have write access"
    return None


_AS_ON_GITHUB = ("number", "url", "state", "branch", "head", "head_repository")
