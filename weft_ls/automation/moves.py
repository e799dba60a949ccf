"""Carries out the moves of an auto run. Each is stored whole or not at all, or else can be made again."""

import asyncio
import logging
import time
from collections.abc import Awaitable, Callable
from typing import NamedTuple

from weft_ls.automation.task_reviews import TaskReviews
from weft_ls.board import wording
from weft_ls.board.prose import counted
from weft_ls.plans import reviewing
from weft_ls.plans.deciding import Move
from weft_ls.plans.runs import HandedBack, RunRecord, StepRecord, TaskFacts
from weft_ls.protocol.agent_ports import AgentError
from weft_ls.protocol.cards import Verdict
from weft_ls.protocol.errors import WeftError
from weft_ls.review.closing import Closer
from weft_ls.review.hooks import Troubled
from weft_ls.system.background import Background
from weft_ls.system.git import GitError
from weft_ls.threads import Threads
from weft_ls.threads.grounds import Environment
from weft_ls.workspace.auto_runs import Words
from weft_ls.workspace.mail import Letter
from weft_ls.workspace.workspace import Workspace

CUT_OFF = "It was cut off."

_AT_A_LIMIT = "Its plan's run has reached a limit, which `weft plans` names. Run the plan again to go on."

_log = logging.getLogger(__name__)


class Moving(NamedTuple):
    """A task that is making a move, with what that needs of its run."""

    plan: int
    run: RunRecord
    task: TaskFacts
    done: int
    """How many tasks of the run are Done."""
    environment: Environment


