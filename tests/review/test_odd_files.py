"""Files and changes that are not plain edits of plain text."""

import pytest

from tests.review.test_commit import APP, TEXT, three_authors
from weft_ls.authorship import PERSON
from weft_ls.protocol.errors import Refused
from weft_ls.review import pile
from weft_ls.review.hooks import Troubled


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
async def test_lines_added_after_a_last_line_without_an_ending_are_not_joined_to_it(bench, ending):
    bench.begin({"list.txt": f"a{ending}b"})
    await bench.write(1, "list.txt", ending.join(["a", "b", "one", ""]))
    await bench.write(2, "list.txt", ending.join(["a", "b", "one", "two", ""]))
    await bench.undo(1)
    assert bench.read("list.txt") == ending.join(["a", "b", "two", ""])
    await bench.redo(1)
    await bench.commit(2)
    assert bench.at_head("list.txt") == ending.join(["a", "b", "two", ""])
    assert await bench.changes(1) == ["+one"]


async def test_a_filter_is_applied_to_a_file_with_crlf(bench):
    for way in ("clean", "smudge"):
        bench.git("config", f"filter.hide.{way}", "tr a-zA-Z n-za-mN-ZA-M")
    (bench.folder / ".gitattributes").write_text("*.py filter=hide\n")
    await three_authors(bench, TEXT.replace("\n", "\r\n"))
    await bench.commit(1)
    assert "erghea 'bar'" in bench.at_head(APP)


async def test_converted_line_endings_are_the_change_of_whoever_converted_them(bench):
    bench.begin({APP: TEXT})
    await bench.write(1, APP, TEXT.replace("\n", "\r\n"))
    await bench.edit(2, APP, "return 2", "return 'two'")
    bench.git("apply", "--cached", "--check", text=await bench.patch(2))
    await bench.commit(2)
    assert bench.at_head(APP) == TEXT.replace("return 2", "return 'two'")
    await bench.undo(1)
    assert bench.git("status", "--short") == ""
    await bench.redo(1)
    await bench.commit(1)
    assert bench.git("status", "--short") == ""


async def test_a_file_that_git_has_since_been_told_to_ignore_is_not_committed(bench):
    bench.begin({APP: TEXT})
    await bench.write(1, "build/out.js", "built\n")
    await bench.write(1, ".gitignore", "build/\n")
    assert (await bench.commit(1)).commits[0].paths == [".gitignore"]
    await bench.write(1, ".gitignore", "dist/\n")
    assert (await bench.commit(1)).commits[0].paths == [".gitignore", "build/out.js"]


async def test_a_file_that_became_a_link_is_never_written_through_or_committed_as_text(bench):
    bench.begin({APP: TEXT, "other.py": "other\n"})
    await bench.see(APP)
    with bench.command_of(1):
        (bench.folder / APP).unlink()
        (bench.folder / APP).symlink_to("other.py")
        await bench.see(APP)
    with pytest.raises(Refused, match="symbolic link"):
        await bench.undo(1)
    committed = await bench.commit(1)
    assert (committed.commits, "symbolic link" in committed.notes[0]) == ([], True)
    assert bench.read("other.py") == "other\n"


async def test_a_link_that_became_a_file_is_committed_as_a_file(bench):
    (bench.folder / "link.py").symlink_to(APP)
    bench.begin({APP: TEXT})
    (bench.folder / "link.py").unlink()
    with bench.command_of(1):
        await bench.begin_as("link.py", None)
        (bench.folder / "link.py").write_text("real\n")
        await bench.see("link.py")
    with pytest.raises(Troubled, match="unknown"):
        await bench.commit(1)
    await bench.commit(1, with_tangled=True)
    assert bench.git("status", "--short") == ""


@pytest.mark.parametrize(("old", "new"), [("tool", "tool/main.py"), ("tool/main.py", "tool")])
async def test_a_file_and_a_folder_that_swapped_places(bench, old, new):
    bench.begin({old: "old\n"})
    await bench.write(1, old, None)
    if (bench.folder / "tool").is_dir():
        (bench.folder / "tool").rmdir()
    await bench.write(1, new, "new\n")
    await bench.undo(1)
    assert bench.git("status", "--short") == ""
    await bench.redo(1)
    await bench.commit(1)
    assert (bench.git("status", "--short"), bench.at_head(new)) == ("", "new\n")


@pytest.mark.parametrize("to", [APP, "moved.py"])
async def test_another_s_line_that_a_card_moved_is_not_committed_as_its_own(bench, to):
    text = TEXT + "\n\ndef four():\n    return 4\n"
    bench.begin({APP: text})
    await bench.edit(PERSON, APP, "def one():\n", "def one():\n    half_finished()\n")
    moved = "\n\ndef one():\n    half_finished()\n    return 1\n"
    await bench.edit(1, APP, moved, "")
    await bench.write(1, to, (bench.read(APP) if to == APP else "") + moved)
    with pytest.raises(Troubled, match="by the person"):
        await bench.commit(1)
    assert "by the person" in (await bench.commit(1, with_tangled=True)).notes[0]
    assert bench.git("status", "--short") == ""


async def test_hunks_that_look_alike_keep_their_own_ids(bench):
    bench.begin({APP: TEXT})
    await bench.write(1, APP, TEXT.replace("():\n", "():\n    log()\n"))
    [shown] = await bench.shown(1)
    for hunk in shown.hunks[:2]:
        await bench.reject(1, hunk.id)
    assert bench.read(APP) == TEXT.replace("three():\n", "three():\n    log()\n")


async def test_a_card_whose_every_line_was_written_over_still_has_changes(bench):
    bench.begin({APP: TEXT})
    await bench.edit(1, APP, "return 1", "return 'one'")
    await bench.edit(2, APP, "'one'", "'uno'")
    await bench.edit(2, APP, "return 2", "return 'dos'")
    counted = await pile.pile(bench.workspace, bench.folder)
    assert (counted.order, counted.total.added) == ([1, 2], 2)
    assert bench.workspace.resting.tally("card:1").added == 1
    await bench.commit(1)
    assert bench.workspace.resting.tally("card:1") is None


async def test_a_formatter_that_another_card_ran_leaves_each_line_with_its_author(bench):
    bench.begin({APP: TEXT.replace("return 3", "return 'old'")})
    await bench.edit(1, APP, "return 1", "return 'one'")
    with bench.command_of(2):
        (bench.folder / APP).write_text(bench.read(APP).replace("'", '"'))
        await bench.see(APP)
    assert await bench.changes(2) == ["-    return 'old'", '+    return "old"']
    await bench.undo(2)
    await bench.commit(1)
    assert bench.git("status", "--short") == ""
    assert bench.at_head(APP) == TEXT.replace("return 3", "return 'old'").replace("return 1", 'return "one"')


async def test_a_submodule_gets_its_own_commit_and_is_not_given_the_project_s_check(bench):
    bench.begin({APP: TEXT})
    bench.git("-c", "protocol.file.allow=always", "submodule", "add", "./", "inner")
    bench.begin({"Makefile": ""})
    await bench.edit(1, APP, "return 1", "return 'outer'")
    await bench.edit(1, f"inner/{APP}", "return 1", "return 'inner'")
    await bench.edit(PERSON, f"inner/{APP}", "return 3", "return 'mine'")
    assert len((await bench.commit(1, check="test -e Makefile")).commits) == 2
    assert bench.git("-C", "inner", "show", f"HEAD:{APP}") == TEXT.replace("return 1", "return 'inner'")
