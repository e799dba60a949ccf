"""The gate and the ledger for one edit, against one `ast.parse` of the file.

The host's own parts run in this process, on a real repository and a real store with its fsyncs. Each edit is
timed from the gate's first look until the host is idle again, less the agent's own write.
"""

import argparse
import asyncio
import resource
import statistics
import time
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import psutil

from benchmarks import rig, sample
from weft_ls.gate import Gatehouse
from weft_ls.system import schema
from weft_ls.system.address import find_repository
from weft_ls.system.background import Background
from weft_ls.system.parsing import Parser
from weft_ls.system.store import Store
from weft_ls.workspace.workspace import Workspace

# Longer than every delay after which the host takes up deferred work.
_QUIET_SECONDS = 0.4


@dataclass(frozen=True)
class Figures:
    """Medians, in seconds."""

    parse: float
    held: float
    """The agent waits this long, on the clock."""
    deferred: float
    """Processor time afterwards, that of workers and git included."""
    total: float


async def measure(folder: Path, lines: int, edits: int, cards: int) -> Figures:
    path = rig.repository(folder, sample.python_file(lines))
    workspace = Workspace(find_repository(path.parent), Store(folder / "store", schema.REPOSITORY), Parser())
    gatehouse = Gatehouse(workspace)
    background = Background()
    background.start(workspace.follower.run())
    background.start(gatehouse.run())
    gates = [rig.working_card(gatehouse, path.parent) for _ in range(cards)]
    rows = []
    for step, (old, new) in enumerate(islice(sample.edits(path.read_text()), edits)):
        holder, gate = gates[step % cards]
        children = _seconds_of_children()
        held = await rig.edit(gate, path, old, new)
        began = time.process_time()
        await asyncio.sleep(_QUIET_SECONDS)
        deferred = time.process_time() - began + _seconds_of_children() - children
        rows.append((sample.parse_seconds(path.read_text(), 3), held, deferred, held + deferred))
        if cards > 1:
            gatehouse.end_turn(holder, finished=True)
    await background.cancel()
    await workspace.parser.close()
    workspace.store.close()
    return Figures(*map(statistics.median, zip(*rows, strict=True)))


def _seconds_of_children() -> float:
    running = sum(sum(child.cpu_times()[:2]) for child in psutil.Process().children())
    ended = resource.getrusage(resource.RUSAGE_CHILDREN)
    return running + ended.ru_utime + ended.ru_stime


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lines", type=int, nargs="+", default=[625, 2500, 10000])
    parser.add_argument("--edits", type=int, default=40)
    options = parser.parse_args()
    print("lines  cards  ast.parse      held  deferred     total  ratio")
    for lines in options.lines:
        for cards in (1, 3):
            with rig.folder_on_disk() as folder:
                found = asyncio.run(measure(folder, lines, options.edits, cards))
            times = "".join(f"{seconds * 1000:7.1f} ms" for seconds in vars(found).values())
            print(f"{lines:5}  {cards:5} {times}  {found.total / found.parse:5.2f}")


if __name__ == "__main__":
    main()
