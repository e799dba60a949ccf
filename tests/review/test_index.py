"""What becomes of the person's staged work when a card is committed or undone."""

import pytest

from tests.review.test_commit import APP, TEXT, three_authors
from weft_ls.authorship import PERSON


@pytest.mark.parametrize("later", ["    better()\n", ""], ids=["reworked", "taken out"])
async def test_a_card_s_earlier_lines_that_were_staged_do_not_revert_its_commit(bench, later):
    await three_authors(bench)
    await bench.edit(1, APP, "def one():\n", "def one():\n    first_try()\n")
    bench.git("add", "--all")
    await bench.edit(1, APP, "    first_try()\n", later, turn=2)
    await bench.commit(1)
    assert bench.git("diff") == ""
    assert "'mine'" not in bench.at_head(APP)


async def test_a_staged_file_that_the_card_then_deleted_does_not_come_back(bench):
    bench.begin({APP: TEXT})
    await bench.edit(1, APP, "return 1", "return 'one'")
    bench.git("add", "--all")
    await bench.write(1, APP, None, turn=2)
    await bench.commit(1)
    assert bench.git("status", "--short") == ""


@pytest.mark.parametrize("command", [("mv", APP, "new.py"), ("add", "--intent-to-add", "new.py")])
async def test_a_file_that_git_was_told_of_before_its_last_edit(bench, command):
    bench.begin({APP: TEXT})
    await bench.see(APP, "new.py")
    if command[0] == "add":
        await bench.write(1, "new.py", "")
    bench.git(*command)
    with bench.command_of(1):
        (bench.folder / "new.py").write_text(TEXT.replace("return 1", "return 'one'"))
        await bench.see(APP, "new.py")
    await bench.commit(1)
    bench.git("diff-index", "--exit-code", "HEAD")


async def test_staged_lines_that_overlap_the_commit_stay_and_are_named(bench):
    bench.begin({APP: TEXT})
    await bench.edit(1, APP, "return 1", "return 'one'")
    await bench.edit(PERSON, APP, "'one'", "'mine'")
    bench.git("add", APP)
    assert not any("staged" in note for note in (await bench.commit(1)).notes)
    assert bench.git("diff") == ""

    bench.git("reset", "--hard")
    (bench.folder / APP).write_text(TEXT.replace("return 1", "return 'one'").replace("2", "'staged'"))
    bench.git("add", APP)
    bench.git("restore", "--source=HEAD", APP)
    await bench.edit(2, APP, "return 2", "return 'two'")
    assert "staged" in (await bench.commit(2)).notes[0]
    assert "'staged'" in bench.git("show", f":{APP}")


async def test_an_undo_says_when_its_lines_are_still_staged(bench):
    await three_authors(bench)
    bench.git("add", "--all")
    assert f"staged in git: {APP}" in (await bench.undo(1)).notes[0]
    bench.git("reset")
    assert (await bench.undo(2)).notes == []
