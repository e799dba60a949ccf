"""Limits, budgets, spend and logins, with the real Claude Code."""

import json
import os
import pty
import shlex
import subprocess
import time
from datetime import datetime
from zoneinfo import ZoneInfo

import pytest

from tests.support.project import PATIENCE, HostError, Project
from weft_ls.agents.claude import bundled_program
from weft_ls.demo.model import Fail, Pause, Say, bash

OPUS, SONNET = "opus", "claude-sonnet-4-6"
RESPONSE_COST = 0.00375
"""Of a scripted response, at Sonnet's list price."""
HOUR = 3600


@pytest.fixture
def subscriber(project):
    """Only a subscription is told when its limits reset."""
    del project.environment["ANTHROPIC_API_KEY"]
    project.environment["CLAUDE_CODE_OAUTH_TOKEN"] = "scripted-model-needs-no-token"
    return project


def limit(reset, claim="seven_day_opus"):
    values = {"status": "rejected", "reset": str(int(reset)), "representative-claim": claim}
    return Fail(429, "Limit", {f"anthropic-ratelimit-unified-{name}": text for name, text in values.items()})


def limited(project, card):
    return project.wait_for(card, lambda shown: shown.get("waiting", {}).get("reason") == "limit")


def act(project, card, name):
    action = next(each for each in project.call("card", card=card)["actions"] if each["id"] == name)
    return project.call(action["method"], **action["params"])


def notes(project, card):
    return "\n".join(item["text"] for item in project.items(card, "note"))


def beside(project, tmp_path):
    """Another repository of the same user's, with a host of its own."""
    other = Project(tmp_path.resolve() / "other", project.model)
    other.environment = project.environment
    return other


def test_cards_wait_for_a_limit_without_a_slot_and_through_restarts(subscriber, tmp_path):
    project, reset = subscriber, int(time.time()) + 200 * 24 * HOUR
    project.settings("warm_spare = false\nturns = 1\nhost_idle_seconds = 0")
    with project.connect():
        host = project.host()
        card, script = project.start("tax it", project.mark("Cart.total", "one"), limit(reset), model=OPUS)
        assert limited(project, card)["column"] == "running"
    queued, queued_script = project.start("count the cart", model=OPUS)
    limited(project, queued)
    other, _ = project.start("print the cart", model=SONNET)
    project.wait_for_column(other, "review")
    assert project.host() == host
    assert not queued_script.requests

    # Two hundred days on, at least one of the two has changed its clocks.
    for name in ("Europe/Paris", "Australia/Sydney"):
        project.environment["TZ"] = name
        moment = datetime.fromtimestamp(reset, ZoneInfo(name))
        assert project.call("card", card=card)["waiting"]["until"] == moment.isoformat()
    assert f"{moment:%b at %H:%M %Z}" in project.weft("board").stdout
    assert "--anyway" in project.weft("run", card).stderr

    elsewhere = beside(project, tmp_path)
    try:
        far, far_script = elsewhere.start("empty the cart", model=OPUS)
        limited(elsewhere, far)
        project.kill_host()
        limited(project, card)
        project.stop_host()
        limited(project, card)

        script.add(lambda _: limit(time.time() + 3), project.mark("Cart.count", "two"), Say("Finished."))
        act(project, card, "try-now")
        project.wait_for_column(card, "review")
        project.wait_for_column(queued, "review")
        elsewhere.wait_for_column(far, "review")
    finally:
        elsewhere.stop_host()
    assert "# one" in project.read()
    assert "# two" in project.read()
    assert (script.heard.count("tax it"), len(script.requests), len(far_script.requests)) == (1, 5, 1)
    assert project.claims() == {(card, "Cart.total", False), (card, "Cart.count", False)}


def test_a_turn_that_was_cut_off_does_not_hold_its_claims_through_a_limit(subscriber):
    project = subscriber
    cut_off, _, _ = project.start_holding("tax the cart", project.mark("Cart.total", "one"), model=OPUS)
    limited(project, project.start("count the cart", limit(time.time() + HOUR), model=OPUS)[0])
    assert project.claims() == {(cut_off, "Cart.total", True)}
    project.kill_host()
    limited(project, cut_off)
    assert project.claims() == {(cut_off, "Cart.total", False)}


