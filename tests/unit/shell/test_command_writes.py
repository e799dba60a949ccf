"""Whose write a change is that turns up while commands run."""

import asyncio
import os

import pytest

from tests.support.project import CART
from weft_ls.system.git import WorkTree

EVERY_WAY = pytest.mark.parametrize("scene", ["git", "no git", "unwatchable"], indirect=True)


@EVERY_WAY
async def test_only_what_changed_during_the_command_is_the_cards(scene):
    card = scene.agent("card")
    scene.shell("echo 'EARLY = 1' >> other.py")
    await card.script("true")
    scene.shell(f"echo 'BETWEEN = 1' >> {CART}; mkdir new; echo 'THEIRS = 1' > new/é\\ x.py")
    await card.script(f"for f in other.py {CART} new/*; do echo 'MINE = 1' >> \"$f\"; done")
    mine = {(name, "MINE") for name in ("other.py", CART, "new/é x.py")}
    assert await scene.resting(card) == await scene.live(card) == mine


@EVERY_WAY
async def test_new_moved_and_removed_files_are_found_and_litter_is_not(scene):
    card = scene.agent("card")
    await card.script("mkdir -p a/b __pycache__; echo x > __pycache__/x.pyc; echo x > server.log")
    await card.script("echo 'DEEP = 1' > a/b/deep.py; rm other.py")
    assert await scene.resting(card) == {("a/b/deep.py", "DEEP"), ("other.py", "ONE"), ("other.py", "TWO")}
    await card.script("mv shop store")
    await card.script("echo 'LATE = 1' > store/late.py")
    assert {(CART, "receipt"), ("store/cart.py", "receipt"), ("store/late.py", "LATE")} < await scene.resting(
        card
    )


async def test_ignored_files_and_names_that_are_not_text_are_left_out(scene):
    card = scene.agent("card")
    (scene.folder / os.fsdecode(b"caf\xe9")).mkdir()
    await card.script(
        "mkdir build; echo x > build/out; echo x > \"$(printf 'caf\\351.py')\"; echo A = 1 > a.py"
    )
    assert (
        await card.run("echo y > build/out; rm -r build; for f in caf*.py b.txt; do echo y > $f; done")
        is None
    )
    assert {path for path, _ in await scene.live(card)} == {"a.py", "b.txt"}
    cleaning = asyncio.create_task(card.run("git clean -f"))
    await scene.answer(card, "others-first")
    assert "caf?.py" in await cleaning


async def test_a_folder_that_held_only_ignored_files_is_watched(scene):
    scene.shell("echo '*.o' >> .gitignore; mkdir made; touch made/a.o")
    card = scene.agent("card")
    await card.script("echo 'A = 1' > made/a.py")
    assert await scene.resting(card) == {("made/a.py", "A")}


async def test_a_write_in_a_submodule_is_found(scene):
    scene.shell("git clone -q . ../library; git -c protocol.file.allow=always submodule -q add ../library")
    scene.shell("git commit -qm Library")
    card = scene.agent("card")
    await card.script("echo 'INNER = 1' >> library/other.py")
    assert await scene.resting(card) == {("library/other.py", "INNER")}


async def test_two_candidates_mean_unknown_unless_one_aims_at_the_file(scene):
    tester, writer = scene.agent("tester"), scene.agent("writer")
    await tester.begin("pytest")
    await writer.script("echo 'WHOSE = 1' >> other.py")
    await writer.run("echo 'AIMED = 1' >> other.py")
    assert await scene.resting(writer) == {("other.py", "AIMED")}
    assert await scene.resting(tester) == set()


async def test_a_read_only_command_is_no_candidate(scene):
    reader, writer = scene.agent("reader"), scene.agent("writer")
    await reader.begin("tail -f other.py")
    await writer.script("echo 'NEW = 1' >> other.py")
    assert await scene.resting(writer) == {("other.py", "NEW")}


async def test_what_the_persons_git_does_during_a_command_is_nobodys_write(scene):
    scene.shell(
        "git switch -qc topic; echo 'TOPIC = 1' >> other.py; git commit -qam Topic; git switch -q main"
    )
    holder, tester = scene.agent("holder"), scene.agent("tester")
    await holder.edit("return subtotal", "return subtotal + 1")
    call = await tester.begin("pytest")
    scene.shell("git stash -q; git merge -q topic; git stash pop -q")
    await tester.gate.finish(call, True)
    assert await scene.resting(tester) == await scene.live(tester) == set()
    assert await scene.resting(holder) == {(CART, "Cart.total")}
    assert not scene.workspace.prompts.all()


async def test_a_write_after_the_commands_own_commit_is_still_the_cards(scene):
    card = scene.agent("card")
    await card.script("echo 'A = 1' > a.py; git add a.py; git commit -qm A; echo 'B = 1' >> other.py")
    assert await scene.resting(card) == {("other.py", "B")}


async def test_a_command_of_unknown_author_on_a_live_claim_is_offered_back(scene):
    holder, one, other = (scene.agent(title) for title in ("holder", "one", "other"))
    await holder.edit("return subtotal", "return subtotal + 1")
    await one.begin("pytest")
    await other.script(f"rm {CART}")
    assert "A command of #2 one or #3 other changed Cart.total" in holder.heard()
    found = await scene.prompt(holder)
    await scene.gatehouse.offers.answer(found, found.offer, found.prompt.choices[0])
    assert "return subtotal + 1" in scene.read()


async def test_git_is_asked_about_the_whole_tree_once_and_never_takes_the_index_lock(scene, monkeypatch):
    card, asked, status = scene.agent("card"), [], WorkTree.status

    async def counted(self, pathspecs=(), **options):
        asked.append(list(pathspecs))
        return await status(self, pathspecs, **options)

    monkeypatch.setattr(WorkTree, "status", counted)
    scene.shell(f"touch -d 2001-01-01 other.py {CART}")
    index = (scene.folder / ".git/index").stat()
    await card.run("ls; git --version")
    assert asked == []
    await card.script("true")
    await card.script("echo 'A = 1' >> other.py")
    assert [pathspecs for pathspecs in asked if not pathspecs] == [[]]
    assert await scene.resting(card) == {("other.py", "A")}
    after = (scene.folder / ".git/index").stat()
    assert (after.st_ino, after.st_mtime_ns) == (index.st_ino, index.st_mtime_ns)


async def test_past_the_limit_the_card_is_told(scene, monkeypatch):
    monkeypatch.setattr("weft_ls.gate.shell_watch.MOST_NEW_FILES", 2)
    card = scene.agent("card")
    call = await card.begin("make")
    scene.shell("touch a b c")
    await card.gate.finish(call, True)
    assert "The ledger takes 2 of them" in card.heard()
