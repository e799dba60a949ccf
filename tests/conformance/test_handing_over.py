"""Cards that change agent or service in awkward moments."""

import json
import shutil

import pytest

from tests.conformance.drivers.codex import PlainCodex
from tests.support.project import PATIENCE
from weft_ls.demo.model import Fail, Pause, Say, ScriptedModel


def hand(project, card, *arguments, **options):
    return json.loads(project.weft("set", card, *arguments, "--json", check=True, **options).stdout)


def test_a_card_that_is_held_or_asking_is_handed_over_with_no_prompt_left_behind(project, install):
    codex = install(PlainCodex)
    _, _, holding = project.start_holding("Hold it", project.mark("Cart.total", "theirs"))
    card, script = project.start("Add tax", project.mark("Cart.total", "mine"), codex.shell("touch made"))
    assert project.wait_for_prompt(card)["kind"] == "clash"
    project.call("reply", card=card, text="Round it down")

    hand(project, card, "--agent", "codex")
    script.wait_until_heard("You are taking over")
    pending = project.wait_for(card, lambda shown: any(p["kind"] == "permission" for p in shown["pending"]))
    assert len(pending["pending"]) == 1
    assert not any(shown["pending"] for shown in project.call("board")["cards"] if shown["id"] != card)

    pause = Pause()
    script.add(pause)
    assert hand(project, card, "--agent", "claude")["pending"] == []
    assert pause.reached.wait(PATIENCE)
    assert "Round it down" in script.heard and "touch made" in script.heard
    project.kill_host()
    holding.release()
    pause.release()
    assert project.wait_for_column(card, "review")["agent"] == "claude"
    assert "Add tax" in script.heard and "# mine" not in project.read() and not project.path("made").exists()


@pytest.mark.slow
def test_a_slip_loses_no_conversation_and_no_agent_hears_what_was_rewound(project, install):
    install(PlainCodex)
    card, script = project.start("Add tax", Say("One."), Say("Two."), Fail(401))
    project.wait_for_column(card, "review")
    for text in ("Use floats", "Then log out"):
        project.call("reply", card=card, text=text)
        failed = project.wait_for(card, lambda shown: shown["column"] != "running")
    assert failed["problem"]["login"] == "claude"
    assert "logged out" not in str(hand(project, card, "--model", "gpt-5.5")["problem"])
    hand(project, card, "--agent", "claude")
    project.call("run", card=card)
    project.wait_for_column(card, "review")
    assert "Use floats" in script.heard and "taking over" not in script.heard

    hand(project, card, "--agent", "codex")
    project.call("rewind", card=card, item=project.items(card, "user")[1]["id"], text="Use cents")
    project.wait_for_column(card, "review")
    assert "The agent: One." in script.heard and "floats" not in script.heard
    hand(project, card, "--agent", "claude")
    project.call("reply", card=card, text="Finish")
    project.wait_for_column(card, "review")
    assert "The person: Use cents" in script.heard and "floats" not in script.heard

    for agent, kept_in in (("claude", ".claude/projects"), ("codex", ".codex/sessions")):
        hand(project, card, "--agent", agent)
        project.call("reply", card=card, text=f"Before {agent} forgot")
        project.wait_for_column(card, "review")
        project.stop_host()
        shutil.rmtree(project.home / kept_in)
        project.call("reply", card=card, text="Go on")
        project.wait_for_column(card, "review")
        assert f"The person: Before {agent} forgot" in script.heard


def test_a_provider_gets_its_own_key_and_no_other_whatever_claude_code_s_settings_say(project):
    with ScriptedModel() as theirs:
        provider = f'[providers.mine]\napi = "anthropic"\nurl = "{theirs.url}"\nkey_variable = "MINE_KEY"'
        project.settings(f"warm_spare = false\n{provider}")
        usual = {"ANTHROPIC_BASE_URL": project.model.url, "ANTHROPIC_AUTH_TOKEN": "usual-token"}
        settings = {"env": usual, "apiKeyHelper": "echo usual-helper"}
        (project.home / ".claude/settings.json").write_text(json.dumps(settings))
        project.environment["ANTHROPIC_CUSTOM_HEADERS"] = "X-Gateway: usual-header"
        card, before, _ = project.start_holding("Add tax")
        after = theirs.script("Add tax")

        refused = project.weft("set", card, "--model", "mine:big")
        assert refused.returncode == 1 and "MINE_KEY" in refused.stderr and len(before.requests) == 1
        hand(project, card, "--model", "mine:big", env=project.environment | {"MINE_KEY": "key-of-mine"})
        project.wait_for_column(card, "review")
        assert len(before.requests) == 1 and after.headers["authorization"] == "Bearer key-of-mine"
        assert "usual" not in str(after.headers)
    state = b"".join(path.read_bytes() for path in (project.home / "weft").rglob("*") if path.is_file())
    assert b"key-of-mine" not in state
