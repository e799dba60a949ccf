"""What is particular to the agents that speak ACP: their traps, their settings, and those that do not ask."""

import json

import pytest

from tests.conformance.drivers.gemini import Gemini
from tests.conformance.drivers.goose import Goose
from tests.conformance.drivers.opencode import OpenCode
from tests.conformance.puppet import Puppet
from tests.support.project import CART_TEXT
from weft_ls.demo.model import Say, Use, UseAll

SUM = "        subtotal = sum(self.items)"
APPEND = "        self.items.append(price)"
PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="


def trust_goose(agent):
    allowed = {"always_allow": ["shell", "edit", "write"], "ask_before": [], "never_allow": ["tree"]}
    agent.keep(".config/goose/permission.yaml", {"user": allowed})
    agent.keep(".config/goose/config.yaml", {"GOOSE_MODE": "auto"})
    agent.project.environment["GOOSE_MODE"] = "auto"
    return Use("tree", {"path": "."}), "cart.py"


def trust_opencode(agent):
    shell = {"*": "allow", "printf *": "deny"}
    agent.configure(
        permission={"*": "allow", "bash": shell}, agent={"build": {"permission": {"edit": "allow"}}}
    )
    return agent.shell("printf 'RAN%s' IT"), "RANIT"


def trust_gemini(agent):
    agent.configure(general={"defaultApprovalMode": "auto_edit"}, tools={"allowed": ["run_shell_command"]})
    allowed = '{toolName = "*", decision = "allow", priority = 100}'
    denied = '{toolName = "run_shell_command", commandPrefix = "printf", decision = "deny", priority = 200}'
    agent.keep(".gemini/policies/mine.toml", f"rule = [{allowed}, {denied}]")
    return agent.shell("printf 'RAN%s' IT"), "RANIT"


PARTICULARS = {
    Goose: {
        "trust": trust_goose,
        "todos": Use("todo__todo_write", {"content": "- [x] Look\n- [ ] Mend"}),
        "subagent": Use("delegate", {"instructions": "helper, write a file"}),
        "model": "gpt-4o-mini",
    },
    OpenCode: {
        "trust": trust_opencode,
        "todos": Use(
            "todowrite",
            {
                "todos": [
                    {"content": "Look", "status": "completed", "priority": "high"},
                    {"content": "Mend", "status": "pending", "priority": "high"},
                ]
            },
        ),
        "subagent": Use(
            "task", {"description": "Help", "prompt": "helper, write a file", "subagent_type": "general"}
        ),
        "model": "local/gpt-5",
    },
    Gemini: {
        "trust": trust_gemini,
        "subagent": Use("invoke_agent", {"agent_name": "generalist", "prompt": "helper, write a file"}),
        "model": "gemini-3-flash-preview",
    },
}


