"""`weft` as a real process: threads and the board."""

import base64
import json
import re
import shlex

import pytest

from weft_ls.demo.model import Fail, Pause, Say, Use, bash

pytestmark = pytest.mark.usefixtures("running_host")

PNG = base64.b64decode(
    "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg=="
)


def out(project, *arguments, **options):
    result = project.weft(*arguments, **options)
    assert (result.returncode, result.stderr) == (0, "")
    return result.stdout


def document(project, command, *arguments, **options):
    return json.loads(out(project, command, "--json", *arguments, **options))


def listed(project, *arguments):
    return [card["id"] for card in document(project, "board", *arguments)["cards"]]


def test_a_card_from_start_to_finish(project):
    closing = "It is done.\n\nBOARD STATUS: column=review | stage=Marked | remaining=none"
    project.model.script("mark it", project.mark("Cart.total", "mine"), Say(closing))
    card = document(project, "start", "mark it", "--title", "Mark", "--tag", "a", "--tag", "b")
    assert (card["id"], card["title"], card["column"], card["tags"]) == (1, "Mark", "running", ["a", "b"])
    assert card["folder"] == str(project.folder)
    assert None not in card.values()

    waited = document(project, "wait", "#1")
    assert (waited["cards"][0]["column"], waited["cards"][0]["unread"]) == ("review", True)
    shown = out(project, "show", 1)
    assert all(part in shown for part in ("> mark it", "+        # mine", "It is done.", "Marked"))
    assert not project.call("card", card=1)["unread"]
    holder = {"kind": "card", "id": "1", "name": "Mark"}
    claim = {"holder": holder, "folder": card["folder"], "path": "shop/cart.py", "symbol": "Cart.total"}
    assert document(project, "claims") == {"claims": [claim | {"live": False}]}
    assert re.search(r"Cart\.total +resting +#1 Mark", out(project, "claims"))


def test_follow_prints_each_word_once_and_nothing_that_steers_the_terminal(project):
    speech = "Some [bold]words[/oops] that stream \x1b]0;title\x07 in pieces."
    project.model.script("speak", project.mark("Cart.add", "mine"), Say(speech, thinking="Let me think."))
    shown = out(project, "start", "speak", "--follow")
    assert shown.count("Some [bold]words[/oops] that stream ␛]0;title␇ in pieces.") == 1
    assert shown.count("Let me think.") == shown.count("# mine") == 1
    assert "· Review" in shown


def test_the_board_prints_commands_that_answer_a_clash(project):
    first, _, pause = project.start_holding("first job", project.mark("Cart.total", "first"))
    second, _ = project.start("second job", project.mark("Cart.total", "second"))
    assert "Needs you" in out(project, "wait", second)
    board = out(project, "board")
    assert f"Holds up #{second} second job" in board
    command = shlex.split(re.search(r"weft (answer \d+ others-first.*)", board)[1], comments=True)

    assert json.loads(out(project, *command, "--json"))["waiting"]["on"][0]["id"] == str(first)
    late = project.weft(*command)
    assert (late.returncode, late.stdout) == (1, "")
    timed_out = project.weft("wait", second, "--timeout", 0, "--json")
    assert (timed_out.returncode, json.loads(timed_out.stdout)["timedOut"]) == (1, True)

    out(project, "answer", second, "this-first")
    out(project, "wait", second)
    assert "# second" in project.read()
    pause.release()


@pytest.mark.slow
def test_a_denial_carries_its_reason_and_questions_take_an_answer_each(project):
    options = [{"label": "Red", "description": "warm"}, {"label": "Blue", "description": "cold"}]
    questions = [
        {"question": text, "header": "Colour", "options": options, "multiSelect": False}
        for text in ("Walls?", "Doors?")
    ]
    card, script = project.start(
        "ask", bash("python3 -c 1"), Use("AskUserQuestion", {"questions": questions})
    )
    assert "python3 -c 1" in out(project, "wait", card)
    out(project, "answer", card, "deny", "--reason", "- not today")
    script.wait_until_heard("- not today")

    project.wait_for_prompt(card)
    assert f"weft answer {card} ANSWER ANSWER --prompt" in out(project, "board")
    assert project.weft("answer", card, "Red").returncode == 2
    out(project, "answer", card, "Red", "plain oak")
    script.wait_until_heard('"Doors?"="plain oak"')


