"""The line differ, and the unified diff made from it."""

import random

import pytest

from weft_ls.authorship import Difference, deltas, diff_lines, unified_diff
from weft_ls.authorship.resplitting import Window


def patched(old: list[bytes], new: list[bytes], differences: list[Difference]) -> list[bytes]:
    result = list(old)
    for old_start, old_end, new_start, new_end in reversed(differences):
        result[old_start:old_end] = new[new_start:new_end]
    return result


def size(differences: list[Difference]) -> int:
    return sum(each.old_end - each.old_start + each.new_end - each.new_start for each in differences)


def fewest_edits(old: list[bytes], new: list[bytes]) -> int:
    above = list(range(len(new) + 1))
    for index, line in enumerate(old, start=1):
        row = [index]
        for column, other in enumerate(new):
            row.append(above[column] if line == other else 1 + min(row[column], above[column + 1]))
        above = row
    return above[-1]


def test_small_diffs_are_correct_and_minimal() -> None:
    chance = random.Random(1)
    for _ in range(1500):
        old, new = (chance.choices([b"a", b"b", b"c", b"d"], k=chance.randint(0, 15)) for _ in range(2))
        differences = diff_lines(old, new)
        assert patched(old, new, differences) == new
        assert size(differences) == fewest_edits(old, new)


@pytest.mark.parametrize("vocabulary", [3, 200, 10**9])
def test_scattered_edits_of_a_large_file_give_a_small_diff(vocabulary: int) -> None:
    chance = random.Random(vocabulary)
    old = [b"%d" % chance.randrange(vocabulary) for _ in range(20_000)]
    new = list(old)
    for _ in range(300):
        at = chance.randrange(len(new))
        new[at : at + chance.randint(0, 1)] = [b"%d" % chance.randrange(vocabulary)] * chance.randint(0, 1)
    differences = diff_lines(old, new)
    assert patched(old, new, differences) == new
    assert size(differences) <= 600


def test_comparisons_grow_in_step_with_unrelated_repetitive_files() -> None:
    class CountedLine(bytes):
        comparisons = 0
        __hash__ = bytes.__hash__

        def __eq__(self, other: object) -> bool:
            CountedLine.comparisons += 1
            return bytes.__eq__(self, other)

    def comparisons(length: int) -> int:
        chance = random.Random(length)
        old, new = ([CountedLine(chance.choice([b"a", b"b", b"c"])) for _ in range(length)] for _ in range(2))
        CountedLine.comparisons = 0
        differences = diff_lines(old, new)
        spent = CountedLine.comparisons
        assert patched(old, new, differences) == new
        return spent

    assert comparisons(4000) < 6 * comparisons(1000)


def test_a_unified_diff_has_context_and_a_section_for_each_distant_change() -> None:
    before = b"".join(b"%d\n" % number for number in range(1, 13))
    after = before.replace(b"1\n2\n", b"one\n2\n") + b"end"
    assert unified_diff("n.txt", before, after) == (
        "--- a/n.txt\n+++ b/n.txt\n"
        "@@ -1,4 +1,4 @@\n-1\n+one\n 2\n 3\n 4\n"
        "@@ -10,3 +10,4 @@\n 10\n 11\n 12\n+end\n\\ No newline at end of file\n"
    )


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        (b"same", b"same", ""),
        (None, None, ""),
        (None, b"a\n", "--- /dev/null\n+++ b/f\n@@ -0,0 +1 @@\n+a\n"),
        (b"", None, "--- a/f\n+++ /dev/null\n"),
        (b"\0a", b"\0b", "Binary file f changed\n"),
        (None, b"\0b", "Binary file f added\n"),
    ],
)
def test_unified_diffs_of_edge_cases(before: bytes | None, after: bytes | None, expected: str) -> None:
    assert unified_diff("f", before, after) == expected


def test_a_unified_diff_is_valid_unicode_whatever_the_bytes() -> None:
    assert unified_diff("caf\udce9", None, b"caf\xe9\n").encode().endswith(b"+caf\\xe9\n")


def test_looking_only_around_a_change_gives_the_diff_and_the_bytes_of_looking_at_all(monkeypatch) -> None:
    chance, pieces = random.Random(0), [b"a\n", b"b\r\n", b"c\r", b"\n", b"d", b"e\n"]
    for _ in range(1500):
        parts = chance.choices(pieces, k=chance.randrange(30))
        before = b"".join(parts)
        for _ in range(chance.randint(1, 2)):
            at = chance.randint(0, len(parts))
            parts[at : at + chance.randrange(3)] = chance.choices(pieces, k=chance.randrange(3))
        after = b"".join(parts)
        assert deltas.patched(before, deltas.delta(before, after)) == after
        whole = Window(0, 0, before.splitlines(keepends=True), after.splitlines(keepends=True))
        windowed = unified_diff("f", before, after)
        with monkeypatch.context() as patch:
            patch.setattr("weft_ls.authorship.display.window", lambda *_, whole=whole: whole)
            assert windowed == unified_diff("f", before, after)
