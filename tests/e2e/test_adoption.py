"""Conversations that the real Claude Code had outside Weft, and cards that carry on in a terminal."""

import json
import os
import pty
import subprocess
import time

import pytest

from tests.support.project import PATIENCE, HostError
from tests.support.terminal import claude_holding, claude_interactive, outside_agents, wait_for_outside
from weft_ls.agents.claude import bundled_program
from weft_ls.demo.model import Pause, Say, bash

pytestmark = pytest.mark.usefixtures("running_host")

HOUR = 3600


def talk(project, prompt, *steps, arguments=(), folder=None, age=0):
    """One turn of `claude -p`. Returns its transcript, last changed `age` seconds ago."""
    project.model.script(prompt, *steps)
    options = ("--output-format=json", "--permission-mode=acceptEdits", *arguments)
    ran = project.run(bundled_program(), "-p", prompt, *options, cwd=folder or project.folder)
    (file,) = project.home.glob(f".claude/projects/*/{json.loads(ran.stdout)['session_id']}.jsonl")
    if age:
        os.utime(file, (time.time() - age,) * 2)
    return file


def cards(project):
    return {card["title"]: card for card in project.call("board")["cards"]}


def arrival(project, title):
    with project.connect() as connection:
        connection.call("watch", board=True)
        while title not in (found := cards(project)):
            connection.notification()
    return found[title]["id"]


def said(project, card):
    return [(item["kind"], item["text"]) for item in project.items(card)]


def reply(project, card, text):
    """Returns what the person was told, and all that the model was."""
    script = project.model.script(text, Say(f"Did: {text}"))
    hint = project.call("reply", card=card, text=text).get("hint")
    project.wait_for_item(card, lambda item: item["text"] == f"Did: {text}")
    project.wait_for(card, lambda shown: shown["state"] == "finished")
    return hint, script.heard


def test_conversations_become_cards_after_a_yes_and_a_reply_continues_one_or_a_copy(project):
    worktree, neighbour = project.folder.with_name("elsewhere"), project.folder.with_name("project-two")
    project.git("worktree", "add", "--quiet", str(worktree))
    neighbour.mkdir()
    old = talk(project, "Mark the total", project.mark("Cart.total", "old"), Say("Marked."), age=48 * HOUR)
    fresh = talk(project, "Look around", Say("A shop."), folder=project.path("shop"))
    talk(project, "In a worktree", folder=worktree, age=HOUR)
    talk(project, "Of another project", folder=neighbour)
    before = set(project.home.glob(".claude/projects/*/*.jsonl"))
    own, _ = project.start("A card of Weft's")
    project.wait_for_column(own, "review")
    project.call("delete", card=own)
    (own_file,) = set(project.home.glob(".claude/projects/*/*.jsonl")) - before
    talk(project, "A fork of it", arguments=["--resume", own_file.stem, "--fork-session"])
    on_disk = {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in before}

    assert "3 conversations" in project.call("adoption")["question"]
    assert "Look around" in project.weft("adopt", "--list").stdout
    project.call("adopt", agree=False)
    project.stop_host()
    assert project.call("adoption") == {"answer": "no", "found": 3}
    assert not cards(project)

    assert len(json.loads(project.weft("adopt", "--json").stdout)["adopted"]) == 3
    shown = cards(project)
    assert {title: (card["column"], card["folder"]) for title, card in shown.items()} == {
        "Look around": ("review", str(project.path("shop"))),
        "In a worktree": ("review", str(worktree)),
        "Mark the total": ("done", str(project.folder)),
    }
    marking, looking = shown["Mark the total"]["id"], shown["Look around"]["id"]
    asked, edited, answered = project.items(marking)
    assert (asked["text"], answered["text"]) == ("Mark the total", "Marked.")
    assert edited["call"]["status"] == "done"
    assert "+        # old" in edited["call"]["diff"]
    assert {file: (file.read_bytes(), file.stat().st_mtime_ns) for file in before} == on_disk

    hint, heard = reply(project, looking, "Say more")
    assert "a copy" in hint and "last ten minutes" in hint and "Look around" in heard
    assert fresh.read_bytes() == on_disk[fresh][0]
    assert said(project, looking) == [
        ("user", "Look around"),
        ("text", "A shop."),
        ("note", hint),
        ("user", "Say more"),
        ("text", "Did: Say more"),
    ]
    # From an editor that knows nothing of the folder in which the conversation lies.
    usual, project.environment = project.environment, project.environment | {"CLAUDE_CONFIG_DIR": "other"}
    hint, heard = reply(project, marking, "Carry on")
    project.environment = usual
    assert "itself" in hint and "Mark the total" in heard
    assert b"Carry on" in old.read_bytes()
    assert reply(project, marking, "And again")[0] is None
    assert [text for _, text in said(project, marking)].count("Did: Carry on") == 1

    project.call("rewind", card=marking, item=project.items(marking, "user")[1]["id"])
    heard = reply(project, marking, "Otherwise")[1]
    assert "Mark the total" in heard and "Carry on" not in heard

    project.git("worktree", "remove", str(worktree))
    assert "is gone" in project.weft("terminal", shown["In a worktree"]["id"]).stderr
    project.call("delete", card=shown["In a worktree"]["id"])
    talk(project, "A later one")
    later = arrival(project, "A later one")
    project.stop_host()
    assert project.call("adopt")["adopted"] == []
    assert set(cards(project)) == {"Look around", "Mark the total", "A later one"}
    assert json.loads(project.weft("adopt", "--off", "--remove", "--json").stdout)["removed"] == [later]
    assert [each["title"] for each in project.call("adoption", listed=True)["conversations"]] == [
        "A later one"
    ]


