"""Random edits, commits, stashes and pulls, against an oracle that knows each line by identity."""

import random
from dataclasses import dataclass
from itertools import count

import pytest

from weft_ls.authorship import PERSON, UNKNOWN, History, Hunk, Version, split_lines

AUTHORS = ["card:1", "card:2", "card:3", PERSON]


@dataclass
class Row:
    committed: bytes
    current: bytes
    author: str = UNKNOWN


class Oracle:
    """A file of functions whose decorators, returns and blank lines all look alike."""

    def __init__(self, chance: random.Random) -> None:
        self.chance = chance
        self.names = count()
        self.commits = 0
        self.functions = [[Row(text, text) for text in self.new_function()] for _ in range(6)]

    def new_function(self) -> list[bytes]:
        name = b"def f%d():\n" % next(self.names)
        return [b"@cached\n", name, self.new_statement(), b"    return None\n", b"\n"]

    def new_statement(self) -> bytes:
        return b"    step(%d)\n" % next(self.names)

    def rows(self) -> list[Row]:
        return [row for function in self.functions for row in function]

    def head_with(self, authors: list[str]) -> bytes:
        return b"".join(row.current if row.author in authors else row.committed for row in self.rows())

    def version(self, author: str, *, stashed: bool = False) -> Version:
        content = self.head_with([] if stashed else [*AUTHORS, UNKNOWN])
        return Version(content, author, head=f"commit-{self.commits}")

    def edit(self, author: str) -> None:
        present = [function for function in self.functions if function[0].current]
        action = self.chance.choice(["add", "remove", "rewrite", "rewrite", "extend"])
        if action == "add" or len(present) < 3:
            rows = [Row(b"", text, author) for text in self.new_function()]
            self.functions.insert(self.place_for_a_function(), rows)
            return
        function = self.chance.choice(present)
        if action == "remove":
            for row in function:
                row.current, row.author = b"", author
        elif action == "extend":
            function.insert(2, Row(b"", self.new_statement(), author))
        else:
            row = self.chance.choice(function[2:-2])
            row.current, row.author = self.new_statement(), author

    def place_for_a_function(self) -> int:
        """Text cannot say which side of a removed function a new one is on, so it is always above."""
        return self.chance.choice([0, *(i + 1 for i, rows in enumerate(self.functions) if rows[0].current)])

    def commit(self, authors: list[str]) -> None:
        self.commits += 1
        for row in self.rows():
            if row.author in authors:
                row.committed = row.current

    def pull(self) -> None:
        self.commits += 1
        self.functions.insert(0, [Row(text, text) for text in self.new_function()])


def applied(hunks: list[Hunk], head: bytes | None, current: bytes | None) -> bytes:
    lines, new = split_lines(head), split_lines(current)
    for hunk in reversed(hunks):
        lines[hunk.old_start : hunk.old_end] = new[hunk.new_start : hunk.new_end]
    return b"".join(lines)


def assert_well_formed(history: History, head: bytes | None) -> None:
    hunks = list(history.hunks(head))
    old_at = new_at = 0
    for hunk in hunks:
        assert hunk.old_start - old_at == hunk.new_start - new_at >= 0
        assert hunk.old_start <= hunk.old_end <= len(split_lines(head))
        assert hunk.new_start <= hunk.new_end <= len(split_lines(history.content))
        old_at, new_at = hunk.old_end, hunk.new_end
    assert applied(hunks, head, history.content) == (history.content or b"")
    assert bool(hunks) == (head != history.content)


@pytest.mark.parametrize("seed", range(60))
def test_committing_one_authors_hunks_gives_what_the_oracle_would(seed: int) -> None:
    chance = random.Random(seed)
    oracle = Oracle(chance)
    history = History().then(oracle.version(UNKNOWN))
    for _ in range(40):
        event = chance.choices(["edit", "commit", "stash", "stash and pull"], [14, 2, 1, 1])[0]
        if event == "edit":
            author = chance.choice(AUTHORS)
            oracle.edit(author)
            history = history.then(oracle.version(author))
        elif event == "commit":
            oracle.commit(chance.sample(AUTHORS, chance.randint(1, len(AUTHORS))))
        else:
            history = history.then(oracle.version(UNKNOWN, stashed=True))
            if event == "stash and pull":
                oracle.pull()
                history = history.then(oracle.version(UNKNOWN, stashed=True))
            history = history.then(oracle.version(UNKNOWN))

        head = oracle.head_with([])
        assert_well_formed(history, head)
        hunks = history.hunks(head)
        assert {hunk.author for hunk in hunks} <= set(AUTHORS)
        for author in AUTHORS:
            own = [hunk for hunk in hunks if hunk.author == author]
            assert applied(own, head, history.content) == oracle.head_with([author])


@pytest.mark.parametrize("seed", range(40))
def test_hunks_rebuild_the_content_from_any_head_however_messy_the_journal(seed: int) -> None:
    chance = random.Random(seed)
    pieces = [
        b"\n",
        b"\r\n",
        b"\r",
        b"}\n",
        b")\n",
        b"f(a, b)\n",
        b"f(\n",
        b"  a,\n",
        b"  b,\n",
        b"'s'\n",
        b'"s"\n',
        b"x",
    ]
    history = History()
    contents: list[bytes | None] = [None, b"", b"\0binary"]
    for step in range(50):
        lines = split_lines(history.content)
        for _ in range(chance.randint(1, 3)):
            at = chance.randint(0, len(lines))
            lines[at : at + chance.randint(0, 3)] = chance.choices(
                [*pieces, b"%d\n" % step], k=chance.randint(0, 6)
            )
        contents.append(chance.choice(contents) if chance.random() < 0.2 else b"".join(lines))
        author = chance.choice([*AUTHORS, UNKNOWN])
        history.authors_of_lines_lost(contents[-1])
        history = history.then(Version(contents[-1], author, step, chance.random() < 0.2, str(step // 9)))
        assert history.content == contents[-1]
        for head in (contents[-2], *chance.sample(contents, 3)):
            assert_well_formed(history, head)