def test_cards_move_to_the_backup_and_no_further(subscriber):
    project, reset = subscriber, time.time() + HOUR
    twin = f'[agents.twin]\nlike = "claude"\ncommand = ["{bundled_program()}"]'
    project.settings(f'warm_spare = false\nturns = 1\nbackup_model = "twin:sonnet"\n{twin}')
    card, script, pause = project.start_holding(
        "tax the cart",
        project.mark("Cart.total", "one"),
        then=[limit(reset, "five_hour"), project.mark("Cart.count", "two"), Say("Finished.")],
        model=f"claude:{OPUS}",
    )
    queued, queued_script = project.start("count the cart", model="claude:haiku")
    pause.release()
    for each in (card, queued):
        shown = project.wait_for_column(each, "review")
        assert (shown["agent"], shown["model"]) == ("twin", "sonnet")
        assert "Moving to the backup model" in notes(project, each)
    assert "+        # one" in script.heard
    assert "# two" in project.read()
    assert ["sonnet" in request["model"] for request in queued_script.requests] == [True]

    marked = {(each["agent"], "limit" in each) for each in project.call("models")["models"]}
    assert {pair for pair in marked if pair[0] in ("claude", "twin")} == {("claude", True), ("twin", False)}
    choice = project.call("options")["models"][0]
    assert choice["description"].startswith(choice["limit"]["text"])
    assert choice["limit"]["text"] in project.weft("models").stdout

    project.model.script("once more", limit(reset + HOUR, "seven_day_sonnet"))
    project.call("reply", card=card, text="once more")
    assert limited(project, card)["agent"] == "twin"
    assert notes(project, card).count("Moving to the backup model") == 1


@pytest.mark.slow
def test_with_no_reset_a_card_is_tried_a_few_times_and_with_resuming_off_never(subscriber):
    project = subscriber
    project.settings("warm_spare = false\nlimit_retry_seconds = [0.1]")
    card, script = project.start(
        "tax the cart", Fail(429, "Slow down"), Fail(429, "Slow down"), Say("Unheard.")
    )
    assert project.wait_for_column(card, "needs-you")["problem"]["kind"] == "rate-limit"
    assert len(script.requests) == 2
    assert "no reset time given" in notes(project, card)

    missing = '[agents.gone]\nlike = "claude"\ncommand = ["/no/such/claude"]'
    project.settings(f'warm_spare = false\nresume_after_limit = false\nbackup_model = "gone:x"\n{missing}')
    reset = int(time.time()) + HOUR
    card, script = project.start("count the cart", limit(reset), Say("Finished."), model=OPUS)
    problem = project.wait_for_column(card, "needs-you")["problem"]
    assert datetime.fromisoformat(problem["resetsAt"]).timestamp() == reset
    assert "The limit resets on" in problem["advice"]
    assert "gone is not installed" in notes(project, card)
    act(project, card, "continue")
    assert project.wait_for_column(card, "review")["agent"] == "claude"


def test_a_budget_warns_then_stops_a_runaway_turn_and_loses_nothing(project):
    runaway = [bash(f"echo {count} >> log.txt") for count in range(100)]
    pause = Pause()
    script = project.model.script("run away", *runaway[:4], pause, *runaway[4:])
    assert "above 0" in project.weft("start", "run away", "--budget", "0").stderr
    project.weft("start", "run away", "--budget", "0.018", "--mode", "yolo", "--model", SONNET, check=True)
    assert "nearly spent" in project.wait_for(1, lambda shown: "warning" in shown)["warning"]
    assert "nearly spent" in notes(project, 1)
    pause.release()

    def paused_after(responses):
        """The one that crosses the line, and at most the next."""
        shown = project.wait_for_column(1, "needs-you")
        assert shown["problem"]["kind"] == "budget"
        paid = round(shown["usage"]["costUsd"] / RESPONSE_COST, 6)
        assert paid in (responses, responses + 1)
        return int(paid)

    paid = paused_after(5)
    assert project.read("log.txt").startswith("0\n1\n2\n3\n4\n")
    assert project.claims() == {(1, "*", False)}
    refused = project.weft("run", 1)
    assert (refused.returncode, "--anyway" in refused.stderr) == (1, True)
    project.call("reply", card=1, text="Mind the gap.")
    assert project.wait_for_column(1, "needs-you")["problem"]["kind"] == "budget"
    assert "Mind the gap." not in script.heard

    project.weft("run", 1, "--anyway", check=True)
    paused_after(paid + 5)
    assert "Mind the gap." in script.heard

    project.model.script("run away", Say("Finished."))
    assert act(project, 1, "raise-budget")["column"] == "running"
    assert "problem" not in project.wait_for_column(1, "review")


