"""Adoption, the model menu, a login, a budget, a limit, spend, and a card in a terminal."""

import re
import shlex
import time

import pytest
from playwright.sync_api import expect

from tests.e2e.test_adoption import HOUR, talk
from tests.e2e.test_money import limit
from weft_ls.agents.claude import bundled_program
from weft_ls.demo.model import Fail, Say

pytestmark = pytest.mark.timeout(600)

# The real login needs the internet, and the real terminal interface a first-run dialogue.
CLAUDE = """\
#!/bin/sh
if [ "$1 $2" = "auth login" ]; then echo "Say the word"; read word; [ "$word" = sesame ]; exit; fi
if [ -t 0 ]; then echo "In ${{PWD##*/}} with $*"; read word; exit; fi
exec {real} "$@"
"""


@pytest.mark.slow
def test_a_card_gets_past_a_login_a_budget_and_a_limit(project, launch):
    talk(project, "Look around", Say("A shop."), age=HOUR)
    # Only a subscription is told when its limits reset.
    del project.environment["ANTHROPIC_API_KEY"]
    project.environment["CLAUDE_CODE_OAUTH_TOKEN"] = "scripted-model-needs-no-token"
    program = project.home / "claude"
    program.write_text(CLAUDE.format(real=shlex.quote(str(bundled_program()))))
    program.chmod(0o755)
    project.settings(f'warm_spare = false\nclaude_path = "{program}"')
    # Claude Code tries some failures again, so the model keeps to one answer until the test changes it.
    answers = [Fail(401)]
    script = project.model.script("<b>Tax</b>", *[lambda _: answers[-1]] * 100)

    code = launch(environment={"TZ": "Asia/Tokyo"})
    code.toasts.get_by_role("button", name="Yes").click()
    code.show_board()
    expect(code.row("#1 ")).to_contain_text("Look around")

    code.run("Weft: New Thread…")
    expect(code.picker).to_contain_text("Start in a worktree")
    code.keys.insert_text("<b>Tax</b>")
    code.pick("Choose a model")
    expect(code.picker).to_contain_text("claude:sonnet")
    code.keys.insert_text("claude:opus")
    code.picker.get_by_text("claude:opus", exact=True).click()
    thread = code.thread
    expect(thread.locator("header")).to_contain_text(re.compile("logged out.*claude · gated"))
    thread.get_by_role("button", name="Log in").click()
    terminal = code.page.locator(".terminal-wrapper.active")
    expect(terminal).to_contain_text("Say the word")
    answers.append(Say("Back again."))
    code.keys.type("sesame\n")
    expect(thread.get_by_text("Back again.")).to_be_visible()
    assert "opus" in script.requests[-1]["model"]
    project.wait_for_column(2, "review")

    code.run("Weft: Set Budget")
    code.enter("0.001", "Budget of #2")
    expect(thread.locator("header")).to_contain_text("of $0.001")
    reset = (int(time.time()) // (24 * HOUR) + 2) * 24 * HOUR
    answers.append(limit(reset))
    project.call("reply", card=2, text="Go on")
    expect(code.row("#2 ")).to_have_accessible_name(re.compile("paused"))
    code.photograph("budget")
    code.run("Weft: Set Budget")
    code.enter("5", "Budget of #2")
    expect(thread.locator(".waiting")).to_contain_text("09:00")
    thread.get_by_role("button", name=re.compile("^Model")).click()
    expect(code.picker.locator(".monaco-list-row", has_text="claude:opus").first).to_contain_text("09:00")
    code.photograph("models")
    answers.append(Say("Done."))
    code.picker.get_by_text("claude:sonnet", exact=True).click()
    project.wait_for_column(2, "review")
    assert "sonnet" in script.requests[-1]["model"]

    code.run("Weft: Show Spend")
    spend = code.thread.get_by_label("By card")
    expect(spend).to_contain_text("#2 <b>Tax</b>")
    expect(spend).to_contain_text(project.call("card", card=2)["cost"])
    code.photograph("spend")

    code.choose_from_menu("#2 ", "Continue in a Terminal")
    expect(terminal).to_contain_text(re.compile(r"In\sproject\swith\s.*--resume"))
    code.keys.press("Enter")
    expect(terminal).to_be_hidden()
