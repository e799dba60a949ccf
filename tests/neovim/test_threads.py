"""Threads, prompts and drafts in a real Neovim, with the real host and agent."""

import base64
import json
import re

from tests.neovim.neovim import ESCAPE
from tests.support.project import CART, PATIENCE
from weft_ls.demo.model import Pause, Say, Use, bash, read, write

PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mP8z8BQDwAEhQGAhKmMIQAAAABJRU5ErkJggg=="


def question(text, *labels, multiple=False):
    options = [{"label": label, "description": f"About {label}"} for label in labels]
    return {"question": text, "header": "Choice", "options": options, "multiSelect": multiple}


def write_the_plan(request):
    return write(re.search(r"/[^\s\"]*/plans/\S*?\.md", json.dumps(request["messages"]))[0], "1. Round it")


def test_a_thread_is_started_from_a_selection_streams_and_is_answered_in_place(neovim, project):
    pause = Pause()
    script = project.model.script(
        "Add tax",
        read(project.path()),
        project.mark("Cart.total", "tax"),
        pause,
        bash("git tag allowed"),
        Use("AskUserQuestion", {"questions": [question("Which rate?", "Low", "High")]}, "One question."),
        Use(
            "AskUserQuestion",
            {
                "questions": [
                    question("Where?", "EU", "UK", "US", multiple=True),
                    question("When?", "Now", "Never"),
                ]
            },
        ),
        Say("The change is at shop/cart.py:15."),
    )
    with neovim(CART) as nvim:
        nvim.type("13GVjj:Weft start\r")
        nvim.shows("What should the agent do here?")
        nvim.type("Add tax\r")
        script.wait_until_heard("Selected in shop/cart.py, lines 13-15", 60)
        assert "subtotal = sum(self.items)" in script.heard

        nvim.shows("2 tool calls: Read, Edit  +1 -0", "#1 Add tax is working here", "┃")
        assert nvim.lua("vim.fn.expand('%')") == CART
        assert "        # tax" in nvim.lines()
        nvim.hides("+        # tax")

        # The prompt comes while the person is typing, and takes nothing from them.
        nvim.command("new")
        nvim.type("istill ")
        nvim.shows("-- INSERT --")
        pause.release()
        nvim.shows("» Allow", "git tag allowed")
        nvim.type("typing")
        nvim.on_line("still typing")
        nvim.shows("3 tool calls")
        nvim.hides("+        # tax")
        nvim.command("q!")

        nvim.command("Weft next")
        nvim.on_line("Needs you")
        nvim.type("\t")
        nvim.on_line("» Allow")
        nvim.type("\r")
        nvim.go_to("Your own words")
        assert project.git("tag") == "allowed\n"
        nvim.type("\r19 percent\r")
        script.wait_until_heard("19 percent", 60)

        for choice in ("□ EU", "□ US", "○ Never", "○ Now"):
            nvim.go_to(choice)
            nvim.type("\r")
        nvim.shows("■ EU", "□ UK", "■ US", "● Now", "○ Never")
        nvim.go_to("Send these answers")
        nvim.type("\r")
        script.wait_until_heard('"Where?"="EU, US", "When?"="Now"', 60)

        nvim.go_to("3 tool calls")
        nvim.type("zc")
        nvim.hides("+        # tax")
        nvim.type("\r")
        nvim.shows("+        # tax")
        nvim.type("G")
        nvim.go_to("cart.py:15")
        nvim.type("gf")
        nvim.wait(f"vim.fn.expand('%') == '{CART}' and vim.fn.line('.') == 15")


def test_a_draft_survives_a_restart_mid_turn_and_is_sent_only_by_a_write(neovim, project):
    card, script, pause = project.start_holding("Tidy up", then=[bash("git tag one"), Say("Understood.")])
    project.write("shot.png", base64.b64decode(PIXEL))
    with neovim() as nvim:
        nvim.command(f"Weft reply {card}")
        nvim.shows(":w steers", "-- INSERT --")
        nvim.type("Mind @cart\x18\x0f")
        nvim.on_line("Mind @shop/cart.py")
        nvim.type(" é😀\r![](shot.png)")
        nvim.command(f"mksession {project.home}/session.vim | wa | qa")
        nvim.until(lambda: nvim.has_ended)
    assert len(project.items(card, "user")) == 1

    with neovim("--cmd", "set cmdheight=4", "-S", project.home / "session.vim") as nvim:
        nvim.shows("Mind @shop/cart.py é😀", "Tidy up", "Working")
        nvim.command("w")
        sent = project.wait_for_item(card, lambda item: "Mind" in item["text"])
        assert sent["text"] == "Mind @shop/cart.py é😀\n![](shot.png)"
        assert sent["images"] == [{"mediaType": "image/png", "data": PIXEL}]
        nvim.wait("vim.fn.getline(1) == ''")

        nvim.type(f"i![](missing.png){ESCAPE}:w\r")
        nvim.shows("Cannot read the picture")
        assert nvim.lines() == ["![](missing.png)"]

        pause.release()
        project.wait_for_prompt(card)
        nvim.shows("» Deny, and say why")
        nvim.command("Weft answer")
        nvim.pick("Deny, and say why")
        nvim.type("Leave it\r")
        script.wait_until_heard("They said: Leave it", 60)

        project.model.script("Second task", write_the_plan, Use("ExitPlanMode", {}), Say("On it."))
        nvim.command("Weft start --mode=plan --tag=later")
        nvim.shows("New thread")
        nvim.type(f"Second task\rin two lines{ESCAPE}:wq\r")
        nvim.shows("#2 Second task", "1. Round it", "» Keep planning, and say why")
        second = project.call("card", card=2)
        assert (second["mode"], second["tags"]) == ("plan", ["later"])
        nvim.command("Weft answer 2 allow")
        nvim.shows("1. Round it", "→ Approve", "On it.")


