"""Clashes without a shared line, through real agents and an editor."""

import sys

import pytest

from tests.support.editor import WARNING, Editor
from tests.support.project import CART, CART_TEXT, PATIENCE
from weft_ls.demo.model import Pause, bash, edit, read

pytestmark = pytest.mark.usefixtures("running_host")

PYTHON = {
    "source": CART,
    "text": CART_TEXT,
    "change": ("def total(self):", "def total(self, tax):"),
    "user": "shop/report.py",
    "before": "from shop.cart import Cart\n\n\ndef report(basket: Cart):\n    return 0\n",
    "use": ("return 0", "total = basket.total()\n    return total"),
    "mend": ("basket.total()", "basket.total(0.2)"),
    "heard": "from `total(self)` to `total(self, tax)`",
}
TYPESCRIPT = {
    "source": "web/cart.ts",
    "text": "\nexport function total(items: number[]) {\n  return items.length;\n}\n",
    "change": ("items: number[]", "items: number[], tax: number"),
    "user": "web/report.ts",
    "before": 'import * as basket from "./cart.js";\n\n\nexport function report() {\n  return 0;\n}\n',
    "use": ("return 0;", "const total = basket.total([]);\n  return total;"),
    "mend": ("total([])", "total([], 0.2)"),
    "heard": "to `total(items: number[], tax: number)`",
}


def warnings(diagnostics):
    return [each for each in diagnostics if each["severity"] == WARNING]


def wait_for_note(project, card, text):
    return project.wait_for_item(card, lambda item: item["kind"] == "note" and text in item["text"])["text"]


@pytest.mark.parametrize("case", [PYTHON, TYPESCRIPT], ids=["python", "typescript"])
def test_a_changed_signature_reaches_its_user_mid_turn_and_marks_the_use(project, case):
    source, user = project.path(case["source"]), project.path(case["user"])
    project.write(case["source"], case["text"])
    project.write(case["user"], case["before"])
    project.commit()
    with Editor(project.folder, project.environment) as editor:
        informed = Pause()
        rest = [read(source), informed, edit(user, *case["mend"])]
        report, script, pause = project.start_holding("Write a report", edit(user, *case["use"]), then=rest)
        project.start("Add tax", edit(source, *case["change"]))

        [warning] = warnings(editor.wait_for_diagnostics(user, warnings))
        column = user.read_text().splitlines()[4].index("total(")
        assert warning["range"] == {
            "start": {"line": 4, "character": column},
            "end": {"line": 4, "character": column + len("total")},
        }
        assert "Add tax" in warning["message"] and case["heard"] in warning["message"]
        [link] = warning["relatedInformation"]
        assert link["location"]["uri"] == source.as_uri()
        assert (
            case["change"][1] in source.read_text().splitlines()[link["location"]["range"]["start"]["line"]]
        )

        pause.release()
        assert informed.reached.wait(PATIENCE)
        assert case["heard"] in script.heard and f"{case['user']}:5" in script.heard
        informed.release()
        editor.wait_for_diagnostics(user, lambda found: not warnings(found))
        project.wait_for_column(report, "review")


def test_an_agent_hears_what_it_broke_and_another_whose_failure_it_met(project):
    project.write("tests/test_cart.py", "from shop.cart import receipt\n")
    project.commit()
    cart, broken = project.path(), Pause()
    steps = [read(cart), edit(cart, "return subtotal", "return (subtotal"), broken, read(cart)]
    card, script, pause = project.start_holding(
        "Rename the receipt", edit(cart, "def receipt", "def bill"), then=steps
    )
    assert "breaks the import at tests/test_cart.py:1" in wait_for_note(
        project, card, "renamed receipt to bill"
    )
    pause.release()
    assert "at line 15" in wait_for_note(project, card, "syntax error")

    run = bash(f"cd tests && PYTHONPATH=.. {sys.executable} -B -m unittest 2>&1 | tail -20")
    tester, tests = project.start("Run the tests", run, mode="yolo")
    project.wait_for_column(tester, "review")
    assert f"failures in shop/cart.py (line 15), being edited by #{card} Rename the receipt" in tests.heard

    broken.release()
    project.wait_for_column(card, "review")
    assert "breaks the import" in script.heard and "'(' was never closed" in script.heard


def test_what_a_shell_command_broke_is_told_too(project):
    project.write("app.py", "from shop.cart import Cart\n")
    project.write("settings.json", '{"tax": 1}\n')
    project.commit()
    command = bash("mv shop/cart.py shop/basket.py && echo '}' >> settings.json")
    card, _, _ = project.start_holding("Move the cart", command, mode="yolo")
    assert "breaks the import at app.py:1" in wait_for_note(project, card, "deleted shop/cart.py")
    assert "at line 2" in wait_for_note(project, card, "settings.json with a syntax error")
