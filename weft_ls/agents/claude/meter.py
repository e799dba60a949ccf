"""What the agent spends, reported while its turn runs.

Only a result has exact figures. Until then the tokens are those of the responses seen, and the cost is what
Claude Code says when asked. The result then reports the difference, which can be a little below zero.
"""

import asyncio
import math
import re
import time
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable, Iterator

from weft_ls.agents.claude.frames import Frame
from weft_ls.agents.claude.link import Link
from weft_ls.protocol.agent_events import Spent
from weft_ls.protocol.cards import Usage

_COST = re.compile(r"cost:\s+\$(\d[\d,]*\.\d+)(?P<guess>.*unknown model)?")
_INPUT_COUNTS = ("input_tokens", "cache_read_input_tokens", "cache_creation_input_tokens")
_SETTLED_COUNTS = ("inputTokens", "cacheReadInputTokens", "cacheCreationInputTokens")
_BILLIONTHS = 1_000_000_000
_PACE_SECONDS = 1.0

_Tallies = dict[str, Counter[str]]
"""For each model: `input`, `cached`, `output`, `unpriced`, and `cost` in billionths of a dollar."""


class Meter:
    def __init__(
        self, link: Link, ask_cost: Callable[[], Awaitable[str]], *, is_priced: bool, is_new: bool
    ) -> None:
        """Through a provider nothing `is_priced`: Claude Code would name Anthropic's price, or guess one."""
        self._link = link
        self._ask_cost = ask_cost
        self._is_priced = is_priced
        self._unreported: _Tallies = defaultdict(Counter)
        self._advanced: _Tallies = defaultdict(Counter)
        self._responses: dict[str, tuple[str, Counter[str]]] = {}
        self._model: str | None = None
        self._total: float | None = 0.0 if is_new else None
        """The session's cost, as far as it is reported. A resumed one does not begin at zero."""
        self._is_behind = False
        """A response has been seen whose cost Claude Code has yet to name."""
        self._results = 0
        self._next_read_at = -math.inf
        self._is_waiting = False

    def observe(self, frame: Frame) -> bool:
        """Returns whether `read` is due."""
        match frame:
            case {"subtype": "init"}:
                return self._total is None
            case {"type": "conversation_reset"}:
                self._total = None
            case {"type": "assistant", "message": {"id": key, "model": model, "usage": dict(usage)}}:
                if not frame.get("error"):
                    self._count(key, _plain(model), usage)
            case {"event": {"type": "message_delta", "usage": dict(usage), "delta": delta}}:
                if (key := frame.get("api_message_id")) in self._responses:
                    self._count(key, self._responses[key][0], usage)
                return bool(delta.get("stop_reason") == "tool_use")
            case {"type": "user"}:
                return self._is_behind
            case {"type": "result"}:
                self._settle(frame)
        return False

    async def read_in_time(self) -> None:
        """Asking slows the agent, and only a budget needs the cost of each quick response by itself."""
        if self._is_waiting:
            return
        if (delay := self._next_read_at - time.monotonic()) > 0 and not self._link.ports.thread.has_budget():
            self._is_waiting = True
            await asyncio.sleep(delay)
            self._is_waiting = False
            if not (self._is_behind or self._unreported):
                return
        self._next_read_at = time.monotonic() + _PACE_SECONDS
        await self.read()

    async def read(self) -> None:
        results, total_before, seen = self._results, self._total, len(self._responses)
        found = _COST.search(await self._ask_cost()) if self._is_priced else None
        if results != self._results:
            return
        if found:
            total = float(found[1].replace(",", ""))
            if self._total is not None and self._model and not found["guess"]:
                self._unreported[self._model]["cost"] += round(max(total - self._total, 0) * _BILLIONTHS)
            self._total = max(total, self._total or 0)
        if self._total != total_before and seen == len(self._responses):
            self._is_behind = False
        unreported, self._unreported = self._unreported, defaultdict(Counter)
        for model, tally in unreported.items():
            if not found or found["guess"]:
                tally["unpriced"] = tally["input"] + tally["output"]
            self._advanced[model].update(tally)
        for spent in _as_spent(unreported):
            self._link.report(spent)

    def _count(self, response: str, model: str, usage: Frame) -> None:
        """Each frame of a response repeats its counts so far."""
        tally = Counter(
            input=sum(usage.get(name) or 0 for name in _INPUT_COUNTS),
            cached=usage.get("cache_read_input_tokens") or 0,
            output=usage.get("output_tokens") or 0,
        )
        _, counted = self._responses.get(response, (model, Counter()))
        self._unreported[model].update(tally - counted)
        self._responses[response], self._model = (model, tally | counted), model
        self._is_behind = True

    def _settle(self, result: Frame) -> None:
        self._results += 1
        self._next_read_at = -math.inf
        self._total = result.get("total_cost_usd")
        by_model = result.get("model_usage_since_last_result")
        if by_model is None:
            return
        owed = _tallies(by_model, is_priced=self._is_priced)
        for model, tally in self._advanced.items():
            owed[model].subtract(tally)
        for each in (self._advanced, self._unreported, self._responses):
            each.clear()
        self._model, self._is_behind = None, False
        # What is taken back goes first, so that no budget seems spent in between.
        for spent in sorted(_as_spent(owed), key=lambda spent: spent.usage.cost_usd):
            self._link.report(spent)


def spent_in(by_model: dict[str, Frame], *, is_priced: bool) -> list[Spent]:
    """From a result's usage by model."""
    return list(_as_spent(_tallies(by_model, is_priced=is_priced)))


def _tallies(by_model: dict[str, Frame], *, is_priced: bool) -> _Tallies:
    tallies: _Tallies = defaultdict(Counter)
    for model, used in by_model.items():
        read, written = sum(used.get(name, 0) for name in _SETTLED_COUNTS), used.get("outputTokens", 0)
        is_known = is_priced and used.get("costBasis") != "unknown"
        tallies[_plain(model)].update(
            input=read,
            cached=used.get("cacheReadInputTokens", 0),
            output=written,
            unpriced=0 if is_known else read + written,
            cost=round(used.get("costUSD", 0) * _BILLIONTHS) if is_known else 0,
        )
    return tallies


def _as_spent(tallies: _Tallies) -> Iterator[Spent]:
    for model, tally in tallies.items():
        if any(tally.values()):
            usage = Usage(
                cost_usd=tally["cost"] / _BILLIONTHS,
                input_tokens=tally["input"],
                output_tokens=tally["output"],
                unpriced_tokens=tally["unpriced"] or None,
            )
            yield Spent(usage, model, tally["cached"])


def _plain(model: str) -> str:
    """A result names a model with its context window, and a response without."""
    return model.removesuffix("[1m]")
