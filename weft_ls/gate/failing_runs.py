"""Tells an agent which failures of its test, lint or type run sit in files that others are editing."""

import asyncio
import posixpath
from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from weft_ls.claims import File
from weft_ls.gate.busy_holders import BusyHolders
from weft_ls.gate.notices import Notices
from weft_ls.references.failures import Failure, failures_in, folders_entered, runs_something
from weft_ls.workspace.phrases import listed
from weft_ls.workspace.workspace import Workspace

_ADVICE = (
    "That work may be half done, and these failures may not be yours. Do not mend or revert it: "
    "go on with your own task, and run the check again later."
)


async def tell_whose_failures(
    workspace: Workspace,
    notices: Notices,
    busy: BusyHolders,
    holder: str,
    folder: Path,
    command: str,
    output: str,
    *,
    failed: bool,
) -> None:
    tree = workspace.trees.tree_of(folder.resolve())
    if tree is None or not runs_something(command):
        return
    edited = {file: others for file in busy.changed_files(str(tree)) if (others := busy.of(file) - {holder})}
    if not edited:
        return
    # The command may have begun in `folder` or have ended there.
    folders = [*folders_entered(str(folder), command), str(tree)]
    lines = await asyncio.to_thread(_failing_lines, output, failed, folders, edited.keys())
    places: dict[str, list[str]] = defaultdict(list)
    for file, numbers in sorted(lines.items()):
        shown = listed([str(number) for number in sorted(numbers)])
        details = [f"line{'s' * (len(numbers) > 1)} {shown}"] if numbers else []
        details += ["also changed in this thread"] * (holder in busy.of(file))
        place = f"{file.path} ({'; '.join(details)})" if details else file.path
        places[workspace.holders.who(*edited[file])].append(place)
    if places:
        parts = [f"{', '.join(files)}, being edited by {who}" for who, files in places.items()]
        notices.tell(
            holder, f"That run has failures in {'; and in '.join(parts)}.", advice=_ADVICE, again=True
        )


def _failing_lines(
    output: str, failed: bool, folders: list[str], edited: Collection[File]
) -> dict[File, set[int]]:
    by_location = {file.location: file for file in edited}
    names = {file.location.name for file in edited}
    lines: dict[File, set[int]] = {}
    for failure in failures_in(output, failed=failed):
        if posixpath.basename(failure.path) in names and (file := _file_of(failure, folders, by_location)):
            lines.setdefault(file, set()).update(filter(None, [failure.line]))
    return lines


def _file_of(failure: Failure, folders: list[str], edited: dict[Path, File]) -> File | None:
    """Some tools count from a package or a project of their own, which the command does not name."""
    ending = f"/{posixpath.normpath(failure.path)}"
    alike = [file for file in edited.values() if f"/{file.path}".endswith(ending)]
    for file in alike if failure.package else ():
        if f"/{failure.package}".endswith(f"/{file.location.parent.name}"):
            return file
    for folder in folders:
        if (location := Path(folder, failure.path)).is_file():
            return edited.get(location.resolve())
    return alike[0] if len(alike) == 1 and not failure.package else None
