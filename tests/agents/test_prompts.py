"""Permissions, questions, plans, elicitations and modes."""

import json
import re
import subprocess
import sys
from pathlib import Path

from tests.agents.rig import reached
from weft_ls.demo.model import Pause, Use, bash, write
from weft_ls.protocol.agent_events import CallEnded, ModeChanged
from weft_ls.protocol.agent_ports import Answer, Tuning

AWKWARD_COMMAND = r"""python -c 'print("(a)\\b")'"""
QUESTION = {
    "question": "Which colours?",
    "header": "Colours",
    "multiSelect": True,
    "options": [{"label": "Red", "description": "Warm"}, {"label": "Blue", "description": "Cool"}],
}


def choices(request):
    return [choice.id for choice in request.choices]


def write_the_plan(request):
    return write(re.search(r"/[^\s\"]*/plans/\S*?\.md", json.dumps(request["messages"]))[0], "# The plan")


def elicit(message, **schema):
    return Use("mcp__asker__ask", {"message": message, "requestedSchema": {"type": "object", **schema}})


async def test_allowing_once_asks_again_and_the_user_s_own_rules_hold(rig):
    rig.user_settings(permissions={"allow": ["Bash(python -V)"]})
    rig.model.script("go", bash("python -V"), bash(AWKWARD_COMMAND), bash(AWKWARD_COMMAND))
    card = await rig.start()
    card.will_answer("allow", "deny")
    await card.turn("go")
    assert [(request.kind, request.detail) for request in card.requests] == [
        ("permission", AWKWARD_COMMAND)
    ] * 2
    assert choices(card.requests[0]) == ["allow", "allow-card", "allow-project", "deny"]
    assert [call.failed for call in card.all(CallEnded)] == [False, False, True]


async def test_allowing_for_the_card_is_narrow_and_outlives_its_process(rig):
    script = rig.model.script("go", bash(AWKWARD_COMMAND), bash(AWKWARD_COMMAND))
    first = await rig.start()
    first.will_answer("allow-card")
    await first.turn("go")
    await first.agent.close()
    assert len(first.requests) == 1

    script.add(bash(AWKWARD_COMMAND), bash("python -c 'print(2)'"))
    second = await rig.start(memory=first.memory)
    second.will_answer("deny")
    await second.turn("more")
    assert [request.detail for request in second.requests] == ["python -c 'print(2)'"]
    assert not (rig.folder / ".claude/settings.local.json").exists()


async def test_allowing_in_the_project_serves_other_cards(rig):
    subprocess.run(["git", "init", "-q"], cwd=rig.folder, env=rig.environment, check=True)
    steps = [bash("touch made"), write("a (1).py", "x")]
    rig.model.script("first", *steps)
    rig.model.script("second", *steps, write("b.py", "x"))
    first = await rig.start("ask")
    first.will_answer("allow-project", "allow-project")
    await first.turn("first")
    second = await rig.start("ask")
    second.will_answer("deny")
    await second.turn("second")
    assert [request.text for request in second.requests] == ["Write b.py"]


async def test_allowing_an_edit_for_the_card_moves_it_to_edits_mode(rig):
    rig.model.script("go", write("a.py", "x"), write("b.py", "x"))
    card = await rig.start("ask")
    card.will_answer("allow-card")
    await card.turn("go")
    assert len(card.requests) == 1
    assert card.all(ModeChanged) == [ModeChanged("edits")]


async def test_allowing_a_command_for_the_card_does_not_allow_edits(rig):
    rig.model.script("go", bash("touch made"), bash("touch made"), write("a.py", "x"))
    card = await rig.start("ask")
    card.will_answer("allow-card", "deny")
    await card.turn("go")
    assert [request.text for request in card.requests] == ["Bash touch made", "Write a.py"]
    assert card.requests[0].choices[1].description == "Bash(touch made *)"


async def test_a_folder_allowed_for_the_card_outlives_its_process(rig):
    script = rig.model.script("go", write(rig.home / "notes/a.txt", "x"))
    (rig.home / "notes").mkdir()
    first = await rig.start()
    first.will_answer("allow-card")
    await first.turn("go")
    await first.agent.close()
    script.add(write(rig.home / "notes/b.txt", "x"))
    second = await rig.start(memory=first.memory)
    await second.turn("more")
    assert (rig.home / "notes/b.txt").exists()