@pytest.mark.slow
def test_replies_with_every_kind_of_beginning(project):
    card, script, _ = project.start_holding("hold on")
    assert document(project, "reply", card, "++afterwards")["queued"] == ["afterwards"]
    assert out(project, "reply", card, "!printf 'a\\tb\\n'; ls") == "a\tb\nshop\n"
    failed = project.weft("reply", card, "!echo no; exit 3", "--json")
    assert failed.returncode == 1
    assert json.loads(failed.stdout)["command"]["call"]["output"].startswith("no")
    out(project, "reply", card, "!!-change of plan")
    script.wait_until_heard("-change of plan")


@pytest.mark.slow
def test_prompts_from_arguments_and_input_arrive_unchanged(project):
    (project.folder / "dot.png").write_bytes(PNG)
    prompts = ["- a list", "-x", "--force is broken", "++more", "!important", "[1, 2]", "@file", "007"]
    for prompt in prompts:
        out(project, "start", prompt, "--backlog")
    out(project, "start", "--backlog", "--", "--help")
    out(project, "start", "-", "--backlog", "--image", "dot.png", input="from\ninput ✓")
    first_items = [project.items(card)[0] for card in listed(project)]
    assert [item["text"] for item in first_items] == [*prompts, "--help", "from\ninput ✓"]
    assert first_items[-1]["images"] == [{"mediaType": "image/png", "data": base64.b64encode(PNG).decode()}]


@pytest.mark.slow
def test_arranging_the_board(project):
    for name in ("apples", "pears", "plums"):
        project.call("createCard", prompt=name, backlog=True)
    out(project, "move", 3, "backlog", "--before", "#1")
    assert listed(project) == [3, 1, 2]
    page = document(project, "board", "--limit", 2)
    assert listed(project, "--cursor", page["next"]) == [2]

    assert document(project, "rename", 1, "-quinces")["title"] == "-quinces"
    assert document(project, "tag", 1, "x", "y", "x")["tags"] == ["x", "y"]
    assert document(project, "untag", 1, "x")["tags"] == ["y"]
    assert document(project, "star", 2)["starred"]
    assert (listed(project, "--tag", "y"), listed(project, "--starred")) == ([1], [2])
    assert listed(project, "--search", "plums") == [3]
    assert not document(project, "unstar", 2)["starred"]
    assert [document(project, command, 2)["unread"] for command in ("unread", "read")] == [True, False]
    tuned = document(project, "set", 2, "--model", "haiku", "--effort", "low", "--mode", "plan")
    assert (tuned["model"], tuned["effort"], tuned["mode"]) == ("haiku", "low", "plan")

    out(project, "move", 2, "done")
    assert listed(project, "--column", "done") == [2]
    out(project, "archive", 2)
    assert (listed(project), listed(project, "--archived")) == ([3, 1], [2])
    out(project, "restore", 2)
    out(project, "delete", 3)
    assert listed(project) == [1, 2]


@pytest.mark.slow
def test_the_board_and_a_thread_are_read_to_their_last_page(project):
    with project.connect() as host:
        for number in range(501):
            host.call("createCard", prompt=f"card {number}", backlog=True)
        for number in range(60):
            host.call("reply", card=1, text=f"!echo {number}")
    assert len(listed(project)) == 501
    assert len(document(project, "show", 1, "--all")["items"]) == 61
    newest = document(project, "show", 1, "--limit", 60)
    oldest = document(project, "show", 1, "--cursor", newest["next"])
    assert [item["text"] for item in oldest["items"]] == ["card 0"]


@pytest.mark.parametrize("command", [("run", 1), ("run", "--all"), ("retry", 1)])
@pytest.mark.slow
def test_a_failed_card_says_why_and_can_be_started_again(project, command):
    card, script = project.start("try", Fail(401, "No such key."))
    advice = project.wait_for(card, lambda shown: "problem" in shown)["problem"]["advice"]
    assert advice in out(project, "board")
    pause = Pause()
    script.add(pause)
    assert "Running" in out(project, *command)
    assert pause.reached.wait(60)
    assert document(project, "stop", card)["state"] == "stopped"


def test_one_task_can_be_stopped(project):
    card, _, _ = project.start_holding("serve", bash("tail -f shop/cart.py", background=True), mode="yolo")
    task = project.wait_for(card, lambda shown: shown.get("tasks"))["tasks"][0]["id"]
    assert f"Task {task}" in out(project, "show", card)
    out(project, "stop", card, "--task", task)
    assert project.wait_for(card, lambda shown: not shown.get("tasks"))["column"] == "running"


def test_a_reply_to_a_card_that_asks_says_that_the_prompt_is_still_open(project):
    card, _ = project.start("asker", bash("touch x"), mode="ask")
    prompt = project.wait_for_prompt(card)
    said = project.weft("reply", card, "go ahead").stdout
    assert "A reply answers no prompt" in said
    assert f"weft answer {card} allow --prompt {prompt['id']}" in said
