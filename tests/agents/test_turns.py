"""Turns: what is reported, and exactly when the agent rests."""

import base64
import json
import struct
import zlib

from tests.agents.rig import reached
from weft_ls.agents import brevity
from weft_ls.demo import messages_api
from weft_ls.demo.model import Fail, Pause, Say, Use, UseAll, bash, edit, read
from weft_ls.protocol.agent_events import (
    CallBegan,
    CallEnded,
    Noted,
    Received,
    Rested,
    Spent,
    Spoke,
    TaskChanged,
    TodosChanged,
    Woke,
)
from weft_ls.protocol.agent_ports import Tuning
from weft_ls.protocol.items import Image


def delegate(prompt):
    return Use("Agent", {"description": "Help out", "prompt": prompt, "subagent_type": "general-purpose"})


def said(card):
    return [event.text for event in card.all(Spoke) if event.whole and event.kind == "text"]


def tasks(card):
    return [(event.task.kind, event.task.status) for event in card.all(TaskChanged)]


def one_pixel_png():
    def chunk(kind, body):
        return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", 1, 1, 8, 2, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(b"\0\xff\0\0")) + chunk(b"IEND", b"")


async def test_a_turn_streams_its_thinking_text_and_calls(rig):
    listing = Use("Bash", {"command": "echo one\necho two"}, text="Looking first.")
    rig.model.script("go", listing, read("missing.py"), Say("All is well.", thinking="Let me think."))
    card = await rig.start("yolo")
    message = await card.send("go")
    assert await card.rested() == Rested()

    wholes = [event for event in card.all(Spoke) if event.whole]
    assert [(whole.kind, whole.text) for whole in wholes] == [
        ("text", "Looking first."),
        ("thinking", "Let me think."),
        ("text", "All is well."),
    ]
    for whole in wholes:
        pieces = [event.text for event in card.all(Spoke) if event.key == whole.key and not event.whole]
        assert len(pieces) > 1
        assert "".join(pieces) == whole.text
    began, ended = card.all(CallBegan), card.all(CallEnded)
    assert [call.summary for call in began] == ["Bash echo one echo two", "Read missing.py"]
    assert began[1].path == str(rig.folder / "missing.py")
    assert [(call.call, call.failed) for call in ended] == [(began[0].call, False), (began[1].call, True)]
    assert ended[0].output == "one\ntwo"
    assert card.all(Received) == [Received(message)]
    assert card.spent.output_tokens == 3 * messages_api.OUTPUT_TOKENS
    assert card.events[-1] == Rested()
    assert not card.all(Woke)


async def test_huge_calls_are_bounded_and_do_not_end_the_session(rig):
    (rig.folder / "big.txt").write_text("start\n" + "filler line\n" * 300_000)
    rig.model.script("go", edit("big.txt", "start", "long\n" * 20_000))
    card = await rig.start()
    await card.turn("go")
    assert card.gate_log == ["write", "succeeded"]
    assert len(json.dumps(card.all(CallBegan)[0].input)) < 2 * brevity.INPUT_CHARACTERS


async def test_images_go_both_ways(rig):
    (rig.folder / "dot.png").write_bytes(one_pixel_png())
    image = Image(media_type="image/png", data=base64.b64encode(one_pixel_png()).decode())
    script = rig.model.script("go", read("dot.png"))
    card = await rig.start()
    await card.turn("go", (image,))
    assert "image" in [block["type"] for block in script.requests[0]["messages"][0]["content"]]
    assert [shown.media_type for shown in card.all(CallEnded)[0].images] == ["image/png"]


async def test_steering_folds_into_the_turn_or_follows_it_under_one_rest(rig):
    mid_turn, at_the_end = Pause(), Pause()
    script = rig.model.script("go", mid_turn, bash("true"), at_the_end, Say("First."), Say("Second."))
    card = await rig.start()
    messages = [await card.send("go")]
    await reached(mid_turn)
    messages.append(await card.send("use tabs"))
    # Input is read in order, so the answer to this shows that the message has arrived.
    await card.agent.tune(Tuning("ask"))
    mid_turn.release()
    await reached(at_the_end)
    assert "use tabs" in script.heard
    messages.append(await card.send("one more thing"))
    at_the_end.release()
    await card.rested()
    assert said(card) == ["First.", "Second."]
    assert [event.message for event in card.all(Received)] == messages


