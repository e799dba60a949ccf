"""The board from an editor with a stock LSP client."""

import pytest

from tests.support.editor import HINT, INFORMATION, WARNING, Editor, ResponseError
from tests.support.project import CART, CART_TEXT
from weft_ls.demo.model import Say, bash, edit

TOTAL = CART_TEXT.splitlines().index("    def total(self):")
COUNT = CART_TEXT.splitlines().index("    def count(self):")


def severities(diagnostics):
    return sorted((each["range"]["start"]["line"], each["severity"]) for each in diagnostics)


def titled(actions, title):
    [action] = [each for each in actions if each["title"].startswith(title)]
    return action


def cards(editor):
    return {card["id"]: card for card in editor.request("weft/board")["cards"]}


def wait_for_column(editor, card, column):
    def moved(changed):
        return any((each["id"], each["column"]) == (card, column) for each in changed["cards"])

    editor.wait_for_notification("weft/boardChanged", moved)


@pytest.mark.parametrize(("in_process", "answer"), [(False, "This first"), (True, "Others first")])
def test_a_clash_is_shown_on_its_function_and_answered_with_a_code_action(project, in_process, answer):
    with Editor(project.folder, project.environment, in_process=in_process) as editor:
        assert (editor.request("weft/hostStatus")["pid"] == editor.process.pid) == in_process
        editor.request("weft/watch", {"board": True})
        editor.open(CART)
        tax, _, tax_pause = project.start_holding("Add tax", project.mark("Cart.total", "tax"))
        _, _, count_pause = project.start_holding("Speed up count", project.mark("Cart.count", "fast"))
        editor.change(CART, project.read())
        both_live = [(TOTAL, INFORMATION), (COUNT + 1, INFORMATION)]
        editor.wait_for_diagnostics(CART, lambda found: severities(found) == both_live)
        assert "Add tax" in editor.hover(CART, TOTAL + 2)
        lenses = {lens["range"]["start"]["line"]: lens["command"]["title"] for lens in editor.lenses(CART)}
        assert "Add tax" in lenses[TOTAL]

        discount, _ = project.start("Add a discount", project.mark("Cart.total", "discount"))
        wait_for_column(editor, discount, "needs-you")
        found = editor.wait_for_diagnostics(CART, lambda found: (TOTAL, WARNING) in severities(found))
        [warning] = [each for each in found if each["severity"] == WARNING]
        assert (warning["source"], warning["range"]["start"]["character"]) == ("weft", len("    def "))
        assert "# tax" in project.read() and "# fast" in project.read() and "# discount" not in project.read()
        assert not any("first" in action["title"] for action in editor.code_actions(CART, COUNT + 2))

        action = titled(editor.code_actions(CART, TOTAL + 1), answer)
        editor.execute(action)
        editor.wait_for_diagnostics(CART, lambda found: (TOTAL, WARNING) not in severities(found))
        if answer == "Others first":
            assert [holder["id"] for holder in cards(editor)[discount]["waiting"]["on"]] == [str(tax)]
            assert "# discount" not in project.read()
            tax_pause.release()
        wait_for_column(editor, discount, "review")
        assert "# discount" in project.read()

        with pytest.raises(ResponseError) as late:
            editor.execute(action)
        editor.wait_for_notification("window/showMessage", lambda shown: str(late.value) in shown["message"])

        tax_pause.release()
        count_pause.release()
        editor.wait_for_diagnostics(CART, lambda found: {each["severity"] for each in found} == {HINT})
        project.commit()
        editor.wait_for_diagnostics(CART, lambda found: found == [])


def test_two_editors_share_a_board_and_a_turn_outlives_both(project):
    with (
        Editor(project.folder, project.environment) as one,
        Editor(project.folder / "shop", project.environment, encoding="utf-8") as two,
    ):
        two.request("weft/watch", {"board": True})
        later = [project.mark("Cart.count", "later")]
        card, _, pause = project.start_holding("Outlive", project.mark("Cart.total", "now"), then=later)
        one.request("weft/updateCard", {"card": card, "title": "Renamed"})
        two.wait_for_notification(
            "weft/boardChanged", lambda changed: [each["title"] for each in changed["cards"]] == ["Renamed"]
        )
        for editor in (one, two):
            editor.wait_for_diagnostics(project.path(), lambda found: "Renamed" in str(found))
            editor.quit()
            assert editor.process.wait() == 0

    pause.release()
    project.wait_for_column(card, "review")
    assert "# later" in project.read()


@pytest.mark.parametrize(("encoding", "emoji", "name"), [("utf-8", 4, 6), ("utf-16", 2, 3), ("utf-32", 1, 2)])
@pytest.mark.usefixtures("running_host")
def test_a_diagnostic_follows_its_symbol_in_every_encoding(project, encoding, emoji, name):
    path = "shop/prix été.py"
    project.write(path, '# 😀\f\u2028 x\ndef 𠀀é():\n    return "😀", 1\n')
    project.commit()
    with Editor(project.folder, project.environment, encoding=encoding) as editor:
        assert editor.capabilities["positionEncoding"] == encoding
        project.start_holding("Change it", edit(project.path(path), ", 1", ", 2"))

        def stands_at(line):
            expected = {"start": {"line": line, "character": 4}, "end": {"line": line, "character": 4 + name}}
            editor.wait_for_diagnostics(path, lambda found: [each["range"] for each in found] == [expected])

        stands_at(1)
        editor.open(path)
        editor.change(path, "\n\n#", (0, len("# ") + emoji))
        stands_at(3)
        editor.change(path, "", (0, 0), (3, 0))
        stands_at(0)

        start = len('    return "') + emoji
        action = titled(editor.code_actions(path, (1, start), (1, start + 4)), "Start a thread")
        assert action["command"]["arguments"][0]["selection"]["text"] == '", 2'


@pytest.mark.usefixtures("running_host")
def test_a_thread_starts_on_a_selection_and_its_prompt_is_answered_from_the_editor(project):
    script = project.model.script(
        "subtotal is shadowed", bash("touch made && chmod +x made"), Say("Made it.")
    )
    problem = {
        "range": {"start": {"line": TOTAL + 1, "character": 8}, "end": {"line": TOTAL + 1, "character": 16}},
        "message": "subtotal is shadowed",
    }
    with Editor(project.folder, project.environment) as editor:
        editor.open(CART)
        actions = editor.code_actions(CART, TOTAL + 1, diagnostics=[problem])
        card = editor.execute(titled(actions, "Start a thread on this selection"))["id"]
        editor.request("weft/watch", {"board": True, "threads": [card]})
        project.wait_for_prompt(card)
        for part in (CART, "Cart.total", "subtotal = sum(self.items)"):
            assert part in script.heard

        editor.execute(editor.code_actions(CART, 0)[0])

        editor.wait_for_notification("weft/threadChanged", lambda changed: "Made it." in str(changed))
        assert project.path("made").exists()


def test_an_editor_on_a_linked_folder_sees_claims_under_its_own_names(project, tmp_path):
    link = tmp_path / "my link"
    link.symlink_to(project.folder)
    project.start_holding("Add tax", project.mark("Cart.total", "tax"))

    with Editor(link, project.environment) as editor:
        assert severities(editor.wait_for_diagnostics(CART)) == [(TOTAL, INFORMATION)]
        editor.open(CART, "\n" + project.read())
        editor.wait_for_diagnostics(CART, lambda found: severities(found) == [(TOTAL + 1, INFORMATION)])
