"""Random interleaved edits, commits and undos, against a model in which every line says who wrote it."""

import itertools
import os
import random
import re
from collections import Counter

import pytest

from weft_ls.authorship import PERSON
from weft_ls.protocol.errors import Refused

CARDS = (1, 2, 3)
PATHS = ("one.py", "é two.txt")
SEEDS = range(int(os.environ.get("WEFT_FIRST_SEED", "0")), int(os.environ.get("WEFT_SEEDS", "10")))
STATEMENT = r"    by_\w+\(''\)\n|    by_\w+_twice\(''\)\n    again\(\)\n"
WHOLE = re.compile(rf"import os\n(\n\ndef by_\w+\(\):\n({STATEMENT})*    return None\n)*")


class Model:
    """Each statement is unique. Blank lines, `again()` and `return None` are not, as in real code."""

    def __init__(self, bench, seed):
        self.bench, self.chance, self.numbers = bench, random.Random(seed), itertools.count()
        self.ending = self.chance.choice(["\n", "\r\n"])
        self.last_ending = self.chance.choice([self.ending, ""])
        self.removed_by, self.turn_of, self.turn = {}, {}, 0

    def name(self, who, suffix=""):
        name = f"by_{who}_{next(self.numbers)}{suffix}"
        self.turn_of[name] = self.turn
        return name

    def statements(self, who, kinds=(False, True)):
        lines = []
        for twice in self.chance.choices(kinds, k=self.chance.choice([1, 1, 2, 3])):
            lines += [f"    {self.name(who, '_twice' * twice)}('')", *["    again()"] * twice]
        return lines

    def function(self, who):
        return ["", "", f"def {self.name(who)}():", *self.statements(who), "    return None"]

    def text(self, lines):
        return self.ending.join(lines) + self.last_ending

    async def edit(self, who):
        path = self.chance.choice(PATHS)
        lines = self.bench.read(path).splitlines()
        for _ in range(self.chance.choice([1, 1, 2])):
            self._change(who, lines)
        await self.bench.write(who, path, self.text(lines), self.turn)

    def _change(self, who, lines):
        statements = [at for at, line in enumerate(lines) if line.startswith("    by_")]
        ends = [at for at, line in enumerate(lines) if line == "    return None"]
        kind = self.chance.choice(["insert", "replace", "delete", "function"]) if statements else "insert"
        if kind == "function":
            at = self.chance.choice(ends) + 1
            lines[at:at] = self.function(who)
        elif kind == "insert":
            at = self.chance.choice(ends + statements)
            lines[at:at] = self.statements(who)
        else:
            at = end = self.chance.choice(statements)
            for _ in range(self.chance.choice([1, 1, 2])):
                end += (end in statements) + ("_twice" in lines[end])
            self.removed_by |= dict.fromkeys(names(lines[at:end]), who)
            # An `again()` that is written over with another is one that stays, for all that anyone can see.
            kinds = (False,) if "    again()" in lines[at:end] else (False, True)
            lines[at:end] = self.statements(who, kinds) if kind == "replace" else []

    def on_disk(self):
        return [self.bench.read(path) for path in PATHS]

    def at_head(self):
        return [self.bench.at_head(path) for path in PATHS]

    def staged(self):
        return [self.bench.git("show", f":{path}") for path in PATHS]

    async def commit(self, card):
        disk, head, staged = self.on_disk(), self.at_head(), self.staged()
        try:
            await self.bench.commit(card)
        except Refused:
            assert (self.on_disk(), self.at_head(), self.staged()) == (disk, head, staged)
            return
        was, now = names(head), names(self.at_head())
        assert self.on_disk() == disk
        assert {author(name) for name in now - was} <= {str(card)}
        assert {name for name in names(disk) if author(name) == str(card)} <= now
        assert not (was - now) & names(disk)
        if staged == head:
            assert self.staged() == self.at_head()
        assert names(staged) & names(disk) <= names(self.staged())

    async def undo(self, card):
        turn = self.chance.choice([None, self.chance.randint(1, self.turn)])
        disk, head = self.on_disk(), names(self.at_head())
        own = {name for name in names(disk) - head if author(name) == str(card)}
        gone = {name for name in own if turn in (None, self.turn_of[name])}
        if await self._take_out(card, self.bench.undo(card, turn=turn), gone) and turn is None:
            assert {name for name in head - names(disk) if self.removed_by.get(name) == card} <= names(
                self.on_disk()
            )

    async def reject(self, card):
        if hunks := [hunk for shown in await self.bench.shown(card) for hunk in shown.hunks]:
            hunk = self.chance.choice(hunks)
            gone = names(line for line in hunk.diff.splitlines() if line[0] == "+")
            gone -= names(line for line in hunk.diff.splitlines() if line[0] == "-")
            await self._take_out(card, self.bench.reject(card, hunk.id), gone & names(self.on_disk()))

    async def _take_out(self, card, undoing, gone):
        """Returns whether it is still out."""
        disk = self.on_disk()
        try:
            undone = await undoing
        except Refused:
            assert self.on_disk() == disk
            return False
        was, now = names(disk), names(self.on_disk())
        assert was - now == gone
        assert all(self.removed_by[name] == card for name in now - was)
        if undone.paths and self.chance.random() < 0.3:
            await self.bench.redo(card)
            assert self.on_disk() == disk
            return False
        return True

    async def use_git(self, _):
        """As the person, who does not always give the ledger time to see each step."""
        path = self.chance.choice(PATHS)
        commands = self.chance.choice(
            [
                [("add", path)],
                [("commit", "--allow-empty", "--message", "Mine", path)],
                [("stash",), ("commit", "--allow-empty", "--message", "Between"), ("stash", "pop")],
            ]
        )
        for command in commands if self.on_disk() != self.at_head() else []:
            self.bench.git(*command)
            if self.chance.random() < 0.7:
                await self.bench.workspace.follower.catch_up()

    async def check_credits(self):
        disk, head = self.on_disk(), self.at_head()
        for texts in (disk, head):
            assert set(Counter(re.findall(r"by_\w+", "".join(texts))).values()) == {1}
            for text in texts:
                assert WHOLE.fullmatch(text.replace(self.ending, "\n") + "\n" * (not self.last_ending)), text
                assert text.count("\n") == text.count(self.ending)
        uncommitted = names(disk) - names(head)
        for who in (*CARDS, PERSON, "unknown"):
            shown = names(line for line in await self.bench.changes(who) if line[0] == "+")
            assert shown & uncommitted == {name for name in uncommitted if author(name) == str(who)}


