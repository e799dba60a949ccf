"""The real Claude Code in a plain terminal, after `weft init`, beside cards."""

import json

import pytest

from tests.support.project import CART, PATIENCE
from tests.support.terminal import claude_holding, claude_interactive, outside_agents, wait_for_outside
from weft_ls.demo.model import Pause, bash, edit, read

pytestmark = pytest.mark.usefixtures("running_host")


def test_a_terminal_session_is_gated_claims_and_holds_cards(project):
    assert project.weft("init").returncode == 0
    card, _, card_pause = project.start_holding("Count the items", project.mark("Cart.count", "card"))
    # The card ran the project's hooks too, and was not taken for an outsider.
    assert outside_agents(project) == []

    steps = [
        read(project.path()),
        project.mark("Cart.count", "denied"),
        project.mark("Cart.total", "terminal"),
        bash("weft claim docs/ --reason 'the manual'"),
    ]
    with claude_holding(
        project, "Round the total", *steps, then=[read(project.path())], arguments=["--allowedTools", "Bash"]
    ) as (claude, script, pause):
        assert f"#{card} Count the items is working on Cart.count in {CART}" in script.heard
        assert "# denied" not in project.read()
        [agent] = outside_agents(project)
        session = agent["holder"]["id"]
        assert agent["holder"] == {"kind": "outside", "id": session, "name": "Claude Code (Round the total)"}
        assert (agent["working"], agent["files"]) == (True, ["docs/**", CART])
        assert project.claims() == {
            (card, "Cart.count", True),
            (session, "Cart.total", True),
            (session, "*", True),
        }

        waiter, _ = project.start("Add tax", *project.keep_marking("Cart.total", "waiter"))
        assert "where Claude Code (Round the total) is working" in project.wait_for_prompt(waiter)["text"]
        assert f"Holds up #{waiter} Add tax" in project.weft("board").stdout
        pause.release()
        assert claude.wait(PATIENCE) == 0
        assert "Add tax is waiting to change Cart.total" in script.heard

    project.wait_for_column(waiter, "review")
    card_pause.release()
    project.wait_for_column(card, "review")
    assert outside_agents(project) == []
    assert project.claims() == {
        (card, "Cart.count", False),
        (session, "Cart.total", False),
        (waiter, "Cart.total", False),
    }
    events = json.loads(project.weft("activity", "--json").stdout)["events"]
    kinds = [event["kind"] for event in events if event["holder"]["id"] == session]
    assert kinds == ["started", "denied", "wrote", "claimed", "ended"]


@pytest.mark.slow
def test_a_killed_session_expires_and_its_waiter_goes_on(project):
    assert project.weft("init", "--user").returncode == 0
    with claude_holding(project, "Round the total", project.mark("Cart.total", "terminal")) as (claude, _, _):
        waiter, script = project.start("Add tax", *project.keep_marking("Cart.total", "waiter"))
        project.wait_for_prompt(waiter)
        claude.kill()
        wait_for_outside(project, lambda agents: not agents)
    project.wait_for_column(waiter, "review")
    assert "# waiter" in project.read()
    assert "may be half done" in script.heard


@pytest.mark.slow
def test_escape_sends_no_event_and_ends_the_turn_all_the_same(project):
    project.weft("init", "--local")
    pause = Pause()
    project.model.script("Round the total", project.mark("Cart.total", "terminal"), pause)
    with claude_interactive(project, "Round the total") as press:
        assert pause.reached.wait(PATIENCE)
        session = outside_agents(project)[0]["holder"]["id"]
        assert project.claims() == {(session, "Cart.total", True)}
        press(b"\x1b")
        wait_for_outside(project, lambda agents: not agents[0]["working"])
        assert project.claims() == {(session, "Cart.total", False)}


def test_a_terminal_sessions_shell_is_gated_and_credited(project):
    project.write("tax.py", "RATE = 1\n")
    project.weft("init")
    project.commit()
    card, _, _ = project.start_holding("Count the items", project.mark("Cart.count", "card"))
    steps = [
        bash(f"echo gone > {CART}"),
        bash("git checkout ."),
        bash("echo 'FLOOR = 0' >> tax.py"),
        bash("weft release tax.py"),
    ]
    with claude_holding(project, "Add a floor", *steps, arguments=["--allowedTools", "Bash"]) as (
        _,
        script,
        _,
    ):
        assert script.heard.count(f"#{card} Count the items") >= 2
        assert "# card" in project.read()
        session = outside_agents(project)[0]["holder"]["id"]
        assert project.claims() == {(card, "Cart.count", True), (session, "FLOOR", False)}


def test_the_hook_never_skips_the_permission_prompt(project):
    project.weft("init")
    steps = edit(project.path(), "0.2", "0.3")
    with claude_holding(project, "Raise the tax", steps, arguments=["--permission-mode", "default"]) as (
        _,
        script,
        _,
    ):
        assert "haven't granted" in script.heard
        assert "TAX_RATE = 0.2" in project.read()
        assert project.claims() == set()


def test_weft_run_by_a_cards_agent_acts_for_that_card(project):
    steps = bash("weft claim 'docs/*.md'"), project.mark("Cart.total", "own"), bash(f"weft check {CART}")
    card, script, pause = project.start_holding("Write the manual", *steps, mode="yolo")
    assert "Free: nobody else" in script.heard
    assert project.claims() == {(card, "*", True), (card, "Cart.total", True)}
    pause.release()
    project.wait_for_column(card, "review")
    assert project.claims() == {(card, "Cart.total", False)}
