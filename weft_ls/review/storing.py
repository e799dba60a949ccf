"""A text made of some layers, as git is to store it."""

from collections.abc import Set

from weft_ls.authorship import with_endings_of
from weft_ls.authorship.stack import Layer
from weft_ls.review.files import ChangedFile
from weft_ls.review.git_writing import Blob, Git


async def stored(
    git: Git, changed: ChangedFile, content: bytes | None, applied: Set[Layer], at_head: Blob | None
) -> Blob | None:
    assert changed.checkout is not None
    path = changed.checkout[1]
    if at_head and changed.endings_change not in applied:
        content = with_endings_of(await git.read(at_head, as_path=path), content)
    executable = changed.executable(applied)
    if (
        executable is not None
        and await git.line("config", "--type=bool", "core.fileMode", allow=1) == "false"
    ):
        executable = None
    return await git.store(path, content, at_head, executable)
