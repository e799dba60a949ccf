"""Taking one card's lines out of a shared file."""

import pytest

from tests.review.test_commit import APP, TEXT, three_authors
from weft_ls.authorship import PERSON, Version
from weft_ls.claims import File
from weft_ls.protocol.errors import Refused
from weft_ls.review.files import changed_files, read_changed
from weft_ls.review.retelling import retell


async def test_undo_keeps_later_edits_and_can_itself_be_undone(bench):
    await three_authors(bench)
    await bench.edit(1, APP, "def one():\n", "def one():\n    later()\n", turn=2)
    assert await bench.changes(1, turn=2) == ["+    later()"]
    await bench.undo(1, turn=1)
    assert "later()\n    return 1" in bench.read(APP)
    await bench.undo(1)
    assert bench.read(APP) == TEXT.replace("return 2", "return 'two'").replace("return 3", "return 'mine'")
    await bench.edit(PERSON, APP, "'mine'", "'still mine'")
    await bench.redo(1)
    await bench.redo(1)
    assert await bench.changes(1, turn=1) == ["-    return 1", "+    return 'one'"]
    assert await bench.changes(1, turn=2) == ["+    later()"]
    assert await bench.changes(PERSON) == ["-    return 3", "+    return 'still mine'"]


@pytest.mark.parametrize("replacement", ["    return 'uno'\n", ""], ids=["replaced", "deleted"])
@pytest.mark.parametrize("author", [1, PERSON, "unknown"])
async def test_undo_brings_back_the_uncommitted_line_that_the_card_wrote_over(bench, author, replacement):
    bench.begin({APP: TEXT, "other.txt": "a\n"})
    theirs = TEXT.replace("    return 1", "    return 'one'\n    return 1")
    if author == "unknown":
        (bench.folder / APP).write_text(theirs)
    else:
        await bench.write(author, APP, theirs)
    await bench.see(APP)
    bench.git("commit", "--allow-empty", "--message", "Before")
    await bench.edit(2, APP, "    return 'one'\n", replacement)
    bench.git("commit", "--allow-empty", "--message", "Elsewhere")
    await bench.undo(2)
    assert bench.read(APP) == theirs
    assert await bench.changes(author) == ["+    return 'one'"]


async def test_a_name_comes_out_of_an_import_that_another_card_added_to(bench):
    bench.begin({APP: TEXT})
    await bench.edit(1, APP, "getcwd", "getcwd, sep")
    await bench.edit(2, APP, "getcwd, sep", "getcwd, sep, walk")
    await bench.undo(1)
    assert await bench.changes(2) == ["-from os import getcwd", "+from os import getcwd, walk"]
    assert await bench.changes(PERSON) == []


async def test_committed_work_is_not_undone(bench):
    await three_authors(bench)
    await bench.edit(1, APP, "from os import getcwd\n", "")
    await bench.commit(1)
    await bench.edit(1, APP, "return 'one'", "return 'uno'", turn=2)
    await bench.undo(1)
    assert "getcwd" not in bench.read(APP) and "return 'one'" in bench.read(APP)


async def test_no_file_is_deleted_that_the_card_did_not_create(bench):
    bench.begin({APP: TEXT})
    (bench.folder / "empty.py").touch()
    await bench.write(1, "empty.py", "x = 1\n")
    await bench.write(1, "new.py", "x = 1\n")
    await bench.write(1, "shared.py", "x = 1\n")
    await bench.write(PERSON, "shared.py", "x = 1\nmine = 2\n")
    await bench.undo(1)
    assert (bench.read("empty.py"), bench.read("shared.py")) == ("", "mine = 2\n")
    assert not (bench.folder / "new.py").exists()


