"""What the real Claude Code tells of its limits and its spending."""

from datetime import datetime

from tests.agents.rig import reached
from weft_ls.demo.messages_api import INPUT_TOKENS, OUTPUT_TOKENS
from weft_ls.demo.model import Fail, Pause, Say, Use, bash
from weft_ls.protocol.agent_events import Spent
from weft_ls.protocol.agent_ports import Provider, Tuning
from weft_ls.protocol.cards import Usage

SONNET = Tuning("yolo", "claude-sonnet-4-6")
RESPONSE_COST = (INPUT_TOKENS * 3 + OUTPUT_TOKENS * 15) / 1_000_000


def subscribe(rig):
    del rig.environment["ANTHROPIC_API_KEY"]
    rig.environment["CLAUDE_CODE_OAUTH_TOKEN"] = "scripted-model-needs-no-token"


def responses(count, *, priced=True):
    return Usage(
        cost_usd=round(count * RESPONSE_COST, 8) if priced else 0.0,
        input_tokens=count * INPUT_TOKENS,
        output_tokens=count * OUTPUT_TOKENS,
        unpriced_tokens=None if priced else count * (INPUT_TOKENS + OUTPUT_TOKENS),
    )


async def test_a_limit_says_when_it_resets_and_whether_it_holds_for_every_model(rig):
    subscribe(rig)
    script = rig.model.script("go")
    card = await rig.start(environment=rig.environment | {"TZ": "Europe/Paris"})

    async def problem(failure):
        script.add(failure)
        found = (await card.turn("go")).problem
        assert found.kind == "rate-limit"
        return found

    for claim, all_models in [("five_hour", True), ("seven_day_opus", None)]:
        limit = {"status": "rejected", "reset": "2540000000", "representative-claim": claim}
        headers = {f"anthropic-ratelimit-unified-{name}": value for name, value in limit.items()}
        found = await problem(Fail(429, "Limit reached", headers))
        assert (found.resets_at, found.all_models) == ("2050-06-28T05:33:20+02:00", all_models)

    # Neither the last limit's reset is kept, nor is `retry-after` passed on.
    assert (await problem(Fail(429, "Slow down", {"retry-after": "120"}))).resets_at is None
    worded = await problem(Fail(429, "Usage limit reached, resets 3pm (Asia/Kolkata)"))
    assert f"{datetime.fromisoformat(worded.resets_at):%H:%M%z}" == "15:00+0530"


async def test_cost_is_reported_during_a_turn_and_adds_up_exactly_across_a_resume(rig):
    subscribe(rig)
    begin, helper_waits, resumed_waits = Pause(), Pause(), Pause()
    delegate = Use("Agent", {"description": "Help", "prompt": "help", "subagent_type": "general-purpose"})
    script = rig.model.script("go", delegate, Say("Delegated."), Say("It helped."))
    rig.model.script("help", begin, bash("true"), bash("true"), helper_waits, Say("Helped."))
    card = await rig.start(tuning=SONNET)
    await card.send("go")
    await card.answered(2)
    begin.release()
    await card.until(lambda: card.spent.cost_usd > 3.5 * RESPONSE_COST)
    helper_waits.release()
    await card.rested()
    assert card.spent == responses(6)
    assert {event.model for event in card.all(Spent)} == {SONNET.model}

    script.add(bash("true"), resumed_waits)
    resumed = await rig.start(tuning=SONNET, memory=card.memory)
    await resumed.send("go")
    await reached(resumed_waits)
    await resumed.answered(1)
    assert resumed.spent.cost_usd < 1.5 * RESPONSE_COST
    resumed_waits.release()
    await resumed.rested()
    assert resumed.spent == responses(2)


async def test_claude_code_s_guess_is_no_price(rig):
    provider = Provider("mine", "anthropic", rig.model.url)
    for launch in [{"tuning": SONNET, "provider": provider}, {"tuning": Tuning("yolo", "qwen3")}]:
        pause = Pause()
        rig.model.script("go", bash("true"), pause)
        card = await rig.start(**launch)
        await card.send("go")
        await card.answered(1)
        assert card.spent == responses(1, priced=False)
        pause.release()
        await card.rested()
        assert card.spent == responses(2, priced=False)
