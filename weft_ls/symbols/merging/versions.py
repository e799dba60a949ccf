"""The base and the two sides of a merge, read once, with each renamed definition under its old name."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from weft_ls.symbols.languages import language_of
from weft_ls.symbols.merging.imports import Imported, Statement, read_imports
from weft_ls.symbols.merging.lines import split
from weft_ls.symbols.names import definition_of, outer_names
from weft_ls.symbols.outlines import Outline
from weft_ls.symbols.ownership import Region
from weft_ls.symbols.reading import outline

_NO_CODE = re.compile(r"\s*(?:$|#(?:\s|$|[#:!])|//|/\*|\*(?:\s|/|$)|--\s)")
_NO_PYTHON = re.compile(r"\s*(?:$|#)")
_WORD = re.compile(r"\w")
_MOST_COMPARISONS = 40_000


@dataclass
class Version:
    path: str
    text: str
    old_names: dict[str, str] = field(default_factory=dict)

    @cached_property
    def outline(self) -> Outline:
        return outline(self.path, self.text)

    @cached_property
    def language(self) -> str:
        found = language_of(self.path, self.text)
        return found.grammar.package if found else ""

    @cached_property
    def lines(self) -> list[str]:
        return split(self.text)

    @cached_property
    def imports(self) -> list[Statement]:
        return read_imports(self.language, self.outline)

    @cached_property
    def imported(self) -> Counter[Imported]:
        return Counter(each for statement in self.imports for each in statement.imported)

    @cached_property
    def regions(self) -> dict[str, list[Region]]:
        regions = defaultdict(list)
        for region in self.outline.regions:
            regions[self.name_of(region)].append(region)
        return dict(regions)

    @cached_property
    def code(self) -> dict[str, list[str]]:
        """Each symbol's lines, less the comments and commas that depend on its neighbours."""
        return {
            name: [line for region in regions for line in self._code_of(region)]
            for name, regions in self.regions.items()
        }

    @cached_property
    def top_level_names(self) -> set[str]:
        """As the text spells them."""
        regions = self.outline.regions
        return {
            region.name for region in regions if region.keyword_line is not None and "." not in region.name
        }

    @cached_property
    def containers(self) -> dict[str, list[range]]:
        extents = defaultdict(list)
        for region in self.outline.containers:
            extents[self.name_of(region)].append(range(region.start, region.end))
        return dict(extents)

    def name_of(self, region: Region) -> str:
        name = definition_of(region.name)
        for outer in (name, *outer_names(name)) if self.old_names else ():
            if outer in self.old_names:
                return self.old_names[outer] + name[len(outer) :]
        return name

    def definitions(self, name: str) -> list[Region]:
        return [region for region in self.regions.get(name, ()) if region.keyword_line is not None]

    def members(self, name: str) -> dict[str, list[str]]:
        return self._members.get(name, {})

    @cached_property
    def _members(self) -> dict[str, dict[str, list[str]]]:
        members: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for name, code in self.code.items():
            for outer in outer_names(name):
                members[outer][name[len(outer) :]] = code
        return members

    def _code_of(self, region: Region) -> list[str]:
        lines = self.outline.lines[region.start : region.end]
        if region.content is not None:
            lines = region.content.decode("utf-8", "replace").split("\n")
        no_code = _NO_PYTHON if self.language == "python" else _NO_CODE
        if self.language != "python":
            lines = [line.strip().rstrip(",") for line in lines]
        return [line for line in lines if not no_code.match(line)]


class Versions(NamedTuple):
    base: Version
    ours: Version
    theirs: Version

    def read(self, merged: str) -> Version:
        return Version(self.base.path, merged, self.ours.old_names | self.theirs.old_names)


def read_versions(path: str, texts: list[str]) -> Versions:
    base, ours, theirs = (Version(path, text) for text in texts)
    mine, other = _renames(base, ours, theirs), _renames(base, theirs, ours)
    # A new name that the other side also gave to something else is a conflict to find, not a rename.
    mine, other = (
        {new: old for new, old in own.items() if new not in rival.code or rival_own.get(new) == old}
        for own, rival, rival_own in ((mine, theirs, other), (other, ours, mine))
    )
    for own, side in ((mine, ours), (other, theirs)):
        # A class may have left an alias under its old name.
        own |= {old: new for new, old in own.items() if old in side.code}
    return Versions(base, Version(path, ours.text, mine), Version(path, theirs.text, other))


def _renames(base: Version, side: Version, other: Version) -> dict[str, str]:
    """Only those that matter, because the other side changed the definition too."""
    gone = [name for name in base.code if name not in side.code and base.definitions(name)]
    gone += [
        name
        for name in base.code
        if name in side.code and name in base.containers and name not in side.containers
    ]
    gone = [name for name in gone if _whole(base, name) != _whole(other, name)]
    new = [name for name in side.code if name not in base.code and side.definitions(name)]
    if not gone or len(gone) * len(new) > _MOST_COMPARISONS:
        return {}
    bodies = {name: _body(side, name) for name in new}
    found: dict[str, str] = {}
    for old in gone:
        body, scope = _body(base, old), old.rpartition(".")[0]
        siblings = [name for name in new if found.get(outer := name.rpartition(".")[0], outer) == scope]
        alike = [name for name in siblings if bodies[name] == body]
        alike = alike or [name for name in siblings if _are_alike(body, bodies[name])]
        if len(alike) == 1 and alike[0] not in found:
            found[alike[0]] = old
    return found


def _whole(version: Version, name: str) -> tuple[list[str] | None, dict[str, list[str]]]:
    return version.code.get(name), version.members(name)


def _body(version: Version, name: str) -> list[str]:
    own_name = re.compile(rf"\b{re.escape(name.rpartition('.')[2])}\b")
    lines = version.code[name] + [line for code in version.members(name).values() for line in code]
    return [own_name.sub("_", line.strip()) for line in lines if _WORD.search(line)]


def _are_alike(old: list[str], new: list[str]) -> bool:
    shared = (Counter(old[1:]) & Counter(new[1:])).total()
    return 2 * shared >= max(len(old), len(new)) and shared > 0
