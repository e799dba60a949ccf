"""The differences between two versions as their author made them, where the shortest would mislead."""

from collections import Counter

from weft_ls.authorship.differ import Difference, diff_around_unique_lines, diff_lines
from weft_ls.authorship.formatting import has_words
from weft_ls.authorship.nesting import indentation

_LONGEST_SHARED_ENDING = 4


def aligned(old: list[bytes], new: list[bytes]) -> list[Difference]:
    differences = diff_lines(old, new)
    if len(differences) > 1 and (moved := _moved(differences, old, new)):
        # Blank lines and `return None` can outvote a whole function, which then seems written anew.
        anchored = diff_around_unique_lines(old, new)
        differences = anchored if _moved(anchored, old, new) < moved else differences
    ceilings = [*(each.old_start for each in differences[1:]), len(old)]
    return [
        part
        for each, ceiling in zip(differences, ceilings, strict=False)
        for part in _by_block(each, old, new, ceiling)
    ]


def _moved(differences: list[Difference], old: list[bytes], new: list[bytes]) -> int:
    """How many lines that occur once they take out in one place and put back in another."""
    removed = {line for each in differences for line in old[each.old_start : each.old_end]}
    added = {line for each in differences for line in new[each.new_start : each.new_end]}
    both = set(filter(has_words, removed & added))
    counts = Counter(line for line in (*old, *new) if line in both) if both else Counter[bytes]()
    return sum(count == 2 for count in counts.values())


def _by_block(difference: Difference, old: list[bytes], new: list[bytes], ceiling: int) -> list[Difference]:
    """An edit at a function's end and a new function below it are two, and each keeps its own last line."""
    old_start, old_end, new_start, new_end = difference
    if old_start < old_end and new_start < new_end:
        for shared in range(min(_LONGEST_SHARED_ENDING, ceiling - old_end)):
            wider = Difference(old_start, old_end + shared, new_start, new_end + shared)
            parts = _in_two(wider, old, new)
            if parts and all(old.count(line) > 1 for line in old[old_end : wider.old_end]):
                return parts
    return [difference]


def _in_two(difference: Difference, old: list[bytes], new: list[bytes]) -> list[Difference] | None:
    old_start, old_end, new_start, new_end = difference
    in_old = _end_of_block(old[old_start:old_end], old[old_end])
    in_new = _end_of_block(new[new_start:new_end], old[old_end])
    if in_new is not None and in_old is None and _stays_inside(old[old_start:old_end], old[old_end]):
        at = new_start + in_new
        return [difference._replace(new_end=at), Difference(old_end + 1, old_end + 1, at + 1, new_end + 1)]
    if in_old is not None and in_new is None and _stays_inside(new[new_start:new_end], old[old_end]):
        at = old_start + in_old
        return [difference._replace(old_end=at), Difference(at + 1, old_end + 1, new_end + 1, new_end + 1)]
    return None


def _end_of_block(lines: list[bytes], following: bytes) -> int | None:
    """Where the block that `lines` begin in has its own `following`, if they go on to leave that block."""
    if following not in lines:
        return None
    leaves = next((at for at, line in enumerate(lines) if not _stays_inside([line], following)), None)
    twins = [] if leaves is None else [at for at in range(leaves + 1) if lines[at] == following]
    return twins[-1] if twins else None


def _stays_inside(lines: list[bytes], following: bytes) -> bool:
    """A closing bracket stands outside the block that it ends."""
    depth = indentation(following)
    least = 0 if depth is None else depth + (not has_words(following))
    return all(each >= least for each in map(indentation, lines) if each is not None)