async def test_a_message_sent_at_any_moment_of_a_turn_s_end_is_dealt_with_before_the_rest(rig):
    script = rig.model.script("go")
    card = await rig.start()
    for round_, trigger in enumerate([Spoke, Spent, Rested] * 3):
        start = len(card.events)
        await card.send("go")
        await card.until(lambda at=start, kind=trigger: any(type(e) is kind for e in card.events[at:]))
        late = await card.send(f"late {round_}")
        sent_at = len(card.events)
        await card.until(lambda at=sent_at: Rested() in card.events[at:])
        assert card.events.index(Received(late)) < card.events.index(Rested(), sent_at)
        assert f"late {round_}" in script.heard
    assert not card.all(Woke)


async def test_an_interrupt_drops_queued_messages_and_background_work(rig):
    main_waits, subagent_waits = Pause(), Pause()
    script = rig.model.script("go", UseAll(bash("sleep 600", background=True), delegate("help")), main_waits)
    rig.model.script("help", subagent_waits)
    card = await rig.start("yolo")
    first = await card.send("go")
    await reached(main_waits)
    await reached(subagent_waits)
    await card.send("queued behind")
    await card.agent.interrupt()
    assert await card.rested() == Rested()
    assert sorted(tasks(card)[2:]) == [("command", "stopped"), ("subagent", "stopped")]
    assert card.all(Received) == [Received(first)]

    main_waits.release()
    await card.turn("carry on")
    assert "queued behind" not in script.heard
    assert not card.all(Woke)


async def test_an_interrupt_is_followed_by_a_rest_however_early_or_late(rig):
    rig.model.script("go", Pause())
    card = await rig.start()
    await card.agent.interrupt()
    await card.rested(1)
    await card.send("go")
    await card.agent.interrupt()
    await card.rested(2)
    rig.model.script("run", bash("sleep 600"))
    await card.agent.tune(Tuning("yolo"))
    await card.send("run")
    await card.until(lambda: card.all(CallBegan))
    await card.agent.interrupt()
    await card.rested(3)
    assert card.all(Rested) == [Rested()] * 3
    assert [call.failed for call in card.all(CallEnded)] == [True]


async def test_a_background_command_and_its_follow_up_are_part_of_the_turn(rig):
    waiting = bash("until [ -e finish ]; do sleep 0.02; done", background=True, description="Watch")
    rig.model.script("go", waiting, Say("Started."), Say("It finished."))
    card = await rig.start("yolo")
    await card.send("go")
    await card.answered(2)
    (rig.folder / "finish").touch()
    await card.rested()
    assert said(card) == ["Started.", "It finished."]
    assert tasks(card) == [("command", "running"), ("command", "done")]
    assert card.all(TaskChanged)[0].task.title == "Watch"
    assert not card.all(Woke)


async def test_a_subagent_s_work_is_reported_under_its_call(rig):
    subagent_waits = Pause()
    rig.model.script("go", delegate("help"), Say("Delegated."), Say("It reported."))
    rig.model.script("help", subagent_waits, bash("echo hi"), Say("Helped."))
    card = await rig.start("yolo")
    await card.send("go")
    await card.answered(2)
    subagent_waits.release()
    await card.rested()
    outer, inner = card.all(CallBegan)
    assert (outer.parent, inner.parent) == (None, outer.call)
    assert [(event.text, event.parent) for event in card.all(Spoke) if event.whole] == [
        ("Delegated.", None),
        ("Helped.", outer.call),
        ("It reported.", None),
    ]
    assert tasks(card) == [("subagent", "running"), ("subagent", "done")]
    assert sum(event.usage.output_tokens for event in card.all(Spent)) == 5 * messages_api.OUTPUT_TOKENS


async def test_each_task_can_be_stopped(rig):
    rig.model.script("go", UseAll(bash("sleep 600", background=True), delegate("help")))
    rig.model.script("help", Pause())
    card = await rig.start("yolo")
    await card.send("go")
    await card.answered(2)
    for event in card.all(TaskChanged):
        assert not card.all(Rested)
        await card.agent.stop_task(event.task.id)
    await card.rested()
    await card.agent.stop_task("long gone")
    assert sorted(tasks(card)[2:]) == [("command", "stopped"), ("subagent", "stopped")]