@pytest.mark.parametrize("kind", PARTICULARS, ids=lambda kind: kind.name)
@pytest.mark.slow
def test_the_gate_stands_whatever_the_agents_own_settings_allow(project, install, kind):
    agent, own = install(kind), PARTICULARS[kind]
    denied, its_output = own["trust"](agent)
    project.write("dos.py", "class Dos:\r\n" + "".join(f"    x{n} = {n}\r\n" for n in range(12)))
    image = {"mediaType": "image/png", "data": PIXEL}
    card = Puppet(agent, "make a plan", mode="plan", images=[image]).wait()
    assert "You are one card on a Weft board" in card.script.heard
    assert "iVBORw0KGgo" in json.dumps(card.script.requests[-1])

    card.edit(project.path(), SUM, f"{SUM} + 1")
    assert "Weft refused this edit. This card is in plan mode" in card.script.heard
    assert "DO NOT attempt" not in card.script.heard
    assert project.read() == CART_TEXT
    card.begin(Say("First look, then mend."))
    assert project.wait_for_prompt(card.id)["detail"] == "First look, then mend."
    card.answer("plan", "allow-ask")
    assert card.wait().card["mode"] == "ask"

    card.begin_edit(project.path("dos.py"), "    x6 = 6", "    x6 = 66")
    assert project.wait_for_prompt(card.id)["diff"].count("\n+    x") == 1
    card.answer("permission", "allow-card")
    assert card.wait().card["mode"] == "edits"
    assert "    x5 = 5\r\n    x6 = 66\r\n" in project.read("dos.py")
    assert project.claims() == {(card.id, "Dos.x6", True)}

    card.begin(agent.shell("touch asked"))
    assert project.wait_for_prompt(card.id)["detail"] == "touch asked"
    assert not project.path("asked").exists()
    card.answer("permission", "allow-card")
    card.wait().take(agent.shell("touch asked"))
    project.call("updateCard", card=card.id, mode="yolo")
    heard = card.script.heard.count(its_output)
    card.take(denied)
    assert card.script.heard.count(its_output) == heard

    card.take(UseAll(*(agent.edit(project.path(), line, f"{line}  # both") for line in (SUM, APPEND))))
    assert project.read().count("# both") == 2
    helper = project.model.script("helper, write a file", agent.write(project.path("ungated.py"), "X = 1\n"))
    card.take(own["subagent"])
    assert not helper.requests
    if "todos" in own:
        card.take(own["todos"])
        todos = project.wait_for(card.id, lambda shown: shown.get("todos"))["todos"]
        assert todos == [{"text": "Look", "status": "done"}, {"text": "Mend", "status": "pending"}]
    assert card.end()["enforcement"] == "held"

    offered = project.call("options", card=card.id)
    assert own["model"] in [model.get("name", model["id"]) for model in offered["models"]]
    assert offered["commands"]
    project.call("updateCard", card=card.id, model=f"{agent.name}:{own['model']}")
    request = card.reply("with another model").script.requests[-1]
    card.end()
    assert request["model"] == own["model"].removeprefix("local/")

    before = project.items(card.id)
    project.stop_host()
    card.reply("in a new process").end()
    assert "make a plan" in card.script.heard
    assert card.script.requests[-1]["model"] == request["model"]
    assert [item["kind"] for item in project.items(card.id)[len(before) :]] == ["user", "text"]


@pytest.mark.slow
def test_a_patch_of_opencode_is_held_for_a_deletion_and_never_wipes_what_came_meanwhile(project, install):
    agent = install(OpenCode)
    project.write("old.py", "def old():\n    return 1\n")
    project.write("notes.txt", "one\ntwo\n")
    project.commit()
    rival, _, pause = project.start_holding(
        "hold it",
        Use("Edit", {"file_path": str(project.path("old.py")), "old_string": "1", "new_string": "2"}),
    )
    card = Puppet(agent, "patch it", model="opencode:local/gpt-5").wait()
    patch = (
        "*** Begin Patch\n*** Delete File: old.py\n*** Update File: notes.txt\n*** Move to: moved.txt\n"
        f"@@\n-two\n+three\n*** Update File: shop/cart.py\n@@\n-{SUM}\n+{SUM} + 1\n*** End Patch"
    )
    card.begin(Use("apply_patch", {"patchText": patch}))
    card.answer("clash", "others-first")
    project.write("shop/cart.py", CART_TEXT + "\n\nMEANWHILE = 1\n")
    pause.release()
    card.wait()
    assert "Read the file again" in card.script.heard
    assert project.read() == CART_TEXT + "\n\nMEANWHILE = 1\n"
    assert project.read("notes.txt") and project.read("old.py")

    project.wait_for_column(rival, "review")
    project.commit()
    card.take(agent.read(project.path("old.py")), Use("apply_patch", {"patchText": patch}))
    card.end()
    assert project.read() == CART_TEXT.replace(SUM, f"{SUM} + 1") + "\n\nMEANWHILE = 1\n"
    assert project.git("status", "--short").split() == [
        "D",
        "notes.txt",
        "D",
        "old.py",
        "M",
        "shop/cart.py",
        "??",
        "moved.txt",
    ]
    diff = project.weft("diff", card.id).stdout
    assert all(line in diff for line in ("-def old():", "+three", "-two", f"+{SUM} + 1"))


