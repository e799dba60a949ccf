"""Resting claims come up to the ledger with nobody asking for them."""

import asyncio

from tests.support.project import PATIENCE


async def test_a_write_is_counted_although_the_follower_passed_while_it_was_being_entered(scene, monkeypatch):
    workspace, agent = scene.workspace, scene.agent("Card")
    settle = workspace.ledger.settle

    async def overtaken(file, *arguments, **options):
        """As when git is slow to say where HEAD is."""
        await workspace.follower.catch_up([file])
        return await settle(file, *arguments, **options)

    monkeypatch.setattr(workspace.ledger, "settle", overtaken)
    await agent.edit("ONE = 1", "ONE = 11", "other.py")
    assert workspace.resting.behind == {workspace.trees.locate(scene.folder / "other.py")}
    async with asyncio.timeout(PATIENCE):
        while workspace.resting.tally(agent.key) is None:
            await workspace.events.next_ring()
