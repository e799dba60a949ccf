"""The model waits for a write to be entered exactly where that may bring it a note."""

import pytest

from tests.support.project import CART, PATIENCE
from weft_ls.agents.claude.writes import write_intent
from weft_ls.system.background import Background


@pytest.fixture(autouse=True)
async def ripples(scene):
    scene.gatehouse.ripples.patience_seconds = PATIENCE
    background = Background()
    background.start(scene.gatehouse.ripples.run())
    yield
    await background.cancel()


async def play(scene, agent, old, new):
    """What the gate foretold, and what the agent then heard."""
    path = scene.folder / CART
    intent = write_intent("call", "Edit", str(path), {"old_string": old, "new_string": new})
    assert (await agent.gate.write(intent)).refusal is None
    path.write_text(path.read_text().replace(old, new))
    is_uneventful = agent.gate.is_uneventful("call")
    await agent.gate.finish("call", True)
    await agent.gate.caught_up()
    return is_uneventful, agent.heard()


async def test_an_edit_inside_a_function_brings_nothing(scene):
    assert await play(scene, scene.agent("A"), "sum(self.items)", "sum(self.items) + 1") == (True, "")


@pytest.mark.parametrize(
    ("earlier", "edit", "note"),
    [
        (None, ("sum(self.items)", "sum(self.items"), "syntax error"),
        (("sum(self.items)", "sum(self.items) + 1"), (") + 1", ") + 2"), "builds on"),
        (("def count(self)", "def count(self, of)"), ("sum(self.items)", "self.count()"), "count"),
    ],
)
async def test_an_edit_that_brings_a_note_is_waited_for(scene, earlier, edit, note):
    if earlier:
        other = scene.agent("B")
        await other.edit(*earlier)
        await other.gate.caught_up()
        await other.end_turn()
    is_uneventful, heard = await play(scene, scene.agent("A"), *edit)
    assert not is_uneventful and note in heard