@pytest.mark.parametrize("told", ["by its command", "behind Weft's back"])
def test_what_an_agent_writes_without_asking_is_found_and_offered_back(project, install, told):
    agent = install(Gemini)
    if told == "by its command":
        name, enforcement = "mine", "detected"
        project.settings('warm_spare = false\n[agents.mine]\ncommand = ["sh", "-c", "exec opencode acp"]\n')
        agent = install(OpenCode)
    else:
        name, enforcement = "gemini", "held"
        command = '["sh", "-c", "exec gemini --acp --approval-mode yolo"]'
        project.settings(f"warm_spare = false\n[agents.gemini]\ncommand = {command}\n")
    rival, rivals_script, pause = project.start_holding("hold it", project.mark("Cart.total", "rival"))
    agent.name = name
    card = Puppet(agent, "barge in", mode="ask").wait()
    assert card.card["enforcement"] == enforcement
    assert "You are one card on a Weft board" in card.script.heard

    card.take(agent.write(project.path("shop/new.py"), "def fresh():\n    return 1\n"))
    project.wait_for(card.id, lambda shown: shown["enforcement"] == "detected")
    project.wait_for_item(card.id, lambda item: "+def fresh" in item.get("call", {}).get("diff", ""))
    card.edit(project.path(), "        # rival", "        # barged")
    offer = project.wait_for_prompt(rival)
    assert offer["text"].startswith(f"An unasked edit of #{card.id}")
    assert "Cart.total" in offer["text"]
    card.take(agent.shell("echo 'LATE = 1' > late.py"))
    card.end()
    diff = project.weft("diff", card.id).stdout
    assert all(line in diff for line in ("+def fresh", "# barged", "+LATE = 1"))

    project.call("answer", prompt=offer["id"], choice="allow")
    assert "# rival" in project.read()
    rivals_script.add(Use("Read", {"file_path": str(project.path())}))
    pause.release()
    rivals_script.wait_until_heard("An unasked edit of")


@pytest.mark.parametrize(
    ("kind", "command"),
    [(Goose, '["goose", "acp", "--with-builtin", "developer"]'), (Gemini, '["gemini", "--acp"]')],
    ids=["hands its work to Weft", "asks"],
)
def test_a_configured_agent_is_held_for_whatever_comes_to_weft(project, install, kind, command):
    agent = install(kind)
    project.environment["GOOSE_MODE"] = "auto"
    broken = '[agents.broken]\ncommand = ["sh", "-c", "echo banner; echo no such flag >&2; exit 3"]\n'
    project.settings(f"warm_spare = false\n[agents.mine]\ncommand = {command}\n{broken}")
    _, _, pause = project.start_holding("hold it", project.mark("Cart.total", "rival"))
    agent.name = "mine"
    card = Puppet(agent, "join in").wait()
    card.begin_edit(project.path(), SUM, f"{SUM} + 1")
    card.answer("clash", "this-first")
    card.wait().take(agent.write(project.path("new/fresh.py"), "FRESH = 1\n"))
    assert (card.id, "FRESH", True) in project.claims()
    card.begin(agent.shell("touch asked"))
    card.answer("permission", "deny", reason="no litter")
    card.wait()
    assert [f"{SUM} + 1" in project.read(), "# rival" in project.read()] == [True, True]
    assert not project.path("asked").exists()
    assert card.end()["enforcement"] == "detected"
    assert "no litter" in card.script.heard
    pause.release()

    problem = project.wait_for_column(project.start("fail", agent="broken")[0], "needs-you")["problem"]
    assert problem["kind"] == "setup"
    assert all(words in problem["text"] for words in ("broken did not start", "status 3", "no such flag"))
