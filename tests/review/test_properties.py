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
SEEDS = range(int(os.environ.get("WEFT_SEEDS", "12")))


class Model:
    """Each written line is unique. Blank lines and `return None` are not, as in real code."""

    def __init__(self, bench, seed):
        self.bench, self.chance, self.numbers = bench, random.Random(seed), itertools.count()
        self.ending = self.chance.choice(["\n", "\r\n"])
        self.removed_by = {}

    def line(self, who):
        return f"    by_{who}_{next(self.numbers)}()"

    def function(self, who):
        return ["", "", f"def by_{who}_{next(self.numbers)}():", self.line(who), "    return None"]

    def text(self, lines):
        return self.ending.join([*lines, ""])

    async def edit(self, who, turn):
        path = self.chance.choice(PATHS)
        lines = self.bench.read(path).splitlines()
        statements = [at for at, line in enumerate(lines) if line.startswith("    by_")]
        ends = [at for at, line in enumerate(lines) if line == "    return None"]
        kind = self.chance.choice(["insert", "replace", "delete", "function"]) if statements else "insert"
        if kind in ("insert", "function"):
            at = self.chance.choice(ends) + (kind == "function")
            lines[at:at] = self.function(who) if kind == "function" else [self.line(who)]
        else:
            at = self.chance.choice(statements)
            self.removed_by[lines[at].strip().removesuffix("()")] = who
            lines[at : at + 1] = [self.line(who)] if kind == "replace" else []
        await self.bench.write(who, path, self.text(lines), turn)

    def on_disk(self):
        return [self.bench.read(path) for path in PATHS]

    def at_head(self):
        return [self.bench.at_head(path) for path in PATHS]

    async def commit(self, card):
        disk, head = self.on_disk(), self.at_head()
        try:
            await self.bench.commit(card)
        except Refused:
            assert (self.on_disk(), self.at_head()) == (disk, head)
            return
        was, now = names(head), names(self.at_head())
        assert self.on_disk() == disk
        assert {author(name) for name in now - was} <= {str(card)}
        assert {name for name in names(disk) if author(name) == str(card)} <= now
        assert not (was - now) & names(disk)
        assert self.bench.git("diff", "--cached") == ""

    async def undo(self, card):
        disk = self.on_disk()
        try:
            undone = await self.bench.undo(card)
        except Refused:
            assert self.on_disk() == disk
            return
        was, now, head = names(disk), names(self.on_disk()), names(self.at_head())
        assert was - now == {name for name in was - head if author(name) == str(card)}
        assert all(self.removed_by[name] == card for name in now - was)
        assert {name for name in head - was if self.removed_by.get(name) == card} <= now
        if undone.paths and self.chance.random() < 0.3:
            await self.bench.redo(card)
            assert self.on_disk() == disk

    async def check_credits(self):
        for texts in (self.on_disk(), self.at_head()):
            assert set(Counter(re.findall(r"by_\w+", "".join(texts))).values()) == {1}
            for text in texts:
                assert text.count("def ") == text.count("return None") == text.count(self.ending * 3)
        uncommitted = names(self.on_disk()) - names(self.at_head())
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
    for turn in range(1, 4):
        for _ in range(chance.randrange(4, 12)):
            await model.edit(chance.choice([*CARDS, PERSON]), turn)
        await model.check_credits()
        for _ in range(2):
            await chance.choice([model.commit, model.undo])(chance.choice(CARDS))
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
