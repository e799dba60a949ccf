"""What a write changed in a file's interface, and which such changes still stand."""

import posixpath
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from weft_ls.references.dialects import dialect_of
from weft_ls.references.model import EXPORT, MODULE, Definition, Definitions

_LAYOUT = str.maketrans({"'": '"', " ": None, ",": None, ";": None})


@dataclass(frozen=True)
class Change:
    holder: str
    path: str
    name: str
    old: Definition
    new: Definition | None
    """None once it is removed or renamed."""
    new_name: str | None = None
    restores: bool = False
    """It takes an earlier change back, so it matters only to code that was fitted to that one."""

    @property
    def word(self) -> str:
        """What code that uses it would have to spell out."""
        dialect = dialect_of(self.path)
        assert dialect is not None
        owner, _, name = self.name.removeprefix(EXPORT).rpartition(".")
        if name == dialect.constructor:
            return owner.rpartition(".")[2]
        return module_word(self.path) if self.name in (MODULE, f"{EXPORT}default") else name


def module_word(path: str) -> str:
    """The last name in an import of the file."""
    dialect = dialect_of(path)
    folder, name = posixpath.split(path)
    stem = name.partition(".")[0]
    return (posixpath.basename(folder) if dialect and stem == dialect.folder_stem else "") or stem


def changes_between(holder: str, path: str, before: Definitions, after: Definitions) -> list[Change]:
    """Changed signatures, and the outermost of what is gone. A file that is not there has no definitions."""
    gone = [
        name
        for name, definition in before.items()
        if name not in after and definition.kind != "attribute" and (name == MODULE or _owner(name) in after)
    ]
    new_names = _new_names(gone, before, after)
    return [Change(holder, path, name, before[name], None, new_names.get(name)) for name in gone] + [
        Change(holder, path, name, old, after[name])
        for name, old in before.items()
        if name in after and _differ(old, after[name])
    ]


def still_standing(changes: Iterable[Change], now: Definitions) -> list[Change]:
    """A file's changes, brought up to its present definitions."""
    standing = []
    for change in changes:
        present = now.get(change.name)
        if present is None and change.new is None:
            standing.append(change if change.new_name in now else replace(change, new_name=None))
        elif present is not None and _differ(change.old, present):
            standing.append(replace(change, new=present, new_name=None))
    return standing


def followed_by(standing: Iterable[Change], fresh: Iterable[Change], now: Definitions) -> list[Change]:
    """One change for each name. A holder's steps add up to one, and another holder's replaces it."""
    earlier = {change.name: change for change in standing}
    changes = {change.name: change for change in still_standing(earlier.values(), now)}
    for change in fresh:
        previous = earlier.get(change.name)
        if previous and change.new and not _differ(previous.old, change.new):
            change = replace(change, restores=not previous.restores)
        elif previous and previous.holder == change.holder and not previous.restores:
            change = replace(change, old=previous.old)
        changes[change.name] = change
        for first in earlier.values():
            if first.new_name == change.name and change.new_name and first.name in changes:
                changes[first.name] = replace(first, new_name=change.new_name)
    return list(changes.values())


def _differ(old: Definition, new: Definition) -> bool:
    """A name that has no signature on one side, such as a function that is now imported, cannot be told."""
    if not (old.signature and new.signature):
        return False
    return old.signature.translate(_LAYOUT) != new.signature.translate(_LAYOUT)


def _new_names(gone: list[str], before: Definitions, after: Definitions) -> dict[str, str]:
    """By the same text under another name, or as the one function that took another's place."""
    added = [name for name in after if name not in before and after[name].kind != "attribute"]
    gone_from = Counter(map(_group, gone))
    new_names = {}
    for name in gone:
        old = before[name]
        rivals = [other for other in added if _group(other) == _group(name) and after[other].kind == old.kind]
        alike = [other for other in rivals if old.fingerprint and after[other].fingerprint == old.fingerprint]
        if not alike and gone_from[_group(name)] == 1 and old.parameters and old.parameters.listed:
            alike = [other for other in rivals if after[other].parameters == old.parameters]
        if len(alike) == 1:
            new_names[name] = alike[0]
    return new_names


def _owner(name: str) -> str:
    return name.rpartition(".")[0]


def _group(name: str) -> tuple[str, bool]:
    return _owner(name), name.startswith(EXPORT)
