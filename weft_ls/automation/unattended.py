"""The one way to start or wake a card while nobody is there.

Each arrival has a key, which is stored in the same transaction as its card or its message. So a caller that
does not know whether it got through, as after a crash, calls again with the same key.
"""

import asyncio
import contextlib
import os
import time
import uuid
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple

from weft_ls.board.outside_text import as_unattended
from weft_ls.board.record import CardRecord, title_from
from weft_ls.landing import Harbour
from weft_ls.landing.branches import plan_worktree
from weft_ls.protocol.cards import Mode, Origin
from weft_ls.system.environment import for_card
from weft_ls.system.programs import login_environment
from weft_ls.threads import Threads
from weft_ls.threads.grounds import Environment
from weft_ls.workspace.mail import Letter
from weft_ls.workspace.workspace import Workspace

_CLIENT_SECONDS = 5


class Arrival(NamedTuple):
    card: int
    """For a repeat, the card that the key first went to, which may have been deleted since."""
    outcome: Literal["started", "filed", "sent", "held", "repeat"]


class Unattended:
    def __init__(self, workspace: Workspace, threads: Threads, harbour: Harbour) -> None:
        self._workspace = workspace
        self._threads = threads
        self._keeper = harbour.keeper
        self._lent: Environment | None = None
        self._has_client = asyncio.Event()
        self._login: asyncio.Task[Environment] | None = None

    async def start(
        self,
        key: str,
        origin: Origin,
        prompt: str,
        *,
        into: Literal["run", "backlog", "needs-you"] = "run",
        title: str | None = None,
        tags: Sequence[str] = (),
        agent: str | None = None,
        model: str | None = None,
        mode: Mode | None = None,
        budget: float | None = None,
        persona: str | None = None,
        on_filed: Callable[[int], None] | None = None,
    ) -> Arrival:
        """Outside text in `prompt` must have been through `outside_text.as_data`.

        `on_filed` gets the new card inside its transaction. Raises `WeftError` or `GitError`, with the key
        still unused.
        """
        workspace, root = self._workspace, self._workspace.trees.repository.root
        if earlier := workspace.arrivals.card_of(key):
            return Arrival(earlier, "repeat")
        environment, settings = await self.environment(), workspace.settings.checked()
        planned = await plan_worktree(workspace, root)
        pick = await self._threads.menu.pick(agent, model, environment)
        wanted, now = mode or settings.mode, time.time()
        record = CardRecord(
            uid=str(uuid.uuid4()),
            title=title_from(title or "") or title_from(prompt) or origin.name,
            named=bool(title),
            folder=str(root),
            agent=pick.agent,
            enforcement=self._threads.roster.kind(pick.agent).enforcement,
            mode="edits" if self._is_too_loose(wanted) else wanted,
            sandbox=settings.sandbox,
            network=settings.sandbox_network,
            model=pick.model,
            provider=pick.provider,
            effort=settings.effort,
            persona=workspace.personas.choose(persona),
            budget=budget or min(filter(None, [settings.unattended_budget, settings.card_budget])),
            tags=list(dict.fromkeys(tags)),
            origin=origin,
            rests_in="needs-you" if into == "needs-you" else "backlog",
            unread=into == "needs-you",
            created_at=now,
            updated_at=now,
            moved_at=now,
        )
        if record.sandbox:
            record.unconfined = await self._threads.roster.why_unconfined(record, environment)
        taken = await self._keeper.taken_branches()
        with workspace.store.transaction():
            if earlier := workspace.arrivals.card_of(key):
                return Arrival(earlier, "repeat")
            card = workspace.cards.add(record)
            workspace.arrivals.add(key, card)
            self._keeper.assign(card, planned, taken)
            workspace.outbox.put(card, _letter(origin, prompt))
            if record.mode != wanted:
                workspace.transcript.add(card, "note", _NOT_IN_YOLO)
            if on_filed:
                on_filed(card)
            if into == "run":
                self._threads.deliver(card, environment)
        return Arrival(card, "started" if into == "run" else "filed")

    async def wake(
        self,
        key: str,
        origin: Origin,
        card: int,
        text: str,
        *,
        hold: str | None = None,
        covers: Sequence[str] = (),
        starts_new: bool = True,
    ) -> Arrival:
        """The text gets a turn of its own, after any that is running. The card stays in its folder.

        With `hold`, a clause that says why, the thread only shows it and it waits for the person. So it does
        where the card must not run unasked. Raises `WeftError` if the card is gone or the settings are bad.

        `covers` are further keys that it uses up. Without `starts_new`, a card that has never been started
        only keeps the text for its first turn.
        """
        workspace, environment = self._workspace, await self.environment()
        if workspace.cards.find(card):
            await self._threads.stopped(card)
        with workspace.store.transaction():
            if earlier := workspace.arrivals.card_of(key):
                return Arrival(earlier, "repeat")
            settings = workspace.settings.checked()
            why = hold or self._obstacle(workspace.cards.get(card))
            for each in (key, *covers):
                workspace.arrivals.add(each, card)
            if why:
                self._hold(card, origin, why, text)
                return Arrival(card, "held")
            with workspace.cards.changing(card) as record:
                if record.budget is None and not settings.card_budget:
                    record.budget = round(record.usage.cost_usd + settings.unattended_budget, 2)
            if record.state == "new" and not starts_new:
                workspace.outbox.put(card, _letter(origin, text))
                return Arrival(card, "filed")
            workspace.outbox.put(card, _letter(origin, text), later=True)
            self._threads.deliver(card, environment)
        return Arrival(card, "sent")

    async def withdraw(self, card: int) -> None:
        """Take a card out of the queue, if its first turn has not begun."""
        record = self._workspace.cards.get(card)
        if record.state == "queued" and record.turn == 0:
            await self._threads.stop(card)

    def lend_environment(self, environment: Environment, *, replace: bool = False) -> None:
        """The first client's serves, until the person sets unattended work up from another: `replace`."""
        if replace or self._lent is None:
            self._lent = environment
            self._has_client.set()

    async def environment(self) -> Environment:
        """A client's. A host that nobody has attached to, as under systemd, asks the login shell."""
        if self._lent is None and self._login is None:
            # The client that started this host is about to attach.
            with contextlib.suppress(TimeoutError):
                await asyncio.wait_for(self._has_client.wait(), _CLIENT_SECONDS)
        if self._lent is not None:
            return self._lent
        self._login = self._login or asyncio.create_task(self._ask_login_shell())
        return await asyncio.shield(self._login)

    async def resume(self) -> None:
        """Cards that the last host left queued do not wait for a client that may never come."""
        if self._workspace.store.value(
            "SELECT 1 FROM cards JOIN arrivals ON card = cards.id WHERE state = 'queued' LIMIT 1"
        ):
            self._threads.lend_environment(await self.environment())

    async def _ask_login_shell(self) -> Environment:
        environment = await login_environment(os.environ)
        self._workspace.secrets.meet(environment)
        return for_card(environment)

    def _is_too_loose(self, mode: Mode) -> bool:
        return mode == "yolo" and not self._workspace.settings.current.unattended_yolo

    def _obstacle(self, record: CardRecord) -> str | None:
        if self._is_too_loose(record.mode):
            return "the card is in yolo mode, and your own settings lack `unattended_yolo = true`"
        if record.elsewhere:
            return "the card's conversation is open elsewhere"
        if record.copilot or record.reviews:
            return "the card is the copilot or a reviewer"
        return "the card is archived" if record.archived else None

    def _hold(self, card: int, origin: Origin, why: str, text: str) -> None:
        workspace = self._workspace
        workspace.arrivals.hold(card, _letter(origin, text), origin, why, text)
        with workspace.cards.changing(card) as record:
            record.call_person()


_NOT_IN_YOLO = (
    "It is in edits mode. An unattended card is in yolo only if your own settings have "
    "`unattended_yolo = true`."
)


def _letter(origin: Origin, text: str) -> Letter:
    return Letter(text=as_unattended(origin, text), sender=origin.label)
