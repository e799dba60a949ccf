"""The person typing, saving and using git while cards work."""

import json

import pytest

from tests.support.editor import WARNING, Editor
from tests.support.project import CART, CART_TEXT
from weft_ls.demo.model import edit, read, write

TOTAL = CART_TEXT.splitlines().index("    def total(self):")
TYPED = CART_TEXT.replace("TAX_RATE = 0.2", "TAX_RATE = 0.25  # mine")


@pytest.fixture
def editor(project, running_host):
    with Editor(project.folder, project.environment) as editor:
        editor.open(CART)
        yield editor


def type_in(editor, text=TYPED):
    editor.change(CART, text)
    editor.sync()


def warning(editor, words):
    def matching(found):
        return [each for each in found if each["severity"] == WARNING and words in each["message"]]

    return matching(editor.wait_for_diagnostics(CART, matching))[0]


def act(editor, line, title):
    [action] = [each for each in editor.code_actions(CART, line) if each["title"].startswith(title)]
    editor.execute(action)


def held(project, card, reason):
    return project.wait_for(card, lambda shown: shown.get("waiting", {}).get("reason") == reason)


@pytest.mark.parametrize("ending", ["save", "revert", "close", "leave", "code action", "command"])
def test_unsaved_text_holds_a_card_until_it_is_dealt_with(project, editor, ending):
    type_in(editor)
    card, _ = project.start("Add tax", project.mark("Cart.total", "tax"))
    shown = held(project, card, "unsaved")
    assert (shown["column"], shown["waiting"]["on"][0]["kind"]) == ("running", "person")
    assert warning(editor, "#1 Add tax is waiting")["range"]["start"]["line"] == TOTAL
    assert project.read() == CART_TEXT

    {
        "save": lambda: editor.save(CART, TYPED),
        "revert": lambda: editor.change(CART, CART_TEXT),
        "close": lambda: editor.close(CART),
        "leave": editor.quit,
        "code action": lambda: act(editor, 0, "Save and continue"),
        "command": lambda: project.weft("answer", card, "save", check=True),
    }[ending]()
    project.wait_for_column(card, "review")
    saved = ending in ("save", "code action", "command")
    assert ("# tax" in project.read(), "# mine" in project.read()) == (True, saved)
    assert project.claims() == {(card, "Cart.total", False)} | (
        {("person", "TAX_RATE", False)} if saved else set()
    )


def test_a_clean_buffer_that_lags_the_disk_holds_nobody_and_one_that_opens_dirty_does(project, editor):
    card, _ = project.start("two", project.mark("Cart.total", "one"), project.mark("Cart.count", "two"))
    project.wait_for_column(card, "review")
    editor.close(CART)
    editor.open(CART, project.read() + "# restored from a swap file\n")
    editor.sync()
    held(project, project.start("third", project.mark("Cart.add", "three"))[0], "unsaved")


def test_an_editor_that_can_save_is_asked_to(project):
    with Editor(project.folder, project.environment, initialize=False) as editor:
        editor.initialize(initializationOptions={"savesBuffers": True})
        editor.open(CART, TYPED)
        saving = editor.begin("weft/save", {"path": CART})
        assert editor.wait_for_notification("_weft/saveBuffer") == {"path": str(project.path())}
        assert project.read() == CART_TEXT
        editor.save(CART, TYPED)
        assert editor.result(saving) == {}


def test_a_long_wait_asks_and_a_stale_save_is_merged_back_with_each_line_its_author_s(project, editor):
    project.settings("warm_spare = false\nunsaved_ask_seconds = 0")
    type_in(editor)
    card, _ = project.start("Add tax", project.mark("Cart.total", "tax"))
    prompt = project.wait_for_prompt(card)
    assert [choice["id"] for choice in prompt["choices"]] == ["save", "this-first", "others-first"]
    assert project.call("card", card=card)["column"] == "needs-you"
    project.weft("answer", card, "this-first", check=True)
    project.wait_for_column(card, "review")
    both = project.read().replace("TAX_RATE = 0.2", "TAX_RATE = 0.25  # mine")

    editor.save(CART, TYPED)
    editor.wait_for_notification("window/showMessage", lambda shown: "Merged your save" in shown["message"])
    assert project.read() == both
    assert project.call("card", card=card)["column"] == "review"
    assert project.claims() == {(card, "Cart.total", False), ("person", "TAX_RATE", False)}


