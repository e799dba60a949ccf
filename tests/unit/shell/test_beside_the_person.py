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


async def test_a_buffer_that_is_still_stale_after_a_merge_is_offered_it_again(scene, person):
    agent = scene.agent("Tax")
    person.shows(CART_TEXT)
    await agent.edit(*TAXED)
    for text in (TYPED, TYPED + "# more\n"):
        person.saves(text)
        await merge_back(scene, agent)
        assert scene.read() == text.replace(*TAXED)
        assert await scene.live(agent) == await scene.resting(agent) == {(CART, "Cart.total")}


async def test_a_stale_save_over_a_popped_stash_is_offered_the_card_s_lines(scene, person):
    agent = scene.agent("Tax")
    await agent.edit(*TAXED)
    scene.shell("git stash")
    assert await scene.resting(agent) == set()
    person.shows(CART_TEXT)
    scene.shell("git stash pop")
    await scene.resting(agent)
    person.saves(TYPED)
    await merge_back(scene, agent)
    assert scene.read() == TYPED.replace(*TAXED)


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