def test_a_long_thread_pages_and_follows_the_end_only_from_the_end(neovim, project):
    card, _, _ = project.start_holding("Hold the notes")

    def note(number):
        project.call("reply", card=card, text=f"note {number}.")

    for number in range(70):
        note(number)
    with neovim() as nvim:
        nvim.command(f"Weft open {card}")
        nvim.on_line("Working")
        assert "note 20." in nvim.lines() and "note 19." not in nvim.lines()

        note(70)
        nvim.wait("vim.fn.search('^note 70', 'nw') > 0")
        nvim.on_line("Working")

        nvim.type("?^note 40\r")
        nvim.on_line("note 40.")
        top = nvim.lua("vim.fn.line('w0')")
        note(71)
        nvim.wait("vim.fn.search('^note 71', 'nw') > 0")
        assert nvim.lua("{ vim.fn.getline('.'), vim.fn.line('w0') }") == ["note 40.", top]

        nvim.type("gg")
        nvim.wait("vim.fn.getline(2) == 'Hold the notes'")
        assert nvim.lua("vim.fn.getline(vim.fn.line('.') + 1)") == "note 20."
        assert [line for line in nvim.lines() if line.startswith("note")] == [f"note {n}." for n in range(72)]

        nvim.command("edit")
        nvim.wait("vim.fn.search('^note 71', 'nw') > 0")
        project.call("stop", card=card)
        project.call("delete", card=card)
        nvim.wait("vim.fn.getline('$') == '— This card was deleted.'")


def test_what_an_agent_says_stays_text(neovim, project):
    title = "%{writefile([],'title-ran')} 100%"
    said = "\x1b]0;owned\x07 a\x00b `touch${IFS}gf-ran`\r\n```lua\nlocal unclosed\nvim: set shiftwidth=7:"
    card, _ = project.start("Say it", Say(said), title=title)
    project.wait_for_column(card, "review")
    with neovim("--cmd", "set modeline") as nvim:
        nvim.command(f"Weft open {card}")
        nvim.shows(title, "^[]0;owned^G a^@b")
        assert nvim.lines()[-5:-2] == ["local unclosed", "vim: set shiftwidth=7:", "```"]
        marks = nvim.lua("vim.inspect_pos(0, vim.fn.search('^local', 'nw') - 1, 0).extmarks")
        assert [mark["opts"]["hl_group"] for mark in marks] == ["@keyword.lua"]
        assert nvim.lua("vim.bo.syntax") == "markdown"
        nvim.go_to("gf-ran")
        nvim.type("gf")
        nvim.shows("no file under the cursor")
        nvim.command("doautocmd BufRead")
        nvim.command("Weft board")
        nvim.shows("Review 1")
        assert nvim.lua(f"vim.bo[vim.fn.bufnr('thread-{card}$')].shiftwidth") != 7
        project.wait_for(card, lambda shown: not shown["unread"])
    assert project.git("status", "--porcelain") == ""


def test_a_subagent_is_folded_under_its_call_and_stopped_alone(neovim, project):
    stuck = Pause()
    project.model.script("look about", read(project.path()), stuck)
    survey = {"description": "Survey", "prompt": "look about", "subagent_type": "general-purpose"}
    card, _ = project.start("Delegate", Use("Agent", survey), Say("Waiting."), Say("Going on."))
    with neovim(f"+Weft open {card}") as nvim:
        assert stuck.reached.wait(PATIENCE)
        nvim.shows("◆ Survey")
        nvim.type("zR")
        nvim.shows("  ▸ Read shop/cart.py")
        nvim.command("Weft stop-task")
        nvim.pick("Survey")
        nvim.shows("◆ Survey (stopped)")
        project.wait_for(card, lambda shown: shown["state"] == "finished")