async def test_modes_change_mid_turn_and_yolo_answers_an_open_prompt(rig):
    pause = Pause()
    rig.model.script("go", write("a.py", "x"), pause, write("b.py", "x"), bash(AWKWARD_COMMAND))
    card = await rig.start("edits")
    await card.send("go")
    await reached(pause)
    for mode in ("plan", "auto", "ask"):
        await card.agent.tune(Tuning(mode))
    pause.release()
    await card.until(lambda: card.requests)
    await card.agent.tune(Tuning("yolo"))
    await card.rested()
    assert [request.text for request in card.withdrawn] == ["Write b.py"]
    assert [call.failed for call in card.all(CallEnded)] == [False] * 3
    assert not card.all(ModeChanged)


async def test_auto_mode_asks_when_it_cannot_judge(rig):
    rig.model.script("go", bash(AWKWARD_COMMAND))
    card = await rig.start("auto")
    card.will_answer("allow")
    await card.turn("go")
    assert len(card.requests) == 1
    assert card.outputs == ["(a)\\b"]


async def test_questions_are_put_even_in_yolo(rig):
    ask = Use("AskUserQuestion", {"questions": [QUESTION]})
    rig.model.script("go", ask, ask)
    card = await rig.start("yolo")
    card.will_answer(Answer(answers=("Red, Blue",)), "deny")
    await card.turn("go")
    (question,) = card.requests[0].questions
    assert (card.requests[0].kind, question.text, question.multiple) == ("question", "Which colours?", True)
    assert [option.description for option in question.options] == ["Warm", "Cool"]
    assert "Red, Blue" in card.outputs[0]
    assert "declined" in card.outputs[1]


async def test_a_plan_is_sent_back_then_approved_with_asking(rig):
    propose = Use("ExitPlanMode", {})
    script = rig.model.script("go", write_the_plan, propose, propose, write("a.py", "x"))
    card = await rig.start("plan")
    card.will_answer(Answer("deny", reason="Add tests."), "allow-ask", "allow")
    await card.turn("go")
    assert [request.kind for request in card.requests] == ["plan", "plan", "permission"]
    assert card.requests[0].detail == "# The plan"
    assert choices(card.requests[0]) == ["allow", "allow-ask", "deny"]
    assert "Add tests." in script.heard
    assert card.all(ModeChanged) == [ModeChanged("ask")]


async def test_an_approved_plan_leads_to_edits_or_back_to_yolo(rig):
    rig.model.script("planned", write_the_plan, Use("ExitPlanMode", {}), write("a.py", "x"))
    rig.model.script(
        "free", Use("EnterPlanMode", {}), write_the_plan, Use("ExitPlanMode", {}), bash("python -V")
    )
    for cue, mode, changes in [("planned", "plan", ["edits"]), ("free", "yolo", ["plan", "yolo"])]:
        card = await rig.start(mode)
        card.will_answer("allow")
        await card.turn(cue)
        assert [event.mode for event in card.all(ModeChanged)] == changes
        assert [request.kind for request in card.requests] == ["plan"]
        assert not card.all(CallEnded)[-1].failed


async def test_the_user_s_mcp_server_can_ask_for_confirmations_and_forms(rig):
    server = {"command": sys.executable, "args": [str(Path(__file__).with_name("mcp_server.py"))]}
    config = {"mcpServers": {"asker": {**server, "alwaysLoad": True}}}
    (rig.home / ".claude/.claude.json").write_text(json.dumps(config))
    fields = {
        "count": {"type": "integer"},
        "loud": {"type": "boolean"},
        "size": {"type": "string", "enum": ["S"]},
    }
    confirm = elicit("Deploy?", properties={})
    rig.model.script("go", confirm, confirm, elicit("Details?", properties=fields), confirm)
    card = await rig.start("yolo")
    card.will_answer("allow", "deny", Answer(answers=("many", "Yes", "S")), Answer(answers=("3", "Yes", "S")))
    await card.send("go")
    await card.until(lambda: len(card.requests) == 5)
    assert [json.loads(output) for output in card.outputs] == [
        {"action": "accept", "content": {}},
        {"action": "decline"},
        {"action": "accept", "content": {"count": 3, "loud": True, "size": "S"}},
    ]
    assert card.requests[0].text == "asker: Deploy?"
    assert card.requests[3].detail == "count must be a whole number."
    await card.agent.interrupt()
    await card.rested()
    await card.until(lambda: card.withdrawn)


async def test_weft_s_tools_are_loaded_and_never_prompt(rig):
    for mode in ("ask", "plan", "auto"):
        script = rig.model.script("go", Use("mcp__weft__echo", {"text": "hi"}), Use("mcp__weft__refuse", {}))
        card = await rig.start(mode)
        await card.turn("go")
        offered = {tool["name"]: tool for tool in script.requests[0]["tools"]}
        assert not offered["mcp__weft__echo"].get("defer_loading")
        assert [(call.output, call.failed) for call in card.all(CallEnded)] == [
            ("echo: hi", False),
            ("That card is not yours.", True),
        ]
