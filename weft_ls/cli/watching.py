"""`weft watch`: a copy of the board that follows the host's, on a screen or as lines."""

import contextlib
import os
import queue
import re
import signal
import termios
import threading
import time
import tty
from collections.abc import Iterator
from pathlib import Path

from rich.console import Group
from rich.live import Live
from rich.text import Text

from weft_ls.board.prose import one_line
from weft_ls.cli.connection import Connection, HostGone, current_folder
from weft_ls.cli.output import console, print_json, say, styled
from weft_ls.cli.views.board import print_live_board
from weft_ls.cli.views.card import COLUMN_COLOURS, heading, place
from weft_ls.cli.views.outside import print_outside
from weft_ls.protocol import limits, operations
from weft_ls.protocol.cards import Card
from weft_ls.protocol.errors import WeftError
from weft_ls.protocol.messages import BoardChanged, BoardParams, Overview, WatchParams
from weft_ls.system.address import find_repository

_FRAME_SECONDS = 0.1
_RETRY_SECONDS = 1.0
_KEY = re.compile(rb"\x1b[\[O][0-9;]*.|.", re.DOTALL)
_LINES = {b"j": 1, b"\x1b[B": 1, b"\x1bOB": 1, b"k": -1, b"\x1b[A": -1, b"\x1bOA": -1}
_PAGES = {b" ": 1, b"\x1b[6~": 1, b"b": -1, b"\x1b[5~": -1}
_QUIT, _REDRAW = b"q", b""
_NO_HOST = "No host runs, so this is how the board last stood. `weft board` starts one."


def changes(host: Connection) -> Iterator[BoardChanged]:
    """The whole board, and then each change to it. Ends only by raising `HostGone`."""
    host.call(operations.WATCH, WatchParams(board=True))
    pages = [host.call(operations.BOARD, BoardParams(limit=limits.PAGE_SIZE))]
    while cursor := pages[-1].next:
        pages.append(host.call(operations.BOARD, BoardParams(limit=limits.PAGE_SIZE, cursor=cursor)))
    cards = {card.id: card for page in pages for card in page.cards}
    overview = pages[0].overview or Overview(outside=[], paused=False)
    yield BoardChanged(cards=list(cards.values()), removed=[], overview=overview)
    while True:
        if isinstance(change := host.next_notification(), BoardChanged):
            yield change


def print_changes(*, json: bool) -> None:
    said: dict[int, Text] = {}
    with Connection.open() as host:
        for change in changes(host):
            if json:
                print_json(change)
                print(end="", flush=True)
                continue
            lines = {card.id: _line(card) for card in change.cards}
            for card, line in (
                lines | {card: styled(f"#{card} · Deleted") for card in change.removed}
            ).items():
                if said.get(card) != line:
                    said[card] = line
                    say(line, wrap=False)


class Screen:
    """Sleeps until the board changes, a key is pressed or the terminal is resized."""

    def __init__(self) -> None:
        self._folder = current_folder()
        self._name = one_line(find_repository(self._folder).root.name)
        self._events: queue.SimpleQueue[BoardChanged | WeftError | bytes] = queue.SimpleQueue()
        self._cards: dict[int, Card] = {}
        self._overview = Overview(outside=[], paused=False)
        self._has_host = False
        self._top = 0

    def run(self) -> None:
        host = Connection.open(self._folder)
        threading.Thread(target=self._follow, args=(host, self._folder), daemon=True).start()
        for number in (signal.SIGWINCH, signal.SIGCONT):
            signal.signal(number, lambda *_: self._events.put(_REDRAW))
        signal.signal(signal.SIGTERM, lambda *_: self._events.put(_QUIT))
        # Stopped, it would leave the shell on this screen.
        signal.signal(signal.SIGTSTP, signal.SIG_IGN)
        with _single_keys(), Live(console=console(), screen=True, auto_refresh=False) as live:
            threading.Thread(target=self._read_keys, daemon=True).start()
            while (event := self._events.get()) != _QUIT:
                self._take(event)
                if self._events.empty():
                    # Whatever is printed while `live` has the console comes with a copy of its screen.
                    console().pop_render_hook()
                    frame = self._frame()
                    console().push_render_hook(live)
                    live.update(frame, refresh=True)
                    time.sleep(0 if isinstance(event, bytes) else _FRAME_SECONDS)

    def _follow(self, host: Connection | None, folder: Path) -> None:
        try:
            while True:
                if host:
                    with contextlib.suppress(HostGone), host:
                        for change in changes(host):
                            self._events.put(change)
                    self._events.put(HostGone())
                # Starting one would undo `weft host stop`.
                time.sleep(_RETRY_SECONDS)
                host = Connection.to_running_host(folder)
        except WeftError as error:
            self._events.put(error)

    def _read_keys(self) -> None:
        with contextlib.suppress(OSError):
            while keys := os.read(0, 1024):
                for key in _KEY.findall(keys):
                    self._events.put(key)
        self._events.put(_QUIT)

    def _take(self, event: BoardChanged | WeftError | bytes) -> None:
        if isinstance(event, bytes):
            self._top += _LINES.get(event, 0) + _PAGES.get(event, 0) * max(console().height - 3, 1)
        elif isinstance(event, HostGone):
            self._has_host = False
        elif isinstance(event, WeftError):
            raise event
        else:
            cards = (self._cards if self._has_host else {}) | {card.id: card for card in event.cards}
            self._cards = {
                id: card for id, card in cards.items() if not (card.archived or id in event.removed)
            }
            self._overview, self._has_host = event.overview or self._overview, True

    def _frame(self) -> Group:
        height = max(console().height - 2, 1)
        with console().capture() as capture:
            print_live_board(list(self._cards.values()), most=max(height // 8, 2))
            print_outside(self._overview.outside)
        lines = Text.from_ansi(capture.get().rstrip("\n")).split(allow_blank=True)
        self._top = max(0, min(self._top, len(lines) - height))
        shown = list(lines[self._top : self._top + height])
        keys = "q quits"
        if len(lines) > height:
            keys += f" · j and k scroll: lines {self._top + 1} to {self._top + height} of {len(lines)}"
        foot = styled((keys, "dim")) if self._has_host else styled((_NO_HOST, "bold red"))
        rows = [self._title(), *shown, *[Text()] * (height - len(shown)), foot]
        for row in rows:
            row.no_wrap, row.overflow = True, "ellipsis"
        return Group(*rows)

    def _title(self) -> Text:
        columns = [card.column for card in self._cards.values()]
        waiting, running = columns.count("needs-you"), columns.count("running")
        needs = f" · {waiting} need{'s' * (waiting == 1)} you"
        return styled(
            (f"Weft {self._name}", "bold"),
            (needs if waiting else "", f"bold {COLUMN_COLOURS['needs-you']}"),
            (f" · {running} running" if running else "", COLUMN_COLOURS["running"]),
            (" · paused until `weft resume`" if self._overview.paused else "", "bold yellow"),
        )


def _line(card: Card) -> Text:
    asks = [prompt.text for prompt in card.pending] + ([card.problem.text] if card.problem else [])
    title = heading(card.model_copy(update={"unread": False}))
    return styled(title, " ", place(card), *(f" · {one_line(text)}" for text in asks))


@contextlib.contextmanager
def _single_keys() -> Iterator[None]:
    modes = termios.tcgetattr(0)
    tty.setcbreak(0, termios.TCSANOW)
    try:
        yield
    finally:
        with contextlib.suppress(termios.error):
            termios.tcsetattr(0, termios.TCSADRAIN, modes)