async def test_work_that_begins_by_itself_wakes_the_card(rig):
    wake_on_stop = "[ -e woken ] && exit 0; until [ -e wake ]; do sleep 0.02; done; touch woken; exit 2"
    hook = {"type": "command", "command": wake_on_stop, "asyncRewake": True}
    rig.user_settings(hooks={"Stop": [{"hooks": [hook]}]})
    rig.model.script("go", Say("Asleep."), Say("Awake."))
    card = await rig.start()
    await card.turn("go")
    (rig.folder / "wake").touch()
    await card.rested(2)
    assert [type(event) for event in card.events if isinstance(event, Woke | Rested)] == [
        Rested,
        Woke,
        Rested,
    ]
    assert said(card) == ["Asleep.", "Awake."]


async def test_slash_commands_rest_too(rig):
    script = rig.model.script("go", Say("Hello."))
    card = await rig.start()
    await card.turn("go")
    session = card.memory["session"]
    for command in ("/context", "/compact", "/clear"):
        assert await card.turn(command) == Rested()
    assert "Context Usage" in said(card)[1]
    assert [note.text for note in card.all(Noted)] == [
        "The conversation was compacted.",
        "The conversation was cleared.",
    ]
    assert (len(card.all(Received)), len(script.requests)) == (4, 1)
    assert card.memory["session"] != session


async def test_to_dos_are_followed_across_processes(rig):
    create = [
        Use("TaskCreate", {"subject": subject, "description": "…"}) for subject in ("Plan", "Build", "Drop")
    ]
    script = rig.model.script("go", *create, Use("TaskUpdate", {"taskId": "1", "status": "completed"}))
    first = await rig.start()
    await first.turn("go")
    await first.agent.close()
    script.add(Use("TaskUpdate", {"taskId": "2", "status": "in_progress"}))
    script.add(Use("TaskUpdate", {"taskId": "3", "status": "deleted"}))
    second = await rig.start(memory=first.memory)
    await second.turn("more")
    todos = second.all(TodosChanged)[-1].todos
    assert [(todo.text, todo.status) for todo in todos] == [("Plan", "done"), ("Build", "active")]


async def test_the_older_to_do_tool_is_followed_too(rig):
    listed = [{"content": "Plan", "status": "in_progress", "activeForm": "Planning"}]
    rig.model.script("go", Use("TodoWrite", {"todos": listed}))
    card = await rig.start(environment={**rig.environment, "CLAUDE_CODE_ENABLE_TASKS": "0"})
    await card.turn("go")
    assert [(todo.text, todo.status) for todo in card.all(TodosChanged)[-1].todos] == [("Plan", "active")]


async def test_model_and_effort_change_mid_thread(rig):
    script = rig.model.script("go")
    card = await rig.start(tuning=Tuning("edits", "claude-sonnet-4-6", "low"))
    await card.turn("go")
    await card.agent.tune(Tuning("edits", "claude-opus-4-6", "high"))
    await card.turn("again")
    await card.agent.tune(Tuning("edits"))
    await card.turn("once more")
    asked = [(request["model"], request["output_config"]["effort"]) for request in script.requests]
    assert asked[:2] == [("claude-sonnet-4-6", "low"), ("claude-opus-4-6", "high")]
    assert asked[2][0] not in ("claude-sonnet-4-6", "claude-opus-4-6")


async def test_each_api_failure_says_what_to_do_and_the_next_turn_is_clean(rig):
    script = rig.model.script("go")
    card = await rig.start()
    for failure, kind, words, advice in [
        (Fail(401, "invalid x-api-key"), "logged-out", "API key", "/login"),
        (Fail(429, "Slow down"), "rate-limit", "Slow down", "Wait"),
        (Fail(400, "Your credit balance is too low."), "billing", "balance", "credit"),
        (Fail(500, "Broken"), "api", "Broken", "Retry"),
    ]:
        script.add(failure)
        problem = (await card.turn("go")).problem
        assert problem.kind == kind
        assert words in problem.text
        assert advice in problem.advice
    assert said(card) == []
    assert await card.turn("go") == Rested()


async def test_no_login_at_all(rig):
    del rig.environment["ANTHROPIC_API_KEY"]
    card = await rig.start()
    assert (await card.turn("hello")).problem.kind == "logged-out"


async def test_a_retry_is_noted(rig):
    rig.model.script("go", Fail(500, "Broken", {"retry-after-ms": "1"}), Say("Recovered."))
    card = await rig.start(environment={**rig.environment, "CLAUDE_CODE_MAX_RETRIES": "1"})
    assert await card.turn("go") == Rested()
    assert "(500). Retry 1 of 1" in card.all(Noted)[0].text
