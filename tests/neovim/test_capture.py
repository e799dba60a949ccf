"""The scenes in the manual. With WEFT_CAPTURE=1 it draws docs/images/neovim-*.svg again."""

import io
import os
import re

import pytest
from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

from tests.neovim.neovim import TOP
from tests.support.project import CART
from weft_ls.demo.model import Say, Use, bash, edit, read

COLUMNS, LINES = 174, 32
STATUS_LINE = "set laststatus=3 statusline=%t%=%{v:lua.require'weft'.statusline()}"


@pytest.mark.parametrize("nvim", ["nvim"], indirect=True)
@pytest.mark.slow
def test_the_board_the_code_and_a_thread_side_by_side(neovim, project):
    def change(old, new, saying=None):
        return Use("Edit", edit(project.path(), old, new).input, saying)

    done, _ = project.start(
        "Count quantities",
        change("len(self.items)", "sum(1 for _ in self.items)"),
        change("self.items.append(price)", "self.items += [price] * quantity"),
        change("add(self, price)", "add(self, price, quantity=1)"),
        Say("Counted."),
    )
    project.wait_for_column(done, "review")
    project.start("Write the changelog", backlog=True, tags=["docs"])
    project.start_holding("Add tax", change("return subtotal", "return subtotal * (1 + TAX_RATE)"))
    card, _ = project.start(
        "Round to cents",
        Use("Read", read(project.path()).input, "I'll see where the total is used."),
        bash("grep -rn total shop"),
        change(
            "subtotal = sum(self.items)",
            "subtotal = round(sum(self.items), 2)",
            "Only `receipt` calls it, so the rounding belongs in **`Cart.total`**, at shop/cart.py:14.",
        ),
    )
    project.wait_for_prompt(card)
    settings = ["--cmd", "set termguicolors background=dark", "--cmd", STATUS_LINE]
    with neovim(*settings, CART, size=(COLUMNS, LINES)) as nvim:
        nvim.command("let g:weft = {'board_width': 36} | Weft board")
        nvim.shows("Review 1")
        nvim.command("Weft next")
        nvim.shows("2 tool calls")
        nvim.command("vertical resize 50 | echo")
        nvim.shows("» Others first", "Clash: #4", "Uncommitted changes by #1", "1 running")
        draw(nvim, "clash")

        nvim.command("set showtabline=0 | Weft review 1")
        nvim.shows("0 of 2 kept")
        nvim.type("a")
        nvim.on_line("sum(1")
        nvim.type("cWhy not len?\r")
        nvim.shows("1 of 2 kept", "✎ Why not len?")
        nvim.command("echo")
        nvim.hides("Comment for")
        draw(nvim, "review")


def draw(nvim, name):
    if not os.environ.get("WEFT_CAPTURE"):
        return
    screen = nvim.screen("-e", "-N")
    console = Console(file=io.StringIO(), record=True, width=COLUMNS, color_system="truecolor")
    console.print(Text.from_ansi(screen), end="")
    theme = TerminalTheme((20, 22, 27), (224, 226, 234), [(0, 0, 0)] * 8)
    picture = console.export_svg(title="nvim", theme=theme)
    # The picture must load nothing.
    picture = re.sub(r"@font-face \{.*?\}", "", picture, flags=re.DOTALL)
    (TOP / "docs" / "images" / f"neovim-{name}.svg").write_text(re.sub(r"<!--.*?-->", "", picture))
