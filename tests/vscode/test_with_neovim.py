"""VS Code and Neovim on one board at once."""

import re

import pytest
from playwright.sync_api import expect

from tests.neovim.neovim import ESCAPE, Neovim
from tests.neovim.terminal import require
from tests.support.project import CART
from weft_ls.demo.model import Say, bash

pytestmark = pytest.mark.timeout(600)


@pytest.mark.slow
def test_each_editor_sees_and_answers_what_the_other_began(project, launch):
    program = require("nvim", "This needs Neovim on PATH. `source .ci/neovim.sh` installs it.")
    project.model.script("Add tax", bash("git tag one"), project.mark("Cart.total", "tax"), Say("Tax is in."))
    code = launch()
    code.wait_until_connected()
    code.show_board()
    with Neovim(program, project, CART) as nvim:
        nvim.type(f"O# mine{ESCAPE}:Weft start Add tax\r")
        nvim.shows("» Allow")
        expect(code.sidebar).to_contain_text("git tag one")
        code.press_inline("#1 ", "Allow")

        nvim.shows("→ Allow", "waits for you to save")
        expect(code.row("#1 ")).to_have_accessible_name(re.compile("sav|waits", re.IGNORECASE))
        nvim.command("write")

        nvim.shows("# mine", "# tax", "Tax is in.")
        thread = code.open_thread(1)
        expect(thread.get_by_text("Tax is in.")).to_be_visible()
        nvim.command("Weft reply 1 Thanks from Neovim")
        expect(thread.get_by_text("Thanks from Neovim")).to_be_visible()
