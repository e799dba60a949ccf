"""When a command is held, refused or turned back, and when claims lapse."""

import asyncio
import re

import pytest

from tests.support.project import CART, CART_TEXT

TOTAL = {(CART, "Cart.total")}


@pytest.fixture
async def holder(scene):
    holder = scene.agent("holder")
    await holder.edit("return subtotal", "return subtotal + 1")
    return holder


@pytest.mark.parametrize("command", [f"echo x > {CART}", f"cp other.py {CART}", "rm -r shop"])
async def test_a_command_that_waited_does_not_wipe_what_was_written_meanwhile(scene, holder, command):
    card = scene.agent("card")
    running = asyncio.create_task(card.run(command))
    await scene.prompt(card)
    await holder.edit("subtotal + 1", "subtotal + 2")
    await holder.end_turn()
    assert "+        return subtotal + 2" in await running
    assert "subtotal + 2" in scene.read()
    assert await card.run(command) is None


async def test_one_that_wipes_the_work_it_waited_for_has_that_offered_back(scene, holder):
    card = scene.agent("card")
    with scene.workspace.cards.changing(card.card) as record:
        record.turn_began_at += 60
    running = asyncio.create_task(card.run(f"echo 'X = 1' > {CART}"))
    await scene.prompt(card)
    await holder.end_turn()
    assert await running is None
    assert "+        return subtotal + 1" in (await scene.prompt(holder)).prompt.diff


async def test_replacing_a_file_needs_a_read_of_what_others_wrote_during_the_turn(scene):
    unread, read, other = (scene.agent(title) for title in ("unread", "read", "other"))
    await other.edit("ONE = 1", "ONE = 11", "other.py")
    await other.end_turn()
    assert "#3 other changed other.py during your turn" in await unread.run("echo > other.py")
    assert await scene.live(unread) == set()
    await read.gate.read(str(scene.folder / "other.py"))
    assert await read.run("echo > other.py") is None


async def test_an_unwritten_target_and_one_behind_a_prompt_hold_nobody(scene):
    card = scene.agent("card")
    await card.run("sed -i s/absent/x/ other.py")
    assert await scene.live(card) == set()
    call = await card.begin("sed -i s/1/2/ other.py")
    assert await scene.live(card) == {("other.py", "*")}
    await card.gate.suspend(call)
    assert await scene.live(card) == set()
    scene.shell("echo 'THE_PERSONS = 1' >> other.py")
    assert (await card.gate.resume(call)).refusal is None
    scene.shell("sed -i 's/ONE = 1/ONE = 2/' other.py")
    await card.gate.finish(call, True)
    assert await scene.resting(card) == {("other.py", "ONE")}


async def test_an_edit_of_imports_lets_a_running_writer_finish(scene, monkeypatch):
    monkeypatch.setattr("weft_ls.gate.shell_watch._WRITING_SECONDS", 60)
    writer, editor = scene.agent("writer"), scene.agent("editor")
    call = await writer.begin("sed -i s/2/3/ other.py")
    read_by_sed = scene.read("other.py")
    editing = asyncio.create_task(editor.edit("ONE", "import os\nONE", "other.py"))
    await scene.agent("bystander").script("true")
    (scene.folder / "other.py").write_text(read_by_sed.replace("2", "3"))
    await writer.gate.finish(call, True)
    await editing
    assert scene.read("other.py") == "import os\nONE = 1\nTWO = 3\n"


async def test_an_agent_that_cannot_wait_is_refused(scene, holder):
    outsider = scene.agent("outsider", waits=False)
    assert "#1 holder is working on Cart.total" in await outsider.run(f"mv other.py a.py; rm {CART}")
    assert await scene.live(outsider) == set()
    scene.workspace.holds.set_paused(True)
    assert "paused" in await outsider.run("rm other.py")
    assert await outsider.run("python3 -m unittest -h > out.txt") is None


async def test_a_formatter_is_pointed_to_the_cards_own_files(scene, holder):
    card = scene.agent("card")
    await card.edit("ONE = 1", "ONE = 11", "other.py")
    refusal = await card.begin("uv run ruff format .")
    assert "work by #1 holder in shop/cart.py" in refusal
    assert refusal.endswith(f"uv run ruff format {scene.folder}/other.py")
    assert "Weft" not in await card.begin("gofmt -w .")
    assert "Weft" not in await holder.begin("black shop")


