"""The names under which a write can run a command or loosen a guard are the same for every guard."""

import pytest

from weft_ls.agents.asking import is_ordinary
from weft_ls.guards.places import SETTINGS_NAMES, Reach, Zone, concern_of
from weft_ls.system.sandbox.policy import Places, policy_for


def guards_of(tree, path):
    """Whether it is kept by the gate, by the mode `edits` of Codex and ACP agents, and by a sandbox."""
    policy = policy_for(Places(tree, tree.with_name("temp")), network=False)
    return (
        concern_of(Reach(str(tree / path), "write"), [Zone(str(tree), "own")]) is not None,
        not is_ordinary(str(tree / path), str(tree)),
        policy.access(tree / path) != "write",
    )


@pytest.mark.parametrize("name", sorted(SETTINGS_NAMES | {".weft.toml", ".weft-disabled", ".mcp.json"}))
def test_every_guard_keeps_a_name_of_settings(tmp_path, name):
    for path in (name, f"{name}/inner"):
        assert guards_of(tmp_path.resolve(), path) == (True, True, True)


@pytest.mark.parametrize("path", ["shop/cart.py", "mcp.json", ".weft.toml.example"])
def test_no_guard_keeps_any_other(tmp_path, path):
    assert guards_of(tmp_path.resolve(), path) == (False, False, False)
