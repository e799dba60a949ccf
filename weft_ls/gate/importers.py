"""Tells an agent which files' imports its edit broke."""

import os
from collections import defaultdict

from weft_ls.claims import File
from weft_ls.gate.busy_holders import BusyHolders
from weft_ls.gate.notices import Notices
from weft_ls.references.changes import Change
from weft_ls.references.dialects import dialect_of
from weft_ls.references.model import EXPORT
from weft_ls.references.wording import what_happened
from weft_ls.system import analyses
from weft_ls.system.worker import Worker
from weft_ls.workspace.workspace import Workspace

_MOST_PLACES_NAMED = 10
# Some 20,000 files.
_LARGE_INDEX_BYTES = 2_000_000


async def tell_of_broken_imports(
    workspace: Workspace,
    notices: Notices,
    busy: BusyHolders,
    worker: Worker,
    file: File,
    removals: list[Change],
) -> None:
    """If the holder's turn ends meanwhile, it hears of them in its next."""
    removals = [change for change in removals if _can_be_imported(change)]
    if not removals:
        return
    holder = removals[0].holder
    paths = await _files_mentioning(workspace, worker, file, sorted({change.word for change in removals}))
    others = [path for path in paths if path != file.path]
    places: dict[Change, list[str]] = defaultdict(list)
    for use in await worker.call(analyses.broken_imports, file.tree, others, removals) if others else ():
        editing = busy.of(File(file.tree, use.path)) - {holder}
        whose = f" (which {workspace.holders.who(*editing)} is editing)" if editing else ""
        places[use.change].append(f"{use.path}:{use.place.line + 1}{whose}")
    for change, found in places.items():
        if len(found) > _MOST_PLACES_NAMED:
            found[_MOST_PLACES_NAMED:] = [f"and {len(found) - _MOST_PLACES_NAMED} more"]
        text = f"The edit {what_happened(change)}, which breaks the import at {', '.join(found)}."
        advice = "Mend those imports, or keep the old name working."
        notices.tell(holder, text, advice=advice, again=True, lasting=not busy.is_busy(holder))


async def is_slow_to_search(workspace: Workspace, file: File) -> bool:
    checkout = workspace.trees.checkout(file)
    index = (await checkout[0].git_folders())[0] / "index" if checkout else None
    return index is not None and index.exists() and index.stat().st_size > _LARGE_INDEX_BYTES


def _can_be_imported(change: Change) -> bool:
    """Hardly anyone imports `os` through another module, and every file would mention it."""
    route = change.old.route
    is_whole_module = route is not None and route.module is not None and not route.steps
    is_offered = change.name.startswith(EXPORT) or change.path.endswith("__init__.py")
    return "." not in change.name and (is_offered or not is_whole_module)


async def _files_mentioning(workspace: Workspace, worker: Worker, file: File, words: list[str]) -> list[str]:
    dialect, checkout = dialect_of(file.path), workspace.trees.checkout(file)
    assert dialect is not None
    if checkout is None:
        return await worker.call(analyses.files_mentioning, file.tree, dialect.suffixes, words)
    options = ("-l", "-z", "-w", "-F", "-I", "--untracked", "--no-recurse-submodules", "--no-color")
    patterns = [argument for word in words for argument in ("-e", word)]
    kinds = [*(f"*{suffix}" for suffix in dialect.suffixes), ":!*node_modules/*", ":!*site-packages/*"]
    found = await checkout[0].run("grep", *options, *patterns, "--", *kinds, allow=1)
    # A submodule's checkout lies inside the tree.
    prefix = file.path.removesuffix(checkout[1])
    return [prefix + os.fsdecode(path) for path in found.split(b"\0") if path]
