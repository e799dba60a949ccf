"""Files and changes that are not plain edits of plain text."""

import subprocess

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


@pytest.mark.parametrize(
    ("command", "paths"),
    [
        ("ln -s nowhere new", ["new"]),
        ("ln -s ../.. new", ["new"]),
        ("ln -sf run.sh link", ["link"]),
        ("rm link", ["link"]),
        ("rm link; printf other.py > link", ["link"]),
        ("ln -sf other.py run.sh", ["run.sh"]),
        ("mv lib src; ln -s src lib", ["lib", "lib/a.py", "src/a.py"]),
    ],
)
async def test_links_are_undone_and_committed_as_links_and_never_written_through(bench, command, paths):
    (bench.folder / "link").symlink_to("other.py")
    (bench.folder / "run.sh").touch(0o755)
    bench.begin({"other.py": "other\n", "run.sh": "true\n", "lib/a.py": "a\n"})
    await bench.see(*paths)
    with bench.command_of(1):
        subprocess.run(command, shell=True, cwd=bench.folder, check=True)
        await bench.see(*paths)
    status, patch = bench.git("status", "--short"), await bench.patch(1)
    await bench.undo(1)
    assert bench.git("status", "--short") == ""
    bench.git("apply", "--cached", text=patch)
    patched = bench.git("write-tree")
    bench.git("reset")
    await bench.redo(1)
    assert bench.git("status", "--short") == status
    assert (await bench.commit(1)).commits[0].paths == paths
    assert (bench.git("status", "--short"), bench.git("rev-parse", "HEAD^{tree}")) == ("", patched)
    assert (bench.read("other.py"), await bench.shown(1)) == ("other\n", [])


async def test_a_file_is_not_brought_back_through_someone_else_s_link(bench):
    bench.begin({"lib/a.py": "a\n", "src/b.py": "b\n"})
    await bench.write(1, "lib/a.py", None)
    (bench.folder / "lib").rmdir()
    (bench.folder / "lib").symlink_to("src")
    with pytest.raises(Refused, match="behind a symbolic link"):
        await bench.undo(1)
    assert not (bench.folder / "src/a.py").exists()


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
