"""Every write passes the gate, and every way that it can end unlocks its file."""

import asyncio
import json
import os
import signal

import pytest

from tests.agents.rig import reached
from weft_ls.agents.claude import passage
from weft_ls.demo.model import Pause, Say, Use, UseAll, bash, edit, read, write
from weft_ls.protocol.agent_events import CallBegan, CallEnded, Exited, Noted
from weft_ls.protocol.agent_ports import Answer
from weft_ls.protocol.intents import Verdict


def hook(event, command):
    return {event: [{"matcher": "Write", "hooks": [{"type": "command", "command": command}]}]}


async def hold_for_ever(step):
    await asyncio.Event().wait()


async def test_a_write_waits_for_its_verdict_and_is_finished_once_made(rig):
    file = rig.folder / "a.py"
    file.write_text("one\n")
    rig.model.script("go", read(file), edit(file, "one", "two"))
    card = await rig.start()
    cleared = asyncio.Event()

    async def judge(step):
        await cleared.wait()

    card.judge = judge
    await card.send("go")
    await card.until(lambda: card.gate_log)
    assert file.read_text() == "one\n"
    assert card.all(CallBegan)[-1].call == card.intents[0].call
    cleared.set()
    await card.rested()
    assert card.reads == [str(file)]
    assert card.gate_log == ["write", "succeeded"]
    assert list(card.left.values()) == [b"two\n"]


async def test_a_refusal_reaches_the_model_and_a_broken_gate_refuses_too(rig, caplog):
    script = rig.model.script("go", write("a.py", "x"), write("b.py", "x"))
    card = await rig.start("yolo")

    async def judge(step):
        if len(card.intents) == 1:
            return Verdict("Another card holds it.")
        raise OSError("disk full")

    card.judge = judge
    await card.turn("go")
    assert not list(rig.folder.glob("*.py"))
    assert "Another card holds it." in script.heard
    assert "disk full" in card.all(Noted)[0].text
    assert card.gate_log == ["write", "failed"] * 2
    caplog.clear()


async def test_settings_and_variables_cannot_turn_the_gate_off(rig):
    rig.user_settings(disableAllHooks=True, env={"CLAUDE_CODE_SIMPLE": "1"}, permissions={"allow": ["Edit"]})
    rig.model.script("go", edit("a.py", "", "x"))
    card = await rig.start(environment={**rig.environment, "CLAUDE_CODE_SIMPLE": "1"})
    await card.turn("go")
    assert card.gate_log == ["write", "succeeded"]


async def test_a_call_that_the_user_s_own_guards_deny_does_not_lock_out_the_next(rig):
    rig.user_settings(
        hooks=hook("PreToolUse", "! grep -q forbidden || exit 2"), permissions={"deny": ["Edit(secret.py)"]}
    )
    writes = [write("secret.py", "x"), write("a.py", "forbidden"), write("b.py", "x"), write("a.py", "fine")]
    rig.model.script("go", UseAll(*writes))
    card = await rig.start()
    await card.turn("go")
    assert card.gate_log == ["write", "failed", "write", "succeeded", "write", "succeeded"]
    assert (rig.folder / "a.py").read_text() == "fine"
    assert not (rig.folder / "secret.py").exists()


async def test_a_write_that_fails_is_finished(rig):
    (rig.folder / "a.py").write_text("one\n")
    rig.model.script("go", edit("a.py", "one", "two"))
    card = await rig.start()

    async def change_it_and_clear(step):
        (rig.folder / "a.py").write_text("other\n")
        return Verdict()

    card.judge = change_it_and_clear
    await card.turn("go")
    assert card.gate_log == ["write", "failed"]


@pytest.mark.parametrize("task", ["delegated", "pass it on"])
async def test_a_forked_skill_s_writes_end_though_their_results_come_only_with_its_own(
    rig, monkeypatch, task
):
    monkeypatch.setattr(passage, "_RESULT_SECONDS", 3600)
    (skill := rig.home / ".claude/skills/tidy").mkdir(parents=True)
    (skill / "SKILL.md").write_text(f"---\ndescription: Tidy\ncontext: fork\n---\n{task}\n")
    (rig.folder / "c.py").write_text("one\n")
    helper = {"description": "Help", "prompt": "delegated", "run_in_background": False}
    rig.model.script("pass it on", Use("Agent", helper))
    rig.model.script("delegated", write("a.py", "x"), UseAll(write("b.py", "x"), edit("c.py", "one", "two")))
    card = await rig.start("yolo")

    async def spoil_the_last(step):
        if len(card.intents) < 3:
            return None
        (rig.folder / "c.py").write_text("other\n")
        return Verdict()

    card.judge = spoil_the_last
    await card.turn("/tidy")
    assert card.gate_log == [*["write", "succeeded"] * 2, "write", "failed"]


async def test_a_slow_hook_after_a_write_does_not_keep_the_file_locked(rig, monkeypatch):
    monkeypatch.setattr(passage, "_HOOK_LOCK_SECONDS", 0)
    os.mkfifo(pipe := rig.folder / "pipe")
    rig.user_settings(hooks=hook("PostToolUse", f"cat {pipe}"))
    rig.model.script("go", write("a.py", "x"))
    card = await rig.start()
    await card.send("go")
    await card.until(lambda: card.gate_log == ["write", "succeeded"])
    assert not card.all(CallEnded)
    await asyncio.to_thread(pipe.write_text, "")
    await card.rested()


