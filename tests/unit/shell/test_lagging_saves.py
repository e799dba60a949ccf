"""Editors that seldom reload, saving over a file that cards, undos and commits keep changing."""

import copy
import random
from collections import Counter

import pytest

from tests.unit.shell.stage import Stage
from weft_ls.authorship import PERSON
from weft_ls.review.undoing import undo
from weft_ls.workspace.journal import content_hash

MOVES = [
    *["card"] * 3,
    "bury",
    "command",
    "undo",
    "commit",
    "reload",
    *["save"] * 2,
    "save again",
    "catch up",
]
SLOTS = range(40)


class Day:
    """Each line has a slot of its own, so that no two changes conflict."""

    def __init__(self, scene, chance, name, has_two_editors):
        self.has_two_editors = has_two_editors
        self.scene, self.chance, self.stage = scene, chance, Stage(scene, name)
        self.stage.type("END = 1\n", "".join(f"slot {slot}.\n" for slot in SLOTS))
        self.stage.save()
        self.fixed = self.head = self.stage.text
        self.free = chance.sample(SLOTS, len(SLOTS))
        self.lines = {}
        """The author of each that should be in the file."""

    def add(self, author):
        slot = self.free.pop()
        self.lines[f"line {slot}."] = author
        return f"slot {slot}.\n", f"slot {slot}.\nline {slot}.\n"

    def change(self, author, seen):
        removable = [line for line in self.lines if line in seen]
        if author == PERSON:
            # Typing its way to a version that it could have loaded, a buffer seems to have loaded it.
            entries = self.scene.workspace.ledger.journal.entries(self.stage.file)
            past = {entry.hash for entry in entries} if self.has_two_editors else ()
            removable = [
                one for one in removable if content_hash(seen.replace(f"{one}\n", "").encode()) not in past
            ]
        if not removable or self.chance.random() < 0.7:
            return self.add(author)
        del self.lines[line := self.chance.choice(removable)]
        return f"{line}\n", ""

    def uncommitted(self):
        return {line: author for line, author in self.lines.items() if line not in self.head}

    async def move(self, move, stage):
        if move in ("card", "bury", "command"):
            await self.take_turn(move, stage, self.scene.agent(f"Card {self.chance.random()}"))
        elif move in ("save", "catch up"):
            stage.type(*self.change(PERSON, stage.text))
            stage.hear()
            if move == "catch up":
                await stage.catch_up()
            stage.save()
        elif move == "save again":
            stage.save()
        elif move == "reload":
            stage.reload()
        elif move == "commit":
            self.scene.shell("git add . && git commit -qm More --allow-empty")
            self.head = stage.on_disk()
        elif by_cards := [line for line, author in self.uncommitted().items() if author != PERSON]:
            await self.undo(self.lines.pop(by_cards[-1]))
        await stage.merged()
        await self.scene.workspace.follower.catch_up([stage.file])

    async def take_turn(self, move, stage, agent):
        if move == "command":
            slot, line = self.add(agent.key)[1].splitlines()
            assert await agent.run(f"sed -i '/^{slot}$/a {line}' {stage.path.name}") is None
        elif move == "card":
            await stage.edit(agent, *self.change(agent.key, stage.on_disk()))
        else:
            theirs = self.change(agent.key, stage.on_disk())
            await stage.bury(agent, self.change(PERSON, stage.text), theirs)
            await stage.finish(agent)
        await stage.merged()
        await agent.end_turn()

    async def undo(self, card):
        def choose(changed):
            return frozenset(layer for layer in changed.layers if layer.author == card)

        await undo(self.scene.gatehouse, [card], choose, inferred=True)


async def play(scene, seed):
    chance = random.Random(seed)
    day = Day(scene, chance, f"day_{seed}.txt", has_two_editors=seed % 3 == 0)
    stages, story = [day.stage], [f"seed {seed}"]
    await day.stage.merged()
    await day.move("commit", day.stage)
    if day.has_two_editors:
        stages.append(copy.copy(day.stage))
        stages[1].open(day.stage.text)
    for move in chance.choices(MOVES, k=14):
        stage = chance.choice(stages)
        story.append(f"{move} {stages.index(stage)}")
        await day.move(move, stage)
        wanted = Counter([*day.fixed.splitlines(), *day.lines])
        assert Counter(stage.on_disk().splitlines()) == wanted, ", ".join(story)
        assert scene.workspace.prompts.all() == [], ", ".join(story)
        assert await stage.owners(day.head) == day.uncommitted(), ", ".join(story)
    for stage in stages:
        stage.editor.leave()


@pytest.mark.parametrize(
    "seeds", [range(8), pytest.param(range(8, 150), marks=pytest.mark.slow)], ids=["few", "many"]
)
@pytest.mark.timeout(600)
async def test_no_line_is_lost_or_comes_back_and_each_keeps_its_author(scene, watching, monkeypatch, seeds):
    monkeypatch.setattr("weft_ls.gate.typing_watch._ANNOUNCEMENT_SECONDS", 0.01)
    for seed in seeds:
        await play(scene, seed)
