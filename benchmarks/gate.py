"""The gate and the ledger for one edit, against one `ast.parse` of the file.

The host's own parts run in this process, on a real repository and a real store with its fsyncs. Each edit is
timed from the gate's first look until the host is idle again, less the agent's own write.
"""

import argparse
import asyncio
import os
import resource
import statistics
import subprocess
import tempfile
import time
import uuid
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import psutil

from benchmarks import sample
from weft_ls.agents.claude.writes import write_intent
from weft_ls.board.record import CardRecord
from weft_ls.gate import AgentGate, Gatehouse
from weft_ls.gate.actor import card_actor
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
    path = _repository(folder, sample.python_file(lines))
    workspace = Workspace(find_repository(path.parent), Store(folder / "store", schema.REPOSITORY), Parser())
    gatehouse = Gatehouse(workspace)
    background = Background()
    background.start(workspace.follower.run())
    background.start(gatehouse.run())
    gates = [_working_card(gatehouse, path.parent) for _ in range(cards)]
    rows = []
    for step, (old, new) in enumerate(islice(sample.edits(path.read_text()), edits)):
        holder, gate = gates[step % cards]
        children = _seconds_of_children()
        held = await _edit(gate, path, old, new)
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


async def _edit(gate: AgentGate, path: Path, old: str, new: str) -> float:
    intent = write_intent(str(uuid.uuid4()), "Edit", str(path), {"old_string": old, "new_string": new})
    began = time.perf_counter()
    verdict = await gate.write(intent)
    before = time.perf_counter() - began
    if verdict.refusal:
        raise RuntimeError(verdict.refusal)
    path.write_text(path.read_text().replace(old, new))
    began = time.perf_counter()
    await gate.finish(intent.call, succeeded=True)
    await gate.caught_up()
    return before + time.perf_counter() - began


def _repository(folder: Path, text: str) -> Path:
    path = folder / "project" / "accounts.py"
    path.parent.mkdir()
    path.write_text(text)
    identity = ["-c", "user.name=Weft", "-c", "user.email=bench@example.invalid"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Begin"]):
        subprocess.run(["git", *identity, *command], cwd=path.parent, check=True)
    return path


def _working_card(gatehouse: Gatehouse, folder: Path) -> tuple[str, AgentGate]:
    now = time.time()
    times = {"created_at": now, "updated_at": now, "moved_at": now}
    card = {
        "uid": str(uuid.uuid4()),
        "title": "Edit",
        "folder": str(folder),
        "agent": "claude",
        "mode": "edits",
    }
    record = CardRecord.model_validate(card | times)
    record.begin_turn(now)
    actor = card_actor(gatehouse.workspace, gatehouse.workspace.cards.add(record), lambda call, diff: None)
    return actor.key, AgentGate(gatehouse, actor)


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
            # Not the usual temporary folder, which may be in memory, where an fsync costs nothing.
            with tempfile.TemporaryDirectory(dir=".", prefix=".benchmark-") as folder:
                os.environ |= {"WEFT_HOME": str(Path(folder).resolve()), "GIT_CONFIG_GLOBAL": os.devnull}
                found = asyncio.run(measure(Path(folder).resolve(), lines, options.edits, cards))
            times = "".join(f"{seconds * 1000:7.1f} ms" for seconds in vars(found).values())
            print(f"{lines:5}  {cards:5} {times}  {found.total / found.parse:5.2f}")


if __name__ == "__main__":
    main()
