"""The claim rules between cards, with the real agent binary."""

import sqlite3
import zlib

from tests.support.project import CART_TEXT, PATIENCE
from weft_ls.demo.model import Pause, Use, edit, read, write


def comments(project):
    return [line.strip("# ") for line in project.read().splitlines() if line.strip().startswith("#")]


def finish(project, *cards):
    result = project.call("wait", cards=list(cards), timeout=PATIENCE * 2)
    assert [card["state"] for card in result["cards"]] == ["finished"] * len(cards), result


def test_a_hundred_simultaneous_edits_to_one_file_all_land(project):
    names = [[f"f_{card}_{number}" for number in range(25)] for card in range(4)]
    interleaved = [name for row in zip(*names, strict=True) for name in row]
    project.write("big.py", "".join(f"def {name}():\n    return 'old {name}'\n\n\n" for name in interleaved))
    project.commit()
    expected = project.read("big.py").replace("'old ", "'new ")

    started = [
        project.start_holding(
            f"batch {card}", then=[edit(project.path("big.py"), f"'old {n}'", f"'new {n}'") for n in own]
        )
        for card, own in enumerate(names)
    ]
    for _, _, pause in started:
        pause.release()
    cards = [card for card, _, _ in started]
    finish(project, *cards)

    assert project.read("big.py") == expected
    assert project.claims() == {
        (card, name, False) for card, own in zip(cards, names, strict=True) for name in own
    }


def test_a_permission_prompt_stalls_no_other_card_and_is_judged_again_after(project):
    asking, script = project.start("asker", project.mark("Cart.total", "asked"), mode="ask")
    prompt = project.wait_for_prompt(asking)
    assert "+        # asked" in prompt["diff"]

    other, _ = project.start(
        "other", project.mark("Cart.count", "beside"), project.mark("Cart.total", "same")
    )
    finish(project, other)
    project.call("answer", prompt=prompt["id"], choice="allow")
    finish(project, asking)

    assert comments(project) == ["same", "beside"]
    assert "Weft turned this edit back" in script.heard
    assert "+        # same" in script.heard


def test_an_allowed_edit_lands_on_what_others_wrote_elsewhere_meanwhile(project):
    asking, _ = project.start("asker", project.mark("Cart.total", "asked"), mode="ask")
    prompt = project.wait_for_prompt(asking)
    finish(project, project.start("other", project.mark("Cart.count", "beside"))[0])
    project.call("answer", prompt=prompt["id"], choice="allow")
    finish(project, asking)
    assert comments(project) == ["asked", "beside"]


def test_three_waiters_are_served_in_order(project):
    holder, told, pause = project.start_holding(
        "holder", project.mark("Cart.total", "holder"), then=[read(project.path())]
    )
    waiters = []
    for name in ("first", "second", "third"):

        def redo_if_turned_back(_, name=name):
            return read(project.path()) if name in comments(project) else project.mark("Cart.total", name)

        card, _ = project.start(f"be {name}", project.mark("Cart.total", name), redo_if_turned_back)
        shown = project.call("answer", prompt=project.wait_for_prompt(card)["id"], choice="others-first")
        assert (shown["column"], shown["waiting"]["reason"]) == ("running", "claim")
        assert shown["waiting"]["on"] == [{"kind": "card", "id": str(holder), "name": "holder"}]
        waiters.append(card)
    assert len(project.call("card", card=holder)["blocks"]) == 3

    pause.release()
    finish(project, holder)
    for card in waiters:
        project.wait_for_column(card, "review")
    assert comments(project) == ["holder", "first", "second", "third"]
    assert "be first is waiting to change Cart.total" in told.heard
    assert [len(project.items(card, "prompt")) for card in waiters] == [1, 1, 1]


def test_a_held_whole_file_write_reverts_nobody(project):
    holder, _, pause = project.start_holding(
        "holder", project.mark("Cart.total", "early"), then=[project.mark("Cart.count", "late")]
    )
    stale = project.read().replace("sum(self.items)", "sum(self.items, 0)")
    writer, script = project.start(
        "rewrite",
        read(project.path()),
        write(project.path(), stale),
        read(project.path()),
        lambda _: write(project.path(), project.read().replace("sum(self.items)", "sum(self.items, 0)")),
    )
    project.call("answer", prompt=project.wait_for_prompt(writer)["id"], choice="others-first")
    pause.release()
    finish(project, holder, writer)

    assert "Weft turned this edit back" in script.heard
    assert comments(project) == ["early", "late"]
    assert "sum(self.items, 0)" in project.read()


