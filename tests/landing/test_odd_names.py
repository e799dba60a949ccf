"""Files and branches whose names git prints in another way than they are spelled."""

import os
import sys

import pytest

from weft_ls.review.hooks import Troubled

LATIN = os.fsdecode(b"caf\xe9.py")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such a name.")


async def test_a_branch_with_the_name_of_a_tag_is_not_taken_for_another(dock):
    dock.begin({"m.py": "A = 1\n"})
    dock.git("tag", "v2")
    await dock.worktree(1, {"m.py": "A = 2\n"}, branch="v2")
    assert (await dock.trial(1)).state == "clean"
    await dock.land(1)
    assert dock.read("m.py") == "A = 2\n"


@pytest.mark.parametrize("name", ['say "hi".log', "back\\slash.log", "tab\t.log", "größe.log"])
async def test_a_name_that_git_quotes_is_known_to_be_ignored(dock, name):
    dock.begin({".gitignore": "*.log\n"})
    checkout = dock.workspace.trees.checkout_around(dock.folder)
    assert await checkout.ignored_among([name, f"{name}.py", "plain.log"]) == {name, "plain.log"}


@on_linux
async def test_a_name_that_is_not_utf8_lands(dock):
    dock.begin({"m.py": "A = 1\n"})
    await dock.worktree(1, {LATIN: "B = 1\n"})
    assert (await dock.trial(1)).state == "clean"
    landed = await dock.land(1)
    assert dock.read(LATIN) == "B = 1\n" and dock.git("status", "--porcelain") == ""
    assert landed.to_wire()["commits"][0]["paths"]


@on_linux
async def test_a_conflict_in_a_name_that_is_not_utf8_is_left_to_be_rebased_by_hand(dock):
    dock.begin({LATIN: "A = 1\n"})
    folder = await dock.worktree(1, {LATIN: "A = 2\n"})
    dock.save(dock.folder, "Change A", {LATIN: "A = 3\n"})
    trial = await dock.trial(1)
    assert trial.text == "Conflicts with main: A in caf?.py." and "caf?.py" in trial.model_dump_json()
    with pytest.raises(Troubled, match=r"A in caf\?\.py") as raised:
        await dock.land(1)
    assert "rebase" in raised.value.trouble.model_dump_json()
    assert (folder / LATIN).read_text() == "A = 2\n" and dock.read(LATIN) == "A = 3\n"
