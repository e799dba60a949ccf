"""Turns, replies, prompts and slots, with the real agent binary."""

import base64
import time

import pytest

from tests.support.project import PATIENCE, HostError, wait_until_gone
from weft_ls.demo.model import Fail, Pause, Say, Use, bash, read

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="


def test_a_turn_streams_and_leaves_its_items_cost_and_status_on_the_card(project):
    closing = "All is well now.\n\nBOARD STATUS: column=needs-you | stage=needs a key | remaining=deploy"
    card, script, pause = project.start_holding(
        "tidy up", then=[project.mark("Cart.total", "tidy"), Say(closing, thinking="Let me see.")]
    )
    streamed, pushed = {}, []
    with project.connect() as watcher:
        watcher.call("watch", board=True, threads=[card])
        pause.release()
        while not any(shown["column"] == "needs-you" for shown in pushed):
            params = watcher.notification()["params"]
            pushed += params.get("cards", [])
            streamed |= {item["id"]: item["text"] for item in params.get("items", [])}
            for delta in params.get("deltas", []):
                streamed[delta["item"]] += delta["text"]
            assert "BOARD" not in "".join(streamed.values())

    shown, items = pushed[-1], project.items(card)
    assert (shown["stage"], shown["remaining"], shown["unread"]) == ("needs a key", "deploy", True)
    assert min(shown["usage"].values()) > 0
    assert [item["kind"] for item in items] == ["user", "tool", "thinking", "text"]
    assert (items[1]["call"]["status"], items[3]["text"]) == ("done", "All is well now.")
    assert "+        # tidy\n" in items[1]["call"]["diff"]
    assert "BOARD STATUS" in str(script.requests[0]["system"])


@pytest.mark.parametrize("column", ["needs-you", "done"])
def test_an_agent_can_ask_for_needs_you_but_never_for_done(project, column):
    card, _ = project.start("report", Use("mcp__weft__report", {"column": column, "stage": "stuck"}))
    shown = project.wait_for(card, lambda card: card["state"] == "finished")
    assert shown["column"] == ("review" if column == "done" else "needs-you")


def test_a_reply_steers_and_a_queued_one_gets_its_own_turn(project):
    card, script, pause = project.start_holding("begin", then=[read(project.path())])
    assert project.call("reply", card=card, text="++ and afterwards this")["queued"] == [
        "and afterwards this"
    ]
    project.call("reply", card=card, text="mind the tax")
    pause.release()
    assert "queued" not in project.wait_for_column(card, "review")
    said = [(item["text"], item["turn"]) for item in project.items(card, "user")]
    assert said == [("begin", 1), ("mind the tax", 1), ("and afterwards this", 2)]
    assert script.heard.index("mind the tax") < script.heard.index("and afterwards this")


def test_an_interrupt_cuts_a_hold_short_and_keeps_the_turns_claims(project):
    project.start_holding("holder", project.mark("Cart.total", "holder"))
    card, _ = project.start(
        "wrong way", project.mark("Cart.count", "mine"), project.mark("Cart.total", "wrong")
    )
    project.wait_for_prompt(card)
    redirected = Pause()
    project.model.script("do this instead", redirected)
    project.call("reply", card=card, text="!! do this instead")
    assert redirected.reached.wait(PATIENCE)
    shown = project.call("card", card=card)
    assert (shown["column"], shown["pending"]) == ("running", [])
    assert (card, "Cart.count", True) in project.claims()
    assert "# wrong" not in project.read()


def test_a_bare_interrupt_ends_the_turn(project):
    card, _, _ = project.start_holding("ramble")
    project.call("reply", card=card, text="!!")
    assert project.wait_for_column(card, "review")["state"] == "stopped"


def test_a_command_runs_in_the_cards_folder_and_the_agent_hears_of_it(project):
    card, script = project.start("hello")
    project.wait_for_column(card, "review")
    assert project.call("reply", card=card, text="!ls shop; exit 3")["column"] == "review"
    item = project.wait_for_item(card, lambda item: item.get("call", {}).get("status") == "failed")
    assert item["call"]["output"] == "cart.py\n[exit status 3]"
    project.call("reply", card=card, text="see that?")
    script.wait_until_heard("[exit status 3]")


def test_stop_ends_a_running_command(project):
    card = project.call("createCard", prompt="idle", backlog=True)["id"]
    project.call("reply", card=card, text="!echo begun; sleep 600")
    project.wait_for_item(card, lambda item: item.get("call", {}).get("output") == "begun")
    assert project.call("stop", card=card)["column"] == "backlog"
    assert project.items(card, "command")[0]["call"]["output"] == "begun\n[stopped]"
    assert project.host().children() == []


