"""Killing the host and the agent."""

import sys

import psutil
import pytest

from tests.support.project import PATIENCE, is_gone, wait_until_gone
from weft_ls.demo.model import Pause, Say, bash


def agent_with_a_long_command(project, *then):
    """Returns the card, its script, and the processes of the agent and of its command."""
    card, script = project.start(
        "long job",
        bash("echo $$ > job.pid; exec sleep 600", background=True),
        bash("until test -s job.pid; do sleep 0.05; done"),
        pause := Pause(),
        *then,
        mode="yolo",
    )
    assert pause.reached.wait(PATIENCE)
    job = psutil.Process(int(project.read("job.pid")))
    host = project.host()
    agent = next(parent for parent in job.parents() if parent.ppid() == host.pid)
    return card, script, pause, agent, job


def test_a_turn_cut_off_by_sigkill_carries_on_and_its_processes_are_ended(project):
    backlog = project.call("createCard", prompt="later", backlog=True)["id"]
    card, script, pause, agent, job = agent_with_a_long_command(project, project.mark("Cart.total", "after"))
    # Frozen, it cannot end with its host, and is left for the next one to find.
    agent.suspend()
    project.kill_host()

    assert [shown["id"] for shown in project.call("board")["cards"]] == [backlog, card]
    assert is_gone(agent)
    assert is_gone(job)
    script.wait_until_heard("cut off because Weft restarted")
    pause.release()
    assert project.wait_for_column(card, "review")["state"] == "finished"
    assert project.read().count("# after") == 1
    assert "long job" in script.heard
    assert {item["task"]["status"] for item in project.items(card, "task")} == {"stopped"}


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux tells a process that its parent has died.")
def test_an_agent_ends_with_a_killed_host(project):
    *_, agent, job = agent_with_a_long_command(project)
    project.kill_host()
    wait_until_gone(agent)
    wait_until_gone(job)


def test_sigkill_mid_hold_keeps_the_claim_the_answers_and_the_queue(project):
    holder, _, pause = project.start_holding("holder", project.mark("Cart.total", "holder"))
    answered, _ = project.start("answered", *project.keep_marking("Cart.total", "answered"))
    project.call("answer", prompt=project.wait_for_prompt(answered)["id"], choice="others-first")
    asking, _ = project.start("asking", *project.keep_marking("Cart.total", "asking"))
    prompt = project.wait_for_prompt(asking)
    project.kill_host()

    assert project.claims() == {(holder, "Cart.total", True)}
    for card in (answered, asking):
        project.wait_for_item(card, lambda item: item.get("call", {}).get("status") == "running")
    assert project.call("card", card=answered)["pending"] == []
    assert project.call("card", card=asking)["pending"] == [prompt]
    assert project.read().count("#") == 1

    project.call("answer", prompt=prompt["id"], choice="others-first")
    pause.release()
    for card in (holder, answered, asking):
        project.wait_for_column(card, "review")
    text = project.read()
    assert text.index("# holder") < text.index("# answered") < text.index("# asking")


@pytest.mark.slow
def test_a_turn_is_resumed_three_times_in_a_row_at_most(project):
    card, script, pause = project.start_holding(
        "doomed", project.mark("Cart.total", "begun"), then=[Say("At last.")]
    )
    for resumes in range(1, 4):
        pause.reached.clear()
        project.kill_host()
        assert project.call("card", card=card)["column"] == "running"
        assert pause.reached.wait(PATIENCE)
        assert len(project.items(card, "note")) == resumes
    project.kill_host()

    shown = project.call("card", card=card)
    assert (shown["column"], shown["problem"]["kind"]) == ("needs-you", "cut-off")
    assert project.claims() == {(card, "Cart.total", False)}
    pause.release()
    project.call("run", card=card)
    project.wait_for_column(card, "review")
    assert project.items(card, "text")[-1]["text"] == "At last."
    assert "doomed" in script.heard


def test_queued_cards_and_replies_survive_and_a_dead_prompt_cannot_be_answered(project):
    project.settings("turns = 1\nwarm_spare = false")
    asking, _ = project.start("asker", bash("touch asked"), mode="ask")
    prompt = project.wait_for_prompt(asking)
    busy, _, pause = project.start_holding("busy")
    later = project.model.script("afterwards", Say("Second turn."))
    project.call("reply", card=busy, text="++ afterwards")
    queued, _ = project.start("queued")
    project.kill_host()

    assert project.weft("answer", asking, "allow", "--prompt", prompt["id"]).returncode == 1
    pause.release()
    assert not project.call("wait", timeout=PATIENCE)["timedOut"]
    assert {project.call("card", card=card)["state"] for card in (asking, busy, queued)} == {"finished"}
    assert later.requests
    assert not project.path("asked").exists()


def test_stop_ends_the_whole_process_tree(project):
    card, _, _, agent, job = agent_with_a_long_command(project)
    shown = project.call("stop", card=card)
    assert (shown["column"], shown["state"], shown.get("tasks")) == ("review", "stopped", None)
    assert is_gone(agent)
    assert is_gone(job)


def test_stop_settles_a_card_whose_agent_is_frozen(project):
    card, _, _, agent, job = agent_with_a_long_command(project)
    agent.suspend()
    assert project.call("stop", card=card)["state"] == "stopped"
    assert is_gone(agent)
    assert is_gone(job)


def test_a_crashed_agent_gives_a_card_that_says_why_and_can_continue(project):
    card, _, pause = project.start_holding("fragile", then=[Say("Back.")])
    (agent,) = project.agents()
    agent.kill()
    shown = project.wait_for_column(card, "needs-you")
    assert shown["problem"]["kind"] == "crashed"
    assert shown["problem"]["advice"]

    pause.release()
    project.call("run", card=card)
    assert "problem" not in project.wait_for_column(card, "review")
    assert project.items(card, "text")[-1]["text"] == "Back."


def test_stopping_the_host_settles_its_cards_and_resume_all_continues_them(project):
    project.settings("turns = 1\nwarm_spare = false")
    running, script, pause = project.start_holding("alpha")
    queued, queued_script = project.start("beta")
    project.stop_host()
    assert [shown["state"] for shown in project.call("board")["cards"]] == ["stopped"] * 2
    pause.release()
    assert len(project.call("resumeAll")["cards"]) == 2
    for card in (running, queued):
        assert project.wait_for_column(card, "review")["state"] == "finished"
    # A first message that the agent had not yet recorded goes out again instead.
    assert (len(script.requests), len(queued_script.requests)) == (2, 1)


def test_resting_claims_follow_a_moved_repository(project):
    card, _ = project.start("author", project.mark("Cart.total", "author"))
    project.wait_for_column(card, "review")
    project.stop_host()
    project.folder = project.folder.rename(project.folder.with_name("moved"))
    assert project.claims() == {(card, "Cart.total", False)}
    assert project.call("card", card=card)["folder"] == str(project.folder)
