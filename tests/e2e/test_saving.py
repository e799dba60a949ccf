"""A save that meets an agent's write half way."""

import pytest

from tests.support.editor import Editor
from tests.support.project import CART, CART_TEXT
from tests.support.slow_hook import SlowHook
from tests.support.terminal import HookSession
from weft_ls.demo.model import edit, write

TYPED = f"{CART_TEXT}# mine\n"
TAXED = "return subtotal", "return subtotal * 1.2"


def merged(editor):
    editor.wait_for_notification("window/showMessage", lambda shown: "Merged your save" in shown["message"])


@pytest.mark.parametrize(
    ("event", "whole"),
    [
        pytest.param("PreToolUse", True, id="it lands on the save"),
        pytest.param("PreToolUse", False, id="it builds on the save", marks=pytest.mark.slow),
        pytest.param("PostToolUse", False, id="the save lands on it", marks=pytest.mark.slow),
    ],
)
def test_an_editor_that_does_not_wait_loses_nothing_to_a_card_s_write(project, event, whole):
    hook = SlowHook(project, event)
    step = write(project.path(), CART_TEXT.replace(*TAXED)) if whole else edit(project.path(), *TAXED)
    with Editor(project.folder, project.environment) as editor:
        editor.open(CART)
        editor.sync()
        card, _ = project.start("Add tax", step)
        with hook.holding():
            editor.change(CART, TYPED)
            editor.save(CART, TYPED)
            editor.sync()
        project.wait_for_column(card, "review")
        if whole or event == "PostToolUse":
            merged(editor)
        assert project.read() == TYPED.replace(*TAXED)
        assert (
            "# mine" in project.weft("diff", card).stdout,
            project.call("card", card=card)["pending"],
        ) == (False, [])
        project.call("undo", cards=[card])
        assert project.read() == TYPED


@pytest.mark.slow
def test_a_save_that_an_outside_agent_buried_outlives_the_host(project, running_host):
    agent = HookSession(project, "one")
    with Editor(project.folder, project.environment) as editor:
        editor.open(CART)
        editor.sync()
        assert agent.send("PreToolUse", **agent.call(edit(project.path(), *TAXED))) == {}
        editor.change(CART, TYPED)
        editor.save(CART, TYPED)
        editor.sync()
        project.write(CART, CART_TEXT.replace(*TAXED))
        project.kill_host()
    project._until(lambda host: project.read(), TYPED.replace(*TAXED).__eq__, board=True)


@pytest.mark.slow
def test_a_save_waits_for_the_write_under_way_and_keeps_the_next_off(project, running_host):
    agent = HookSession(project, "one")
    with Editor(project.folder, project.environment) as editor:
        editor.open(CART)
        editor.sync()
        call = agent.call(project.mark("Cart.total", "tax"))
        assert agent.send("PreToolUse", **call) == {}
        editor.change(CART, TYPED)
        saving = {"textDocument": {"uri": editor.uri(CART)}, "reason": 1}
        asked = editor.begin("textDocument/willSaveWaitUntil", saving)
        editor.sync()
        assert not [reply for reply in editor.messages if reply.get("id") == asked and "method" not in reply]

        agent.send("PostToolUse", **agent.apply(call))
        assert editor.result(asked) == []
        assert "unsaved" in agent.edit(project.mark("Cart.count", "next"))
