"""Where the person's buffers, saves and git meet agents' edits and commands."""

import asyncio

import pytest

from tests.support.project import CART, CART_TEXT, PATIENCE
from weft_ls.agents.claude.writes import write_intent
from weft_ls.claims import Area, Reservation
from weft_ls.gate.offers import MERGE_BACK
from weft_ls.system.background import Background

TAXED = ("return subtotal", "return subtotal * (1 + TAX_RATE)")
TYPED = CART_TEXT.replace("TAX_RATE = 0.2", "TAX_RATE = 0.25  # mine")


class Person:
    def __init__(self, scene):
        self.path = scene.folder / CART
        self.file = scene.workspace.trees.locate(self.path)
        self.editor = scene.workspace.buffers.editor()

    def shows(self, text):
        self.editor.holds("cart", self.path, text)

    def saves(self, text):
        self.shows(text)
        self.path.write_text(text)
        self.editor.saved("cart")


@pytest.fixture
async def person(scene):
    background = Background()
    background.start(scene.gatehouse.typing.run())
    yield Person(scene)
    await background.cancel()


async def merge_back(scene, agent):
    found = await scene.prompt(agent)
    await scene.gatehouse.offers.answer(found, found.offer, MERGE_BACK)


async def until(scene, condition):
    async with asyncio.timeout(PATIENCE):
        while not condition():
            await scene.workspace.events.next_ring()


async def test_a_buffer_that_is_still_stale_after_a_merge_is_merged_again(scene, person):
    agent = scene.agent("Tax")
    person.shows(CART_TEXT)
    await agent.edit(*TAXED)
    for text in (TYPED, TYPED + "# more\n"):
        person.saves(text)
        # The watcher may be quicker than the merge.
        await scene.workspace.follower.catch_up()
        await until(scene, lambda text=text: scene.read() == text.replace(*TAXED))
        assert await scene.live(agent) == await scene.resting(agent) == {(CART, "Cart.total")}
        assert "left the work tree" not in agent.heard()
    assert scene.workspace.prompts.all() == []


async def test_a_stale_save_over_a_popped_stash_keeps_the_card_s_lines(scene, person):
    agent = scene.agent("Tax")
    await agent.edit(*TAXED)
    scene.shell("git stash")
    assert await scene.resting(agent) == set()
    person.shows(CART_TEXT)
    scene.shell("git stash pop")
    await scene.resting(agent)
    person.saves(TYPED)
    await until(scene, lambda: scene.read() == TYPED.replace(*TAXED))
    assert await scene.resting(agent) == {(CART, "Cart.total")}


async def test_a_buffer_that_opens_dirty_is_stale_only_if_it_comes_from_an_older_version(scene, person):
    agent = scene.agent("Tax")
    await agent.edit(*TAXED)
    person.saves(CART_TEXT.replace(TAXED[0], TAXED[1] + " + fee"))
    await until(scene, lambda: "The person saved" in agent.heard())
    assert scene.workspace.prompts.all() == []

    person.editor.leave()
    stale = scene.read().replace("TAX_RATE = 0.2", "TAX_RATE = 0.25")
    await agent.edit("len(self.items)", "len(self.items) or None")
    person.saves(stale)
    await merge_back(scene, agent)
    assert scene.read() == stale.replace("len(self.items)", "len(self.items) or None")


async def test_a_stale_save_of_a_secret_file_has_the_agent_redo_its_lines(scene, person):
    agent, path = scene.agent("Port"), scene.folder / ".env"
    path.write_text("A=1\n")
    person.editor.holds("env", path, "A=1\n")
    await agent.edit("A=1\n", "A=1\nPORT=80\n", ".env")
    person.editor.holds("env", path, "A=2\n")
    path.write_text("A=2\n")
    person.editor.saved("env")
    await until(scene, lambda: "redo them" in agent.heard())


async def test_saving_for_an_editor_keeps_the_file_s_line_endings(scene, person):
    person.path.write_bytes(CART_TEXT.replace("\n", "\r\n").encode())
    person.shows(TYPED)
    await scene.gatehouse.typing.save(person.file)
    assert person.path.read_bytes() == TYPED.replace("\n", "\r\n").encode()


async def test_typing_inside_an_explicit_claim_is_noticed(scene, person):
    area = Area(*person.file, symbols=frozenset({"TAX_RATE"}))
    scene.gatehouse.arbiter.reserve([Reservation(scene.agent("Tax").key, area)])
    person.shows(CART_TEXT)
    person.shows(TYPED)
    await until(scene, lambda: scene.gatehouse.typing.typed == {person.file: {"TAX_RATE"}})


@pytest.mark.parametrize("known", [False, True], ids=["new to the ledger", "last seen before a commit"])
@pytest.mark.parametrize("committed", [False, True], ids=["typed", "pulled"])
async def test_lines_from_an_unseen_editor_are_not_taken_back_but_git_s_may_be(scene, known, committed):
    if known:
        await scene.agent("Earlier").edit(*TAXED)
        scene.shell("git commit -qam Tax")
    agent, before = scene.agent("Tidy", key="outside:one", waits=False), scene.read()
    scene.shell(f"sed -i 's/= 0.2/= 0.25  # mine/' {CART}" + " && git commit -qam Rate" * committed)
    verdict = await agent.gate.write(
        write_intent("call", "Write", str(scene.folder / CART), {"content": before + "# tidy\n"})
    )
    await agent.end_turn()
    assert ("must stay" in (verdict.refusal or "")) != committed


