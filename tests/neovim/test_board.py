"""The board, claims and the connection in a real Neovim."""

import pytest

from tests.neovim.neovim import ESCAPE
from tests.support.project import CART
from weft_ls.demo.model import Say, bash

COUNT_EVENTS = (
    "lua vim.api.nvim_create_autocmd('User', { pattern = 'Weft*', "
    "callback = function(event) vim.g[event.match] = (vim.g[event.match] or 0) + 1 end })"
)


def backlog(project):
    return [card["id"] for card in project.call("board", column="backlog")["cards"]]


def test_the_board_is_live_and_the_cursor_stays_on_its_card(neovim, project):
    with neovim("--cmd", COUNT_EVENTS) as nvim:
        nvim.command("Weft")
        nvim.shows("No cards yet", "Backlog 0", "Done 0")
        project.start("First", backlog=True, tags=["docs"])
        card, _ = project.start("Second", bash("git tag made"), Say("Made."), backlog=True)
        project.start("Third", backlog=True)

        nvim.go_to("#2 Second")
        nvim.type("J")
        nvim.until(lambda: backlog(project) == [1, 3, 2])
        nvim.wait("vim.fn.search('#3 Third', 'nw') < vim.fn.line('.')")
        nvim.on_line("#2 Second")

        nvim.type("R")
        nvim.shows("Needs you 1", "» Allow", "Weft: #2 Second needs you")
        nvim.on_line("#2 Second")
        assert nvim.lua("require('weft').statusline()") == "1 needs you"
        assert nvim.lua("vim.fn.getcompletion('Weft answer ', 'cmdline')")[:2] == ["2", "allow"]
        assert nvim.lua("vim.fn.getcompletion('Weft st', 'cmdline')") == [
            "star",
            "start",
            "stats",
            "steps",
            "stop",
            "stop-task",
        ]

        nvim.go_to("Backlog 2")
        nvim.type("za")
        nvim.hides("#1 First")
        nvim.go_to("#2 Second")
        nvim.type("a")
        nvim.pick("Allow")
        project.wait_for_column(card, "review")
        nvim.shows("Review 1")
        nvim.on_line("#2 Second")
        assert "#1 First" not in nvim.screen()
        assert nvim.lua("{ vim.g.WeftConnected, vim.g.WeftNeedsYou, vim.g.WeftTurnEnded }") == [1, 1, 1]

        nvim.type("cs")
        nvim.shows("#2 Second ★")
        nvim.type("zRftag:docs\r")
        nvim.shows("#1 First", "Review 0")
        nvim.type("Fg?")
        nvim.shows("Move down in Backlog", "Review 1")
        nvim.type("q")

        nvim.command("Weft pause")
        nvim.go_to("» Resume")
        nvim.type("\r")
        nvim.hides("Paused")

        project.weft("claim", "db/**", "--reason", "new schema", check=True)
        nvim.shows("Running 1", "outside Weft", "Holds db/**")
        nvim.type("gg\t")
        nvim.on_line("»")
        nvim.type("\r")
        nvim.shows("Running 0")

        nvim.command("Weft archive 2")
        nvim.shows("Review 0")
        nvim.command("Weft find is:archived made")
        nvim.pick("Archived   #2 Second")
        nvim.shows("Made.")
        nvim.command("Weft delete 3")
        nvim.pick("Delete it")
        nvim.shows("Backlog 1")
        nvim.command("Weft stop 99")
        nvim.shows("no card 99")


def test_two_editors_see_a_clash_and_one_answers_it_from_the_code(neovim, project):
    _, _, pause = project.start_holding("Add tax", project.mark("Cart.total", "tax"))
    with neovim(CART) as nvim, neovim("+Weft board") as other:
        nvim.shows("#1 Add tax is working here")
        assert nvim.lua("vim.fn.maparg('K', 'n')") == ""
        card, _ = project.start("Add a discount", *project.keep_marking("Cart.total", "discount"))
        nvim.shows("Clash: #2 Add a discount and #1 Add tax [This first] [Others first]")
        other.shows("Needs you", "» Others first")

        nvim.command("Weft claims")
        nvim.shows("shop/cart.py|13 col 9| Cart.total: live, #1 Add tax")
        nvim.type("\r")
        nvim.on_line("def total")
        nvim.type("gra")
        nvim.pick("Others first")
        other.shows("Running 2", "Waiting to change", "Blocks #2")

        # Unsaved text holds the card off, and is not touched.
        nvim.type(f"ggO# mine{ESCAPE}/def receipt\r")
        nvim.wait("vim.diagnostic.get(0)[1].lnum == 13")
        pause.release()
        nvim.shows("waits for you to save")
        assert "# discount" not in project.read() and nvim.lua("vim.bo.modified")

        other.go_to("» Save and continue")
        other.type("\r")
        project.wait_for_column(card, "review")
        nvim.shows("# mine", "# discount", "Uncommitted changes by #2")
        assert project.read().splitlines() == nvim.lines()
        nvim.on_line("def receipt")

        project.commit()
        nvim.hides("Uncommitted")
        nvim.hides("┆")


