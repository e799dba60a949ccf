"""Claims beyond Python, and at awkward paths, with the real agent binary."""

import json

from tests.support.project import PATIENCE
from weft_ls.demo.model import Use, edit, read

CART = """\
export class Cart {
  total() {
    return "total";
  }

  count = () => "count";
}
"""


def finish(project, *cards):
    result = project.call("wait", cards=list(cards), timeout=PATIENCE * 2)
    assert [card["state"] for card in result["cards"]] == ["finished"] * len(cards), result


def test_typescript_functions_clash_only_with_themselves_even_through_a_link(project):
    name = "mon café/le panier.ts"
    project.write(name, CART.replace("\n", "\r\n"))
    path, link = project.path(name), project.path("link.ts")
    link.symlink_to(name)
    project.commit()

    holder, _, pause = project.start_holding("holder", edit(path, '"total"', '"total" + 1'))
    beside, _ = project.start("beside", edit(path, '"count"', '"count" + 2'))
    finish(project, beside)
    held, _ = project.start("held", edit(link, "total() {", "total(tax) {"))
    prompt = project.wait_for_prompt(held)

    assert prompt["kind"] == "clash" and "Cart.total" in prompt["text"]
    assert project.claims() == {(holder, "Cart.total", True), (beside, "Cart.count", False)}
    expected = CART.replace('"total"', '"total" + 1').replace('"count"', '"count" + 2')
    assert project.read(name) == expected.replace("\n", "\r\n")
    pause.release()
    finish(project, holder, held)
    assert link.is_symlink()


def test_a_notebook_cell_and_a_function_in_a_submodule(project, tmp_path):
    cell = {"cell_type": "code", "metadata": {}, "execution_count": None, "outputs": [], "source": "1"}
    cells = [{**cell, "id": name} for name in ("load", "plot")]
    notebook = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}
    project.write("sales.ipynb", json.dumps(notebook, indent=1))
    library = tmp_path / "library"
    library.mkdir()
    (library / "cart.ts").write_text(CART)
    for command in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message", "Add the cart"]):
        project.git("-C", str(library), *command)
    project.git("-c", "protocol.file.allow=always", "submodule", "add", str(library), "library")
    project.commit()

    path = project.path("sales.ipynb")
    card, _, pause = project.start_holding(
        "analyst",
        read(path),
        Use("NotebookEdit", {"notebook_path": str(path), "cell_id": "plot", "new_source": "2"}),
        edit(project.path("library/cart.ts"), '"count"', "0"),
    )
    assert project.claims() == {(card, "cell plot", True), (card, "Cart.count", True)}
    pause.release()
    finish(project, card)
    assert project.claims() == {(card, "cell plot", False), (card, "Cart.count", False)}