async def test_a_response_s_first_write_is_foreseen_and_one_with_bad_input_is_not(rig, caplog):
    malformed = [Use("Edit", {"file_path": "a.py"}), Use("Write", {"file_path": "a.py", "content": 1})]
    rig.model.script("go", UseAll(write("a.py", "1"), write("a.py", "2")), *malformed, write("a.py", "3"))
    card = await rig.start()
    await card.turn("go")
    assert card.foreseen == [b"1", b"3"]
    assert card.gate_log[:4] == ["write", "succeeded"] * 2
    assert "Could not handle" not in caplog.text


async def test_a_permission_prompt_unlocks_and_the_write_is_judged_again(rig):
    script = rig.model.script("go", write("a.py", "1"), write("b.py", "2"), write("c.py", "3"))
    card = await rig.start("ask")

    async def judge(step):
        return Verdict("It changed meanwhile.") if (step, len(card.intents)) == ("resume", 3) else None

    card.judge = judge
    await card.send("go")
    await card.until(lambda: card.requests)
    assert card.gate_log == ["write", "suspend"]
    assert card.requests[0].call == card.intents[0].call
    card.will_answer("allow", Answer("deny", reason="Not that file."), "allow")
    await card.rested()
    assert card.gate_log == [
        *("write", "suspend", "resume", "succeeded"),
        *("write", "suspend", "failed"),
        *("write", "suspend", "resume", "failed"),
    ]
    assert [file.name for file in rig.folder.glob("*.py")] == ["a.py"]
    assert "Not that file." in script.heard
    assert "It changed meanwhile." in script.heard


async def test_a_write_that_the_user_s_own_hook_allows_keeps_its_lock(rig):
    allow = {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}}
    rig.user_settings(
        hooks=hook("PermissionRequest", f"grep -q harmless && echo '{json.dumps(allow)}'; true")
    )
    rig.model.script("go", *[write("a.py", f"harmless {number}") for number in range(5)], write("b.py", "x"))
    card = await rig.start("ask")
    card.will_answer("allow")
    await card.turn("go")
    assert card.gate_log == [*["write", "succeeded"] * 5, "write", "suspend", "resume", "succeeded"]


async def test_an_interrupt_ends_a_held_write_and_a_prompted_one(rig):
    script = rig.model.script("go", write("a.py", "x"))
    card = await rig.start("ask")
    card.judge = hold_for_ever
    await card.send("go")
    await card.until(lambda: card.gate_log)
    await card.agent.interrupt()
    assert (await card.rested()).problem is None
    assert card.gate_log == ["write", "failed"]

    card.judge = None
    script.add(write("a.py", "x"))
    await card.send("again")
    await card.until(lambda: card.requests)
    await card.agent.interrupt()
    await card.rested(2)
    assert card.gate_log[2:] == ["write", "suspend", "failed"]
    assert card.withdrawn == card.requests
    assert not (rig.folder / "a.py").exists()


async def test_an_interrupt_never_unlocks_a_file_that_is_still_to_be_written(rig):
    content = "line\n" * 200_000
    card = await rig.start()
    for number in range(1, 4):
        rig.model.script(f"round {number}", write(f"{number}.txt", content), Pause())
        await card.send(f"round {number}")
        await card.until(lambda count=number: len(card.foretold) == count)
        for _ in range(number * 4):
            await asyncio.sleep(0)
        await card.agent.interrupt()
        await card.rested(number)
    await card.agent.close()
    on_disk = {intent.call: rig.folder.joinpath(intent.path) for intent in card.intents}
    assert card.left == {call: file.read_bytes() if file.exists() else None for call, file in on_disk.items()}


async def test_closing_and_crashing_end_a_held_write(rig):
    rig.model.script("go", write("a.py", "x"), write("a.py", "x"))
    closed, crashed = await rig.start(), await rig.start()
    for card in (closed, crashed):
        card.judge = hold_for_ever
        await card.send("go")
        await card.until(lambda card=card: card.gate_log)
    await closed.agent.close()
    os.kill(crashed.pids[0], signal.SIGKILL)
    await crashed.until(lambda: crashed.all(Exited))
    assert closed.gate_log == crashed.gate_log == ["write", "failed"]
    assert not (rig.folder / "a.py").exists()


async def test_notes_reach_the_main_agent_and_a_subagent_s_writes_are_gated(rig):
    before_subagent = Pause()
    delegate = Use(
        "Agent", {"description": "Help", "prompt": "delegated", "subagent_type": "general-purpose"}
    )
    main = rig.model.script("go", delegate, Say("Waiting."), bash("true"))
    subagent = rig.model.script("delegated", before_subagent, write("a.py", "x"))
    card = await rig.start()
    await card.send("go")
    await reached(before_subagent)
    await card.until(lambda: any(getattr(event, "text", "") == "Waiting." for event in card.events))
    card.notes.append("Card 2 waits for you.")
    before_subagent.release()
    await card.rested()
    assert card.gate_log == ["write", "succeeded"]
    assert "Card 2 waits for you." in main.heard
    assert "Card 2 waits for you." not in subagent.heard
