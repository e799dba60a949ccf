"""The ways to install the plugin, from a git clone, and what it does at start-up."""

import json
import re
import shutil

import pytest

from tests.neovim.neovim import PLUGIN, TOP

REPORT = """
vim.api.nvim_create_autocmd("VimEnter", { callback = function()
  local loaded = vim.tbl_filter(function(name)
    return name:match("^weft") or name == "vim.lsp"
  end, vim.tbl_keys(package.loaded))
  local keys = vim.tbl_filter(function(map)
    return (map.rhs or ""):find("Weft") and not vim.startswith(map.lhs, "<Plug>")
  end, vim.api.nvim_get_keymap(""))
  vim.cmd("help weft-settings")
  local help = vim.fn.expand("%:t")
  vim.cmd("Weft board")
  vim.wait(60000, function() return require("weft").counts() ~= nil end)
  io.write(vim.json.encode({ loaded = loaded, keys = keys, help = help, counts = require("weft").counts() }))
  vim.cmd("qa!")
end })
"""


@pytest.fixture
def source(project, tmp_path):
    """A repository with this one's layout, uncommitted work included."""
    folder = tmp_path / "weft"
    for part in ("plugin", "lua", "clients/neovim"):
        shutil.copytree(TOP / part, folder / part)
    for arguments in (["init", "--quiet"], ["add", "--all"], ["commit", "--quiet", "--message", "Weft"]):
        project.git("-C", folder, *arguments)
    return folder


def start_with(nvim, project, init):
    path = project.home / ".config" / "nvim" / "init.lua"
    path.parent.mkdir(parents=True)
    path.write_text(init + REPORT)
    ran = project.run(nvim, "--headless", "-n")
    assert ran.returncode == 0 and "Error" not in ran.stderr, ran.stderr
    return json.loads(ran.stdout)


def test_as_a_package_it_loads_no_module_and_maps_no_key_at_start_up(nvim, project, source):
    project.git("clone", source, project.home / ".local/share/nvim/site/pack/plugins/start/weft")
    project.start("Later", backlog=True)

    seen = start_with(nvim, project, "")

    assert (seen["loaded"], seen["keys"], seen["help"]) == ([], [], "weft.txt")
    assert seen["counts"]["backlog"] == 1


@pytest.mark.parametrize("nvim", ["nvim"], indirect=True)
def test_the_manuals_line_for_vim_pack(nvim, project, source):
    (line,) = re.findall(r"^vim\.pack\.add.*$", (TOP / "docs" / "neovim.md").read_text(), re.MULTILINE)
    line = line.replace("/path/to/weft", str(source)).removesuffix(")") + ", { confirm = false })"

    seen = start_with(nvim, project, f'{line}\nrequire("weft").setup({{ notify = false }})')

    assert seen["help"] == "weft.txt" and seen["counts"]["backlog"] == 0


@pytest.mark.parametrize("nvim", ["nvim"], indirect=True)
def test_the_help_has_every_subcommand_and_group_and_its_tags_are_up_to_date(nvim, project, source):
    doc = source / "clients" / "neovim" / "doc"
    listing = (
        "lua require('weft.highlights').define() io.write(vim.json.encode({"
        "vim.fn.getcompletion('Weft ', 'cmdline'), vim.fn.getcompletion('Weft', 'highlight') }))"
    )
    arguments = ["--cmd", f"set rtp^={PLUGIN}", f"+helptags {doc}", f"+{listing}", "+q"]
    subcommands, groups = json.loads(project.run(nvim, "--clean", "--headless", *arguments).stdout)

    help_text = (doc / "weft.txt").read_text()
    assert (doc / "tags").read_text() == (PLUGIN / "doc" / "tags").read_text(), "Run :helptags"
    assert "board" in subcommands and "WeftLens" in groups
    assert [name for name in subcommands if f":Weft {name}" not in help_text] == []
    assert [name for name in groups if name not in help_text] == []