async def test_resuming_on_another_branch_tells_the_cards(scene):
    agent, desk = scene.agent("Tax"), scene.gatehouse.desk
    await desk.branches.begin_turn(agent.actor)
    scene.workspace.holds.set_paused(True)
    scene.shell("git switch -qc other")
    await desk.resume()
    assert "switched from main to other" in agent.heard()


@pytest.mark.parametrize(
    "command", ["git reset --hard HEAD~1", "git reset HEAD~1", "git commit --amend -m x", "git add -A"]
)
async def test_a_pause_keeps_agents_from_git_s_history_and_index(scene, command):
    scene.workspace.holds.set_paused(True)
    agent = scene.agent("Git", waits=False)
    assert "paused" in await agent.begin(command)
    assert await agent.run("git status && git log") is None


async def test_a_stash_and_its_pop_under_a_running_card_take_its_live_claim_and_bring_it_back(scene):
    agent = scene.agent("Tax")
    await agent.edit(*TAXED)
    scene.shell("git stash")
    assert await scene.live(agent) == set()
    assert "Cart.total in shop/cart.py has left the work tree" in agent.heard()
    scene.shell("git stash pop")
    assert await scene.live(agent) == {(CART, "Cart.total")}
    assert "in the work tree again" in agent.heard()

    scene.shell("git commit -qam Tax")
    assert (await scene.live(agent), agent.heard()) == (set(), "")
    await agent.end_turn()
    scene.shell("git reset -q HEAD~1")
    assert (await scene.live(agent), await scene.resting(agent)) == (set(), {(CART, "Cart.total")})


async def test_the_person_s_revert_during_a_test_run_is_not_that_card_s(scene):
    holder, tester = scene.agent("holder"), scene.agent("tester")
    await holder.edit(*TAXED)
    call = await tester.begin("uv run pytest -q | tail")
    scene.shell(f"git checkout -- {CART}; echo 'SNAPSHOT = 1' >> other.py")
    await tester.gate.finish(call, True)
    assert await scene.live(tester) == {("other.py", "SNAPSHOT")}
    assert (tester.heard(), scene.workspace.prompts.all()) == ("", [])


async def test_a_command_that_takes_back_the_person_s_save_is_offered_for_restoring(scene, person):
    agent = scene.agent("Tidy")
    await agent.script("true")
    person.shows(CART_TEXT)
    person.saves(TYPED)
    await agent.run(f"sed -i 's/0.25 /0.25 * 1 /' {CART}")
    assert scene.workspace.prompts.all() == []

    person.shows(scene.read())
    person.saves(saved := scene.read().replace("sum(self.items)", "sum(self.items) + fee"))
    await agent.run(f"sed -i 's/ + fee//; s/Total:/Sum:/' {CART}")
    assert "where the person was working" in agent.heard()
    await merge_back(scene, agent)
    assert scene.read() == saved.replace("Total:", "Sum:")
    assert (CART, "Cart.total") not in await scene.resting(agent)


async def test_an_edit_that_comes_after_a_long_prompt_is_not_put_down_to_a_running_command(scene):
    asking, tester = scene.agent("asking", waits=False, lease_seconds=0), scene.agent("tester")
    change = {"old_string": TAXED[0], "new_string": TAXED[1]}
    await asking.gate.write(write_intent("call", "Edit", str(scene.folder / CART), change))
    await tester.edit("len(self.items)", "len(self.items) or None")
    call = await tester.begin("pytest")
    (scene.folder / CART).write_text(scene.read().replace(*TAXED))
    await tester.gate.finish(call, True)
    await asking.gate.finish("call", True)
    assert await scene.resting(asking) == {(CART, "Cart.total")}
    assert (tester.heard(), scene.workspace.prompts.all()) == ("", [])


async def test_an_offer_ends_when_the_agent_has_redone_its_lines(scene, person):
    agent = scene.agent("Tax")
    person.shows(CART_TEXT)
    await agent.edit(*TAXED)
    person.editor.leave()
    # A buffer that opens dirty is asked about, since its base is a guess.
    person.editor = scene.workspace.buffers.editor()
    person.saves(TYPED)
    await scene.prompt(agent)
    for change, offers in (("len(self.items)", "len(self.items) or 0"), 1), (TAXED, 0):
        await agent.edit(*change)
        await scene.live(agent)
        assert len(scene.workspace.prompts.all()) == offers


async def test_an_edit_after_a_commit_does_not_bring_back_a_command_s_claim_on_the_whole_file(scene):
    agent = scene.agent("Tax")
    await agent.run(f"sed -i s/Total/Sum/ {CART}")
    scene.shell("git commit -qam Sum")
    assert await scene.live(agent) == set()
    await agent.edit(*TAXED)
    assert await scene.live(agent) == {(CART, "Cart.total")}


@pytest.mark.parametrize(
    ("left", "credited"),
    [(("sum(self.items)", "round(sum(self.items) * 1.2)"), {(CART, "Cart.total")}), (("0.2", "0.3"), set())],
)
async def test_a_late_edit_that_a_hook_has_already_changed_is_still_its_agent_s(scene, left, credited):
    asking = scene.agent("asking", waits=False, lease_seconds=0)
    change = {"old_string": TAXED[0], "new_string": TAXED[1]}
    await asking.gate.write(write_intent("call", "Edit", str(scene.folder / CART), change))
    async with scene.workspace.locks.of(scene.folder / CART):
        (scene.folder / CART).write_text(CART_TEXT.replace(*left))
    await asking.gate.finish("call", True)
    assert await scene.resting(asking) == credited
