"""Landing in repositories that are set up in less usual ways."""

import shutil

import pytest

from tests.landing.test_landing import BASE, module
from weft_ls.protocol.review import ChangelogEntry
from weft_ls.review.hooks import Troubled


async def test_a_sparse_checkout_stays_sparse_and_a_hidden_change_stays_hidden(dock):
    dock.begin({"in/m.py": BASE, "out/a.txt": "0\n", "out/b.txt": "0\n"})
    folder = await dock.worktree(1, {"in/m.py": module("os", a=1, b=0, c=0), "out/a.txt": "1\n"})
    dock.git("sparse-checkout", "set", "in")
    await dock.worktree(2, {"in/new.txt": "new\n"})
    await dock.land(1)
    assert dock.at_head("out/a.txt") == (folder / "out/a.txt").read_text() == "1\n"
    await dock.land(2, check="test ! -e out && grep -q 'return 1' in/m.py")
    assert not (dock.folder / "out").exists() and dock.git("status", "--porcelain") == ""

    await dock.worktree(3, {"in/m.py": module("os", a=1, b=3, c=0)})
    dock.git("update-index", "--assume-unchanged", "in/m.py")
    dock.put(dock.folder, {"in/m.py": module("os", a=1, b=0, c=9)})
    await dock.land(3)
    assert dock.read("in/m.py") == module("os", a=1, b=3, c=9) and dock.git("status", "--porcelain") == ""


async def test_filters_apply_even_where_they_land_with_the_file(dock):
    for step in ("clean", "smudge"):
        dock.git("config", f"filter.turned.{step}", "tr a-z n-za-m")
    dock.begin({"m.py": BASE})
    await dock.worktree(1, {".gitattributes": "*.big filter=turned\n", "a.big": "one\n"})
    await dock.land(1)
    assert (dock.read("a.big"), dock.at_head("a.big")) == ("one\n", "bar\n")
    folder = await dock.worktree(2, {"a.big": "two\n"})
    dock.save(dock.folder, "Later", {"a.big": "three\n"})
    with pytest.raises(Troubled, match="No markers can show"):
        await dock.land(2)
    assert (folder / "a.big").read_text() == "two\n"


async def test_a_file_that_git_is_told_not_to_merge_is_not_merged(dock):
    dock.begin({".gitattributes": "lock.py -merge\n", "lock.py": BASE})
    await dock.worktree(1, {"lock.py": module("os", a=1, b=0, c=0)})
    dock.save(dock.folder, "Later", {"lock.py": module("os", a=0, b=0, c=1)})
    assert (await dock.trial(1)).text == "Conflicts with main: lock.py."


async def test_a_named_branch_with_a_merge_lands_by_sha_256(dock):
    shutil.rmtree(dock.folder / ".git")
    dock.git("init", "--quiet", "--initial-branch=main", "--object-format=sha256")
    dock.begin({"é m.py": BASE})
    dock.git("switch", "--quiet", "--create", "größe")
    dock.save(dock.folder, "Early", {"é m.py": module("os", a=1, b=0, c=0)})
    dock.git("switch", "--quiet", "main")
    dock.save(dock.folder, "Meanwhile", {"other.txt": ""})
    folder = await dock.worktree(1, branch="größe")
    dock.git("-C", folder, "merge", "--quiet", "--no-edit", "main")
    dock.put(folder, {"new.txt": "new\n"})
    dock.save(dock.folder, "Later", {"é m.py": module("os", a=0, b=2, c=0)})
    dock.put(dock.folder, {"é m.py": module("os", a=0, b=2, c=3)})
    await dock.land(1)
    assert dock.read("é m.py") == module("os", a=1, b=2, c=3) and dock.read("new.txt") == "new\n"
    assert dock.subjects() == dock.subjects("größe") == ["One", "Early", "Later", "Meanwhile", "Begin"]


async def test_markers_of_a_stash_do_not_land_and_those_shown_on_purpose_do(dock):
    shown = "<<<<<<< HEAD\n>>>>>>> topic\n\n\n\n"
    dock.begin({"help.txt": f"{shown}0\n", "a.txt": "0\n"})
    folder = await dock.worktree(1, {"a.txt": "stashed\n"})
    dock.git("-C", folder, "stash", "--quiet")
    dock.save(folder, "First", {"a.txt": "1\n", "help.txt": f"{shown}1\n"})
    dock.git("-C", folder, "-c", "alias.try=!git stash pop || true", "try")
    with pytest.raises(Troubled, match=r"conflict markers in a\.txt"):
        await dock.land(1)
    dock.put(folder, {"a.txt": "both\n"})
    dock.save(dock.folder, "Later", {"help.txt": f"{shown}2\n"})
    with pytest.raises(Troubled, match=r"both changed help\.txt"):
        await dock.land(1)
    dock.put(folder, {"help.txt": f"{shown}3\n"})
    await dock.land(1)
    assert (dock.read("help.txt"), dock.read("a.txt")) == (f"{shown}3\n", "both\n")


async def test_done_adds_the_changelog_pushes_and_says_what_it_kept(dock, tmp_path):
    dock.begin({".gitignore": "*.local\n", "CHANGELOG.md": "# Changelog\n"})
    dock.git("init", "--quiet", "--bare", tmp_path / "remote")
    dock.git("remote", "add", "origin", tmp_path / "remote")
    dock.settings("worktree_pool = 0\nchangelog = true\npush = true\n")
    for card in (1, 2):
        await dock.worktree(card, {f"{card}.key": "", "notes.local": "mine\n"})
        with dock.workspace.reviews.changing(card) as review:
            review.changelog = [ChangelogEntry(card=card, kind="added", text=f"Thing {card}")]
    for card in (1, 2):
        secret, kept = (await dock.closer.close(card, dock.environment)).notes
        assert f"may be a secret, which git does not ignore: {card}.key" in secret and "notes.local" in kept
    assert all(f"Thing {card}" in dock.read("CHANGELOG.md") for card in (1, 2))
    assert dock.git("-C", tmp_path / "remote", "rev-parse", "main") == dock.git("rev-parse", "HEAD")
    assert dock.git("status", "--porcelain") + dock.git("for-each-ref", "refs/weft", "refs/heads/weft") == ""
