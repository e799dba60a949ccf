"""Sums, prices and budgets, and how they are put into words."""

from dataclasses import dataclass

from weft_ls.protocol.cards import Problem, Usage

WARNING_SHARE = 0.8
_MILLION = 1_000_000


@dataclass(frozen=True)
class Budget:
    """One that applies to a card, with what has been spent of it."""

    dollars: float
    spent: float
    daily: bool = False

    @property
    def is_spent(self) -> bool:
        return self.spent >= self.dollars

    @property
    def is_near(self) -> bool:
        return self.spent >= round(self.dollars * WARNING_SHARE, 8)

    @property
    def text(self) -> str:
        whose = "Today's budget" if self.daily else "Its budget"
        standing = "spent" if self.is_spent else "nearly spent"
        return f"{whose} is {standing}: {amount(self.spent)} of {amount(self.dollars)}."

    @property
    def raised(self) -> float:
        """Leaves as much room as there was at first, however far it was overshot."""
        return round(self.dollars + max(self.dollars, self.spent), 4 if self.dollars < 1 else 2)


def add(one: Usage, other: Usage, *, times: int = 1) -> Usage:
    return Usage(
        cost_usd=round(one.cost_usd + times * other.cost_usd, 8),
        input_tokens=one.input_tokens + times * other.input_tokens,
        output_tokens=one.output_tokens + times * other.output_tokens,
        unpriced_tokens=(one.unpriced_tokens or 0) + times * (other.unpriced_tokens or 0) or None,
    )


def priced(usage: Usage, cached_tokens: int, *, input: float, cached_input: float, output: float) -> Usage:
    """At these dollars for a million tokens, whatever the agent made of it."""
    fresh = usage.input_tokens - cached_tokens
    cost = (fresh * input + cached_tokens * cached_input + usage.output_tokens * output) / _MILLION
    return usage.model_copy(update={"cost_usd": cost, "unpriced_tokens": None})


def cost_text(usage: Usage) -> str:
    known = "<$0.01" if 0 < usage.cost_usd < 0.01 else f"${max(usage.cost_usd, 0.0):,.2f}"
    if not usage.unpriced_tokens:
        return known
    return f"{known} + unknown" if usage.cost_usd > 0 else "unknown"


def amount(dollars: float) -> str:
    """With the fractions of a cent that tell a small sum from its budget."""
    text = f"${dollars:,.{4 if dollars < 0.1 else 2}f}"
    return text.removesuffix("0").removesuffix("0") if dollars < 0.1 else text


def pause(card: int, budgets: list[Budget], cost: float, allowance: float | None) -> Problem | None:
    """Why a card that has cost this much must not go on. Up to `allowance` it may, by the person's word."""
    spent = [budget for budget in budgets if budget.is_spent]
    if not spent or (allowance is not None and cost < allowance):
        return None
    ways = [
        "`daily_budget` in the settings" if budget.daily else f"it with `weft set {card} --budget DOLLARS`"
        for budget in spent
    ]
    return Problem(
        kind="budget",
        text=" ".join(budget.text for budget in spent),
        advice=f"Raise {' and '.join(ways)}, or go on once with `weft run {card} --anyway`.",
    )


def warning(budgets: list[Budget], usage: Usage) -> str | None:
    sentences = [budget.text for budget in budgets if budget.is_near]
    if budgets and usage.unpriced_tokens:
        sentences.append(
            f"No budget counts {usage.unpriced_tokens:,} of its tokens, whose price is unknown. "
            "Name it under `[prices]` in the settings."
        )
    return " ".join(sentences) or None
