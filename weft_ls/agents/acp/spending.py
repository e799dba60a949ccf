"""Tokens and cost, from the three places where agents report them."""

from weft_ls.agents.acp.calls import Frame
from weft_ls.agents.acp.link import Link
from weft_ls.protocol.agent_events import Spent
from weft_ls.protocol.cards import Usage


class Spending:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._total: float | None = None
        self._is_itemised = False
        """The agent reports each response of the model as it comes, so its totals add nothing."""

    def observe(self, update: Frame, model: str | None) -> None:
        match update:
            case {"sessionUpdate": "message_usage", "usage": dict(usage)}:
                self._is_itemised = True
                read, written = usage.get("inputTokens") or 0, usage.get("outputTokens") or 0
                self._report(read, written, usage.get("cacheReadTokens"), usage.get("cost"), model)
            case {"sessionUpdate": "usage_update", "cost": {"amount": amount, "currency": "USD"}}:
                self._total = float(amount)

    def conclude(self, response: Frame, model: str | None) -> None:
        """A prompt has ended. One that failed has an empty response."""
        if self._is_itemised:
            return
        total, self._total, cost = self._total, None, 0.0
        if total is not None:
            earlier = self._link.memory.cost
            # An agent may count afresh in a new process.
            cost = total - earlier if total >= earlier else total
            self._link.remember(cost=total)
        usage = response.get("usage") or {}
        written = (usage.get("outputTokens") or 0) + (usage.get("thoughtTokens") or 0)
        # Agents differ on whether `inputTokens` includes cached input. The total always does.
        read = max(usage.get("inputTokens") or 0, (usage.get("totalTokens") or 0) - written)
        ran = ((response.get("_meta") or {}).get("quota") or {}).get("model_usage") or [{"model": model}]
        self._report(read, written, usage.get("cachedReadTokens"), cost, ran[-1]["model"])

    def _report(
        self, read: int, written: int, cached: int | None, cost: float | None, model: str | None
    ) -> None:
        if read or written or cost:
            # A model without a known price is reported as costing nothing.
            unpriced = None if cost else read + written
            usage = Usage(
                cost_usd=cost or 0.0, input_tokens=read, output_tokens=written, unpriced_tokens=unpriced
            )
            self._link.report(Spent(usage, model, cached or 0))