def test_a_held_whole_file_write_that_never_read_the_holders_change_reverts_nobody(project):
    holder, _, pause = project.start_holding("holder", project.mark("Cart.total", "early"))
    writer, script = project.start("rewrite", write(project.path(), CART_TEXT + "\nVERSION = 2\n"))
    project.wait_for_prompt(writer)
    pause.release()
    finish(project, holder)
    project.wait_for_column(writer, "review")
    assert comments(project) == ["early"]
    assert "changes that you have not read" in script.heard


def test_a_wait_loop_is_broken_and_both_cards_are_told(project):
    one, one_heard, go_one = project.start_holding(
        "left", project.mark("Cart.total", "left 1"), then=[project.mark("Cart.count", "left 2")] * 2
    )
    two, two_heard, go_two = project.start_holding(
        "right", project.mark("Cart.count", "right 1"), then=[project.mark("Cart.total", "right 2")]
    )
    go_one.release()
    project.wait_for_column(one, "needs-you")
    go_two.release()
    finish(project, two)
    project.wait_for_column(one, "review")

    assert comments(project)[:4] == ["left 1", "right 2", "right 1", "left 2"]
    for script in (one_heard, two_heard):
        assert "would have waited for each other" in script.heard


def test_this_first_takes_the_file_and_the_latest_answer_wins(project):
    holder, told, go_holder = project.start_holding(
        "holder", project.mark("Cart.total", "holder"), then=[project.mark("receipt", "elsewhere")]
    )
    written = Pause()
    taker, _ = project.start("taker", project.mark("Cart.total", "taker"), written)
    project.wait_for_prompt(taker)
    asked = project.call("card", card=holder)
    assert (asked["column"], [prompt["kind"] for prompt in asked["pending"]]) == ("running", ["clash"])

    project.call("answer", card=taker, choice="this-first")
    assert written.reached.wait(PATIENCE)
    go_holder.release()
    waiting = project.wait_for(holder, lambda card: "waiting" in card)
    assert (waiting["column"], waiting["pending"], comments(project)) == ("running", [], ["holder", "taker"])

    project.call("answer", card=holder, choice="this-first")
    finish(project, holder)
    assert comments(project) == ["holder", "taker", "elsewhere"]
    assert "taker goes first" in told.heard


def test_this_first_on_the_holders_card_means_the_holder(project):
    holder, _, _ = project.start_holding("holder", project.mark("Cart.total", "holder"))
    waiter, _ = project.start("waiter", project.mark("Cart.total", "waiter"))
    project.call("answer", prompt=project.wait_for_prompt(holder)["id"], choice="this-first")
    shown = project.call("card", card=waiter)
    assert (shown["column"], shown["pending"], shown["waiting"]["reason"]) == ("running", [], "claim")


def test_unattended_boards_wait_and_the_holder_can_release_early(project):
    project.write(".weft.toml", 'clashes = "wait"\n')
    release = Use("mcp__weft__release", {"path": "shop/cart.py", "symbol": "Cart.total"})
    holder, _, pause = project.start_holding(
        "holder", project.mark("Cart.total", "holder"), then=[release, Pause()]
    )
    waiter, script = project.start("waiter", project.mark("Cart.total", "waiter"))
    assert (
        project.wait_for(waiter, lambda card: card.get("waiting", {}).get("reason") == "claim")["pending"]
        == []
    )

    pause.release()
    finish(project, waiter)
    assert comments(project) == ["holder", "waiter"]
    assert project.call("card", card=holder)["column"] == "running"
    assert "builds on uncommitted work by #1 holder" in script.heard


def test_handover_at_the_holders_next_write(project):
    project.write(".weft.toml", 'clashes = "wait"\nhandover = "write"\n')
    _, _, pause = project.start_holding(
        "holder", project.mark("Cart.total", "one"), then=[project.mark("Cart.total", "two"), Pause()]
    )
    waiter, _ = project.start("waiter", *[project.mark("Cart.total", "waiter")] * 2)
    project.wait_for(waiter, lambda card: card.get("waiting", {}).get("reason") == "claim")
    pause.release()
    finish(project, waiter)
    assert comments(project) == ["one", "two", "waiter"]


