"""Saves that cross a card's write."""

import pytest

from tests.neovim.neovim import ESCAPE
from tests.support.project import CART, CART_TEXT
from tests.support.slow_hook import SlowHook
from weft_ls.demo.model import edit, write

pytestmark = pytest.mark.slow

TAXED = "return subtotal", "return subtotal * 1.2"
TYPED = CART_TEXT.replace("    def count", "    # mine\n    def count")


def type_mine(nvim):
    nvim.type(f"gg/def count\rO# mine{ESCAPE}")
    nvim.until(lambda: nvim.lines() == TYPED.splitlines())


def test_a_write_that_outlasts_the_wait_is_merged_with_the_save(project, neovim):
    hook = SlowHook(project, "PreToolUse")
    with neovim(CART) as nvim:
        nvim.connected()
        card, _ = project.start("Add tax", write(project.path(), CART_TEXT.replace(*TAXED)))
        with hook.holding():
            type_mine(nvim)
            nvim.command("write")
            nvim.until(lambda: project.read() == TYPED)
        project.wait_for_column(card, "review")
        nvim.until(lambda: nvim.lines() == TYPED.replace(*TAXED).splitlines())
        nvim.wait("vim.fn.execute('messages'):find('Merged your save')")
    assert project.read() == TYPED.replace(*TAXED)
    assert project.claims() == {(card, "Cart.total", False), ("person", "Cart.count", False)}


@pytest.mark.parametrize("form", ["plain", "BOM and CRLF"])
def test_a_buffer_that_lags_catches_up_as_it_is_saved_and_can_still_revert_a_card(project, neovim, form):
    def saved(text):
        return text.encode() if form == "plain" else text.replace("\n", "\r\n").encode("utf-8-sig")

    project.path().write_bytes(saved(CART_TEXT))
    project.settings("warm_spare = false\nunsaved_ask_seconds = 0")
    with neovim(CART) as nvim:
        nvim.connected()
        type_mine(nvim)
        # Asking sends the keys that Neovim has kept back.
        nvim.lua("vim.lsp.get_clients()[1]:request_sync('weft/hostStatus', vim.empty_dict(), 9000, 0) ~= nil")
        card, _ = project.start("Add tax", edit(project.path(), "TAX_RATE = 0.2", "TAX_RATE = 0.2\nFEE = 1"))
        project.call("answer", prompt=project.wait_for_prompt(card)["id"], choice="this-first")
        project.wait_for_column(card, "review")
        both = TYPED.replace("TAX_RATE = 0.2", "TAX_RATE = 0.2\nFEE = 1")

        nvim.command("silent write")
        nvim.until(lambda: project.path().read_bytes() == saved(both))
        assert (nvim.lines(), nvim.lua("vim.bo.modified")) == (both.splitlines(), False)
        assert nvim.lua("vim.fn.getline('.')") == "    # mine"
        assert "+FEE = 1" in project.weft("diff", card).stdout

        nvim.command("g/FEE/d")
        nvim.command("silent write")
        nvim.until(
            lambda: (
                project.path().read_bytes() == saved(TYPED) and "FEE" not in project.weft("diff", card).stdout
            )
        )
        assert "Merged" not in nvim.lua("vim.fn.execute('messages')")
    assert project.call("card", card=card)["pending"] == []