def test_an_offer_outlives_the_host_and_keeps_both_sides_of_a_conflict(project, editor):
    card, _ = project.start("Double", edit(project.path(), "return subtotal", "return subtotal * 2"))
    project.wait_for_column(card, "review")
    mine = CART_TEXT.replace("return subtotal", "return subtotal + 1")
    type_in(editor, mine)
    editor.save(CART, mine)
    offer = project.wait_for_prompt(card)
    assert "conflict markers" in offer["text"] and "+        return subtotal * 2" in offer["diff"]
    line = warning(editor, "removed lines by #1 Double")["range"]["start"]["line"]
    assert any(each["title"].startswith("Merge them back") for each in editor.code_actions(CART, line))
    assert project.read() == mine
    project.kill_host()
    project.weft("answer", card, "allow", check=True)
    assert (
        "<<<<<<< your save\n        return subtotal + 1\n=======\n        return subtotal * 2\n>>>"
        in project.read()
    )


def test_deleting_a_card_s_lines_on_purpose_offers_nothing(project, editor):
    card, _ = project.start("Add tax", project.mark("Cart.total", "tax"))
    project.wait_for_column(card, "review")
    type_in(editor, project.read())
    type_in(editor)
    editor.save(CART, TYPED)
    editor.sync()
    editor.wait_for_diagnostics(CART, lambda found: not found)
    assert project.claims() == {("person", "TAX_RATE", False)}
    assert project.call("card", card=card)["pending"] == []


def test_typing_inside_a_live_claim_warns_and_its_save_is_told_to_the_card(project, editor):
    card, script, pause = project.start_holding(
        "Add tax", project.mark("Cart.total", "tax"), then=[read(project.path())]
    )
    type_in(editor, project.read())
    inside = project.read().replace("sum(self.items)", "sum(self.items, 0)")
    type_in(editor, inside)
    assert warning(editor, "You are typing in Cart.total, where #1")["range"]["start"]["line"] == TOTAL
    editor.save(CART, inside)
    editor.wait_for_diagnostics(CART, lambda found: all(each["severity"] != WARNING for each in found))
    project.wait_for_item(card, lambda item: "The person saved a change to Cart.total" in item["text"])
    pause.release()
    script.wait_until_heard("The person saved")


@pytest.mark.parametrize(("tool", "answer"), [("Edit", "Others first"), ("Write", "This first")])
def test_taking_back_what_the_person_wrote_during_the_turn_is_a_clash(project, editor, tool, answer):
    steps = {
        "Edit": edit(project.path(), "0.25  # mine", "0.2"),
        "Write": write(project.path(), CART_TEXT + "# the card's\n"),
    }
    card, script, pause = project.start_holding("Tidy", then=[steps[tool]])
    type_in(editor)
    editor.save(CART, TYPED)
    editor.sync()
    pause.release()
    [prompt] = project.wait_for_column(card, "needs-you")["pending"]
    assert (prompt["kind"], project.read()) == ("clash", TYPED)
    assert "-TAX_RATE = 0.25  # mine" in prompt["diff"]
    act(editor, warning(editor, "take back lines that the person")["range"]["start"]["line"], answer)
    project.wait_for_column(card, "review")
    assert ("# mine" in project.read()) == (answer == "Others first") == ("must stay" in script.heard)


def test_building_on_the_person_s_line_or_changing_an_older_one_is_no_clash(project, editor):
    type_in(editor)
    editor.save(CART, TYPED)
    editor.sync()
    steps = [
        edit(project.path(), "subtotal + fee", "round(subtotal + fee)"),
        edit(project.path(), "0.25", "0.3"),
    ]
    card, _, pause = project.start_holding("Round", then=steps)
    project.write(CART, TYPED.replace("return subtotal", "return subtotal + fee"))
    pause.release()
    project.wait_for_column(card, "review")
    assert "round(subtotal + fee)" in project.read() and "0.3" in project.read()