def test_stopping_the_holder_warns_the_waiter_and_stopping_a_waiter_clears_the_clash(project):
    holder, _, _ = project.start_holding("holder", project.mark("Cart.total", "holder"))
    quitter, _ = project.start("quitter", project.mark("Cart.total", "quitter"))
    project.wait_for_prompt(quitter)
    project.call("stop", card=quitter)
    assert project.call("card", card=holder)["pending"] == []

    waiter, script = project.start("waiter", project.mark("Cart.total", "waiter"))
    project.wait_for_prompt(waiter)
    project.call("stop", card=holder)
    finish(project, waiter)
    assert comments(project) == ["holder", "waiter"]
    assert "may be half done" in script.heard


def test_a_claim_rests_after_its_turn_is_not_revived_and_goes_with_the_commit(project):
    first, _ = project.start("author", project.mark("Cart.total", "author"))
    finish(project, first)
    again = Pause()
    project.model.script("think more", again)
    project.call("reply", card=first, text="think more")
    assert again.reached.wait(PATIENCE)
    assert project.claims() == {(first, "Cart.total", False)}

    second, script = project.start("builder", project.mark("Cart.total", "builder"))
    finish(project, second)
    assert "builds on uncommitted work by #1 author" in script.heard
    for card in (first, second):
        assert "builds on uncommitted work" in project.items(card, "note")[-1]["text"]
    assert project.claims() == {(first, "Cart.total", False), (second, "Cart.total", False)}

    project.commit()
    assert project.claims() == set()


def test_a_live_claim_in_another_worktree_warns_both(project):
    worktree = project.folder.parent / "side"
    project.git("worktree", "add", "--quiet", str(worktree))
    holder, _, _ = project.start_holding("holder", project.mark("Cart.total", "holder"))
    change = edit(worktree / "shop/cart.py", "return subtotal", "return round(subtotal)")
    other, script = project.start("aside", change, folder=str(worktree))
    finish(project, other)
    assert "round(subtotal)" in (worktree / "shop/cart.py").read_text()
    assert "in different worktrees" in script.heard
    assert "in different worktrees" in project.items(holder, "note")[-1]["text"]


def test_a_link_to_a_claimed_file_meets_the_claim(project):
    project.path("alias").symlink_to("shop")
    project.start_holding("holder", project.mark("Cart.total", "holder"))
    other, _ = project.start("by link", edit(project.path("alias/cart.py"), "return subtotal", "return 0"))
    assert project.wait_for_prompt(other)["kind"] == "clash"


def test_a_denied_edit_claims_nothing(project):
    after = Pause()
    card, _ = project.start("asker", project.mark("Cart.total", "asked"), after, mode="ask")
    project.call("answer", prompt=project.wait_for_prompt(card)["id"], choice="deny")
    assert after.reached.wait(PATIENCE)
    assert (project.claims(), project.read()) == (set(), CART_TEXT)


def test_a_secret_file_is_in_the_ledger_by_hash_only(project):
    project.write(".env", "TOKEN=hunter2\nDEBUG=0\n")
    steps = [read(project.path(".env")), edit(project.path(".env"), "hunter2", "hunter22")]
    card, _ = project.start("debug", *steps, mode="yolo")
    finish(project, card)
    assert project.claims() == {(card, "*", False)}
    store = sqlite3.connect(project.call("hostStatus")["store"])
    kept = [zlib.decompress(packed) for (packed,) in store.execute("SELECT packed FROM contents")]
    store.close()
    assert [content[:7] for content in kept] == [b"sha256:"] * 2
    assert "hunter2" not in str(project.items(card))


def test_in_a_folder_without_git_claims_rest_until_the_card_is_done(project):
    project.run("rm", "-rf", ".git", check=True)
    card, _ = project.start("plain", project.mark("Cart.total", "plain"))
    finish(project, card)
    assert project.claims() == {(card, "Cart.total", False)}
    project.call("move", card=card, column="done")
    assert project.claims() == set()
