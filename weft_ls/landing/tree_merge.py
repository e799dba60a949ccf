"""Merges two git trees by symbol, in the object store alone."""

import os
import tempfile
from collections.abc import Awaitable, Callable, Hashable, Mapping
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Generic, NamedTuple, TypeVar

from weft_ls.authorship import is_single_unit
from weft_ls.claims import File
from weft_ls.review.git_writing import Blob, Git
from weft_ls.symbols import WHOLE_FILE, decode
from weft_ls.symbols.merging import Clash
from weft_ls.symbols.merging import Merged as Pieces
from weft_ls.symbols.merging.markers import with_markers
from weft_ls.workspace import phrases
from weft_ls.workspace.workspace import Workspace

SUBMODULE = "160000"

_REMEMBERED = 2048
_Value = TypeVar("_Value")


class Edit(NamedTuple):
    old: Blob | None
    new: Blob | None


@dataclass(frozen=True)
class Changes:
    edits: dict[str, Edit] = field(default_factory=dict)
    renames: dict[str, str] = field(default_factory=dict)
    """From the old path to the new. Both are also among the edits."""


class Sides(NamedTuple):
    base: Blob | None
    ours: Blob | None
    theirs: Blob | None


class Unmerged(NamedTuple):
    symbols: frozenset[str]
    marked: Blob | None
    """The file with conflict markers. None where none can show it: a binary file, or a fight over a name."""


@dataclass(frozen=True)
class Merged:
    blobs: dict[str, Blob | None]
    """To be laid over our tree."""
    conflicts: dict[str, Unmerged]


_OF_THE_FILE = Unmerged(frozenset({WHOLE_FILE}), None)


class Memo(Generic[_Value]):
    """The latest answers. Git's ids name content, so none goes stale."""

    def __init__(self) -> None:
        self._answers: dict[Hashable, _Value] = {}

    async def get(self, key: Hashable, work: Callable[[], Awaitable[_Value]]) -> _Value:
        answer = self._answers[key] = self._answers.pop(key) if key in self._answers else await work()
        if len(self._answers) > _REMEMBERED:
            del self._answers[next(iter(self._answers))]
        return answer


class TreeMerger:
    def __init__(self, workspace: Workspace) -> None:
        self.git = Git(workspace.trees.repository.root, os.environ)
        self._workspace = workspace
        self._changes = Memo[Changes]()
        self._files = Memo[Blob | Unmerged]()

    async def changes(self, old: str, new: str) -> Changes:
        """Of two trees or commits, by their ids."""
        return await self._changes.get((old, new), lambda: read_changes(self.git, old, new))

    async def merge(self, base: str, ours: str, theirs: str) -> Merged:
        mine, other = await self.changes(base, ours), await self.changes(base, theirs)
        sides = {
            path: Sides(edit.old, mine.edits[path].new if path in mine.edits else edit.old, edit.new)
            for path, edit in other.edits.items()
        }
        conflicts = dict.fromkeys(_follow_renames(sides, mine, other), _OF_THE_FILE)
        conflicts |= dict.fromkeys(_files_against_folders(mine, other), _OF_THE_FILE)
        blobs: dict[str, Blob | None] = {}
        for path in sorted(sides.keys() - conflicts.keys()):
            merged = await self._merge_file(path, sides[path])
            if isinstance(merged, Unmerged):
                conflicts[path] = merged
            else:
                blobs[path] = merged
        return Merged(blobs, conflicts)

    async def store(self, content: bytes) -> str:
        return await self.git.line("hash-object", "-w", "--no-filters", "--stdin", text=content)

    async def _merge_file(self, path: str, sides: Sides) -> Blob | Unmerged | None:
        base, ours, theirs = sides
        if base in (ours, theirs) or ours == theirs:
            return theirs if base == ours else ours
        if any(blob and blob.mode == SUBMODULE for blob in sides):
            return _OF_THE_FILE
        return await self._files.get((path, sides), lambda: self._merge_contents(path, sides))

    async def _merge_contents(self, path: str, sides: Sides) -> Blob | Unmerged:
        base, ours, theirs = sides
        texts = [await self.git.read(blob) for blob in sides]
        if any(b"\0" in text for text in texts):
            return _OF_THE_FILE
        like = (theirs if base and ours and base.mode == ours.mode else ours) or theirs or ours
        assert like is not None
        merged = None
        if ours is None or theirs is None:
            old, mine, other = (decode(text).removesuffix("\n") + "\n" * bool(text) for text in texts)
            merged = Pieces([Clash(old, mine, other)], _OF_THE_FILE.symbols)
        elif not any(map(is_single_unit, texts)):
            merged = await self._workspace.parser.merge_in_pieces(path, *map(decode, texts))
        if merged and (text := merged.text) is not None:
            return Blob(like.mode, await self.store(text.encode(errors="surrogateescape")))
        if ours and theirs and (content := await self._by_git(path, texts)) is not None:
            return Blob(like.mode, await self.store(content))
        if merged is None:
            return _OF_THE_FILE
        marked = with_markers(merged, decode(texts[1] or texts[2]), ("the base", "this card"))
        return Unmerged(
            merged.conflicts, Blob(like.mode, await self.store(marked.encode(errors="surrogateescape")))
        )

    async def _by_git(self, path: str, texts: list[bytes]) -> bytes | None:
        """For a text too large to parse, or one that the repository has merged by union."""
        is_union = (await self.git.run("check-attr", "-z", "merge", "--", path)).endswith(b"\0union\0")
        if not is_union and not any(map(is_single_unit, texts)):
            return None
        with tempfile.TemporaryDirectory(prefix="weft-", ignore_cleanup_errors=True) as folder:
            base, ours, theirs = files = [Path(folder, name) for name in Sides._fields]
            for file, text in zip(files, texts, strict=True):
                file.write_bytes(text)
            options = ["--union"] if is_union else []
            passed = await self.git.succeeds("merge-file", *options, str(ours), str(base), str(theirs))
            return ours.read_bytes() if passed else None


def places(conflicts: Mapping[str, Unmerged]) -> str:
    """`Cart.total in shop/cart.py and logo.png`"""
    return phrases.listed(
        [phrases.where(File("", path), each.symbols) for path, each in sorted(conflicts.items())]
    )


async def read_changes(git: Git, old: str, new: str) -> Changes:
    changes = Changes()
    listed = (
        b""
        if old == new
        else await git.run("diff-tree", "-r", "-z", "-M", "--ignore-submodules=none", old, new)
    )
    fields = iter(os.fsdecode(listed).split("\0")[:-1])
    for record in fields:
        old_mode, new_mode, old_id, new_id, status = record.removeprefix(":").split()
        before, after = (
            Blob(*each) if int(each[0]) else None for each in ((old_mode, old_id), (new_mode, new_id))
        )
        path = next(fields)
        if status.startswith("R"):
            target = changes.renames[path] = next(fields)
            changes.edits.update({path: Edit(before, None), target: Edit(None, after)})
        else:
            changes.edits[path] = Edit(before, after)
    return changes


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
