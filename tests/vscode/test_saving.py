"""Saves that cross a card's write."""

import pytest
from playwright.sync_api import expect

from tests.support.project import CART, CART_TEXT
from tests.support.slow_hook import SlowHook
from weft_ls.demo.model import write

TAXED = "return subtotal", "return subtotal * 1.2"


@pytest.mark.slow
def test_a_write_that_outlasts_the_wait_is_merged_with_the_save(project, launch):
    hook = SlowHook(project, "PreToolUse")
    code = launch()
    code.wait_until_connected()
    code.open_file(CART, 2)
    card, _ = project.start("Add tax", write(project.path(), CART_TEXT.replace(*TAXED)))
    with hook.holding():
        code.keys.type("# mine")
        expect(code.page.locator(".tab.dirty")).to_have_count(1)
        code.keys.press("Control+S")
        expect(code.page.locator(".tab.dirty")).to_have_count(0)
        typed = project.read()
    assert "# mine" in typed and TAXED[1] not in typed

    project.wait_for_column(card, "review")
    expect(code.page.get_by_text("Merged your save").first).to_be_visible()
    assert project.read() == typed.replace(*TAXED)
    for text in ("# mine", TAXED[1]):
        expect(code.page.locator(".view-lines").first).to_contain_text(text)