async def test_an_ignored_file_is_undone_and_a_secret_one_is_left(bench):
    bench.begin({".gitignore": "local.ini\n.env\n", "local.ini": "a=1\n", ".env": "KEY=old\n"})
    await bench.write(1, "local.ini", "a=2\n")
    await bench.write(1, ".env", "KEY=new\n")
    assert b"KEY" not in await bench.patch(1)
    assert (await bench.commit(1)).commits == []
    assert ".env stays" in (await bench.undo(1)).notes[0]
    assert (bench.read("local.ini"), bench.read(".env")) == ("a=1\n", "KEY=new\n")


@pytest.mark.parametrize("obstacle", ["unsaved text", "is working on"])
async def test_undo_goes_through_the_gate_and_touches_nothing_if_one_file_is_barred(bench, obstacle):
    await three_authors(bench)
    await bench.write(1, "a_first.txt", "new\n")
    if obstacle == "unsaved text":
        bench.workspace.buffers.editor().holds("buffer", bench.folder / APP, "typing")
    else:
        bench.gatehouse.arbiter.wrote("card:3", File(str(bench.folder), APP), frozenset({"one"}))
    with pytest.raises(Refused, match=obstacle):
        await bench.undo(1)
    assert "'one'" in bench.read(APP) and bench.read("a_first.txt") == "new\n"


@pytest.mark.parametrize("replacement", ["    return 'one'\n", ""])
@pytest.mark.parametrize("is_committed", [True, False])
async def test_undoing_a_command_that_reverted_another_card_leaves_the_file_as_it_was(
    bench, replacement, is_committed
):
    bench.begin({APP: TEXT if is_committed else TEXT.replace("return 1", "return 0")})
    await bench.write(3, APP, TEXT)
    await bench.edit(1, APP, "    return 1\n", replacement)
    theirs, changes = bench.read(APP), await bench.changes(1)
    with bench.command_of(2):
        (bench.folder / APP).write_text(TEXT)
        await bench.see(APP)
    bench.git("commit", "--allow-empty", "--message", "Elsewhere")
    await bench.undo(2)
    assert (bench.read(APP), await bench.changes(1)) == (theirs, changes)


@pytest.mark.parametrize("by_command", [False, True])
async def test_the_first_write_after_a_commit_elsewhere_is_undone_like_any_other(bench, by_command):
    bench.begin({APP: TEXT})
    await bench.edit(PERSON, APP, "return 1", "return 'mine'")
    mine = bench.read(APP)
    bench.git("commit", "--allow-empty", "--message", "Elsewhere")
    if by_command:
        with bench.command_of(2):
            (bench.folder / APP).write_text(mine.replace("mine", "two"))
            await bench.see(APP)
    else:
        await bench.edit(2, APP, "mine", "two")
    await bench.undo(2)
    assert bench.read(APP) == mine


async def test_a_committed_card_s_line_that_another_had_deleted_comes_back_as_its_own(bench):
    bench.begin({APP: TEXT})
    await bench.edit(1, APP, "return 3", "return 'three'")
    await bench.edit(2, APP, "def one():\n", "def one():\n    kept()\n    deleted()\n")
    await bench.edit(3, APP, "    deleted()\n", "")
    [was] = await changed_files(bench.workspace, ["card:2"])
    await bench.commit(2)
    await retell(
        bench.workspace, was, await read_changed(bench.workspace, was.file), committed=was.by(["card:2"])
    )
    await bench.undo(3)
    assert await bench.changes(1) == ["-    return 3", "+    return 'three'"]
    assert await bench.changes(2) == ["+    deleted()"]


async def test_an_inferred_change_is_still_inferred_after_a_redo(bench):
    bench.begin({"notes.txt": "a\n"})
    file = File(str(bench.folder), "notes.txt")
    await bench.workspace.ledger.reconcile(file)
    await bench.workspace.ledger.write(file, Version(b"a\nb\n", "card:1", 1, inferred=True))
    await bench.undo(1)
    await bench.redo(1)
    [shown] = await bench.shown(1)
    assert [layer.inferred for hunk in shown.hunks for layer in hunk.layers] == [True]
