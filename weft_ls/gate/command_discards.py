"""Others' uncommitted lines that a command put back as committed, so that no diff shows them any more."""

from typing import NamedTuple

from weft_ls.authorship import UNKNOWN, Version, diff_lines, is_single_unit, split_lines
from weft_ls.workspace.running import Written
from weft_ls.workspace.workspace import Workspace


class Discarded(NamedTuple):
    owners: frozenset[str]
    restored: bytes | None
    """The file with their lines back."""


async def discarded_by(workspace: Workspace, written: Written) -> Discarded | None:
    file, before, after = written.file, written.before, written.version.content
    await workspace.resting.refresh(file)
    _, history = await workspace.ledger.history(file)
    base = await workspace.resting.base(file, history, workspace.resting.files[file])
    if before == base or (after != base and any(map(is_single_unit, (base, before, after)))):
        return None
    committed, old, new = map(split_lines, (base, before, after))
    left = diff_lines(committed, new)

    def is_gone(start: int, end: int) -> bool:
        return not any(one.old_start <= end and start <= one.old_end for one in left)

    if after != base and not any(is_gone(one.old_start, one.old_end) for one in diff_lines(committed, old)):
        return None
    overwritten = history.then(Version(before, UNKNOWN, head=written.version.head))
    gone = [
        hunk
        for hunk in overwritten.hunks(base)
        if hunk.author != written.version.author and is_gone(hunk.old_start, hunk.old_end)
    ]
    if not gone:
        return None
    owners = frozenset(hunk.author for hunk in gone)
    if not before or not after or is_single_unit(before) or is_single_unit(after):
        return Discarded(owners, before)
    for change in reversed(diff_lines(old, new)):
        if any(hunk.new_start <= change.old_end and change.old_start <= hunk.new_end for hunk in gone):
            new[change.new_start : change.new_end] = old[change.old_start : change.old_end]
    return Discarded(owners, b"".join(new))
