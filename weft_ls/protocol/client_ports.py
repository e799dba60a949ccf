"""The ports between a connection and the rest of the host."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from weft_ls.protocol.cards import Action
from weft_ls.protocol.claims import Mark
from weft_ls.protocol.messages import BoardChanged, ThreadChanged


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


class Session(Protocol):
    """One client's use of the host."""

    async def call(self, method: str, params: object) -> dict[str, Any]:
        """Run a `weft/…` operation on raw JSON params. Raises `WeftError`."""

    async def changes(self) -> Changes:
        """Wait for the next changes. Raises `Refused` if the client has fallen too far behind."""

    def marked_files(self) -> set[Path]:
        """The real paths of all files that have marks."""

    def marks(self, path: Path) -> list[Mark]:
        """The marks of the file with this real path."""

    def answers(self) -> list[Action]:
        """An action for each answer to each open prompt that no mark carries."""

    def close(self) -> None: ...


class HostControl(Protocol):
    """The host's process, as operations see it."""

    @property
    def clients(self) -> int: ...

    def request_stop(self) -> None:
        """Shut down once the reply to the current request is sent."""