def test_a_late_answer_cannot_hit_a_newer_prompt(project):
    card, script = project.start("careful", bash("touch one"), bash("touch two"), mode="ask")
    first = project.wait_for_prompt(card)
    with pytest.raises(HostError, match="one of these answers: allow"):
        project.call("answer", prompt=first["id"], choice="maybe")
    project.call("answer", prompt=first["id"], choice="allow")
    second = project.wait_for_prompt(card)
    with pytest.raises(HostError, match="already ended"):
        project.call("answer", prompt=first["id"], choice="allow")
    project.call("answer", prompt=second["id"], choice="deny", reason="one is enough")
    project.wait_for_column(card, "review")
    assert (project.path("one").exists(), project.path("two").exists()) == (True, False)
    assert "one is enough" in script.heard


def test_a_question_is_answered_through_the_cards_own_action(project):
    options = [{"label": label, "description": label} for label in ("Euros", "Pounds")]
    question = {"question": "Which currency?", "header": "Money", "options": options, "multiSelect": False}
    card, script = project.start("ask me", Use("AskUserQuestion", {"questions": [question]}))
    shown = project.wait_for_column(card, "needs-you")
    (action,) = [action for action in shown["actions"] if action["title"] == "Pounds"]
    project.call(action["method"], **action["params"])
    script.wait_until_heard("Pounds")


def test_model_effort_and_mode_change_mid_thread(project):
    card, script, pause = project.start_holding("tune", mode="ask", then=[bash("touch unasked")])
    project.call("updateCard", card=card, mode="yolo", model="claude-opus-4-6", effort="low")
    pause.release()
    project.wait_for_column(card, "review")
    assert project.path("unasked").exists()
    project.call("reply", card=card, text="again")
    script.wait_until_heard("again")
    assert (script.requests[-1]["model"], script.requests[-1]["output_config"]["effort"]) == (
        "claude-opus-4-6",
        "low",
    )


def test_an_image_and_a_selection_go_with_the_prompt(project):
    selection = {"path": "a.py", "startLine": 3, "endLine": 3, "text": "x = 1", "diagnostics": ["unused"]}
    card, script = project.start(
        "look", images=[{"mediaType": "image/png", "data": PIXEL}], selection=selection
    )
    project.wait_for_column(card, "review")
    assert "Selected in a.py, lines 3-3" in script.heard
    assert "'type': 'image'" in str(script.requests[0]["messages"])
    assert base64.b64decode(project.items(card)[0]["images"][0]["data"]).startswith(b"\x89PNG")


def test_a_background_command_keeps_the_turn_open_until_it_is_stopped(project):
    card, _ = project.start("serve", bash("sleep 600", background=True), Say("Serving."), mode="yolo")
    project.wait_for_item(card, lambda item: item["text"] == "Serving.")
    shown = project.call("card", card=card)
    assert shown["column"] == "running"
    project.call("stopTask", card=card, task=shown["tasks"][0]["id"])
    project.wait_for_column(card, "review")
    assert project.items(card, "task")[0]["task"]["status"] == "stopped"


@pytest.mark.parametrize(("status", "kind"), [(401, "logged-out"), (429, "rate-limit")])
def test_a_refused_agent_says_why_and_can_be_retried(project, status, kind):
    project.settings("warm_spare = false\nresume_after_limit = false")
    card, script = project.start("try it", Fail(status))
    shown = project.wait_for_column(card, "needs-you")
    assert (shown["state"], shown["problem"]["kind"]) == ("failed", kind)
    assert shown["problem"]["advice"] in project.items(card, "problem")[0]["text"]
    script.add(Say("Better."))
    project.call("retry", card=card)
    project.wait_for_column(card, "review")
    assert project.items(card, "text")[-1]["text"] == "Better."


def test_a_prompt_is_not_lost_when_the_agent_cannot_start(project):
    project.settings('claude_path = "/no/such/claude"')
    card, script = project.start("keep me")
    assert project.wait_for_column(card, "needs-you")["problem"]["kind"] == "setup"
    project.settings("warm_spare = false")
    project.call("run", card=card)
    project.wait_for_column(card, "review")
    assert script.heard.count("keep me") == 1


def test_turns_past_the_limit_go_oldest_first_and_waiting_cards_take_no_slot(project):
    project.settings("turns = 1\nwarm_spare = false")
    asking, _, pause = project.start_holding("asker", mode="ask", then=[bash("touch x")])
    second_runs = Pause()
    second, _ = project.start("second", second_runs)
    third, third_script = project.start("third")
    assert [project.call("card", card=card)["waiting"]["reason"] for card in (second, third)] == ["slot"] * 2

    pause.release()
    assert second_runs.reached.wait(PATIENCE)
    assert project.call("card", card=asking)["column"] == "needs-you"
    assert (project.call("card", card=third)["state"], third_script.requests) == ("queued", [])
    second_runs.release()
    project.wait_for_column(third, "review")


