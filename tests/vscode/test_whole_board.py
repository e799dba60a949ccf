"""What is done to a board as a whole, from its first card on."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.project import wait_until_gone
from tests.support.serving import tool
from weft_ls.demo.model import Say

pytestmark = [pytest.mark.timeout(600), pytest.mark.slow]


def test_an_empty_board_welcomes_and_a_first_card_outlives_a_restart_and_an_export(project, launch):
    recording = tool("recordChange", kind="added", text="Totals include tax.")
    project.model.script("Add tax", project.mark("Cart.total", "tax"), recording, Say("Added tax."))
    code = launch()
    code.wait_until_connected()
    code.show_board()
    welcome = code.sidebar.get_by_text("Each card is a thread")
    expect(welcome).to_be_visible()
    code.reload()
    expect(welcome).to_be_visible()
    code.photograph("empty")

    code.sidebar.locator(".welcome-view").get_by_role("button", name="New Thread").click()
    code.thread.locator("textarea").fill("Add tax")
    code.photograph("new")
    code.thread.locator("textarea").press("Enter")
    expect(code.thread.get_by_text("Added tax.")).to_be_visible()
    expect(code.row("New thread")).to_be_visible()
    code.photograph("first")
    code.run("Weft: Show the Changelog")
    expect(code.editor).to_contain_text(re.compile(r"Totals\sinclude\stax\.\s\(#1,\suncommitted\)"))

    host = project.host()
    code.run("Weft: Restart the Host…")
    code.dialog.get_by_role("button", name="Restart").click()
    wait_until_gone(host)
    code.wait_until_connected()
    assert project.host() != host
    assert code.toasts.get_by_text("Restart the language server").count() == 0

    file = project.home / "project.weft"
    file.write_text("An older export.")
    code.run("Weft: Export the Board…")
    expect(code.picker.locator("input").first).to_have_value(str(file))
    code.keys.press("Enter")
    expect(code.picker).to_contain_text("already exists")
    code.photograph("export")
    code.keys.press("Enter")
    expect(code.toasts).to_contain_text(re.compile(r"Exported 1 card, \d+ thread items, 1 file history"))

    def import_from_the_welcome():
        code.sidebar.get_by_text("import its board").click()
        expect(code.picker).to_contain_text("from someone you trust")
        code.pick(file.name)

    code.choose_from_menu("#1 ", "Archive")
    import_from_the_welcome()
    expect(code.toasts).to_contain_text("already has cards (archived ones")
    project.call("delete", card=1)
    import_from_the_welcome()
    expect(code.dialog).to_contain_text(re.compile("Imported 1 card.*No card runs until", re.DOTALL))
    code.photograph("imported")
    code.dialog.get_by_role("button", name="OK").click()
    expect(code.open_thread(1).get_by_text("Added tax.")).to_be_visible()
    expect(code.row("Changes")).to_be_visible()
