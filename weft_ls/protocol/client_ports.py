"""The ports between a connection and the rest of the host."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from weft_ls.protocol.cards import Action, Prompt
from weft_ls.protocol.claims import Mark
from weft_ls.protocol.messages import BoardChanged, ThreadChanged
from weft_ls.protocol.plans import PlanFault


@dataclass(frozen=True)
class Client:
    """Who is on the other end of a connection."""

    folder: Path
    environment: Mapping[str, str] | None
    """None where the client did not send one."""


@dataclass(frozen=True)
class Changes:
    """All that happened since a connection last asked, coalesced."""

    board: BoardChanged | None
    threads: ThreadChanged | None
    files: frozenset[Path]
    """Real paths of the files whose marks, or whose text on disk, may have changed."""
    watches_files: bool = False


@dataclass(frozen=True)
class PlanMarks:
    """What an editor shows in a plan's text."""

    faults: list[PlanFault]
    actions: list[tuple[int, Action]]
    """Each with its line, from 1."""


class EditorBuffers(Protocol):
    """What one editor has open. `name` tells apart two buffers on one real path."""

    def save_through(self, save: Callable[[Path], None]) -> None:
        """The editor can be asked to save a file. Otherwise Weft writes the buffer's text itself."""

    def show_through(self, show: Callable[[str], None]) -> None:
        """How the person is told what became of a save."""

    def holds(self, name: str, path: Path, text: str) -> None:
        """The buffer was opened or changed."""

    def saved(self, name: str) -> None: ...

    def closed(self, name: str) -> None: ...


class Session(Protocol):
    """One client's use of the host."""

    @property
    def is_spawned(self) -> bool:
        """Weft started the client, so it is not the person's editor."""

    @property
    def buffers(self) -> EditorBuffers: ...

    def join_as_editor(self) -> None:
        """From now on, what it starts may wait for the person to say whether the project is trusted."""

    async def writes_ended(self, path: Path) -> None:
        """Returns once the writes to this real path that are under way have ended, or after a few seconds."""

    async def caught_up(self, name: str) -> tuple[str, str] | None:
        """The text on disk, and the buffer's with what it lacks of that. None unless they merge cleanly.

        The file then stays locked until the next `writes_ended`, or for a moment.
        """

    async def call(self, method: str, params: object) -> dict[str, Any]:
        """Run a `weft/…` operation on raw JSON params. Raises `WeftError`."""

    async def changes(self) -> Changes:
        """Wait for the next changes. Raises `Refused` if the client has fallen too far behind."""

    def marked_files(self) -> set[Path]:
        """The real paths of all files that have marks."""

    def marks(self, path: Path) -> list[Mark]:
        """The marks of the file with this real path."""

    async def plan_marks(self, path: Path, text: str) -> PlanMarks | None:
        """None unless the file with this real path is a plan."""

    def answers(self, path: Path | None) -> list[Action]:
        """The answers that are offered anywhere in this file, and not only on a mark."""

    def prompts(self) -> list[tuple[int, Prompt]]:
        """Every open prompt with its card, oldest first."""

    async def stirred(self) -> None:
        """Wait until a card or a thread may have changed, whatever the client watches."""

    @property
    def documents_folder(self) -> Path:
        """For the board and threads as files: private to the user, and outside the work tree."""

    def close(self) -> None:
        """The client has left, and its buffers with it."""


class HostControl(Protocol):
    """The host's process, as operations see it."""

    @property
    def clients(self) -> int: ...

    def request_stop(self, reason: str = ...) -> None:
        """Shut down once the reply to the current request is sent."""