class Mover:
    def __init__(self, workspace: Workspace, threads: Threads, closer: Closer, reviews: TaskReviews) -> None:
        self._workspace = workspace
        self._runs = workspace.auto_runs
        self._threads = threads
        self._closer = closer
        self._reviews = reviews
        self._background = Background()
        self._jobs: dict[int, asyncio.Task[None]] = {}
        self._halting: set[int] = set()

    def make(self, move: Move, moving: Moving) -> None:
        task = moving.task
        with self._workspace.store.transaction():
            match move.deed:
                case "start":
                    self._work(moving, None)
                case "resume":
                    is_due = self._workspace.outbox.has_due(task.card)
                    self._work(moving, None if is_due else wording.CONTINUE)
                case "feedback":
                    self._work(moving, self._feedback(moving))
                case "review":
                    self._review(moving, move.review)
                case "close":
                    self._start_job(moving, lambda: self._close(moving))
                case "give-up":
                    times = counted(task.rounds, "round")
                    self.hand_back(
                        moving, f"Its reviews did not pass in {times}. See `weft plan steps {task.card}`."
                    )
                case "end-step":
                    self._end_step(moving)
                case "halt":
                    self._halt(task)

    async def close(self) -> None:
        await self._background.cancel()

    def hand_back(self, moving: Moving, why: str, *, retry_above: int | None = None) -> None:
        """A card that the person has moved or replied to meanwhile stays where it is."""
        workspace, card = self._workspace, moving.task.card
        with self._runs.changing(moving.plan) as run:
            record = workspace.cards.find(card)
            if record is None or run.number != moving.run.number:
                return
            run.handed_back[card] = HandedBack(turn=moving.task.turn, why=why, retry_above=retry_above)
            if record.turn == moving.task.turn and record.column(asking=False) == "review":
                with workspace.cards.changing(card) as record:
                    record.rests_in, record.unread = "needs-you", True
                workspace.transcript.add(card, "note", why)

    def _begin_step(self, moving: Moving, prompt: str, review: int | None = None) -> StepRecord:
        task = moving.task
        step = StepRecord(
            card=task.card,
            run=moving.run.number,
            round=min(task.failures(moving.run.number) + 1, task.rounds),
            kind="work" if review is None else task.reviews[review].kind,
            turn=task.turn + (review is None),
            review=review,
            began_at=time.time(),
        )
        self._runs.add_step(step, prompt)
        with self._runs.changing(moving.plan) as run:
            run.steps += 1
            run.to_resume.discard(task.card)
        return step

    def _work(self, moving: Moving, text: str | None) -> None:
        """Without a text, the card's message is in its outbox already."""
        outbox, card = self._workspace.outbox, moving.task.card
        if text:
            outbox.put(card, Letter(text=text), show=text != wording.CONTINUE)
        self._threads.deliver(card, moving.environment)
        first = outbox.first(card)
        self._begin_step(moving, text or (first[1].text if first else ""))

    def _feedback(self, moving: Moving) -> str:
        task = moving.task
        step = next(step for step in reversed(task.steps) if step.verdict == "needs_changes")
        words = self._runs.words(step)
        if step.review is None:
            return words.report or ""
        command = words.prompt if step.kind == "command" else None
        attempt = task.failures(moving.run.number) + 1
        return reviewing.feedback(command, words.report or "", attempt, task.rounds)

    def _review(self, moving: Moving, index: int) -> None:
        review, card = moving.task.reviews[index], moving.task.card
        step = self._begin_step(moving, review.text, index)

        async def run_command() -> None:
            ran = await self._reviews.run_command(card, review.text, moving.environment)
            self._judge(step, ran.output, "passed" if ran.passed else "needs_changes", f"`{review.text}`")

        async def start_reviewer() -> None:
            workspace, task = self._workspace, self._workspace.plans.task_of(card)
            if task is None:
                return
            record, prompt = await self._reviews.prepare_reviewer(
                card, task.definition, review, moving.environment
            )
            with self._runs.changing(moving.plan) as run:
                step.reviewer = workspace.cards.add(record)
                run.spent_before[step.reviewer] = 0.0
                self._runs.save_step(step, Words(prompt=prompt))
                workspace.outbox.put(step.reviewer, Letter(text=prompt))
                self._threads.deliver(step.reviewer, moving.environment)

        self._start_job(moving, run_command if review.kind == "command" else start_reviewer)

    def _judge(self, step: StepRecord, report: str, verdict: Verdict, by: str) -> None:
        if self._workspace.cards.find(step.card):
            with self._workspace.store.transaction():
                self._runs.end_step(step, report, verdict)
                outcome = "passed" if verdict == "passed" else "asks for changes"
                self._workspace.transcript.add(step.card, "note", f"The review by {by} {outcome}.")

    def _end_step(self, moving: Moving) -> None:
        workspace, step = self._workspace, moving.task.open_step
        assert step is not None
        if step.kind == "work":
            record = workspace.cards.get(step.card)
            # A rule or a queued reply may have added turns.
            reports = (
                workspace.transcript.report(step.card, turn) for turn in range(step.turn, record.turn + 1)
            )
            said = "\n\n".join(filter(None, reports))
            self._runs.end_step(step, record.problem.text if record.problem else said)
            if record.state == "new":
                self.hand_back(moving, "It was stopped before it began")
        elif step.reviewer is None:
            self._runs.end_step(step, CUT_OFF)
        else:
            report, verdict = self._reviews.outcome(step.reviewer)
            if verdict:
                self._judge(step, report, verdict, f"card {step.reviewer}")
            else:
                self._runs.end_step(step, report)
                if step.reviewer not in moving.run.to_resume:
                    self.hand_back(moving, report)
            if workspace.cards.find(step.reviewer):
                with workspace.cards.changing(step.reviewer) as record:
                    record.rests_in, record.archived, record.unread = "done", True, False
                self._background.start(self._threads.stop(step.reviewer))

    def _halt(self, task: TaskFacts) -> None:
        step = task.open_step
        if step is None or step.id in self._halting:
            return
        if job := self._jobs.get(task.card):
            job.cancel()
        else:
            self._halting.add(step.id)
            self._workspace.transcript.add(task.card, "note", _AT_A_LIMIT)
            stopping = self._background.start(self._threads.stop(step.reviewer or task.card))
            stopping.add_done_callback(lambda _: self._halting.discard(step.id))

    async def _close(self, moving: Moving) -> None:
        workspace, card = self._workspace, moving.task.card
        record = workspace.cards.get(card)
        if record.active or record.turn != moving.task.turn or card in workspace.reviews.closing:
            return
        began_at = time.time()
        with self._runs.changing(moving.plan) as run:
            if run.handed_back.pop(card, None):
                with workspace.cards.changing(card) as record:
                    record.rests_in = "review"
        try:
            await self._closer.close(card, moving.environment, sends_back=False)
        except Troubled as error:
            trouble = error.trouble
            if trouble.kind not in ("check", "hook", "conflict"):
                retry_above = moving.done if trouble.kind in ("tangled", "blocked") else None
                self.hand_back(moving, trouble.text, retry_above=retry_above)
                return
            # What the thread does about it is reviewed like any other work.
            step = StepRecord(
                card=card,
                run=moving.run.number,
                round=min(moving.task.failures(moving.run.number) + 1, moving.task.rounds),
                kind="command",
                turn=moving.task.turn,
                began_at=began_at,
            )
            report = wording.about_trouble(trouble, in_a_worktree=workspace.worktrees.of(card) is not None)
            with workspace.store.transaction():
                self._runs.add_step(step, f"weft move {card} done")
                self._runs.end_step(step, report, "needs_changes")

    def _start_job(self, moving: Moving, work: Callable[[], Awaitable[None]]) -> None:
        card = moving.task.card

        async def job() -> None:
            try:
                await work()
            except (WeftError, AgentError, GitError, OSError) as error:
                self.hand_back(moving, str(error))
            except Exception as error:  # noqa: BLE001 - the move would otherwise be made again for ever
                _log.exception("A move of card %d failed", card)
                self.hand_back(moving, f"Weft could not take it on: {error}. See `weft host logs`.")

        def ended(_: object) -> None:
            del self._jobs[card]
            self._runs.jobs.discard(card)
            self._workspace.cards.touch(card)

        def begin() -> None:
            self._runs.jobs.add(card)
            self._jobs[card] = self._background.start(job())
            self._jobs[card].add_done_callback(ended)

        self._workspace.cards.touch(card)
        self._workspace.store.on_commit(begin)
