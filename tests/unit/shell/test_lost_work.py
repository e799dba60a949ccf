"""Commands that take away, move or put aside work which is not their card's."""

import asyncio

import pytest

from tests.support.project import CART, CART_TEXT, PATIENCE
from weft_ls.agents.claude.writes import write_intent
from weft_ls.gate.offers import RESTORE

COUNTED = "len(self.items)", "len(self.items) or 0"
TAXED = "sum(self.items)", "sum(self.items) * 1.2"


async def finished(scene, title, *change):
    agent = scene.agent(title)
    await agent.edit(*change)
    await agent.end_turn()
    return agent


async def restore(scene, agent):
    found = await scene.prompt(agent)
    await scene.gatehouse.offers.answer(found, found.offer, RESTORE)
    return found.prompt.text


@pytest.mark.parametrize(
    "command",
    [
        f"git show HEAD:{CART} > {CART}",
        "git diff | git apply -R",
        f"sed -i 's/ or 0//; s/ \\* 1.2//; s/Total:/Sum:/' {CART}",
    ],
)
async def test_resting_work_that_a_command_discards_is_offered_back_to_its_authors(scene, command):
    first, second = await finished(scene, "first", *COUNTED), await finished(scene, "second", *TAXED)
    before, wiper = scene.read(), scene.agent("wiper")
    await wiper.gate.read(str(scene.folder / CART))
    assert await wiper.run(command) is None
    for heard in (wiper.heard(), second.heard(), await restore(scene, first)):
        assert "discarded uncommitted work by #1 first and #2 second in shop/cart.py" in heard
        assert "builds on" not in heard
    assert scene.read() == (before.replace("Total:", "Sum:") if "Sum" in command else before)
    assert await scene.resting(first) == {(CART, "Cart.count")}
    assert await scene.resting(second) == {(CART, "Cart.total")}


async def test_a_redirect_that_is_seen_half_way_is_one_write(scene):
    first = await finished(scene, "first", *COUNTED)
    before, wiper = scene.read(), scene.agent("wiper")
    await wiper.gate.read(str(scene.folder / CART))
    call = await wiper.begin(f"git show HEAD:{CART} > {CART}")
    for text in ("", CART_TEXT):
        (scene.folder / CART).write_text(text)
        await scene.workspace.follower.catch_up()
    await wiper.gate.finish(call, True)
    assert "builds on" not in first.heard()
    await restore(scene, first)
    assert (scene.read(), await scene.resting(first)) == (before, {(CART, "Cart.count")})

    await wiper.gate.read(str(scene.folder / CART))
    assert await wiper.run(f": > {CART}") is None
    assert "Cart.count in shop/cart.py builds on" in first.heard()


async def test_building_on_resting_work_or_removing_one_s_own_discards_nothing(scene):
    await finished(scene, "first", *COUNTED)
    agent = scene.agent("second")
    await agent.edit(*TAXED)
    await agent.run(f"sed -i 's/ or 0/ or 1/; s/ \\* 1.2//' {CART}; echo 1 > own.txt")
    await agent.run("rm own.txt")
    assert "discarded" not in agent.heard()
    assert scene.workspace.prompts.all() == []


async def test_removing_many_untracked_files_makes_few_offers(scene):
    scene.shell("mkdir notes; for n in 1 2 3 4 5 6 7 8; do echo $n > notes/$n.txt; done")
    agent = scene.agent("tidy")
    await agent.run("rm -r notes")
    assert len(scene.workspace.prompts.all()) == 5
    assert agent.heard().count("`weft undo 1` brings it all back") == 1
    await restore(scene, agent)
    assert scene.read("notes/1.txt") == "1\n"
    assert await scene.resting(agent) == set()


async def test_a_new_file_keeps_its_author_when_another_card_moves_it(scene):
    author = await finished(scene, "author", "", "NEW = 1\n", "shop/new.py")
    scene.shell("echo 'MINE = 1' > shop/mine.py")
    mover = scene.agent("mover")
    for name in ("new", "mine"):
        await mover.gate.read(str(scene.folder / f"shop/{name}.py"))
    assert await mover.run("mkdir lib && mv shop/new.py shop/mine.py lib") is None
    assert await scene.resting(author) == {("lib/new.py", "NEW")}
    assert await scene.resting(mover) == set()
    assert scene.workspace.prompts.all() == []


@pytest.mark.parametrize("command", ["git commit -qm One other.py", "sh trial.sh"])
async def test_work_that_a_command_puts_aside_and_back_is_not_its_write(scene, command):
    """As the pre-commit framework does with unstaged changes while its hooks run."""
    resting, live, runner = (
        await finished(scene, "resting", *COUNTED),
        scene.agent("live"),
        scene.agent("run"),
    )
    await live.edit(*TAXED)
    await runner.edit("ONE = 1", "ONE = 11", "other.py")
    call = await runner.begin(command)
    scene.shell(f"git diff {CART} > ../aside.patch && git checkout -- {CART}")
    # Any command's beginning and end enter what has changed so far.
    await runner.run("mkdir -p ../elsewhere && touch ../elsewhere/mark")
    await scene.workspace.follower.catch_up()
    assert scene.read() == CART_TEXT
    assert bool(scene.workspace.prompts.all()) == ("trial" in command)
    scene.shell("git apply ../aside.patch")
    await runner.gate.finish(call, True)

    assert await scene.live(runner) == {("other.py", "ONE")}
    assert await scene.live(live) == {(CART, "Cart.total")}
    assert await scene.resting(resting) == {(CART, "Cart.count")}
    async with asyncio.timeout(PATIENCE):
        while scene.workspace.prompts.all():
            await scene.workspace.events.next_ring()


async def test_git_s_own_files_and_impossible_names_are_not_claimed(scene):
    agent = scene.agent("odd")
    await agent.edit("", "exit 0\n", ".git/hooks/pre-push")
    await agent.gate.finish(await agent.begin(f"echo > {'a' * 300}"), False)
    name = "b" * 300
    verdict = await agent.gate.write(write_intent("1", "Write", str(scene.folder / name), {"content": ""}))
    assert f"cannot read {name}: File name too long" in verdict.refusal
    assert await scene.live(agent) == await scene.resting(agent) == set()