@pytest.mark.slow
def test_a_pause_holds_writes_across_a_restart_until_resumed(project):
    project.weft("pause", check=True)
    project.kill_host()
    card, _ = project.start("Add tax", project.mark("Cart.total", "tax"))
    held(project, card, "paused")
    assert json.loads(project.weft("board", "--json").stdout)["overview"]["paused"]
    assert "weft resume" in project.weft("board").stdout
    assert project.read() == CART_TEXT
    project.weft("resume", check=True)
    project.wait_for_column(card, "review")
    assert "# tax" in project.read()


def test_a_branch_switch_under_running_cards_holds_their_writes_and_asks(project):
    places = {"allow": "Cart.add", "deny": "Cart.count", "resume": "Cart.total"}
    cards = {
        how: project.start_holding(f"card {how}", then=[project.mark(at, how)]) for how, at in places.items()
    }
    project.git("switch", "--create", "other")
    for card, _, pause in cards.values():
        pause.release()
        assert "from main to other" in project.wait_for_column(card, "needs-you")["pending"][0]["text"]
    assert project.read() == CART_TEXT
    for answer in ("allow", "deny"):
        project.weft("answer", cards[answer][0], answer, check=True)
    project.wait_for_column(cards["deny"][0], "review")
    project.weft("resume", check=True)
    for card, _, _ in cards.values():
        project.wait_for_column(card, "review")
    assert {how for how in places if f"# {how}" in project.read()} == {"allow", "resume"}


def test_switching_back_frees_a_held_write(project):
    card, _, pause = project.start_holding("Add tax", then=[project.mark("Cart.total", "tax")])
    project.git("switch", "--detach")
    pause.release()
    project.wait_for_column(card, "needs-you")
    project.git("switch", "main")
    project.wait_for_column(card, "review")
    assert "# tax" in project.read()


def test_a_stash_a_pull_a_rebase_and_a_switch_keep_authorship(project, editor):
    project.git("switch", "--create", "upstream")
    project.write(CART, CART_TEXT.replace("Total:", "Sum:").replace('"""\n\nTAX', '"""\n\nimport os\n\nTAX'))
    project.commit("Upstream")
    project.git("switch", "main")
    type_in(editor)
    editor.save(CART, TYPED)
    card, _ = project.start("Add tax", project.mark("Cart.total", "tax"))
    project.wait_for_column(card, "review")
    ours = {(card, "Cart.total", False), ("person", "TAX_RATE", False)}
    assert project.claims() == ours

    project.git("stash")
    assert project.claims() == set()
    project.git("switch", "upstream")
    assert project.claims() == set()
    project.git("switch", "main")
    project.git("stash", "pop")
    assert project.claims() == ours
    project.write("notes.txt", "local")
    project.git("add", "notes.txt")
    project.git("commit", "--message", "Local")
    project.git("pull", "--rebase", "--autostash", ".", "upstream")
    assert "Sum:" in project.read()
    assert project.claims() == ours
    project.commit()
    assert project.claims() == set()


@pytest.mark.slow
def test_an_offer_a_branch_and_a_changed_signature_follow_a_moved_repository(project, editor, tmp_path):
    uses = write(project.path("report.py"), "from shop.cart import receipt\n\nreceipt(1)\n")
    project.wait_for_column(project.start("Report", uses)[0], "review")
    card, _ = project.start("Add tax", project.mark("Cart.total", "tax"))
    project.wait_for_column(card, "review")
    # A buffer that opens dirty is asked about, since its base is a guess.
    editor.close(CART)
    editor.open(CART, TYPED)
    editor.sync()
    editor.save(CART, TYPED)
    offer = project.wait_for_prompt(card)
    busy, _, pause = project.start_holding("Sign", edit(project.path(), "receipt(cart)", "receipt(cart, to)"))
    editor.wait_for_diagnostics("report.py", lambda found: "no longer fits" in str(found))
    project.kill_host()

    project.folder = project.folder.rename(tmp_path / "moved")
    project.model.script("Sign", *project.keep_marking("Cart.count", "moved"))
    pause.release()
    with Editor(project.folder, project.environment) as reopened:
        reopened.wait_for_diagnostics("report.py", lambda found: "no longer fits" in str(found))
    assert project.wait_for(busy, lambda shown: shown["column"] != "running")["pending"] == []
    project.call("answer", prompt=offer["id"], choice="allow")
    assert "# tax" in project.read() and "# moved" in project.read()