def test_an_agent_stays_warm_between_turns_and_is_closed_when_idle(project):
    card, script = project.start("remember this")
    project.wait_for_column(card, "review")
    (agent,) = project.agents()
    project.call("reply", card=card, text="second")
    project.wait_for_column(card, "review")
    assert project.agents() == [agent]

    project.settings("agent_idle_seconds = 0\nwarm_spare = false")
    project.call("reply", card=card, text="third")
    wait_until_gone(agent)
    project.call("reply", card=card, text="fourth")
    script.wait_until_heard("fourth")
    assert "remember this" in script.heard


def test_a_card_runs_in_its_clients_environment_less_an_enclosing_agents(project):
    project.environment |= {"FROM_THE_FIRST": "1"}
    project.call("board")
    del project.environment["FROM_THE_FIRST"]
    project.environment |= {"MINE": "1", "CLAUDE_CODE_SIMPLE": "1", "CLAUDECODE": "1", "GIT_INDEX_FILE": "/x"}
    card, _ = project.start("show env", bash("env > seen"), project.mark("Cart.total", "gated"), mode="yolo")
    project.wait_for_column(card, "review")
    names = {line.partition("=")[0] for line in project.read("seen").splitlines()}
    assert names & {"MINE", "FROM_THE_FIRST", "GIT_INDEX_FILE"} == {"MINE"}
    assert "CLAUDE_CODE_SIMPLE=1" not in project.read("seen")
    assert (card, "Cart.total", False) in project.claims()


def wait_for_spare(project):
    """It is announced by no event, so this asks until it is there."""
    deadline = time.monotonic() + PATIENCE
    while project.call("hostStatus")["agents"] < 2:
        assert time.monotonic() < deadline


def test_a_card_gets_the_instructions_and_skills_of_now_though_a_spare_was_waiting(project):
    project.settings("warm_spare = true")
    project.write("CLAUDE.md", "Use tabs.")
    project.wait_for_column(project.start("first")[0], "review")
    wait_for_spare(project)
    project.write("CLAUDE.md", "Use spaces.")
    project.write(".claude/skills/ship/SKILL.md", "---\nname: ship\ndescription: Ships the shop\n---\nGo.")
    card, script = project.start("second")
    project.wait_for_column(card, "review")
    asked = str(script.requests[0])
    assert [text in asked for text in ("Use tabs.", "Use spaces.", "Ships the shop")] == [False, True, True]


def test_a_warm_spare_serves_the_next_card_with_the_same_launch_only(project):
    project.settings("warm_spare = true")
    project.wait_for_column(project.start("first")[0], "review")
    wait_for_spare(project)
    ready = {agent.pid for agent in project.agents()}
    assert len(ready) == 2
    for cue, mode, served_by_spare in (("same", "edits", True), ("other", "yolo", False)):
        card, _ = project.start(cue, bash(f"echo $PPID > {cue}"), mode=mode)
        if mode == "edits" and project.wait_for(card, lambda shown: shown["column"] != "running")["pending"]:
            project.call("answer", card=card, choice="allow")
        project.wait_for_column(card, "review")
        assert (int(project.read(cue)) in ready) == served_by_spare


def test_options_list_what_the_agent_reports_its_project_s_commands_included(project):
    assert project.call("options")["commands"] == []
    project.write(".claude/commands/ship.md", "Ship it.")
    project.wait_for_column(project.start("anything")[0], "review")
    options = project.call("options")
    assert {"ship", "compact"} <= {command["id"] for command in options["commands"]}
    assert len(options["models"]) > 1


def test_a_stopped_turn_still_counts_what_it_cost(project):
    card, _, _ = project.start_holding("costly", project.mark("Cart.total", "paid"))
    assert project.call("stop", card=card)["usage"]["costUsd"] > 0


def test_a_queued_card_keeps_its_place_through_a_refused_move_and_starts_when_slots_are_added(project):
    project.settings("turns = 1\nwarm_spare = false")
    running, _, _ = project.start_holding("first")
    queued, _ = project.start("second")
    with pytest.raises(HostError, match="not in Backlog"):
        project.call("move", card=queued, column="backlog", before=running)
    assert project.call("card", card=queued)["state"] == "queued"
    with project.connect() as connection:
        project.settings("turns = 2\nwarm_spare = false")
        assert connection.call("wait", cards=[queued])["cards"][0]["state"] == "finished"
