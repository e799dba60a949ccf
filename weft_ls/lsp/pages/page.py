"""A generated document: its lines, and the code actions that each offers."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from lsprotocol.types import Command

from weft_ls.board.prose import one_line
from weft_ls.protocol.cards import Action
from weft_ls.protocol.operations import OPERATIONS

SHOW_BOARD = "weft.document.board"
SHOW_THREAD = "weft.document.thread"
SHOW_CHANGES = "weft.document.changes"
SHOW_SERVICES = "weft.document.services"
SHOW_COPILOT = "weft.document.copilot"
BROWSE = "weft.document.browse"
OPEN_DRAFT = "weft.document.draft"
SEND_DRAFT = "weft.document.send"


@dataclass
class Page:
    lines: list[str] = field(default_factory=list)
    commands: list[Command] = field(default_factory=list)
    """Offered on every line, after the line's own."""
    _sections: list[tuple[range, list[Command]]] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "".join(f"{line}\n" for line in self.lines)

    def add(self, *texts: str, commands: Iterable[Command] = ()) -> None:
        first = len(self.lines)
        for text in texts:
            self.lines += text.replace("\r\n", "\n").replace("\r", "\n").split("\n")
        self._sections.append((range(first, len(self.lines)), list(commands)))

    def commands_at(self, line: int) -> list[Command]:
        own = [each for lines, commands in self._sections if line in lines for each in commands]
        return [*own, *self.commands]


def clipped(text: str, most: int, command: str) -> str:
    """Its first lines, and which command prints the rest."""
    lines = text.splitlines()
    note = f"… {len(lines) - most} more lines: `{command}` has them"
    return text if len(lines) <= most else "\n".join([*lines[:most], note])


def command(title: str, name: str, /, **params: Any) -> Command:
    return Command(one_line(title), name, arguments=[params])


def action_command(action: Action) -> Command:
    return Command(action.title, OPERATIONS[action.method].command, arguments=[action.params])
