"""The merge by units: each definition merged by itself, then all joined as the sides joined them."""

from itertools import pairwise

from weft_ls.symbols.merging.import_merging import settle_imports
from weft_ls.symbols.merging.joints import joint_between
from weft_ls.symbols.merging.lines import Clash, Piece, changed, merge_lines
from weft_ls.symbols.merging.ordering import Ordering
from weft_ls.symbols.merging.units import Entry, Role, Unit, cut, with_comma
from weft_ls.symbols.merging.versions import Versions
from weft_ls.symbols.names import is_within

_WHOLE = (Role.DEFINITION, Role.IMPORT)


def merge_units(
    versions: Versions, *, adjacent: bool, by_place: bool, held: frozenset[str] = frozenset()
) -> list[Piece]:
    """The definitions and imports named in `held` clash wherever the sides differ on them."""
    units = cut(versions)
    base, ours, theirs = ({unit.key: unit for unit in own if unit.role in _WHOLE} for own in units)
    new = {name for name in held if name in ours and name in theirs} - base.keys()
    disputed: dict[str, list[Piece]] = {}
    merged: dict[str, list[Piece]] = {}
    for key, unit in (base | ours | theirs).items():
        was, mine, other = (own[key].text if key in own else "" for own in (base, ours, theirs))
        names = unit.names or held & {each.name for each in unit.imported}
        is_held = not (was and mine and other) and any(name in held or is_within(name, new) for name in names)
        if mine == other or (was in (mine, other) and not is_held):
            merged[key] = [changed(was, mine, other)]
        elif was and mine and other:
            pieces = merge_lines(was, mine, other, adjacent=adjacent)
            merged[key] = [
                piece._replace(names=names) if isinstance(piece, Clash) else piece for piece in pieces
            ]
        else:
            disputed[key] = [Clash(was, mine, other, names)]
    entries = Ordering(units, set(disputed), adjacent=adjacent, by_place=by_place).entries()
    for entry in entries:
        if entry.unit.role is Role.DEFINITION or entry.unit.key in disputed:
            entry.pieces = entry.pieces or disputed.get(entry.unit.key) or merged[entry.unit.key]
    return _joined(settle_imports(versions, units, entries), units)


def _joined(entries: list[Entry], units: list[list[Unit]]) -> list[Piece]:
    pieces: list[Piece] = [changed(*(own[0].gap for own in units))] if entries[1:] else []
    for above, below in pairwise(entries):
        joint = joint_between(above, below, units)
        *start, last = [piece for piece in above.pieces if piece] or [above.unit.text]
        if joint.has_comma and isinstance(last, Clash):
            last = Clash(with_comma(last.base), with_comma(last.ours), with_comma(last.theirs), last.names)
        elif joint.has_comma and isinstance(last, str):
            last = with_comma(last)
        pieces += [*start, last, joint.gap]
    return pieces
