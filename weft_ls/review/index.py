"""The person's staged work, carried over a card's commit."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from weft_ls.authorship import diff_lines, merge_lines, split_lines, with_endings_of
from weft_ls.authorship.stack import Layer, oldest_first
from weft_ls.review.files import ChangedFile
from weft_ls.review.git_writing import Blob, Blobs, Git
from weft_ls.review.planning import Planned
from weft_ls.review.separating import Parted, alone, merge
from weft_ls.review.storing import stored
from weft_ls.system import links
from weft_ls.system.git import GitError
from weft_ls.workspace.workspace import Workspace


@dataclass
class Restaging:
    workspace: Workspace
    git: Git
    files: Mapping[str, Planned]
    overlapping: set[str] = field(default_factory=set)
    """The paths whose staged lines were kept in place of the commit's."""

    async def over(self, old: Blobs, staged: Blobs, new: Blobs) -> Blobs:
        """What the index is to hold once HEAD has gone from `old` to `new`."""
        # `git mv` stages the old content under the new name, which is no work of anyone's.
        moved = {blob for path, blob in old.items() if blob and new[path] is None}
        return {
            path: new[path]
            if staged[path] in (old[path], new[path]) or (old[path] is None and staged[path] in moved)
            else await self._merged(path, old[path], staged[path], new[path])
            for path in new
        }

    async def _merged(
        self, path: str, old: Blob | None, staged: Blob | None, new: Blob | None
    ) -> Blob | None:
        git, planned = self.git, self.files.get(path)
        as_on_disk = staged and await git.read(staged, as_path=path)
        common = await self._staged_part(planned, old, as_on_disk) if planned and as_on_disk else old
        if staged and common and staged.id == common.id and (new is None or staged.mode == common.mode):
            return new
        is_current = planned is not None and as_on_disk == planned.changed.on_disk
        base, ours, theirs = [await git.read(blob) for blob in (common, staged, new)]
        merged = staged and new and await merge(self.workspace, path, base, ours, theirs)
        by_line = merge_lines(base, ours, theirs, None) if staged and new and not merged else None
        if not (merged or is_current) and (by_line is None or by_line.conflicts):
            self.overlapping.add(path)
        result = merged or by_line
        if not (staged and new and result):
            return staged
        if links.GIT_MODE in (staged.mode, new.mode):
            return new if result.content == theirs else staged
        mode = new.mode if old is None or staged.mode == old.mode else staged.mode
        text = result.content or b""
        return Blob(mode, await git.store_unfiltered(text))

    async def _staged_part(self, planned: Planned, old: Blob | None, staged: bytes) -> Blob | None:
        """HEAD, with as much of the commit as had been staged: an earlier turn, after `git add --all`."""
        changed = planned.changed
        layers = await asyncio.to_thread(_found_in, changed, planned.layers, staged)
        part = await alone(self.workspace, changed, layers) if layers else None
        return await stored(self.git, changed, part.content, layers, old) if isinstance(part, Parted) else old


async def is_still_staged(changed: ChangedFile, left: bytes | None) -> bool:
    """Whether the index has some of what an undo, which left this of the file, took out."""
    with contextlib.suppress(GitError):
        if changed.checkout:
            tree, path = changed.checkout
            if not await tree.run("--literal-pathspecs", "diff", "--cached", "--name-only", "--", path):
                return False
            content = await tree.run("cat-file", "--filters", f":0:{path}", allow=128)
            staged = Counter(split_lines(with_endings_of(left, content)))
            before, after = Counter(split_lines(changed.current)), Counter(split_lines(left))
            return bool((before - after) & (staged - after) or (after - before) & (after - staged))
    return False


def _found_in(changed: ChangedFile, layers: frozenset[Layer], staged: bytes) -> frozenset[Layer]:
    """Each layer that brings HEAD closer to the staged text."""
    wanted = split_lines(with_endings_of(changed.current, staged))

    def distance(applied: frozenset[Layer]) -> int:
        changes = diff_lines(changed.net.lines(applied), wanted)
        return sum(each.old_end - each.old_start + each.new_end - each.new_start for each in changes)

    found: frozenset[Layer] = frozenset()
    nearest = distance(found)
    for layer in [] if changed.opaque else oldest_first(layers):
        trial = found | changed.net.with_beneath([layer])
        if (reached := distance(trial)) < nearest:
            found, nearest = trial, reached
    if changed.opaque:
        same = (
            layer
            for layer in layers
            if changed.content(changed.net, changed.net.with_beneath([layer])) == staged
        )
        found = changed.net.with_beneath(same)
    return found & layers
