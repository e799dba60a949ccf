"""Clashes without a shared line: what a change does to code elsewhere."""

from pathlib import Path

from weft_ls.claims import File
from weft_ls.gate.notices import Notices
from weft_ls.protocol.claims import Mark
from weft_ls.workspace.workspace import Workspace


class Ripples:
    def __init__(self, workspace: Workspace, notices: Notices) -> None:
        self._workspace = workspace
        self._notices = notices

    def wrote(
        self, holder: str, file: File, before: bytes | None, after: bytes | None, symbols: frozenset[str]
    ) -> None:
        """Called with the file locked, so it only takes note."""

    async def command_ended(
        self, holder: str, folder: Path, command: str, output: str, *, failed: bool
    ) -> None: ...

    async def caught_up(self, holder: str) -> None:
        """Returns once the holder has been told what its writes so far broke, or that is slow in coming."""

    def end_turn(self, holder: str) -> None: ...

    def marked_files(self) -> set[File]:
        return set()

    def marks(self, file: File) -> list[Mark]:
        return []

    async def run(self) -> None:
        """Its work in the background, until it is cancelled."""
