"""The blank lines and the comma between two units of the result, as the sides would have them."""

from typing import NamedTuple

from weft_ls.symbols.merging.lines import changed
from weft_ls.symbols.merging.units import Entry, Role, Unit

_Pair = tuple[Unit, Unit] | None


class Joint(NamedTuple):
    has_comma: bool
    gap: str


def joint_between(above: Entry, below: Entry, units: list[list[Unit]]) -> Joint:
    """Two units that were never neighbours are joined as one of them was to a unit like the other."""
    before = [(own[at - 1], own[at]) if at else None for own, at in zip(units, below.places, strict=True)]
    after = [
        None if at is None else (own[at], own[at + 1]) for own, at in zip(units, above.places, strict=True)
    ]
    neighbours = [
        pair if pair and other and pair[0] is other[0] else None
        for pair, other in zip(before, after, strict=True)
    ]
    like_before = _agreed([pair if pair and _are_alike(pair[0], above.unit) else None for pair in before])
    like_after = _agreed([pair if pair and _are_alike(pair[1], below.unit) else None for pair in after])
    if joint := _agreed(neighbours):
        # One side may have put something here while the other changed the blank lines that were here.
        is_as_it_was = not all(neighbours) and before[0] is not None and joint.gap == before[0][1].gap
        return (
            joint._replace(gap=like_before.gap)
            if is_as_it_was and like_before and _is_kept(before)
            else joint
        )
    if like_before and like_after:
        return Joint(like_before.has_comma, min(like_before.gap, like_after.gap, key=len))
    if joint := like_before or like_after:
        return joint
    first, second = _agreed(before) or Joint(False, below.unit.gap), _agreed(after)
    if second is None or not below.unit.text:
        return first
    if above.unit.role is Role.IMPORT and _are_alike(above.unit, below.unit):
        return Joint(False, "")
    return Joint(first.has_comma, max(first.gap, second.gap, key=len))


def _agreed(pairs: list[_Pair]) -> Joint | None:
    base, ours, theirs = (pair and Joint(pair[0].has_comma, pair[1].gap) for pair in pairs)
    if base and ours and theirs:
        has_comma = changed(base.has_comma, ours.has_comma, theirs.has_comma)
        return Joint(has_comma, changed(base.gap, ours.gap, theirs.gap))
    return changed(base, ours or base, theirs or base)


def _is_kept(pairs: list[_Pair]) -> bool:
    """Whether a side still has the base's two neighbours."""
    base, *sides = (pair and pair[0].key for pair in pairs)
    return base in sides


def _are_alike(one: Unit, other: Unit) -> bool:
    if (one.role, one.depth, not one.text) != (other.role, other.depth, not other.text):
        return False
    return one.role is not Role.DEFINITION or _is_long(one) == _is_long(other)


def _is_long(unit: Unit) -> bool:
    return unit.text.count("\n") > 1 or unit.text.rstrip().endswith((":", "{"))
