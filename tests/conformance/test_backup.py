"""A limit and a budget across two real agents."""

from tests.conformance.drivers.codex import PlainCodex
from weft_ls.demo.model import Fail


def test_claude_s_card_moves_to_codex_whose_tokens_a_named_price_holds_to_a_budget(project, install):
    codex = install(PlainCodex)
    price = '[prices."gpt-5.5"]\ninput = 200\noutput = 1000'
    project.settings(f'warm_spare = false\nbackup_model = "gpt-5.5"\n{price}')
    steps = [project.mark("Cart.total", "one"), Fail(429)]
    steps += [codex.shell(f"echo {count} >> log.txt") for count in range(30)]
    card, script = project.start("tax it", *steps, mode="yolo", budget=1)

    shown = project.wait_for(card, lambda shown: shown["column"] != "running")
    assert (shown["agent"], shown["problem"]["kind"]) == ("codex", "budget")
    assert "+        # one" in script.heard
    assert project.read("log.txt").startswith("0\n1\n2\n3\n")
    costs = {share["name"]: share["cost"] for share in project.call("stats")["models"]}
    # At 25 cents each: the response that crosses the line, and at most the next.
    assert costs["codex:gpt-5.5"] in ("$1.00", "$1.25")
