"""Merges two git trees by symbol, in the object store alone."""

import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from weft_ls.authorship import is_single_unit
from weft_ls.claims import File
from weft_ls.landing.changes import Changes, read_changes
from weft_ls.landing.memo import Memo
from weft_ls.review.git_writing import Blob, Git
from weft_ls.symbols import WHOLE_FILE, decode
from weft_ls.symbols.merging import Clash
from weft_ls.symbols.merging import Merged as Pieces
from weft_ls.symbols.merging.markers import with_markers
from weft_ls.system.git import SUBMODULE
from weft_ls.system.settings import file_stamp
from weft_ls.workspace import phrases
from weft_ls.workspace.dirt import is_nameable
from weft_ls.workspace.workspace import Workspace

MARKER_LABELS = "the base", "this card"

_REMEMBERED_TEXTS = 32


class Sides(NamedTuple):
    base: Blob | None
    ours: Blob | None
    theirs: Blob | None


class Unmerged(NamedTuple):
    symbols: frozenset[str]
    marked: Blob | None
    """The file with conflict markers. None for a binary file, a fight over a name, or one not in UTF-8."""


@dataclass(frozen=True)
class Merged:
    blobs: dict[str, Blob | None]
    """To be laid over our tree."""
    conflicts: dict[str, Unmerged]


class _Text(NamedTuple):
    mode: str
    content: bytes
    conflicts: frozenset[str] | None = None
    """Set where the content has markers."""


_OF_THE_FILE = Unmerged(frozenset({WHOLE_FILE}), None)


