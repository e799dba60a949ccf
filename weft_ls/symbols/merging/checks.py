"""Read a merge again, and name whatever in it is not as the two sides meant."""

import json
import re
import tomllib
from collections import Counter, defaultdict

from weft_ls.symbols.grammars.grammar import rows_of
from weft_ls.symbols.languages import language_of
from weft_ls.symbols.merging.imports import Imported, expected
from weft_ls.symbols.merging.lines import changed
from weft_ls.symbols.merging.needs import unmet_needs
from weft_ls.symbols.merging.versions import Version, Versions
from weft_ls.symbols.names import IMPORTS, TOP_LEVEL_CODE, WHOLE_FILE, outer_names

_PYTHON_FUNCTION = re.compile(r"\s*(?:async )?def ")
_STRICT_READERS = {"json": json.loads, "toml": tomllib.loads}


def faults(versions: Versions, text: str) -> frozenset[str]:
    merged = versions.read(text)
    if not merged.outline.parsed:
        return frozenset({WHOLE_FILE})
    names = {name for version in (*versions, merged) for name in version.code}
    wrong = {name for name in names if not _is_as_meant(versions, merged, name)}
    if not all(map(_is_valid, versions)) and any(_is_missed(versions, name) for name in names):
        wrong.discard(TOP_LEVEL_CODE)
    if not _has_the_imports_meant(versions, merged):
        wrong.add(IMPORTS)
    # What went astray shows under a second name, which neither side knows.
    known = {name for name in wrong if name == IMPORTS or any(name in version.code for version in versions)}
    if not wrong and not _parses(versions, merged):
        return _changed_by_both(versions) or frozenset({WHOLE_FILE})
    return frozenset(known - {TOP_LEVEL_CODE} or known or wrong or unmet_needs(versions, merged))


def rivalries(versions: Versions) -> frozenset[str]:
    """The names that both sides brought in, each for something else, or one in a place that is gone."""
    base, ours, theirs = versions
    names = {
        name
        for name in (ours.code.keys() & theirs.code.keys()) - base.code.keys() - {TOP_LEVEL_CODE}
        if ours.code[name] != theirs.code[name]
        or (name in ours.containers and ours.members(name) != theirs.members(name))
    }
    mine, other = _new_meanings(base, ours), _new_meanings(base, theirs)
    names |= {name for name in mine.keys() & other.keys() if mine[name].isdisjoint(other[name])}
    for side, rival in ((ours, theirs), (theirs, ours)):
        names |= _orphans(base, side, rival) | _taken_from_old_homes(base, side, rival)
    return frozenset(name for name in names if name.rpartition(".")[0] not in names)


def _orphans(base: Version, side: Version, other: Version) -> set[str]:
    removed = base.code.keys() - other.code.keys()
    return {
        name
        for name in side.code.keys() - base.code.keys()
        for outer in removed.intersection(outer_names(name))
        if any(side.regions[name][0].start in lines for lines in side.containers.get(outer, ()))
    }


def _taken_from_old_homes(base: Version, side: Version, other: Version) -> set[str]:
    """What a side newly takes from a module, while the other side has gone over to another module for it."""
    had, has = ({_origin(each) for each in version.imported} for version in (base, other))
    rehomed = {name for _, name in has - had}
    left = {
        (module, name) for module, name in had - has if name in rehomed and name not in ("", "*", "default")
    }
    return {_origin(each)[1] for each in side.imported - base.imported if _origin(each) in left}


def _origin(each: Imported) -> tuple[str, str]:
    return each.source.partition('"')[2] or each.source, each.member.removeprefix("type ").partition(" ")[0]


def _changed_by_both(versions: Versions) -> frozenset[str]:
    base, *sides = versions
    names = {name for name in base.code if all(side.code.get(name) != base.code[name] for side in sides)}
    return frozenset(names | ({IMPORTS} if all(side.imported != base.imported for side in sides) else set()))


def _new_meanings(base: Version, side: Version) -> dict[str, set[Imported]]:
    meanings = defaultdict(set)
    had = {each.unguarded for each in base.imported}
    for each in side.imported:
        if each.name in ("", "*") or each.unguarded in had:
            continue
        if each.source == "import" and "." in each.member and " " not in each.member:
            # `import a.b` and `import a.c` both mean `a`.
            each = each._replace(member=each.name)
        meanings[each.name].add(each.unguarded if each.is_for_types else each)
    for name in side.top_level_names - base.top_level_names:
        meanings[name].add(Imported("", "", "", name))
    return meanings


def _is_as_meant(versions: Versions, merged: Version, name: str) -> bool:
    base, ours, theirs, result = (version.code.get(name) for version in (*versions, merged))
    if base in (ours, theirs) or ours == theirs:
        return result == changed(base, ours, theirs)
    if name != TOP_LEVEL_CODE and None in (base, ours, theirs):
        return _is_missed(versions, name) and not all(map(_is_valid, versions))
    was, mine, other, now = (set(code or ()) for code in (base, ours, theirs, result))
    if not (mine | other) - was <= now <= mine | other:
        return False
    return _headers(merged, name) <= _headers(versions.ours, name) | _headers(versions.theirs, name) or (
        len(merged.definitions(name)) <= max(len(version.definitions(name)) for version in versions[1:])
    )


def _is_missed(versions: Versions, name: str) -> bool:
    """An outline that was guessed around errors can take a changed definition for top-level code."""
    base, *sides = (version.code.get(name) for version in versions)
    return base is not None and sides.count(None) == 1 and base not in sides


def _headers(version: Version, name: str) -> Counter[str]:
    """Overloads differ in these; a setter that both sides added does not."""
    headers: Counter[str] = Counter()
    for region in version.definitions(name):
        *above, header = version.outline.lines[region.start : (region.keyword_line or 0) + 1] or [""]
        if version.language == "python" and _PYTHON_FUNCTION.match(header):
            header = ""
        headers["".join(line for line in above if line.lstrip().startswith("@")) + header] += 1
    return headers


def _has_the_imports_meant(versions: Versions, merged: Version) -> bool:
    counts = [version.imported for version in (*versions, merged)]
    if expected(*counts[:3]) == counts[3]:
        return True
    # One side may have reworded the condition under which the other added an import.
    coarse = [
        Counter(Imported(each.guard and "guarded", *each[1:]) for each in own.elements()) for own in counts
    ]
    guards = [{each.guard for each in own} for own in counts]
    return expected(*coarse[:3]) == coarse[3] and not guards[0] <= guards[1] & guards[2]


def _parses(versions: Versions, merged: Version) -> bool:
    """By every parser that takes both sides."""
    for accepts in (_is_valid, _is_strictly_valid, _fits_the_grammar):
        if accepts(versions.ours) and accepts(versions.theirs):
            if not accepts(merged):
                return False
            if merged.language not in _STRICT_READERS:
                break
    return True


def _is_valid(version: Version) -> bool:
    return version.outline.valid


def _is_strictly_valid(version: Version) -> bool:
    if version.language not in _STRICT_READERS:
        return False
    try:
        _STRICT_READERS[version.language](version.text)
    except (ValueError, RecursionError):
        return False
    return True


def _fits_the_grammar(version: Version) -> bool:
    """Python's takes Python 2 as well."""
    language = language_of(version.path, version.text)
    return language is not None and not language.grammar.parse(rows_of(version.outline.lines)).has_error
