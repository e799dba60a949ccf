"""What the Neovim plugin adds to start-up, and to typing while six threads stream.

Run with `python -m benchmarks.neovim [NVIM]`. Only the model is scripted.
"""

# The tests' helpers have no annotations.
# mypy: allow-untyped-calls

import contextlib
import fcntl
import os
import pty
import re
import select
import shutil
import statistics
import struct
import subprocess
import sys
import tempfile
import termios
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest import mock

from tests.support.project import CART, PATIENCE, Project
from weft_ls.demo import messages_api
from weft_ls.demo.model import Say, ScriptedModel

TOP = Path(__file__).parents[1]
WITH_PLUGIN = ["--cmd", f"set rtp^={TOP}"]
STARTS = 40
THREADS = 6
PIECES_A_SECOND = 40
ROUNDS = 4
KEYS_A_ROUND = 60
SECONDS_BETWEEN_KEYS = 0.05
SENTENCE = "The total is summed with `sum`, and **rounded** once at the end. "
LAYOUT = " | ".join(
    [
        "call execute('Weft board') | wincmd p",
        *(
            f"{'split' if card > 1 else 'botright vsplit'} weft://ROOT//thread-{card}"
            for card in range(1, THREADS + 1)
        ),
        "2wincmd w",
    ]
)


def main() -> None:
    nvim = shutil.which(sys.argv[1] if len(sys.argv) > 1 else "nvim")
    if nvim is None:
        sys.exit("This needs Neovim on PATH.")
    with tempfile.TemporaryDirectory() as folder, ScriptedModel() as model:
        project = Project(Path(folder).resolve(), model)
        try:
            print(project.run(nvim, "--version").stdout.splitlines()[0])
            _start_up(nvim, project)
            _typing(nvim, project)
        finally:
            project.stop_host()


def _start_up(nvim: str, project: Project) -> None:
    log, own, whole = project.home / "startup.log", [], []
    for _ in range(STARTS):
        log.unlink(missing_ok=True)
        project.run(nvim, "--clean", "--headless", *WITH_PLUGIN, "--startuptime", log, "+q", check=True)
        text = log.read_text()
        own.append(float(re.findall(rf"(\S+) +\S+: sourcing {re.escape(str(TOP))}/plugin/weft.lua", text)[0]))
        whole.append(float(re.findall(r"^(\d+\.\d+) ", text, re.MULTILINE)[-1]))
    ours, total = statistics.median(own), statistics.median(whole)
    print(f"start-up: the plugin takes {ours:.2f} ms of {total:.1f} ms ({ours / total:.0%})")


def _typing(nvim: str, project: Project) -> None:
    with _slow_streams():
        for number in range(THREADS):
            card, _ = project.start(f"Explain part {number}", Say((SENTENCE * 4 + "\n\n") * 800))
            project.wait_for_item(card, lambda item: item.get("streaming"))
        layout = LAYOUT.replace("ROOT", str(project.folder))
        setups = {
            "no plugin": [],
            "plugin, threads hidden": WITH_PLUGIN,
            "plugin, board and six threads in sight": [*WITH_PLUGIN, "-c", layout],
        }
        waits: dict[str, list[float]] = {name: [] for name in setups}
        for _ in range(ROUNDS):
            for name, arguments in setups.items():
                waits[name] += _key_waits([nvim, "--clean", "-n", CART, *arguments], project)
        assert len(project.call("board", column="running")["cards"]) == THREADS, "A stream ended early."
    print(f"from a key to its character on the terminal, while {THREADS} threads stream:")
    base = statistics.median(waits["no plugin"])
    for name, times in waits.items():
        median, slow = statistics.median(times), statistics.quantiles(times, n=20)[-1]
        print(f"  {name:40} median {median:5.1f} ms (x{median / base:.1f}), 95th percentile {slow:5.1f} ms")


@contextlib.contextmanager
def _slow_streams() -> Iterator[None]:
    """The scripted model sends a text in four pieces at once. A real one sends a few words at a time."""
    whole, ended = messages_api.stream_events, threading.Event()

    def paced(message: dict[str, Any]) -> Iterator[dict[str, Any]]:
        for event in whole(message):
            if ended.wait(1 / PIECES_A_SECOND):
                return
            yield event

    with mock.patch.multiple(messages_api, stream_events=paced, _PIECES=15000):
        try:
            yield
        finally:
            ended.set()


def _key_waits(command: list[str], project: Project) -> list[float]:
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 60, 200, 0, 0))
    environment = project.environment | {"TERM": "xterm-256color"}
    streams: dict[str, Any] = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen(command, cwd=project.folder, env=environment, **streams) as editor:
        try:
            _read(ours, 2.0)
            os.write(ours, b"Go")
            waits = []
            for number in range(KEYS_A_ROUND):
                _read(ours, SECONDS_BETWEEN_KEYS)
                key = chr(ord("\N{CYRILLIC CAPITAL LETTER A}") + number).encode()  # Nothing else draws these.
                began = time.perf_counter()
                os.write(ours, key)
                assert _read(ours, PATIENCE, until=key), "The key was never drawn."
                waits.append((time.perf_counter() - began) * 1000)
            os.write(ours, b"\x1c\x0e:qa!\r")
            while editor.poll() is None:
                _read(ours, 0.05)
            return waits
        finally:
            editor.kill()
            os.close(ours)
            os.close(theirs)


def _read(terminal: int, seconds: float, until: bytes | None = None) -> bool:
    deadline, seen = time.perf_counter() + seconds, b""
    while select.select([terminal], [], [], max(deadline - time.perf_counter(), 0))[0]:
        seen += os.read(terminal, 1 << 16)
        if until and until in seen:
            return True
        if time.perf_counter() > deadline:
            break
    return False


if __name__ == "__main__":
    main()