def names(texts):
    return set(re.findall(r"by_\w+", " ".join(texts)))


def author(name):
    return name.split("_")[1]


@pytest.mark.parametrize("seed", SEEDS)
async def test_no_line_is_lost_or_credited_wrongly_and_committing_all_gives_the_work_tree(bench, seed):
    model = Model(bench, seed)
    chance = model.chance
    bench.begin(
        {
            path: model.text(["import os", *(line for _ in range(4) for line in model.function("base"))])
            for path in PATHS
        }
    )
    for model.turn in range(1, 4):
        for _ in range(chance.randrange(4, 12)):
            await model.edit(chance.choice([*CARDS, PERSON]))
        await model.check_credits()
        for _ in range(2):
            step = chance.choice([model.commit, model.commit, model.undo, model.reject, model.use_git])
            await step(chance.choice(CARDS))
            await model.check_credits()

    disk = model.on_disk()
    await bench.commit(*CARDS, with_tangled=True)
    assert [await bench.changes(who) for who in (*CARDS, "unknown")] == [[]] * 4
    for shown in await bench.shown(PERSON):
        assert os.fsdecode(shown.after) == bench.read(shown.changed.file.path)
    left = {shown.changed.file.path for shown in await bench.shown(PERSON)}
    assert all(
        bench.at_head(path) == text for path, text in zip(PATHS, disk, strict=True) if path not in left
    )
    assert model.on_disk() == disk