@pytest.mark.parametrize(
    "command",
    [
        "git stash",
        "git checkout .",
        "git checkout main shop",
        "git restore shop",
        "git commit -am x",
        "git reset --hard",
    ],
)
async def test_git_is_refused_over_others_work_and_passes_over_its_own(scene, holder, command):
    card = scene.agent("card")
    running = asyncio.create_task(card.run(command))
    assert "+        return subtotal + 1" in (await scene.answer(card, "others-first")).diff
    assert "work by #1 holder in shop/cart.py" in await running
    assert await holder.run(command) is None
    assert await scene.resting(holder) == set()
    assert await scene.live(holder) == (TOTAL if "stash" in command else set())


async def test_a_refusal_names_a_command_that_works(scene, holder):
    card = scene.agent("card")
    await card.edit("", "NEW = 1\n", "new file.py")
    running = asyncio.create_task(card.run("git stash -u"))
    await scene.answer(card, "others-first")
    assert await card.run((await running).partition("Name only your own files: ")[2]) is None
    assert scene.shell("git status --short") == f" M {CART}\n"


async def test_git_passes_where_it_reaches_nobody_else(scene, holder):
    card = scene.agent("card")
    await scene.gatehouse.desk.branches.begin_turn(card.actor)
    await card.edit("", "NEW = 1\n", "new.py")
    for command in (
        "git branch shop",
        "git checkout shop",
        "git add new.py && git commit -m New",
        "git clean -fd",
    ):
        assert await card.run(command) is None
    assert await scene.gatehouse.desk.obstacle(card.actor, []) is None
    assert await scene.live(card) == set()


async def test_a_cards_own_stash_comes_back_as_its_own(scene, holder):
    await scene.agent("tester").begin("pytest")
    for command in ("git stash", "git stash apply", "git stash drop", "git stash && git stash pop"):
        assert await holder.run(command) is None
    assert await scene.live(holder) == await scene.resting(holder) == TOTAL
    await holder.edit("sum(self.items)\n        return subtotal + 1", "0\n        return 2")
    assert not scene.workspace.prompts.all()


async def test_a_snapshot_keeps_staged_text_and_dropped_stashes(scene):
    scene.shell(
        "echo stashed > other.py; git stash -q; echo staged > other.py; git add .; echo later > other.py"
    )
    card = scene.agent("card")
    running = asyncio.create_task(card.run("git reset --hard; git stash clear"))
    await scene.answer(card, "this-first")
    assert await running is None
    files, stash = re.findall(r"weft/snapshots/\w+", card.heard())
    assert scene.shell(f"git show {files}:other.py {files}^2:other.py") == "later\nstaged\n"
    assert len(scene.shell("git log --no-walk --oneline --glob=refs/weft/snapshots").splitlines()) == 2
    scene.shell(f"git stash apply {stash}")
    assert scene.read("other.py") == "stashed\n"


async def test_work_that_comes_while_the_person_decides_is_asked_about_again(scene, holder):
    card, late = scene.agent("card"), scene.agent("late")
    running = asyncio.create_task(card.run("git reset --hard"))
    await scene.prompt(card)
    await late.edit("ONE = 1", "ONE = 11", "other.py")
    await scene.answer(card, "this-first")
    assert "#3 late" in (await scene.answer(card, "others-first")).text
    assert await running


async def test_a_commit_or_a_revert_drops_just_the_live_claims_that_it_takes_away(scene, holder):
    scene.shell("git add .")
    await holder.edit("len(self.items)", "len(self.items) + 1")
    await holder.edit("ONE = 1", "ONE = 11", "other.py")
    scene.shell("git commit -qm Part")
    assert await scene.live(holder) == {(CART, "Cart.count"), ("other.py", "ONE")}
    scene.shell("git checkout other.py")
    assert await scene.live(holder) == {(CART, "Cart.count")}


async def test_an_agent_that_edits_its_change_away_keeps_its_claim(scene, holder):
    await holder.edit("subtotal + 1", "subtotal")
    assert (scene.read(), await scene.live(holder)) == (CART_TEXT, TOTAL)
