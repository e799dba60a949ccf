"""A worktree's unlanded work as a diff."""

import base64

from weft_ls.authorship import is_single_unit
from weft_ls.landing.tree_merge import TreeMerger
from weft_ls.landing.work import line_counts, read_work
from weft_ls.protocol.review import Diff, FileDiff
from weft_ls.system.git import SUBMODULE
from weft_ls.workspace.disk import is_secret
from weft_ls.workspace.worktrees import WorktreeRecord


async def unlanded_diff(
    merger: TreeMerger, worktree: WorktreeRecord, path: str | None, *, patch: bool
) -> Diff:
    """Only `path`, with its two texts, if one is named."""
    git = merger.git
    work = await read_work(merger, worktree)
    edits, counts = (await merger.changes(work.fork, work.tree)).edits, await line_counts(git, work)
    files = []
    for name in sorted(edits) if path is None else edits.keys() & {path}:
        old, new = edit = edits[name]
        opaque = is_secret(name) or counts[name] == (0, 0) or any(b and b.mode == SUBMODULE for b in edit)
        texts = [await git.read(blob) for blob in edit] if path and not opaque else []
        opaque = opaque or any(map(is_single_unit, texts))
        before, after = [text.decode("utf-8-sig", "replace") for text in texts if not opaque] or (None, None)
        files.append(
            FileDiff(
                folder=worktree.folder,
                path=name,
                status="added" if old is None else "deleted" if new is None else "changed",
                opaque=opaque,
                ignored=False,
                added=counts[name][0],
                removed=counts[name][1],
                hunks=[],
                before=before,
                after=after,
            )
        )
    text = None
    if patch:
        shown = {file.path: edits[file.path].new for file in files if not is_secret(file.path)}
        options = "-c", "core.quotePath=false", "diff-tree", "-p", "--binary", "-M"
        text = base64.b64encode(
            await git.run(*options, work.fork, await git.tree_with(work.fork, shown))
        ).decode()
    return Diff(files=files, turns=[], tangles=[], comments=[], patch=text)
