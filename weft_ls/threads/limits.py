"""What becomes of cards whose model is at its limit: they move to the backup, wait, or need the person."""

import logging
import time
from collections.abc import Awaitable, Callable
from datetime import UTC, datetime

from weft_ls.agents.picking import Pick
from weft_ls.board import resets, wording
from weft_ls.board.resets import Mark
from weft_ls.protocol.agent_ports import AgentError
from weft_ls.protocol.cards import Problem
from weft_ls.protocol.errors import Misuse, WeftError
from weft_ls.system.background import Background
from weft_ls.system.zones import zone_of
from weft_ls.threads.grounds import Environment
from weft_ls.threads.menu import Menu
from weft_ls.threads.roster import Roster, pick_of
from weft_ls.workspace.account import all_models
from weft_ls.workspace.mail import Letter
from weft_ls.workspace.workspace import Workspace

HandOver = Callable[[int, Pick, Environment], Awaitable[None]]

_log = logging.getLogger(__name__)


class Limits:
    """A waiting card is simply queued, and times are the wall clock's, so it outlasts restarts and sleep."""

    hand_over: HandOver
    """The host fills this port."""

    def __init__(self, workspace: Workspace, roster: Roster, menu: Menu, background: Background) -> None:
        self._workspace = workspace
        self._roster = roster
        self._menu = menu
        self._background = background
        self._placed: set[str] = set()
        """Bare names of backups, about which the agents have been asked."""
        self._shown: dict[int, Mark] = {}
        self._moving: set[int] = set()
        self._unusable: dict[int, str] = {}
        """For a card that could not be moved, the `backup_model` that was tried."""

    @property
    def in_play(self) -> bool:
        """Otherwise no queued card needs a look."""
        return bool(self._shown) or self._workspace.account.has_limits(time.time())

    def forget(self, card: int) -> None:
        self._shown.pop(card, None)
        self._unusable.pop(card, None)

    def of(self, card: int) -> Mark | None:
        return self._workspace.account.limit(pick_of(self._workspace.cards.get(card)).id, time.time())

    def lift(self, card: int) -> None:
        """The person wants its model tried now, for every card that waits for it."""
        self._workspace.account.lift(pick_of(self._workspace.cards.get(card)).id)
        self._unusable.pop(card, None)

    def absorb(self, card: int, problem: Problem, environment: Environment) -> bool:
        """Mark the model on which a turn has failed. Returns whether the card was queued again for that."""
        workspace, now = self._workspace, time.time()
        settings, model = workspace.settings.current, pick_of(workspace.cards.get(card)).id
        name = all_models(model) if problem.all_models else model
        earlier, reset = workspace.account.mark(name), resets.reset_of(problem, now)
        mark = resets.next_mark(earlier, reset, now, settings.limit_retry_seconds)
        if mark is None:
            return False
        workspace.account.set_mark(name, mark)
        if not (settings.resume_after_limit or self._may_move(card)):
            return False
        limit = resets.as_limit(model, mark, zone_of(environment))
        workspace.transcript.add(card, "note", f"{problem.text.rstrip('.')}. {limit.text}")
        if not workspace.outbox.has_due(card):
            workspace.outbox.put(card, Letter(text=wording.AFTER_LIMIT), show=False)
        with workspace.cards.changing(card) as record:
            # It keeps its time in the queue, and so goes before the cards that came later.
            record.queue(record.moved_at)
            record.tasks = []
        return True

    def holds(self, card: int, environment: Environment) -> bool | Problem:
        """Whether a queued card must stay so for now; or why it is to leave the queue."""
        if card in self._moving:
            return True
        mark = self.of(card)
        if mark != self._shown.pop(card, None):
            # Time and other hosts change this with no event.
            self._workspace.cards.touch(card)
        if mark is None:
            self._unusable.pop(card, None)
            return False
        self._shown[card] = mark
        if self._may_move(card):
            self._moving.add(card)
            self._background.start(self._move(card, environment))
            return True
        if self._workspace.settings.current.resume_after_limit:
            return True
        return mark.known and Problem(
            kind="rate-limit",
            text=f"{pick_of(self._workspace.cards.get(card)).id} is at its limit.",
            advice="Continue the card then, or change its model.",
            resets_at=datetime.fromtimestamp(mark.until, UTC).isoformat(),
        )

    def _may_move(self, card: int) -> bool:
        name = self._workspace.settings.current.backup_model
        if name and name not in self._placed and self._roster.picker.is_bare(name):
            return True
        return self._backup(card) is not None

    def _backup(self, card: int) -> Pick | None:
        """There is one backup, and a card on it has none. So no card goes round in a loop."""
        workspace = self._workspace
        name = workspace.settings.current.backup_model
        if name is None or self._unusable.get(card) == name:
            return None
        try:
            backup = self._roster.pick(None, name)
        except Misuse as error:
            self._give_up(card, name, str(error))
            return None
        is_free = workspace.account.limit(backup.id, time.time()) is None
        return backup if is_free and backup != pick_of(workspace.cards.get(card)) else None

    async def _move(self, card: int, environment: Environment) -> None:
        workspace, name = self._workspace, self._workspace.settings.current.backup_model or ""
        try:
            await self._menu.pick(None, name, environment)
            if not workspace.cards.find(card) or (backup := self._backup(card)) is None:
                return
            await self._roster.ready(backup, environment)
            if (record := workspace.cards.find(card)) and record.state == "queued" and self.of(card):
                note = f"Moving to the backup model {backup.id}, since {pick_of(record).id} is at its limit."
                workspace.transcript.add(card, "note", note)
                await self.hand_over(card, backup, environment)
        except AgentError as error:
            self._give_up(card, name, f"{error} {error.problem.advice}")
        except WeftError as error:
            self._give_up(card, name, str(error))
        except Exception:  # noqa: BLE001 - or the move would be tried again for ever
            _log.exception("Card %d could not be moved to the backup model", card)
            self._give_up(card, name, "`weft host logs` has the details.")
        finally:
            self._placed.add(name)
            self._moving.discard(card)
            workspace.cards.touch(card)

    def _give_up(self, card: int, name: str, reason: str) -> None:
        self._unusable[card] = name
        if self._workspace.cards.find(card):
            self._workspace.transcript.add(card, "note", f"The backup model {name} cannot be used. {reason}")