@pytest.mark.slow
def test_a_card_follows_its_conversation_while_that_runs_elsewhere(project):
    assert project.weft("init").returncode == 0
    project.call("adopt")
    pause = Pause()
    project.model.script(
        "Work here", project.mark("Cart.add", "live"), pause, bash("python -c 'print(6 * 7)'"), Say("Over.")
    )
    with claude_interactive(project, "Work here") as press:
        card = arrival(project, "Work here")
        assert pause.reached.wait(PATIENCE)
        shown = project.wait_for_column(card, "running")
        assert (shown["state"], shown["elsewhere"]["status"]) == ("finished", "busy")
        assert [action["id"] for action in shown["actions"]] == ["delete"]
        assert (outside_agents(project), shown["enforcement"]) == ([], "held")
        (claim,) = project.call("claims")["claims"]
        assert claim["holder"]["name"] == f"#{card} Work here (outside Weft)"
        for method in ("stop", "terminal", "archive"):
            with pytest.raises(HostError, match=f"pid {shown['elsewhere']['pid']}"):
                project.call(method, card=card)
        assert project.call("wait", timeout=0)["timedOut"] is False

        pause.released.set()
        assert "permission" in project.wait_for_column(card, "needs-you")["elsewhere"]["text"]
        project.wait_for_item(card, lambda item: "6 * 7" in item["text"])
        hint, heard = reply(project, card, "Meanwhile")
        assert "open elsewhere" in hint and "Work here" in heard
        assert "elsewhere" not in project.call("card", card=card)
        wait_for_outside(project, lambda agents: len(agents) == 1)
        press(b"\r")

    assert project.weft("deinit").returncode == 0
    with claude_holding(project, "Be killed") as (process, _, _):
        killed = arrival(project, "Be killed")
        assert project.wait_for_column(killed, "running")["enforcement"] == "detected"
        process.kill()
        assert "elsewhere" not in project.wait_for_column(killed, "review")
        assert (project.home / ".claude" / "sessions" / f"{process.pid}.json").exists()
    assert set(cards(project)) == {"Work here", "Be killed"}


