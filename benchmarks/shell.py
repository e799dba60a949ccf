"""What the gate adds to a shell call in a large repository, beside one `git status` there."""

import argparse
import asyncio
import os
import statistics
import subprocess
import tempfile
import time
import uuid
from pathlib import Path

from benchmarks.rig import working_card
from weft_ls.gate import AgentGate, Gatehouse
from weft_ls.protocol.intents import CommandIntent
from weft_ls.system import schema
from weft_ls.system.address import find_repository
from weft_ls.system.background import Background
from weft_ls.system.parsing import Parser
from weft_ls.system.store import Store
from weft_ls.workspace.workspace import Workspace

_FILES_PER_FOLDER = 20
_IDLE_SECONDS = 5.0
_COMMANDS = {
    "read-only": "cat p0/p0/f0.py",
    "writes nothing": "sh /dev/null",
    "sed -i": "sed -i s/1/2/ p0/p{0}/f1.py",
    "hidden write": "echo 'B = 1' >> $(printf p0/p{0}/f2.py)",
    "new folder": "mkdir $(printf n{0}); echo 'C = 1' > $(printf n{0}/f.py)",
}


async def measure(root: Path, files: int, calls: int) -> None:
    folder = _repository(root / "project", files)
    workspace = Workspace(find_repository(folder), Store(root / "store", schema.REPOSITORY), Parser())
    gatehouse = Gatehouse(workspace)
    background = Background()
    background.start(workspace.follower.run())
    background.start(gatehouse.run())
    _, gate = working_card(gatehouse, folder)
    status = statistics.median(_status_seconds(folder) for _ in range(calls))
    rows = {"git status": status, "first, cold": await _call(gate, folder, "sh /dev/null")}
    for name, command in _COMMANDS.items():
        rows[name] = statistics.median([await _call(gate, folder, command.format(n)) for n in range(calls)])
    for name, seconds in rows.items():
        print(f"{name:15} {seconds * 1000:7.1f} ms  {seconds / status:5.2f}")
    await asyncio.sleep(_IDLE_SECONDS)
    began = time.process_time()
    await asyncio.sleep(_IDLE_SECONDS)
    print(f"idle: {(time.process_time() - began) / _IDLE_SECONDS:.2%} of a core")
    await background.cancel()
    await workspace.parser.close()
    workspace.store.close()


async def _call(gate: AgentGate, folder: Path, command: str) -> float:
    call, began = str(uuid.uuid4()), time.perf_counter()
    verdict = await gate.run(CommandIntent(call, command, str(folder)))
    before = time.perf_counter() - began
    if verdict.refusal:
        raise RuntimeError(verdict.refusal)
    subprocess.run(command, shell=True, cwd=folder, check=True, capture_output=True)
    began = time.perf_counter()
    await gate.finish(call, succeeded=True)
    return before + time.perf_counter() - began


def _status_seconds(folder: Path) -> float:
    began = time.perf_counter()
    subprocess.run(["git", "status", "--porcelain"], cwd=folder, check=True, capture_output=True)
    return time.perf_counter() - began


def _repository(folder: Path, files: int) -> Path:
    for number in range(files // _FILES_PER_FOLDER):
        inner = folder / f"p{number // 100}" / f"p{number % 100}"
        inner.mkdir(parents=True)
        for name in range(_FILES_PER_FOLDER):
            (inner / f"f{name}.py").write_text("A = 1\n")
    identity = ["-c", "user.name=Weft", "-c", "user.email=bench@example.invalid"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Begin"]):
        subprocess.run(["git", *identity, *command], cwd=folder, check=True)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=100_000)
    parser.add_argument("--calls", type=int, default=15)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="weft-benchmark-") as root:
        os.environ |= {"WEFT_HOME": root, "GIT_CONFIG_GLOBAL": os.devnull}
        asyncio.run(measure(Path(root).resolve(), options.files, options.calls))


if __name__ == "__main__":
    main()
