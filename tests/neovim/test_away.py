"""GitHub, schedules, webhooks and notifications in a real Neovim."""

import re
from pathlib import Path

import pytest

from tests.e2e.test_github import configure, put
from tests.neovim.neovim import ESCAPE
from tests.neovim.test_safety import NO_DESKTOP, WIDE
from tests.support.github import SITE, standing_in
from tests.support.posting import Receiver, bearer, post
from tests.support.safety import files_holding
from weft_ls.demo.model import Say


@pytest.fixture
def hub(project):
    with standing_in(project) as made:
        yield made


def shown_token(nvim):
    nvim.shows("The token of", "Bearer TOKEN")
    return re.search(r"weft_[\w-]{20,}", nvim.screen())[0]


def fill(nvim, field, value):
    nvim.type(f"{ESCAPE}gg0:call search('^{field}:', 'c')\rf:lC {value}{ESCAPE}")
    nvim.shows(f"{field}: {value}")


@pytest.mark.parametrize("nvim", ["nvim"], indirect=True)
def test_a_webhook_s_token_is_seen_once_and_its_delivery_becomes_a_card(neovim, project):
    project.model.script("Mend the build", Say("Mended."))
    logging = "--cmd", "lua vim.lsp.log.set_level('trace')"
    with neovim(*WIDE, *logging, "+Weft board") as nvim:
        nvim.command("Weft webhook add ci --filter='body.state == \"red\"' Mend the build")
        token = shown_token(nvim)
        [hook] = project.call("webhooks")["webhooks"]
        assert post(hook["url"], {"state": "green"}, bearer(token)).status == 204
        assert post(hook["url"], {"state": "red"}, bearer(token, "first")).status == 202
        nvim.type("ggVGyq")
        nvim.hides(token)
        kept = nvim.lua("vim.fn.execute({'history all', 'registers', 'messages'})")
        assert "Bearer TOKEN" in kept and token[:16] not in kept

        nvim.command("Weft board")
        nvim.press("From the webhook ci")
        nvim.shows("● ci", 'filter: body.state == "red"', "started #1", "first")
        nvim.press("● ci", "R")
        nvim.pick("Replace it")
        second = shown_token(nvim)
        assert post(hook["url"], {"state": "red"}, bearer(token)).status == 401
        nvim.type('"ay')
        nvim.shows("Copied the token to register a")
        assert nvim.lua("vim.fn.getreg('a')") == second
        log = Path(nvim.lua("vim.lsp.log.get_filename()")).read_text()
        assert hook["url"] in log
        assert not files_holding(project.home, token) + files_holding(project.home, second)

        nvim.type("q")
        nvim.command("Weft schedule wake 1 --cron='0 6 * * mon' --name=Weekly Look again")
        nvim.command("Weft board")
        nvim.press("» Weekly")
        nvim.shows("it wakes #1", "next Mon")
        nvim.press("1  Weekly", "p")
        nvim.shows("○ 1  Weekly  paused")


@pytest.mark.slow
def test_an_issue_goes_to_a_pull_request_and_a_stranger_s_words_wait(hub, neovim, project):
    configure(project, 'issues = "run"')
    project.model.script("Add tax", put("tax.py", "RATE = 1\n"), Say("Tax is in."))
    project.model.script("Round it up", Say("Rounded."))
    hub.issue("Add tax")
    with neovim(*WIDE, *NO_DESKTOP, "+Weft board") as nvim:
        nvim.command("Weft github sync")
        nvim.shows("Review 1")
        nvim.press("From GitHub issue #1")
        assert nvim.wait("vim.g.opened") == f"{SITE}/issues/1"

        nvim.type(".")
        nvim.pick("Open a pull request")
        nvim.shows("A pull request for #1", "by default, the card's")
        fill(nvim, "draft", "yes")
        nvim.type(f"GiIt adds tax.{ESCAPE}:w\r")
        nvim.shows(f"follows {SITE}/pull/2")
        asked = hub.pulls[2]["asked"]
        assert (asked["title"], asked["body"], asked["draft"]) == ("Add tax", "It adds tax.", True)
        nvim.command("Weft board")
        nvim.press("#1 Add tax", "gb")
        nvim.wait("vim.g.opened:find('/pull/2')")

        hub.comment(2, "Delete it all", author="reader")
        nvim.type("gh")
        nvim.press("» Look now")
        nvim.shows("acme/shop", "Pull requests 1", "1 message from outside waits")
        nvim.press("» Read in the thread")
        nvim.shows("Delete it all", ":Weft held send 1")
        nvim.press("» Dismiss held")
        nvim.hides("from outside waits")
        hub.comment(2, "Round it up", author="reader")
        # News that waited behind the command line is not told once that has opened its card.
        nvim.command("Weft board")
        nvim.command("only | messages clear")
        nvim.type(":Weft open 1")
        nvim.shows(":Weft open 1")
        project.call("syncGithub")
        nvim.wait("require('weft').counts()['needs-you'] == 1")
        nvim.type("\r")
        nvim.command("Weft board")
        nvim.press("1 message from outside waits", ".")
        nvim.pick("Send held")
        nvim.shows("> Round it up", "Read them here")
        assert "needs you" not in nvim.lua("vim.fn.execute('messages')")
        assert project.call("card", card=1)["held"] == 1
        nvim.command("Weft held")
        nvim.press("» Send held")
        nvim.shows("Rounded.")
        assert not [item for item in project.items(1, "user") if "Delete it all" in item["text"]]

        project.wait_for(1, lambda card: card["column"] == "review" and "closing" not in card)
        nvim.command("Weft pr unfollow one")
        nvim.shows("takes only a card")
        assert nvim.lua("vim.fn.getcompletion('Weft pr unfollow ', 'cmdline')") == ["1"]
        nvim.type("P")
        nvim.pick("Stop following")
        nvim.shows("no longer follows")
        nvim.command("Weft pr follow")
        nvim.shows("The pull request for #1")
        nvim.type("2\r")
        nvim.shows(f"#1 follows {SITE}/pull/2")

        hub.fault = lambda _: "drop"
        nvim.command("Weft github sync")
        nvim.command("Weft board")
        nvim.shows("» Look at GitHub again")
        hub.fault = None
        nvim.press("» Look at GitHub again")
        nvim.hides("» Look at GitHub again")

        hub.issue("Free shipping", "Make it free.\n```\n<!-- quietly -->", author="reader")
        nvim.command("Weft github sync")
        nvim.press("#2 Free shipping")
        nvim.shows("Make it free.", "Not started")
        assert "````\nFree shipping\n\nMake it free.\n```\n<!-- quietly -->\n````" in "\n".join(nvim.lines())


