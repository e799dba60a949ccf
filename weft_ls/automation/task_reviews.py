"""Runs one review of a task's work: a command, or a card that can only read."""

import base64
import time
import uuid
from pathlib import Path

from weft_ls.agents.picking import Pick
from weft_ls.automation import review_trust
from weft_ls.board.record import CardRecord, title_from
from weft_ls.landing import Harbour
from weft_ls.landing.unlanded import unlanded_diff
from weft_ls.plans.model import Review, TaskDefinition
from weft_ls.plans.reviewing import UNCLEAR, read_verdict, reviewer_prompt
from weft_ls.protocol.cards import Verdict
from weft_ls.protocol.errors import Refused
from weft_ls.review.closing import Closer
from weft_ls.review.files import changed_files
from weft_ls.review.git_writing import Git
from weft_ls.review.handing_over import uncommitted_patch
from weft_ls.review.planning import plan_commit
from weft_ls.review.running import Ran, run_check
from weft_ls.review.scratch import check_out
from weft_ls.review.storing import stored
from weft_ls.system.git import WorkTree
from weft_ls.threads import Threads
from weft_ls.threads.grounds import Environment
from weft_ls.threads.roster import pick_of
from weft_ls.workspace.cards import holder_key
from weft_ls.workspace.workspace import Workspace


class TaskReviews:
    def __init__(self, workspace: Workspace, threads: Threads, closer: Closer, harbour: Harbour) -> None:
        self._workspace = workspace
        self._threads = threads
        self._closer = closer
        self._harbour = harbour

    async def run_command(self, card: int, command: str, environment: Environment) -> Ran:
        """On the card's work alone, so that no other card's half-made edit fails it, or passes it."""
        workspace = self._workspace
        if review_trust.untrusted(workspace.trees.repository.root, [command]):
            raise Refused("Its review command is no longer trusted. Run the plan again to see it.")
        if workspace.worktrees.of(card):
            environment = (await self._threads.prepare(card, environment)).environment
            folder = Path(workspace.worktrees.present[card])
            return await run_check(workspace, command, folder, environment, card)
        folder = workspace.trees.tree_of(Path(workspace.cards.get(card).folder)) or Path()
        checkout = workspace.trees.checkout_around(folder)
        if checkout is None:
            return await run_check(workspace, command, folder, environment, card)
        # Commits share the scratch checkout.
        async with self._closer.committer.one_at_a_time:
            scratch = await self._check_out_alone(card, checkout, environment)
            return await run_check(workspace, command, scratch, environment, card)

    async def pick(self, record: CardRecord, review: Review, environment: Environment) -> Pick:
        """Raises `WeftError` unless that reviewer can be kept from writing."""
        is_named = review.agent or review.model
        menu = self._threads.menu
        pick = await menu.pick(review.agent, review.model, environment) if is_named else pick_of(record)
        kind = self._threads.roster.kind(pick.agent)
        if kind.enforcement != "held":
            raise Refused(
                f"{kind.title} cannot review card {record.id}, as Weft cannot keep it from writing. "
                "Give the review another agent."
            )
        return pick

    async def prepare_reviewer(
        self, card: int, task: TaskDefinition, review: Review, environment: Environment
    ) -> tuple[CardRecord, str]:
        """Its card, not yet stored, and its prompt."""
        workspace = self._workspace
        pick = await self.pick(workspace.cards.get(card), review, environment)
        if card in workspace.worktrees.present and (worktree := workspace.worktrees.of(card)):
            diff = await unlanded_diff(self._harbour.merger, worktree, None, patch=True)
            patch = base64.b64decode(diff.patch or "").decode(errors="replace")
        else:
            patch = await uncommitted_patch(workspace, card, environment)
        record, now = workspace.cards.get(card), time.time()
        reviewer = CardRecord(
            uid=str(uuid.uuid4()),
            title=title_from(f"Review #{card} {record.title}"),
            named=True,
            tagged=True,
            reviews=card,
            folder=record.folder,
            agent=pick.agent,
            model=pick.model,
            provider=pick.provider,
            mode="ask",
            sandbox=record.sandbox,
            network=record.network,
            created_at=now,
            updated_at=now,
            moved_at=now,
        )
        return reviewer, reviewer_prompt(review.text, task.message, workspace.transcript.report(card), patch)

    def outcome(self, reviewer: int) -> tuple[str, Verdict | None]:
        """Of a reviewer at rest. There is no verdict where it did not finish."""
        record = self._workspace.cards.find(reviewer)
        if record is None or record.state != "finished":
            problem = record and record.problem
            return f"Its reviewer failed. {problem.text}" if problem else "Its reviewer was stopped.", None
        if self._workspace.ledger.journal.files_by([holder_key(reviewer)]) and record.enforcement != "held":
            return f"Its reviewer changed files: `weft diff {reviewer}` shows them.", None
        report = self._workspace.transcript.report(reviewer, record.turn)
        verdict = read_verdict(report)
        return (report, verdict) if verdict else (f"{report}\n\n{UNCLEAR}".strip(), "needs_changes")

    async def _check_out_alone(self, card: int, checkout: WorkTree, environment: Environment) -> Path:
        workspace, authors = self._workspace, [holder_key(card)]
        git, head = Git(checkout.folder, environment), await checkout.head()
        plan = await plan_commit(
            workspace, await changed_files(workspace, authors), authors, with_tangled=True
        )
        files = {
            place[1]: each
            for each in plan.files
            if (place := each.changed.checkout) and place[0].folder == checkout.folder
        }
        at_head = await git.blobs_in(head, files)
        blobs = {
            path: await stored(git, each.changed, each.content, each.layers, at_head[path])
            for path, each in files.items()
        }
        where = head or f"ref: {await git.line('symbolic-ref', 'HEAD')}"
        return (await check_out(workspace, git, await git.tree_with(head, blobs), where)).folder
