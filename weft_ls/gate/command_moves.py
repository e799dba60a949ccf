"""A file that no commit holds keeps its authors when a command moves it."""

import contextlib
import os
from collections.abc import Iterable

from weft_ls.authorship import Version
from weft_ls.claims import File
from weft_ls.workspace.disk import read_disk
from weft_ls.workspace.journal import Dated
from weft_ls.workspace.running import Command
from weft_ls.workspace.workspace import Workspace


async def moved_away(workspace: Workspace, commands: Iterable[Command]) -> dict[str, File]:
    """Their targets that are gone and were others' work, by the hash of what each last held."""
    found = {}
    for command in commands:
        for file in command.targets:
            entries = [] if os.path.lexists(file.location) else workspace.ledger.journal.entries(file)
            filled = [entry for entry in entries if entry.hash]
            checkout = workspace.trees.checkout(file)
            if checkout is None or all(entry.author == command.holder for entry in filled):
                continue
            if not (await checkout[0].blobs([checkout[1]]))[checkout[1]]:
                found[filled[-1].hash or ""] = file
    return found


def carry_history(workspace: Workspace, source: File, destination: File) -> None:
    """The ledger does not know the destination yet, and its lock is held."""
    journal = workspace.ledger.journal
    past = [
        Dated(
            Version(journal.content(one.hash), one.author, one.turn, bool(one.inferred), one.head),
            one.mode,
            one.at,
        )
        for one in journal.entries(source)
    ]
    while past[-1].version.content is None:
        past.pop()
    workspace.ledger.rewrite(destination, past)


def is_among_targets(content: bytes, command: Command) -> bool:
    """Whether the text of a removed file lives on under another name."""
    for file in command.targets:
        with contextlib.suppress(OSError):
            if file.location.stat().st_size == len(content) and read_disk(file.location) == content:
                return True
    return False
