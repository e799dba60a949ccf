"""Export and import in a real Neovim."""

import pytest


@pytest.mark.parametrize("nvim", ["nvim", pytest.param("nvim-0.11", marks=pytest.mark.slow)], indirect=True)
def test_a_board_is_exported_and_imported_where_there_is_none(neovim, project):
    card = project.call("createCard", prompt="Add tax", backlog=True)["id"]
    file = project.home / "my 50% #1.weft"
    file.write_text("Not a board.")
    with neovim("+Weft board") as nvim:
        nvim.command("lua vim.notify = function(message) vim.g.said = message end")

        def says(command, answer):
            nvim.command(f"Weft {command}")
            nvim.until(lambda: answer in (nvim.lua("vim.g.said") or ""), answer)

        says("export", "export takes a file")
        says(f"export ~/{file.name}", "add --replace")
        says(f"export ~/{file.name} --replace", "after any flag")
        assert file.read_text() == "Not a board."
        says(f"export --replace ~/{file.name}", "Exported 1 card")
        says(f"import ~/{file.name}", "already has cards")

        project.call("delete", card=card)
        nvim.shows(":Weft import brings in")
        says("import shop/cart.py", "not a board that `:Weft export` wrote")
        says(f"import ~/{file.name}", "Imported 1 card")
        nvim.shows("No card runs until you start it")
        nvim.type("j")
        nvim.shows("Backlog 1", "#1 Add tax")
