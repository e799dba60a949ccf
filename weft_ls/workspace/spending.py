"""The record of what was spent, by day, model and card, and the budgets that it counts against."""

from datetime import date, datetime, tzinfo
from typing import Any, Literal

from weft_ls.board.money import Budget
from weft_ls.board.record import CardRecord
from weft_ls.protocol.cards import Usage
from weft_ls.system.settings import LiveSettings
from weft_ls.system.store import Store
from weft_ls.workspace.account import Account

_SUMS = "round(total(cost), 8), sum(input), sum(output), sum(unpriced)"
_ADD = (
    "ON CONFLICT DO UPDATE SET cost = round(cost + excluded.cost, 8), input = input + excluded.input, "
    "output = output + excluded.output, unpriced = unpriced + excluded.unpriced"
)


class Spending:
    """The repository's store has it by card, and the user's has that of all repositories together."""

    def __init__(self, store: Store, account: Account, settings: LiveSettings) -> None:
        self._store = store
        self._account = account
        self._settings = settings

    def add(self, card: int, model: str, usage: Usage, zone: tzinfo) -> None:
        counts = usage.cost_usd, usage.input_tokens, usage.output_tokens, usage.unpriced_tokens or 0
        row = today(zone).isoformat(), model, *counts
        with self._store.transaction(durable=False), self._account.store.transaction(durable=False):
            self._store.write(f"INSERT INTO spend VALUES (?, ?, ?, ?, ?, ?, ?) {_ADD}", card, *row)
            self._account.store.write(f"INSERT INTO spend VALUES (?, ?, ?, ?, ?, ?) {_ADD}", *row)

    def shares(
        self, by: Literal["day", "model", "card"], since: date, *, everywhere: bool = False
    ) -> dict[Any, Usage]:
        store = self._account.store if everywhere else self._store
        rows = store.rows(f"SELECT {by}, {_SUMS} FROM spend WHERE day >= ? GROUP BY 1", since.isoformat())
        return {
            key: Usage(cost_usd=cost, input_tokens=read, output_tokens=written, unpriced_tokens=rest or None)
            for key, cost, read, written, rest in rows
            if cost or read or written
        }

    def spent_today(self, zone: tzinfo) -> Usage:
        """In all repositories."""
        day = today(zone)
        return self.shares("day", day, everywhere=True).get(day.isoformat(), Usage())

    def former_title(self, card: int) -> str:
        return str(self._store.value("SELECT title FROM deleted_cards WHERE id = ?", card) or "")

    def budgets(self, record: CardRecord, zone: tzinfo, *, daily: bool = True) -> list[Budget]:
        """Those that apply to the card, its own first."""
        settings = self._settings.current
        own = settings.card_budget if record.budget is None else record.budget
        found = [Budget(own, record.usage.cost_usd)] if own else []
        if daily and settings.daily_budget:
            found.append(Budget(settings.daily_budget, self.spent_today(zone).cost_usd, daily=True))
        return found


def today(zone: tzinfo) -> date:
    return datetime.now(zone).date()