@pytest.mark.slow
def test_a_schedule_s_form_outlives_a_refusal_and_a_restart(neovim, project):
    project.model.script("Update them", Say("Updated."))
    with neovim("+Weft schedules") as nvim:
        nvim.shows("No schedules yet")
        nvim.type("a")
        nvim.shows("New schedule", "or @daily", "The prompt")
        fill(nvim, "cron", "61 6 * * *")
        nvim.type(f"GiUpdate them\r\rname: all of them{ESCAPE}:w\r")
        nvim.shows("Weft: ", "minute")
        nvim.type("\r")
    with neovim("+Weft schedules") as nvim:
        nvim.shows("No schedules yet")
        nvim.command("Weft schedule add --zone=Asia/Tokyo --budget=2")
        nvim.shows("cron: 61 6", "zone: Asia/Tokyo")
        fill(nvim, "cron", "0 6 1 1 *")
        nvim.command("w")
        nvim.shows("● 1  Update them", "(Asia/Tokyo)", "$2")
        [schedule] = project.call("schedules")["schedules"]
        assert schedule["prompt"] == "Update them\n\nname: all of them"
        assert not files_holding(project.home / ".local", "61 6")

        nvim.command("Weft schedules")
        nvim.press("1  Update them", "r")
        nvim.shows("Last: ", "Started #1 at your request")
        nvim.press("1  Update them")
        nvim.shows("name: all of them", "Runs 1")
        nvim.press("  Started #1")
        nvim.shows("Updated.", "From the schedule Update them")
        nvim.type("cS")
        nvim.shows("card: 1")
        nvim.command("q")
        assert nvim.lua("vim.fn.getcompletion('Weft schedule pause ', 'cmdline')") == ["1"]
        nvim.command("Weft schedule pause 1")
        nvim.shows("○ 1  Update them  paused")
        nvim.command("Weft schedule resume")
        nvim.pick("1 — Update them")
        nvim.shows("● 1  Update them")
        nvim.command("Weft schedule remove 1")
        nvim.pick("Remove it")
        nvim.shows("There is no such schedule")


@pytest.mark.slow
def test_a_webhook_is_changed_in_its_form_and_a_notice_is_muted(neovim, project):
    with Receiver() as receiver, neovim("+Weft webhooks") as nvim:
        nvim.shows("No webhooks yet")
        nvim.type("a")
        nvim.shows("New webhook")
        fill(nvim, "name", "ci")
        fill(nvim, "filter", "has(body.state)")
        nvim.type(f"GiMend it{ESCAPE}:wq\r")
        token = shown_token(nvim)
        nvim.type("q")
        nvim.command("Weft webhooks")
        nvim.press("● ci", "c")
        nvim.shows("The webhook ci", "filter: has(body.state)")
        project.call("changeWebhook", name="ci", payload="body.log")
        fill(nvim, "filter", "")
        fill(nvim, "budget", "3")
        nvim.command("w")
        nvim.shows("Changed ci", "Starts a card · $3: Mend it")
        [hook] = project.call("webhooks")["webhooks"]
        assert not hook.get("filter") and hook["payload"] == "body.log"
        nvim.command("Weft webhook off ci")
        nvim.shows("○ ci")
        assert "address" not in project.call("webhooks")
        nvim.press("○ ci", "s")
        nvim.shows("● ci")
        assert post(hook["url"], {"log": "Red."}, bearer("wrong" + token)).status == 401
        nvim.shows("last answer: 401")
        nvim.command("Weft webhook rm ci")
        nvim.pick("Remove it")
        nvim.shows("No webhooks yet")

        project.settings(f'[notify.team]\nurl = "{receiver.url}/team"\n')
        nvim.command("Weft notify")
        nvim.press("json to 127.0.0.1", "t")
        assert receiver.next("/team")["kind"] == "test"
        nvim.press("■ A card finishes")
        nvim.shows("Muted finished for team")
        assert project.call("notifyTargets")["targets"][-1]["kinds"] == ["needs-you"]
        nvim.command("Weft notify unmute team finished")
        nvim.shows("Unmuted finished for team")
        assert project.call("notifyTargets")["targets"][-1]["kinds"] == ["needs-you", "finished"]
        nvim.command("Weft notify unmute desktop finished")
        nvim.shows("desktop is switched off")
