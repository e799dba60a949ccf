"""Weft's modes as Claude Code's, and keeping track of which one holds."""

import contextlib
from collections.abc import Iterator

from weft_ls.agents.asking import ModeInForce
from weft_ls.agents.claude.link import Link
from weft_ls.protocol.agent_events import ModeChanged
from weft_ls.protocol.cards import Mode

# Yolo is not `bypassPermissions`, which exits as root and cannot be entered later: Weft says yes itself.
CLI_MODES: dict[Mode, str] = {
    "ask": "default",
    "edits": "acceptEdits",
    "auto": "auto",
    "plan": "plan",
    "yolo": "acceptEdits",
}
_WEFT_MODES: dict[str, Mode] = {"acceptEdits": "edits", "auto": "auto", "plan": "plan"}


class Modes(ModeInForce):
    def __init__(self, link: Link, mode: Mode) -> None:
        super().__init__(mode)
        self._link = link
        self._announced = CLI_MODES[mode]
        self._echoes: list[str] = []

    @contextlib.contextmanager
    def switching(self, mode: Mode) -> Iterator[None]:
        """Around a request for this mode, whose echo is no news to the card."""
        echoes = CLI_MODES[mode] != CLI_MODES[self.current]
        if echoes:
            self._echoes.append(CLI_MODES[mode])
        try:
            yield
        except BaseException:
            if echoes and CLI_MODES[mode] in self._echoes:
                self._echoes.remove(CLI_MODES[mode])
            raise
        self.enter(mode)

    def change(self, mode: Mode) -> None:
        """The mode changes other than by the card's own request."""
        if mode != self.current:
            self.enter(mode)
            self._link.report(ModeChanged(mode))

    def observe(self, announced: str) -> None:
        if announced == self._announced:
            return
        self._announced = announced
        if announced in self._echoes:
            self._echoes.remove(announced)
        elif announced != CLI_MODES[self.current]:
            self.change(_WEFT_MODES.get(announced, "ask"))