class TreeMerger:
    def __init__(self, workspace: Workspace) -> None:
        self.git = Git(workspace.trees.repository.root, os.environ)
        self._workspace = workspace
        self._changes = Memo[Changes]()
        self._files = Memo[Blob | Unmerged]()
        self._foreseen = Memo[Unmerged | None]()
        self._trees = Memo[str]()
        self._texts = Memo[bytes](_REMEMBERED_TEXTS)
        self._attributes = Memo[tuple[bytes, bytes]]()

    async def tree_of(self, commit: str) -> str:
        return await self._trees.get(commit, lambda: self.git.line("rev-parse", f"{commit}^{{tree}}"))

    async def read(self, blob: Blob | None) -> bytes:
        content = await self._texts.get(blob, lambda: self.git.read(blob))
        if is_single_unit(content):
            self._texts.forget(blob)
        return content

    async def changes(self, old: str, new: str) -> Changes:
        """Of two trees or commits, by their ids."""
        return await self._changes.get((old, new), lambda: read_changes(self.git, old, new))

    async def merge(self, base: str, ours: str, theirs: str) -> Merged:
        blobs, contested, conflicts = await self._sort(base, ours, theirs)
        for path, sides in contested.items():
            merged = await self._files.get((path, sides), partial(self._merge_and_store, path, sides))
            if isinstance(merged, Unmerged):
                conflicts[path] = merged
            else:
                blobs[path] = merged
        return Merged(blobs, conflicts)

    async def conflicts(self, base: str, ours: str, theirs: str) -> dict[str, Unmerged]:
        """Those of `merge`, without storing anything."""
        _, contested, conflicts = await self._sort(base, ours, theirs)
        for path, sides in contested.items():
            if found := await self._foreseen.get((path, sides), partial(self._foresee, path, sides)):
                conflicts[path] = found
        return conflicts

    async def _sort(
        self, base: str, ours: str, theirs: str
    ) -> tuple[dict[str, Blob | None], dict[str, Sides], dict[str, Unmerged]]:
        """The files that one side settles, those whose contents are to be merged, and those that cannot."""
        mine, other = await self.changes(base, ours), await self.changes(base, theirs)
        by_path = {
            path: Sides(edit.old, mine.edits[path].new if path in mine.edits else edit.old, edit.new)
            for path, edit in other.edits.items()
        }
        conflicts = dict.fromkeys(_follow_renames(by_path, mine, other), _OF_THE_FILE)
        conflicts |= dict.fromkeys(_files_against_folders(mine, other), _OF_THE_FILE)
        settled, contested = {}, {}
        for path in sorted(by_path.keys() - conflicts.keys()):
            sides = by_path[path]
            if len(set(sides)) < len(sides):
                settled[path] = sides.theirs if sides.base == sides.ours else sides.ours
            elif any(blob and blob.mode == SUBMODULE for blob in sides):
                conflicts[path] = _OF_THE_FILE
            else:
                contested[path] = sides
        return settled, contested, conflicts

    async def _merge_and_store(self, path: str, sides: Sides) -> Blob | Unmerged:
        text = await self._merge_contents(path, sides)
        if text is None:
            return _OF_THE_FILE
        if text.conflicts is not None and not is_nameable(path):
            return Unmerged(text.conflicts, None)
        blob = Blob(text.mode, await self.git.store_unfiltered(text.content))
        return blob if text.conflicts is None else Unmerged(text.conflicts, blob)

    async def _foresee(self, path: str, sides: Sides) -> Unmerged | None:
        text = await self._merge_contents(path, sides)
        if text is None:
            return _OF_THE_FILE
        return None if text.conflicts is None else Unmerged(text.conflicts, None)

    async def _merge_contents(self, path: str, sides: Sides) -> _Text | None:
        """None for a conflict that no markers can show."""
        base, ours, theirs = sides
        like = (theirs if base and ours and base.mode == ours.mode else ours) or theirs or ours
        assert like is not None
        texts = [await self.read(blob) for blob in sides]
        if base and ours and theirs and len(set(texts)) < len(texts):
            return _Text(like.mode, texts[2] if texts[0] == texts[1] else texts[1])
        driver, filtered = await self._attributes_of(path, base)
        if driver in (b"unset", b"binary") or any(b"\0" in text for text in texts):
            return None
        merged = None
        if ours is None or theirs is None:
            old, mine, other = (decode(text).removesuffix("\n") + "\n" * bool(text) for text in texts)
            merged = Pieces([Clash(old, mine, other)], _OF_THE_FILE.symbols)
        elif not any(map(is_single_unit, texts)):
            merged = await self._workspace.parser.merge_in_pieces(path, *map(decode, texts))
        if merged and (text := merged.text) is not None:
            return _Text(like.mode, text.encode(errors="surrogateescape"))
        by_line = ours and theirs and (driver == b"union" or merged is None)
        if by_line and (content := await self._by_git(texts, union=driver == b"union")) is not None:
            return _Text(like.mode, content)
        # What a filter stores, such as a pointer to a large file, is nothing that a thread could resolve.
        if merged is None or filtered not in (b"unspecified", b"unset"):
            return None
        marked = with_markers(merged, decode(texts[1] or texts[2]), MARKER_LABELS)
        return _Text(like.mode, marked.encode(errors="surrogateescape"), merged.conflicts)

    async def _attributes_of(self, path: str, base: Blob | None) -> tuple[bytes, bytes]:
        """`merge` and `filter`."""

        async def ask() -> tuple[bytes, bytes]:
            told = (await self.git.run("check-attr", "-z", "merge", "filter", "--", path)).split(b"\0")
            return told[2], told[5]

        stamps = [file_stamp(self.git.folder / up / ".gitattributes") for up in PurePosixPath(path).parents]
        return await self._attributes.get((path, base, *stamps), ask)

    async def _by_git(self, texts: list[bytes], *, union: bool) -> bytes | None:
        """For a text too large to parse, or one that the repository has merged by union."""
        with tempfile.TemporaryDirectory(prefix="weft-", ignore_cleanup_errors=True) as folder:
            base, ours, theirs = files = [Path(folder, name) for name in Sides._fields]
            for file, text in zip(files, texts, strict=True):
                file.write_bytes(text)
            options = ["--union"] if union else []
            passed = await self.git.succeeds("merge-file", *options, str(ours), str(base), str(theirs))
            return ours.read_bytes() if passed else None


def places(conflicts: Mapping[str, Unmerged]) -> str:
    """`Cart.total in shop/cart.py and logo.png`"""
    return phrases.listed(
        [phrases.where(File("", path), each.symbols) for path, each in sorted(conflicts.items())]
    )


def _follow_renames(sides: dict[str, Sides], ours: Changes, theirs: Changes) -> set[str]:
    """One side's edit goes where the other moved the file.

    Returns the paths for which there is no such place.
    """
    lost = set()
    for source in (ours.renames.keys() | theirs.renames.keys()) & ours.edits.keys() & theirs.edits.keys():
        places = [side.renames.get(source, source) for side in (ours, theirs)]
        target, *more = set(places) - {source}
        mine, other = (side.edits[place].new for side, place in zip((ours, theirs), places, strict=True))
        is_taken = source in places and target in ours.edits and target in theirs.edits
        if more or is_taken or mine is None or other is None:
            lost.add(source)
        else:
            sides[source], sides[target] = Sides(None, None, None), Sides(ours.edits[source].old, mine, other)
    return lost


def _files_against_folders(ours: Changes, theirs: Changes) -> set[str]:
    mine, other = ({path for path, edit in side.edits.items() if edit.new} for side in (ours, theirs))
    folders = [
        {str(folder) for path in paths for folder in PurePosixPath(path).parents} for paths in (mine, other)
    ]
    return (mine & folders[1]) | (other & folders[0])