@pytest.mark.slow
def test_a_worktree_card_carries_on_in_a_terminal_and_shows_what_was_said_there(project):
    card, _, _ = project.start_holding("Begin here", worktree=True)
    assert "--stop" in project.weft("terminal", card).stderr
    given = json.loads(project.weft("terminal", card, "--stop", "--json").stdout)
    worktree = project.call("card", card=card)["worktree"]
    assert (given["folder"], given["environment"]["PORT"]) == (worktree["folder"], str(worktree["port"]))
    reply(project, card, "Warm up")
    assert project.agents()

    line = project.weft("terminal", card).stdout.strip()
    assert not project.agents()
    project.model.script("Typed there", bash("echo $PORT $PWD"), Say("Said there."))
    project.run("sh", "-c", f"{line} -p 'Typed there' --allowedTools Bash", check=True)
    project.wait_for_item(card, lambda item: item["text"] == "Said there.")
    assert project.items(card, "tool")[-1]["call"]["output"] == f"{worktree['port']} {worktree['folder']}"
    assert [text for kind, text in said(project, card) if kind == "user"] == [
        "Begin here",
        "Warm up",
        "Typed there",
    ]
    assert "Typed there" in reply(project, card, "Back on the board")[1]

    # On a terminal, the command becomes the agent.
    stand_in = project.home / "claude"
    stand_in.write_text('#!/bin/sh\necho "$PORT $(pwd) $1"\nexit 7\n')
    stand_in.chmod(0o755)
    project.settings(f'claude_path = "{stand_in}"')
    screen, terminal = pty.openpty()
    ran = subprocess.run(
        ["weft", "terminal", str(card)],
        cwd=project.folder,
        env=project.environment,
        stdin=terminal,
        stdout=terminal,
        timeout=PATIENCE,
        check=False,
    )
    assert ran.returncode == 7
    assert os.read(screen, 4096).decode().strip() == f"{worktree['port']} {worktree['folder']} --resume"
    os.close(screen)
    os.close(terminal)


def test_odd_transcripts_are_no_trouble_and_many_do_not_flood_review(project):
    real = talk(project, "The pattern", Say("Fine."))
    text = real.read_text()
    lines = [line for line in text.splitlines() if json.loads(line)["type"] in ("user", "assistant")]
    asking, answer = (f"{line}\n" for line in lines)
    real.unlink()

    def place(number, title, rest):
        file = real.with_stem(f"{number:08}{real.stem[8:]}")
        file.write_bytes((asking.replace("The pattern", title) + rest).encode(errors="surrogateescape"))
        return file

    deep = {
        "type": "tool_use",
        "id": "t",
        "name": "Odd",
        "input": json.loads('{"a":' * 300 + "1" + "}" * 300),
    }
    odd = [
        "\udcff\0 not JSON\n[]\n",
        '{"type":"from-the-future","message":7}\n{"type":"user","message":{"content":[7]}}\n',
        json.dumps({"type": "assistant", "message": {"content": [deep]}, "timestamp": "soon"}) + "\n",
        answer.replace("Fine.", "x" * 20_000_000),
        answer.replace("Fine.", "Cut \\ud83d"),
    ]
    growing = place(0, "Odd\\u001b[2J one", "".join(odd) + answer[:100])
    place(1, "Long", answer * 5000)
    for number in range(2, 150):
        place(number, f"Number {number}", answer)
    real.write_text(asking[:80])
    os.mkfifo(real.with_stem("f" * 8 + real.stem[8:]))

    assert len(project.call("adopt")["adopted"]) == 150
    assert len(project.call("board", column="review")["cards"]) == 10
    (card,) = project.call("board", search="odd")["cards"]
    assert card["title"] == "Odd [2J one"
    assert said(project, card["id"])[1:] == [("tool", "Odd"), ("text", "Cut ?")]
    with growing.open("a") as file:
        file.write(answer[100:] + '{"type":"custom-title","customTitle":"Renamed there"}\n')
    assert project.wait_for(card["id"], lambda shown: shown["title"] == "Renamed there")["column"] == "review"
    assert said(project, card["id"])[-1] == ("text", "Fine.")

    (long,) = project.call("board", search="long")["cards"]
    page = project.call("thread", card=long["id"], limit=1)
    first = project.call("thread", card=long["id"], cursor=str(page["items"][0]["id"] - 1999))["items"]
    assert [item["kind"] for item in first] == ["user", "note"]
    real.write_text(text)
    assert arrival(project, "The pattern")
