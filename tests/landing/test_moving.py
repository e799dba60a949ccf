"""A card's move out of the shared tree."""

import os
from pathlib import Path

import pytest

from tests.landing.test_landing import BASE, module
from weft_ls.protocol.errors import Refused


async def work_in_turns(dock):
    dock.begin({"m.py": BASE, "old/gone.txt": "gone\n", "run.sh": "true\n", "test.key": "old\n"})
    await dock.write(1, "m.py", module("os", a=1, b=0, c=0))
    await dock.write(2, "m.py", module("os", a=1, b=2, c=0))
    await dock.write(1, "m.py", module("os", a=1, b=2, c=1), turn=2)
    await dock.write(1, "old/gone.txt", None, turn=2)
    await dock.write(1, "né w/é.txt", "new\n", turn=2)
    await dock.write(1, "run.sh", "true\n", turn=2, mode=0o755)
    await dock.write(1, "test.key", "new\n", turn=2)
    with dock.workspace.cards.changing(1) as record:
        record.turn, record.state = 2, "finished"


async def test_every_kind_of_change_moves_turn_by_turn_and_lands(dock):
    await work_in_turns(dock)
    await dock.harbour.isolate(1, dock.environment)
    folder = Path(dock.workspace.cards.get(1).folder)
    assert dock.git("status", "--porcelain") == " M m.py\n M test.key\n"
    assert (folder / "m.py").read_text() == module("os", a=1, b=0, c=1)
    assert (folder / "test.key").read_text() == "new\n" and os.access(folder / "run.sh", os.X_OK)
    assert await dock.changes(1, turn=1) == ["-    return 0", "+    return 1"]
    assert (await dock.land(1)).notes == []
    assert dock.git("status", "--porcelain") == " M m.py\n" and not (dock.folder / "old").exists()
    assert (dock.read("né w/é.txt"), dock.at_head("test.key")) == ("new\n", "new\n")
    assert await dock.changes(2) == ["-    return 0", "+    return 2"]


async def test_changes_that_a_card_left_in_the_shared_tree_are_named_as_it_lands(dock):
    dock.begin({"m.py": BASE})
    await dock.write(1, "m.py", module("os", a=1, b=0, c=0))
    await dock.worktree(1, {"new.txt": ""})
    [note] = (await dock.land(1)).notes
    assert "changes to m.py are outside its worktree" in note


async def test_a_move_that_is_refused_half_way_leaves_all_as_it_was(dock):
    await work_in_turns(dock)
    before = dock.git("diff") + dock.git("status", "--porcelain"), await dock.changes(1)
    dock.workspace.reviews.committing = frozenset({"card:1"})
    with pytest.raises(Refused, match="being committed"):
        await dock.harbour.isolate(1, dock.environment)
    assert (dock.git("diff") + dock.git("status", "--porcelain"), await dock.changes(1)) == before
    assert dock.workspace.cards.get(1).folder == str(dock.folder) and "given up" in dock.notes(1)
    assert len(dock.git("worktree", "list").splitlines()) == len(dock.git("branch").splitlines()) == 1
