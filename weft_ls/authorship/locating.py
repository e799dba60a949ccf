"""Finds a text in the weave: which of its lines, present or removed, the text is made of."""

from collections import Counter
from collections.abc import Callable, Iterator

from weft_ls.authorship.differ import Difference, diff_lines, gaps_between
from weft_ls.authorship.weave import Weave

NOWHERE = -1

_WIDEST_MARGIN = 12
_LARGEST_TABLE = 6000


def locate(
    text: list[bytes], weave: Weave, expected: list[int], preference: Callable[[int], float]
) -> list[int]:
    """The position of each line of `text`, rising, or NOWHERE.

    `expected` is a guess at the answer, and is departed from only where it is wrong. There, as many lines
    as possible are found; among look-alikes the expected ones win, then those with the highest
    `preference`, which is between 0 and 1.
    """
    guess = [weave.texts[position] for position in expected]
    if guess == text:
        return expected
    found: list[int] = []
    settled = 0
    for window in _windows(diff_lines(guess, text), text):
        found += expected[settled : window.old_start]
        start = expected[window.old_start - 1] + 1 if window.old_start else 0
        end = expected[window.old_end] if window.old_end < len(expected) else len(weave.texts)
        wanted = text[window.new_start : window.new_end]
        favourites = expected[window.old_start : window.old_end]
        found += _locate_within(wanted, weave.texts, range(start, end), favourites, preference)
        settled = window.old_end
    return found + expected[settled:]


def _windows(differences: list[Difference], text: list[bytes]) -> list[Difference]:
    """Widens each difference over the repeated lines around it, whose match is open to doubt as well."""
    counts = Counter(text)
    windows: list[Difference] = []
    for index, (old_start, old_end, new_start, new_end) in enumerate(differences):
        floor = windows[-1].new_end if windows else 0
        ceiling = differences[index + 1].new_start if index + 1 < len(differences) else len(text)
        up = down = 0
        while up < min(_WIDEST_MARGIN, new_start - floor) and counts[text[new_start - up - 1]] > 1:
            up += 1
        while down < min(_WIDEST_MARGIN, ceiling - new_end) and counts[text[new_end + down]] > 1:
            down += 1
        window = Difference(old_start - up, old_end + down, new_start - up, new_end + down)
        if windows and window.new_start == floor:
            window = window._replace(old_start=windows[-1].old_start, new_start=windows.pop().new_start)
        windows.append(window)
    return windows


def _locate_within(
    wanted: list[bytes],
    texts: list[bytes],
    positions: range,
    favourites: list[int],
    preference: Callable[[int], float],
) -> list[int]:
    wanted_texts = set(wanted)
    candidates = [position for position in positions if texts[position] in wanted_texts]
    if [texts[position] for position in candidates] == wanted:
        return candidates
    if len(candidates) * len(wanted) > _LARGEST_TABLE:
        return _locate_roughly(
            wanted, texts, positions, favourites or candidates, bool(favourites), preference
        )
    # Scaled so that no number of lesser merits outweighs one greater.
    scale = len(wanted) + 1
    favoured = set(favourites)
    merits = [
        scale * scale + scale * (position in favoured) + preference(position) for position in candidates
    ]
    found = [NOWHERE] * len(wanted)
    for index, candidate in _best_matches(wanted, [texts[position] for position in candidates], merits):
        found[index] = candidates[candidate]
    return found


def _locate_roughly(
    wanted: list[bytes],
    texts: list[bytes],
    positions: range,
    guess: list[int],
    search_gaps: bool,
    preference: Callable[[int], float],
) -> list[int]:
    """For a window too large to weigh every option: trusts a plain diff against the guess."""
    differences = diff_lines([texts[position] for position in guess], wanted)
    found = [NOWHERE] * len(wanted)
    for run in gaps_between(differences, len(guess), len(wanted)):
        found[run.new_start : run.new_end] = guess[run.old_start : run.old_end]
    for old_start, old_end, new_start, new_end in differences if search_gaps else ():
        start = guess[old_start - 1] + 1 if old_start else positions.start
        end = guess[old_end] if old_end < len(guess) else positions.stop
        found[new_start:new_end] = _locate_within(
            wanted[new_start:new_end], texts, range(start, end), [], preference
        )
    return found


def _best_matches(
    wanted: list[bytes], offered: list[bytes], merits: list[float]
) -> Iterator[tuple[int, int]]:
    """The common subsequence with the greatest merit, as pairs of indexes from last to first."""
    table = [[0.0] * (len(offered) + 1)]
    for text in wanted:
        above, row = table[-1], [0.0]
        for column, candidate in enumerate(offered):
            best = max(row[column], above[column + 1])
            row.append(max(best, above[column] + merits[column]) if candidate == text else best)
        table.append(row)
    i, j = len(wanted), len(offered)
    while i and j:
        if table[i][j] == table[i][j - 1]:
            j -= 1
        elif table[i][j] == table[i - 1][j]:
            i -= 1
        else:
            i, j = i - 1, j - 1
            yield i, j
