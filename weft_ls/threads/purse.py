"""Books what cards spend, and says when a budget stops one."""

import time

from weft_ls.agents.picking import Pick
from weft_ls.board import money
from weft_ls.protocol import agent_events as events
from weft_ls.protocol.cards import Problem, Usage
from weft_ls.system.zones import zone_of
from weft_ls.threads.grounds import Environment
from weft_ls.threads.roster import pick_of
from weft_ls.workspace.workspace import Workspace


class Purse:
    """The environment that it is given says in which time zone the day ends."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def book(self, card: int, pick: Pick, spent: events.Spent, environment: Environment) -> None:
        """What was spent for a card with this model, in a turn or not. The card may be gone by now."""
        workspace, zone = self._workspace, zone_of(environment)
        ran = Pick(pick.agent, spent.model or pick.model, pick.provider)
        usage = self._priced(spent, ran, pick)
        with workspace.store.transaction(durable=False):
            record = workspace.cards.find(card)
            before = workspace.spending.budgets(record, zone) if record else []
            workspace.spending.add(card, ran.id, usage, zone)
            if record is None:
                return
            with workspace.cards.changing(card) as record:
                record.usage = money.add(record.usage, usage)
            for was, now in zip(before, workspace.spending.budgets(record, zone), strict=False):
                if now.is_near and not was.is_near:
                    if not now.is_spent:
                        workspace.transcript.add(card, "note", now.text)
                    for other in workspace.cards.in_state("working") if now.daily else []:
                        workspace.cards.touch(other)

    def pause(self, card: int, environment: Environment) -> Problem | None:
        """Why the card must not go on."""
        record = self._workspace.cards.get(card)
        budgets = self._workspace.spending.budgets(record, zone_of(environment))
        return money.pause(card, budgets, record.usage.cost_usd, record.allowance)

    def allow_once(self, card: int, environment: Environment) -> None:
        """Its next turn may cost as much as its smallest budget, so that a runaway is stopped again."""
        with self._workspace.cards.changing(card) as record:
            budgets = self._workspace.spending.budgets(record, zone_of(environment))
            if any(budget.is_spent for budget in budgets):
                record.allowance = record.usage.cost_usd + min(budget.dollars for budget in budgets)

    def _priced(self, spent: events.Spent, ran: Pick, asked: Pick) -> Usage:
        # What ran may be a subagent's model, which the card's price fits only for want of any other.
        picks = [ran, asked] if spent.usage.unpriced_tokens else [ran]
        prices = self._workspace.settings.current.prices
        price = next(
            (prices[name] for pick in picks for name in (pick.id, pick.model) if name in prices), None
        )
        if price is None:
            return spent.usage
        cached = price.input if price.cached_input is None else price.cached_input
        return money.priced(
            spent.usage, spent.cached_tokens, input=price.input, cached_input=cached, output=price.output
        )


class Tab:
    """One turn's spending. It is cut short only as a tool call ends, so that the call is not half done."""

    def __init__(self, workspace: Workspace, card: int, environment: Environment) -> None:
        self.pause: Problem | None = None
        self._workspace = workspace
        self._purse = Purse(workspace)
        self._card = card
        self._environment = environment
        self._after_call = False

    def has_budget(self) -> bool:
        record = self._workspace.cards.find(self._card)
        return bool(record and self._workspace.spending.budgets(record, zone_of(self._environment)))

    def observe(self, event: events.AgentEvent) -> None:
        match event:
            case events.Spoke() | events.CallBegan():
                self._after_call = False
                return
            case events.CallEnded():
                self._after_call = True
            case events.Spent():
                pick = pick_of(self._workspace.cards.get(self._card))
                self._purse.book(self._card, pick, event, self._environment)
                self._workspace.account.lift(pick.id, ended_by=time.time())
            case _:
                return
        if self._after_call and self.pause is None:
            self.pause = self._purse.pause(self._card, self._environment)
