"""Worktree cards: moving into one, seeing conflicts coming, attempts, landing and clearing up."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.e2e.test_worktrees import TOTAL, change
from tests.vscode.workbench import Workbench
from weft_ls.demo.model import Say, bash

pytestmark = pytest.mark.timeout(600)


def attempt(request):
    if "tool_result" in json.dumps(request["messages"]):
        return Say("The receipt has its new wording.")
    return change("Total", "To pay" if "opus" in request["model"] else "Amount due")


@pytest.mark.slow
def test_cards_move_to_worktrees_conflict_compete_and_land(project, launch, tmp_path):
    project.settings("warm_spare = false\nworktree_pool = 0\ncheck = \"! grep 'Amount due' shop/cart.py\"")
    holder, _, pause = project.start_holding("Speed up the count", project.mark("Cart.count", "fast"))
    rounding = change(TOTAL, "        return round(subtotal, 2)")
    moved, _ = project.start("Round the total", project.mark("Cart.count", "held"), rounding)
    project.model.script("Add tax", change(TOTAL, f"{TOTAL} * (1 + TAX_RATE)"), bash("git commit -qam Tax"))
    project.model.script("Reword the receipt", *[attempt] * 4)

    code = launch()
    code.wait_until_connected()
    code.show_board()
    expect(code.row(f"#{moved} ")).to_have_accessible_name(re.compile("clash"))
    code.press_inline(f"#{moved} ", "Move to a Worktree")
    project.wait_for_column(moved, "review")
    pause.release()
    project.wait_for_column(holder, "review")
    assert "round" not in project.read()

    code.run("Weft: New Thread in a Tab")
    thread = code.thread
    thread.get_by_label("Own worktree").check()
    thread.get_by_label("Branch").fill("no good")
    thread.get_by_label("Mode", exact=True).select_option("yolo")
    thread.get_by_label("Instruction").fill("Add tax")
    code.keys.press("Enter")
    expect(thread.get_by_role("alert")).to_contain_text("no good")
    thread.get_by_label("Branch").fill("tax")
    code.photograph("placing")
    thread.get_by_label("Instruction").press("Enter")
    expect(thread.get_by_label("Worktree", exact=True)).to_contain_text(
        re.compile(rf"conflicts with #{moved}.*tax → main.*Cart\.total")
    )
    tax = int(thread.locator("h1 .id").inner_text()[1:])
    expect(code.row(f"Unlanded work of card {tax}")).to_contain_text("1 file")
    project.wait_for_column(tax, "review")

    code.run("Weft: New Thread…")
    expect(code.picker).to_contain_text("Start in a worktree")
    code.keys.insert_text("Reword the receipt")
    code.pick("Try several models")
    for model in ("claude:opus", "claude:sonnet"):
        code.picker.get_by_text(model, exact=True).click()
    code.picker.get_by_role("button", name="OK").click()
    rows = code.thread.get_by_label("Attempts").locator("tr")
    expect(rows).to_contain_text([re.compile("opus.*1 file.*passes"), re.compile("sonnet.*1 file.*fails")])
    code.run("Notifications: Clear All Notifications")
    code.row("Review, ").click()
    code.row("Worktrees").click(position={"x": 60, "y": 10})
    expect(code.row("To land")).to_contain_text(["clean", "Round", "Add tax", "check fails"])
    code.row(f"Conflicts with #{moved}: Cart.total").click()
    expect(code.page.locator(".monaco-diff-editor .editor.modified")).to_contain_text("(1 + TAX_RATE)")
    code.photograph("worktrees")

    code.thread.get_by_role("button", name=re.compile(r"^Compare #")).click()
    compared = code.page.locator(".multiDiffEditor")
    expect(compared).to_contain_text("To pay")
    expect(compared).to_contain_text("Amount due")
    code.set_theme("Light Modern", "vscode-light")
    code.photograph("compared")
    code.thread.get_by_role("button", name="Keep this attempt").click()
    expect(code.row("To land")).to_have_count(3)

    with code.page.context.expect_page() as opened:
        code.press_inline(f"To land: #{tax} ", "Open Worktree in a New Window")
    there = Workbench(opened.value, code.server, tmp_path)
    there.wait_until_connected()
    assert there.page.evaluate("new URL(location).searchParams.get('folder')").endswith(
        project.call("card", card=tax)["folder"]
    )
    there.show_board()
    expect(there.row(f"#{holder} Speed up")).to_be_visible()
    there.page.close()

    code.run("Weft: Clean Up Worktrees")
    expect(code.picker).to_contain_text("MB on disk")
    code.photograph("cleaning")
    code.pick("Add tax")
    code.page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(code.toasts).to_contain_text(f"refs/weft/saved/{tax}-")

    code.press_inline("Worktrees", "Land All")
    expect(code.toasts).to_contain_text("Landed on main")
    assert all(words in project.read() for words in ("round(subtotal", "To pay", "# fast"))
    assert re.findall("^[+-] .*", project.git("diff"), re.MULTILINE) == ["+        # fast"]
    expect(code.row("Worktrees")).to_have_count(0)
