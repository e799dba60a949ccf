"""Worktrees, landing and attempts in a real Neovim."""

import json

import pytest

from tests.e2e.test_worktrees import COUNT, TOTAL, change
from tests.support.project import CART
from weft_ls.demo.model import Say


@pytest.mark.slow
def test_cards_go_to_worktrees_converge_and_land_and_an_attempt_is_picked(neovim, project):
    def attempt(request):
        if "tool_result" in json.dumps(request["messages"]):
            return Say("Done.")
        return change(TOTAL, f"        return {'1' if 'opus' in request['model'] else '2'}")

    project.model.script("Try it", *[attempt] * 4)
    project.model.script("Count twice", change(COUNT, "        return 22"))
    _, _, pause = project.start_holding("Mark", project.mark("Cart.count", "shared"))
    project.start("Count thrice", project.mark("Cart.count", "held"), change(COUNT, "        return 33"))
    with neovim("+Weft board") as nvim:
        nvim.go_to("» Move to a worktree")
        nvim.type("\r")
        nvim.shows("weft/2-count-thrice → main", "+1 -1 in 1 file")
        pause.release()
        nvim.command("Weft start --worktree Count twice")
        nvim.shows("## Agent")
        project.call("wait")

        nvim.command("Weft converge")
        nvim.shows("#2 Count thrice  ✓     -   ✗", "Landing order: #2, #3")
        nvim.go_to("» Open shop/cart.py (#2)")
        nvim.type("\r")
        nvim.on_line("def count")
        assert "        return 22" in nvim.lines()
        nvim.command("bwipeout | Weft land 2")
        nvim.shows("0 of 1 card landed", "#1 Mark")
        nvim.command("Weft undo 1")
        nvim.shows("Undone in")
        nvim.command("Weft land 2")
        nvim.shows("Landed on main")
        assert "return 33" in project.git("show", f"HEAD:{CART}")

        nvim.command("Weft worktree 3")
        nvim.shows("return 22")
        assert nvim.lua("vim.fn.getcwd()") == project.call("card", card=3)["folder"]
        nvim.command("Weft board")
        nvim.shows("Done 1", "✗")
        nvim.command("Weft gc")
        nvim.pick("#3 Count twice")
        nvim.shows("Freed", "refs/weft/saved/3-")

        nvim.command("tabclose | Weft attempt --model=opus --model=sonnet Try it")
        nvim.shows("#4 opus    finished  ✓", "#5 sonnet  finished  ✓")
        nvim.command("Weft compare 5")
        nvim.wait("vim.b.weft_kind == 'sheet'")
        nvim.type("gg\t\r")
        nvim.shows("return 1", "not yet landed", "changed · +1 -1")
        nvim.type("]r")
        nvim.shows("sonnet  2 of 2")
        nvim.on_line("return 2")
        nvim.type("r")
        nvim.shows("Reply to #5")
        nvim.wait("vim.fn.winwidth(2) > 40")
        nvim.command("close | close | 2wincmd w")
        nvim.type(".")
        nvim.pick("Keep this attempt")
        nvim.shows("the other attempts are archived")
        nvim.type("q")
        nvim.command("Weft archive 3")
        project.wait_for(3, lambda card: card["archived"])
        nvim.command("Weft land-all")
        nvim.shows("#5 Try it: Landed on main")
        assert "return 2\n" in project.read() and project.git("status", "--short") == ""