def test_a_modified_buffer_is_never_reloaded_and_any_file_type_is_attached(neovim, project):
    project.write("NOTES", "one\n")
    with neovim("--cmd", "set noautoread", "-o", "NOTES", CART) as nvim:
        nvim.connected()
        assert nvim.lua("#vim.lsp.get_clients({ name = 'weft', bufnr = 0 })") == 1
        nvim.type(f"Amine{ESCAPE}")
        nvim.on_line("onemine")
        card, _ = project.start("Empty", backlog=True)
        project.write("NOTES", "theirs\n")
        project.start("Add tax", project.mark("Cart.total", "tax"))
        nvim.shows("# tax")
        nvim.lua(f"require('weft.files').reload({{ '{project.path('NOTES')}' }})")
        assert nvim.lines() == ["onemine"]
        assert nvim.lua("vim.bo[vim.fn.bufnr('cart')].autoread") is None

        nvim.command("wincmd j")
        nvim.command(
            "lua vim.diagnostic.set(vim.api.nvim_create_namespace('lint'), 0, "
            "{ { lnum = 10, col = 8, message = 'price may be None', source = 'lint' } })"
        )
        script = project.model.script("Fix this")
        nvim.type("11Ggra")
        nvim.pick("Start a thread on this selection")
        nvim.shows("What should the agent do here? Fix this")
        nvim.type("\r")
        script.wait_until_heard("line 11: price may be None (lint)", 60)

        nvim.command(f"3Weft reply {card}")
        nvim.shows("Selected in shop/cart.py, lines 3-3:")


@pytest.mark.slow
def test_it_reconnects_when_the_host_dies_and_not_when_told_to_stop_it(neovim, project):
    card, _, pause = project.start_holding(
        "Add tax", project.mark("Cart.total", "tax"), then=[Say("Back again.")]
    )
    with neovim("--cmd", COUNT_EVENTS, CART) as nvim:
        nvim.command(f"Weft open {card}")
        nvim.shows("is working here", "Working")
        project.kill_host()
        nvim.wait("vim.g.WeftConnected == 2")
        pause.release()
        nvim.shows("Back again.", "Uncommitted changes by #1")
        assert nvim.lines().count("Add tax") == 1

        nvim.command("checkhealth weft")
        nvim.shows("OK weft-ls", f"pid {project.host().pid}")
        nvim.command("tabclose")

        nvim.command("Weft host stop")
        nvim.wait("vim.g.WeftDisconnected == 2")
        nvim.shows("The host was stopped")
        nvim.hides("Uncommitted")
        nvim.command("Weft board")
        nvim.shows("Review 1", "Uncommitted changes by #1")

        project.call("stopHost")
        nvim.wait("vim.g.WeftConnected == 4")
        nvim.command("Weft host")
        nvim.shows(f"pid {project.host().pid}")
        said = nvim.lua("vim.fn.execute('messages')")
        assert "Restart the language server" not in said


def test_a_server_that_cannot_start_is_named(neovim, project):
    with neovim("--cmd", "let g:weft = {'cmd': ['no-weft-ls'], 'sings': v:false}", CART) as nvim:
        nvim.shows("no-weft-ls is not on PATH")
        nvim.command("checkhealth weft")
        nvim.shows("vim.g.weft.sings is not a setting", "pipx install")
        nvim.command("tabclose")

        nvim.command("let g:weft = {} | let $WEFT_HOME = '/dev/null/weft'")
        nvim.command("lua vim.notify = function() end")
        nvim.command("Weft board")
        nvim.shows("/dev/null/weft")