@pytest.mark.slow
def test_the_day_s_spend_is_shared_outlives_cards_and_never_shows_an_unknown_price_as_zero(project, tmp_path):
    # It is about noon there, so the day does not end under this test.
    zone = f"Etc/GMT{time.gmtime().tm_hour - 12:+d}"
    project.environment["TZ"] = zone
    provider = f'[providers.mine]\napi = "anthropic"\nurl = "{project.model.url}"\nmodels = ["qwen3"]'
    settings = f"warm_spare = false\ndaily_budget = 1\n{provider}"
    project.settings(settings)
    known, _ = project.start("known cost", model=SONNET)
    unknown, script = project.start("unknown price", model="mine:qwen3")
    assert project.wait_for_column(known, "review")["cost"] == "<$0.01"
    assert project.wait_for_column(unknown, "review")["cost"] == "unknown"
    project.call("updateCard", card=known, title="Renamed")
    project.call("delete", card=known)

    stats = json.loads(project.weft("stats", "--json", "--days", 3).stdout)
    assert stats["total"]["cost"] == "<$0.01 + unknown"
    assert [day["usage"]["outputTokens"] for day in stats["days"]] == [0, 0, 100]
    assert stats["days"][-1]["name"] == datetime.now(ZoneInfo(zone)).date().isoformat()
    assert [(each["name"], each["cost"]) for each in stats["models"]] == [
        (f"claude:{SONNET}", "<$0.01"),
        ("mine:qwen3", "unknown"),
    ]
    printed = project.weft("stats").stdout + project.weft("show", unknown).stdout
    for words in ("#1 (deleted) Renamed", "█", "cost unknown"):
        assert words in printed
    assert "$0.00" not in printed

    # A turn whose last response spends the budget has finished, and is not paused.
    project.settings(f"{settings}\n[prices.qwen3]\ninput = 1000\noutput = 2000")
    project.call("reply", card=unknown, text="again")
    assert project.wait_for_column(unknown, "review")["cost"] == "$1.10 + unknown"
    elsewhere = beside(project, tmp_path)
    try:
        card, script = elsewhere.start("work elsewhere")
        assert "Today's budget is spent" in elsewhere.wait_for_column(card, "needs-you")["problem"]["text"]
        assert not script.requests
        assert elsewhere.call("stats")["models"] == []
        assert elsewhere.call("stats", everywhere=True)["total"]["usage"]["costUsd"] == 1.10375
        act(elsewhere, card, "go-on")
        elsewhere.wait_for_column(card, "review")
    finally:
        elsewhere.stop_host()


@pytest.mark.slow
def test_a_login_that_ends_well_sets_its_cards_going(project):
    real = project.call("login")
    assert real["command"] == [str(bundled_program()), "auth", "login"]
    assert "Usage: claude auth login" in project.run(*real["command"], "--help").stdout

    # The real login needs the internet. This one asks for a word, and leaves all else to Claude Code.
    program = project.home / "claude"
    program.write_text(
        '#!/bin/sh\nif [ "$1 $2" = "auth login" ]; then read word; [ "$word" = sesame ]; exit; fi\n'
        f'exec {shlex.quote(str(bundled_program()))} "$@"\n'
    )
    program.chmod(0o755)
    provider = f'[providers.mine]\napi = "anthropic"\nurl = "{project.model.url}"\nmodels = ["qwen3"]'
    project.settings(f'warm_spare = false\nclaude_path = "{program}"\n{provider}')
    cards = [project.start(cue, Fail(401), Say("Finished."))[0] for cue in ("tax the cart", "count the cart")]
    keyed, _ = project.start("print the cart", Fail(401), model="mine:qwen3")
    for card in cards:
        assert "weft login claude" in project.wait_for_column(card, "needs-you")["problem"]["advice"]
    assert "login" not in [each["id"] for each in project.wait_for_column(keyed, "needs-you")["actions"]]
    assert act(project, cards[0], "login")["command"] == [str(program), "auth", "login"]
    with pytest.raises(HostError, match="There is no agent nobody"):
        project.call("login", agent="nobody")
    assert "needs a terminal" in project.weft("login").stderr

    def log_in(word):
        keyboard, terminal = pty.openpty()
        try:
            os.write(keyboard, f"{word}\n".encode())
            streams = dict.fromkeys(("stdin", "stdout", "stderr"), terminal)
            options = {"cwd": project.folder, "env": project.environment, "timeout": PATIENCE}
            return subprocess.call(["weft", "login"], **streams, **options)
        finally:
            os.close(terminal)
            os.close(keyboard)

    assert log_in("wrong") == 1
    assert project.call("card", card=cards[0])["state"] == "failed"
    assert log_in("sesame") == 0
    for card in cards:
        project.wait_for_column(card, "review")
        assert project.items(card, "text")[-1]["text"] == "Finished."
    assert project.call("card", card=keyed)["state"] == "failed"
