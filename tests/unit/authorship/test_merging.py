import random

import pytest

from weft_ls.authorship import merge_lines, takes_back

LABELS = ("ours", "theirs")


def lines(words):
    return "".join(f"{word}\n" for word in words.split()).encode()


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        ("a b c", "A b c", "a B c", "A B c"),
        ("a b", "a x b", "a B", "a x B"),
        ("a b", "A b", "a x b", "A x b"),
        ("a b c", "a X c d", "a X c", "a X c d"),
        ("a b c", "a c", "a b", "a"),
    ],
)
def test_changes_that_only_touch_merge(base, ours, theirs, merged):
    assert merge_lines(*map(lines, (base, ours, theirs)), LABELS) == (lines(merged), 0)


def test_a_conflict_keeps_both_sides_in_the_file_s_line_endings():
    assert merge_lines(b"a\r\nb", b"a\r\nx", b"a\r\ny", LABELS) == (
        b"a\r\n<<<<<<< ours\r\nx\r\n=======\r\ny\r\n>>>>>>> theirs",
        1,
    )


def test_a_line_added_after_one_with_no_newline_merges():
    assert merge_lines(b"a\nb", b"a\nb\nc", b"A\nb", LABELS) == (b"A\nb\nc", 0)


def test_binary_files_merge_only_where_one_side_changed():
    assert merge_lines(b"\0a", b"\0a", b"\0b", LABELS) == (b"\0b", 0)
    assert merge_lines(b"\0a", b"\0c", b"\0b", LABELS) is None


@pytest.mark.parametrize("seed", range(20))
def test_no_written_line_is_lost_and_no_deleted_one_returns_unmarked(seed):
    chance = random.Random(seed)
    for _ in range(50):
        base = [f"base{number}" for number in range(8)]
        sides = [list(base), list(base)]
        for name, side in zip(LABELS, sides, strict=True):
            for step in range(chance.randrange(4)):
                at = chance.randrange(len(side) + 1)
                side[at : at + chance.randrange(3)] = [f"{name}{step}"] * chance.randrange(2)
        merged = merge_lines(*(lines(" ".join(each)) for each in (base, *sides)), LABELS)
        found, (ours, theirs) = set(merged.content.decode().split()), map(set, sides)
        expected = (ours & theirs) | ((ours | theirs) - set(base))
        assert found >= expected if merged.conflicts else found == expected


@pytest.mark.parametrize(
    ("mine", "by_any_loss", "by_revert"),
    [
        (b"x = 1\n", True, True),
        (b"", True, True),
        (b"x = 3\n", True, False),
        (b"x = round(1 + fee)\n", False, False),
        (b"x = (\n    1 + fee\n)\n", False, False),
        (b"x = 1 + fee\ny = 2\n", False, False),
    ],
)
def test_taking_back_is_losing_what_they_brought_in(mine, by_any_loss, by_revert):
    theirs = (b"x = 1\n", b"x = 1 + fee\n")
    found = [takes_back(theirs, (theirs[1], mine), only_reverts=only) for only in (False, True)]
    assert found == [by_any_loss, by_revert]
