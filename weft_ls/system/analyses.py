"""The rules of `weft_ls.references`, given a tree on disk. Each function here is run by a `Worker`.

Each imports its rules as it runs, so that the host, which only names it, does not load their parsers.
"""

import contextlib
import functools
import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from weft_ls.protocol.limits import PARSED_FILE_BYTES
from weft_ls.references.changes import Change, module_word
from weft_ls.references.findings import Inspection, Survey, Use, mentions
from weft_ls.symbols import decode

_MOST_FILES_SEARCHED = 20_000
_MOST_IMPORTERS = 500
_NOT_THE_PROJECT = {"node_modules", "site-packages", "__pycache__"}


def inspect(path: str, before: bytes | None, after: bytes | None, last_sound: bytes | None) -> Inspection:
    from weft_ls.references import inspection

    old, new, sound = (
        None if content is None else decode(content) for content in (before, after, last_sound)
    )
    return inspection.inspect(path, old, new, sound)


def survey(tree: str, path: str, text: str, lines: Sequence[range], changes: Sequence[Change]) -> Survey:
    from weft_ls.references.uses import uses_in

    return uses_in(path, text, lines, changes, functools.partial(_read, tree))


def broken_imports(tree: str, paths: Sequence[str], removals: Sequence[Change]) -> list[Use]:
    """Among `paths`, those that are nearest to the changed file, which all the `removals` are in."""
    from weft_ls.references import uses

    changed, read = removals[0].path, functools.partial(_read, tree)
    # An import names the file, or a folder above it that passes its names on, or is relative.
    names = "|".join(map(re.escape, {module_word(changed), *changed.split("/")[:-1]}))
    may_import = re.compile(rf"""\b(?:{names})\b|from\s+\.|["'][.@~#]""")
    nearest = sorted(paths, key=lambda path: (-len(posixpath.commonpath([path, changed])), path))
    importers = [path for path in nearest[:_MOST_FILES_SEARCHED] if may_import.search(read(path) or "")]
    return uses.broken_imports(importers[:_MOST_IMPORTERS], removals, read)


def files_mentioning(tree: str, suffixes: tuple[str, ...], words: Sequence[str]) -> list[str]:
    """For a folder in which `git grep` cannot be asked."""
    paths = zip(_project_files(tree, suffixes), range(_MOST_FILES_SEARCHED), strict=False)
    return [path for path, _ in paths if mentions(words, _read(tree, path) or "")]


def _project_files(tree: str, suffixes: tuple[str, ...]) -> Iterator[str]:
    for folder, folders, names in os.walk(tree):
        folders[:] = [name for name in folders if name[0] != "." and name not in _NOT_THE_PROJECT]
        inside = Path(folder).relative_to(tree)
        yield from ((inside / name).as_posix() for name in names if name.endswith(suffixes))


def _read(tree: str, path: str) -> str | None:
    """An import can name any path, but only the tree's own files are read."""
    if path.startswith(("/", "../")) or "\0" in path:
        return None
    location = Path(tree, path)
    with contextlib.suppress(OSError):
        if location.is_file():
            with location.open("rb") as file:
                return decode(file.read(PARSED_FILE_BYTES + 1))
    return None
