"""What adopting 1,000 conversations costs the board, and what watching them costs an idle host."""

import contextlib
import json
import os
import statistics
import subprocess
import time
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil

from benchmarks import rig
from weft_ls.agents.claude import bundled_program
from weft_ls.cli.connection import Connection
from weft_ls.demo.model import ScriptedModel
from weft_ls.demo.sandbox import isolated_environment
from weft_ls.protocol import adoption, operations
from weft_ls.protocol.base import Empty
from weft_ls.protocol.messages import BoardParams

_CONVERSATIONS = 1000
_QUIET_CALLS = 200
# A new host loads pygls in its first seconds.
_SETTLING_SECONDS = 6
_IDLE_SECONDS = 15


def measure(folder: Path) -> None:
    project = rig.repository(folder, "RATE = 1\n").parent
    with ScriptedModel() as model:
        environment = isolated_environment(folder / "home", model.url)
        command = [str(bundled_program()), "-p", "Look around"]
        subprocess.run(command, cwd=project, env=environment, input=b"", capture_output=True, check=True)
    files = _multiply(next(folder.glob("home/.claude/projects/*/*.jsonl")))
    began = time.perf_counter()
    size = sum(len(line) for file in files for line in file.read_bytes().splitlines() if json.loads(line))
    parsing = time.perf_counter() - began

    with Connection.open(project, environment) as host, Connection.open(project, environment) as other:
        try:
            process = psutil.Process(host.call(operations.HOST_STATUS, Empty()).pid)
            idle_off = _idle_share(process)
            with ThreadPoolExecutor() as pool:
                began = time.perf_counter()
                adopting = pool.submit(other.call, adoption.ADOPT, adoption.AdoptParams())
                during = []
                while not adopting.done():
                    during.append(_read_board(host))
                seconds = time.perf_counter() - began
            after = [_read_board(host)[0] for _ in range(_QUIET_CALLS)]
            idle_on = _idle_share(process)
        finally:
            host.call(operations.STOP_HOST, Empty())
    with contextlib.suppress(psutil.Error):
        process.wait(10)

    quiet = statistics.median(after)
    print(f"{len(adopting.result().adopted)} conversations, {size / 1e6:.0f} MB, while the board is read")
    print(f"adopting       {seconds:7.2f} s   {seconds / parsing:5.1f} times parsing them with json")
    print(f"board, quiet   {quiet * 1000:7.1f} ms")
    # Reads of a board that is still almost empty would flatter the median.
    median = statistics.median(taken for taken, is_full in during if is_full)
    for name, taken in (("median", median), ("slowest", max(during)[0])):
        print(f"board, {name:8}{taken * 1000:7.1f} ms  {taken / quiet:5.1f} times the quiet one")
    print(f"idle host      {idle_on:7.2%} of a core, and {idle_off:.2%} before adoption")


def _multiply(pattern: Path) -> list[Path]:
    """Copies of a transcript that the real Claude Code wrote."""
    text = pattern.read_text()
    copies = [pattern.with_stem(str(uuid.uuid4())) for _ in range(_CONVERSATIONS - 1)]
    for copy in copies:
        copy.write_text(text.replace(pattern.stem, copy.stem))
    os.sync()
    return [pattern, *copies]


def _read_board(host: Connection) -> tuple[float, bool]:
    """The seconds that it took, and whether the page was full."""
    began = time.perf_counter()
    page = host.call(operations.BOARD, BoardParams())
    return time.perf_counter() - began, page.next is not None


def _idle_share(process: psutil.Process) -> float:
    time.sleep(_SETTLING_SECONDS)
    before = sum(process.cpu_times()[:2])
    time.sleep(_IDLE_SECONDS)
    return float(sum(process.cpu_times()[:2]) - before) / _IDLE_SECONDS


if __name__ == "__main__":
    with rig.folder_on_disk() as made:
        measure(made)
