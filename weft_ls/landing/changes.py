"""What differs between two git trees."""

import os
from dataclasses import dataclass, field
from typing import NamedTuple

from weft_ls.review.git_writing import Blob, Git


class Edit(NamedTuple):
    old: Blob | None
    new: Blob | None


@dataclass(frozen=True)
class Changes:
    edits: dict[str, Edit] = field(default_factory=dict)
    renames: dict[str, str] = field(default_factory=dict)
    """From the old path to the new. Both are also among the edits."""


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
