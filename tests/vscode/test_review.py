"""Reviewing, committing and undoing one card's work in a file that it shares."""

import os
import re

import pytest
from playwright.sync_api import expect

from weft_ls.demo.model import Say, bash, edit

pytestmark = pytest.mark.timeout(600)

LEAVE_A_FILE = "python -c \"open('rates.txt', 'w').write('1.2'); print(6 * 7)\""


@pytest.mark.slow
def test_hunks_are_kept_rejected_and_commented_on_then_committed_alone(project, launch):
    above = edit(project.path(), "TAX_RATE = 0.2", "TAX_RATE = 0.2\nCURRENCY = dict(\n    code='EUR',\n)")
    other, _ = project.start("Name the currency", above)
    project.wait_for_column(other, "review")
    rounding = edit(project.path(), "return subtotal", "return round(subtotal, 2)")
    card, script = project.start(
        "Round the total", rounding, project.mark("receipt", "stray"), Say("Rounded.")
    )
    project.wait_for_column(card, "review")
    project.write("notes.txt", "mine\n")

    code = launch()
    code.wait_until_connected()
    code.show_board()
    expect(code.row("Uncommitted")).to_contain_text("+6 \N{MINUS SIGN}1")
    code.press_inline("Uncommitted", "Review All")
    diff = code.page.locator(".monaco-diff-editor .editor.modified")
    expect(diff).to_contain_text("CURRENCY")
    code.run("Weft: Next Change to Review")
    expect(diff).to_contain_text("round(subtotal")
    expect(diff).not_to_contain_text("CURRENCY")

    def lens(symbol, title):
        return diff.locator(".codelens-decoration", has_text=symbol).locator("a", has_text=title)

    lens("Cart.total", "Keep").click()
    expect(lens("Cart.total", "Kept")).to_be_visible()
    expect(code.sidebar).to_contain_text("1/2 kept")

    diff.get_by_text("round", exact=True).click()
    code.run("Comments: Add Comment on Current Selection")
    code.page.locator(".review-widget .comment-form .monaco-editor").click()
    code.keys.insert_text("Say why it is two")
    code.page.get_by_role("button", name="Add to Review").click()
    expect(code.page.locator(".review-widget .comment-body")).to_have_text("Say why it is two")
    [comment] = project.call("diff", card=card)["comments"]
    assert project.read().splitlines()[comment["line"] - 1] + "\n" == comment["quote"]
    assert "round(subtotal" in comment["quote"]
    expect(code.row(f"Card {card}: Comments")).to_be_visible()
    expect(code.page.locator(".activitybar .progress-badge")).to_be_hidden()
    code.photograph("review")

    lens("receipt", "Reject").click()
    code.enter("Not asked for", "Reject the change to receipt")
    expect(diff).not_to_contain_text("stray")
    assert "stray" not in project.read()

    script.add(project.mark("Cart.count", "second turn"))
    code.press_inline(f"Card {card}: Comments", "Send Review")
    expect(diff).to_contain_text("second turn")
    expect(code.page.locator(".review-widget")).to_have_count(0)
    project.wait_for_column(card, "review")
    assert "Say why it is two" in script.heard
    assert "Not asked for" in script.heard
    code.run("Weft: Review a Turn or What Is New")
    code.pick("Since I last looked")
    expect(diff.locator(".codelens-decoration")).to_have_text([re.compile(r"Cart\.count")])
    assert not project.call("diff", card=card, unseen=True)["files"]
    code.run("Weft: Open the File at This Line")
    code.expect_cursor(project.read().splitlines().index("        # second turn") + 1)
    code.keys.press("End")
    code.keys.press("ArrowLeft")
    code.run("Show or Focus Hover")
    expect(code.page.locator(".monaco-editor .monaco-hover").first).to_contain_text("in turn 2")

    thread = code.open_thread(card)
    thread.get_by_role("button", name="Undo…").click()
    code.pick("Turn 2")
    expect(code.toasts).to_contain_text("Undid")
    assert "second turn" not in project.read()
    code.toasts.get_by_role("button", name="Put Back").click()
    expect(thread.locator(".changes")).to_contain_text("+2 \N{MINUS SIGN}1")
    thread.get_by_role("button", name="Rewind to before").last.click()
    code.page.get_by_role("dialog").get_by_role("button", name="Rewind").click()
    expect(thread.get_by_label("Reply")).to_have_value(re.compile("Say why it is two"))
    assert "second turn" not in project.read()

    hook = project.path(".git/hooks/pre-commit")
    project.write(".git/hooks/pre-commit", "#!/bin/sh\necho 'the linter says no'\nexit 1\n")
    hook.chmod(0o755)
    code.run("Notifications: Clear All Notifications")
    thread.get_by_role("button", name="Commit…").click()
    message = thread.get_by_label("Commit message")
    expect(message).to_have_value(re.compile("Round the total"))
    message.fill("Round to cents\n\nTills have no smaller coin.")
    thread.get_by_role("button", name="Commit", exact=True).click()
    expect(thread.locator(".trouble pre")).to_contain_text("the linter says no")
    expect(thread.get_by_text("the linter says no")).to_have_count(1)
    code.photograph("refused")
    hook.unlink()
    thread.get_by_role("button", name="Commit", exact=True).click()
    expect(code.toasts).to_contain_text("Committed")
    assert project.git("log", "-1", "--format=%B").startswith("Round to cents\n\nTills have no smaller coin.")
    committed = project.git("show", "HEAD:shop/cart.py")
    assert "round(subtotal" in committed
    assert "CURRENCY" not in committed

    # A third card writes over a line of the first, and a command of its leaves a file behind.
    renaming = edit(project.path(), "'EUR'", "'GBP'")
    third, _ = project.start("Use pounds", renaming, bash(LEAVE_A_FILE), mode="yolo")
    expect(code.row(f"Changes of card {third}")).to_contain_text("2 files")
    expect(code.row(f"#{third} ")).to_have_accessible_name(re.compile("finished"))
    thread = code.open_thread(third)
    expect(thread.locator(".call", has=thread.locator(".diff .file")).locator("pre").last).to_have_text("42")
    thread.get_by_role("button", name="Commit and move to Done").click()
    expect(thread.locator(".trouble")).to_contain_text("Name the currency")
    expect(code.row(f"#{third} ")).to_have_accessible_name(re.compile("not committed"))
    thread.get_by_role("button", name="Commit…").click()
    thread.get_by_label("Commit their lines too").check()
    thread.get_by_label("Include what changed in rates.txt").uncheck()
    code.set_theme("Light Modern", "vscode-light")
    code.photograph("tangled")
    thread.get_by_role("button", name="Commit", exact=True).click()
    expect(thread.get_by_label("Commit message")).to_have_count(0)
    assert "'GBP'" in project.git("show", "HEAD:shop/cart.py")
    assert "?? rates.txt" in project.git("status", "--short")

    code.row("Uncommitted").click(position={"x": 60, "y": 10})
    code.row(f"Changes by #{third}").click()
    lens("inferred", "Assign").click()
    code.pick("Name the currency")
    expect(code.row(f"Changes by #{third}")).to_have_count(0)

    os.mkfifo(verdict := project.home / "verdict")
    project.settings(f"warm_spare = false\ncheck = 'cat {verdict}'")
    code.press_inline(f"#{other} ", "Commit and Move to Done")
    expect(code.row(f"#{other} ")).to_have_accessible_name(re.compile("check"))
    verdict.write_text("passed")
    project.wait_for_column(other, "done")
    assert project.git("status", "--short") == "?? notes.txt\n"
