"""From both sides' import statements to exactly the imports that they meant, each once."""

from collections import Counter, defaultdict
from itertools import pairwise

from weft_ls.symbols.merging.import_lists import merge_statements, without
from weft_ls.symbols.merging.imports import TYPE_CHECKING_HEADER, Imported, expected
from weft_ls.symbols.merging.lines import Clash
from weft_ls.symbols.merging.units import Entry, Role, Unit
from weft_ls.symbols.merging.versions import Versions
from weft_ls.symbols.names import IMPORTS

_NAMES = frozenset({IMPORTS})


def settle_imports(versions: Versions, units: list[list[Unit]], entries: list[Entry]) -> list[Entry]:
    wanted = expected(*(Counter(each for unit in own for each in unit.imported) for own in units))
    statements = [entry for entry in entries if entry.unit.role is Role.IMPORT and not entry.pieces]
    by_source: dict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in statements:
        by_source[entry.unit.imported[0][:2]].append(entry)
    language = versions.base.language or versions.ours.language
    for source, rivals in by_source.items():
        before = [unit for unit in units[0] if unit.imported and unit.imported[0][:2] == source]
        _fold(language, before, rivals, wanted)
        _prune(language, rivals, wanted)
    entries = [entry for entry in entries if entry.unit.role is not Role.IMPORT or entry.unit.imported]
    emptied = {
        entry
        for entry, below in pairwise(entries)
        if TYPE_CHECKING_HEADER.fullmatch(entry.unit.text)
        and all(
            own[at + 1].depth > entry.unit.depth
            for own, at in zip(units, entry.places, strict=True)
            if at is not None
        )
        and below.unit.text
        and below.unit.depth <= entry.unit.depth
    }
    return [entry for entry in entries if entry not in emptied]


def _fold(language: str, before: list[Unit], rivals: list[Entry], wanted: Counter[Imported]) -> None:
    """Make one statement of the two that the sides made of one."""
    ours, theirs = ([entry for entry in rivals if entry.places[side] is not None] for side in (1, 2))
    ours, theirs = [e for e in ours if e not in theirs], [e for e in theirs if e not in ours]
    gone = [unit for unit in before if not any(entry.unit is unit for entry in rivals)]
    for mine in ours:
        kin = [other for other in theirs if _are_kin(mine.unit, other.unit, gone)]
        if len(kin) != 1 or sum(_are_kin(each.unit, kin[0].unit, gone) for each in ours) != 1:
            continue
        other = kin[0]
        members = {*mine.unit.imported, *other.unit.imported}
        was = "".join(unit.text for unit in gone if members & set(unit.imported) or len(gone) == 1)
        kept = [each for each in dict.fromkeys(mine.unit.imported + other.unit.imported) if wanted[each]]
        text = merge_statements(language, was, mine.unit, other.unit, kept)
        # If one side only moved the statement, that is where it goes.
        stays, goes = (other, mine) if other.unit.text == was else (mine, other)
        if text is None:
            stays.pieces = [Clash(was, mine.unit.text, other.unit.text, _NAMES)]
        else:
            stays.unit = stays.unit._replace(text=text, imported=tuple(kept))
        if abs(stays.position - goes.position) < 1:
            stays.places = [None, mine.places[1], other.places[2]]
        goes.unit = goes.unit._replace(imported=())


def _are_kin(ours: Unit, theirs: Unit, gone: list[Unit]) -> bool:
    mine, other = set(ours.imported), set(theirs.imported)
    return bool(mine & other) or any(
        mine & set(unit.imported) and other & set(unit.imported) for unit in gone
    )


def _prune(language: str, rivals: list[Entry], wanted: Counter[Imported]) -> None:
    """Take out what the other side removed, and the second of what both added."""
    left = Counter(wanted)
    for entry in sorted(rivals, key=lambda entry: (entry.places[0] is None, len(entry.unit.imported))):
        kept = []
        for each in entry.unit.imported:
            left[each] -= 1
            kept += [each] if left[each] >= 0 else []
        if len(kept) == len(entry.unit.imported) or entry.pieces:
            continue
        unwanted = {each.member for each in entry.unit.imported if each not in kept}
        text = without(language, entry.unit.text, unwanted) if kept else ""
        if text is None:
            ours, theirs = (entry.unit.text * (entry.places[side] is not None) for side in (1, 2))
            entry.pieces = [Clash("", ours, theirs, _NAMES)]
        else:
            entry.unit = entry.unit._replace(text=text, imported=tuple(kept))
