"""When Claude Code is asked for its cost, and whose cost the answer is."""

import asyncio
from types import SimpleNamespace

import pytest

from weft_ls.agents.claude import meter as metering
from weft_ls.agents.claude.meter import Meter


@pytest.mark.parametrize(("is_new", "cost"), [(True, 0.25), (False, 0)])
async def test_a_new_conversation_owes_its_whole_total_and_a_resumed_one_none_of_it(is_new, cost):
    async def ask_cost():
        return "Total cost: $0.2500"

    reported = []
    meter = Meter(SimpleNamespace(report=reported.append), ask_cost, is_priced=True, is_new=is_new)
    meter.observe({"subtype": "init"})
    meter.observe({"type": "assistant", "message": {"id": "1", "model": "m", "usage": {"input_tokens": 9}}})
    await meter.read()
    assert [spent.usage.cost_usd for spent in reported] == [cost]


@pytest.mark.parametrize(("has_budget", "costs"), [(True, [1, 1, 1, 1]), (False, [1, 3])])
async def test_quick_responses_are_costed_together_unless_a_budget_applies(monkeypatch, has_budget, costs):
    async def ask_cost():
        return f"Total cost: ${len(reads)}.00"

    async def sleep(_):
        await later.wait()

    reported, reads, later, yield_once = [], [], asyncio.Event(), asyncio.sleep
    monkeypatch.setattr(metering, "_PACE_SECONDS", 3600)
    monkeypatch.setattr(asyncio, "sleep", sleep)
    thread = SimpleNamespace(has_budget=lambda: has_budget)
    link = SimpleNamespace(report=reported.append, ports=SimpleNamespace(thread=thread))
    meter = Meter(link, ask_cost, is_priced=True, is_new=True)
    for key in "abcd":
        response = {"id": key, "model": "m", "usage": {"input_tokens": 9}}
        meter.observe({"type": "assistant", "message": response})
        reads.append(asyncio.create_task(meter.read_in_time()))
        await yield_once(0)
    later.set()
    await asyncio.gather(*reads)
    assert [spent.usage.cost_usd for spent in reported] == costs
    assert sum(spent.usage.input_tokens for spent in reported) == 36
