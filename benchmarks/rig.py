"""The host's own parts in the benchmark's process, on a real repository and a real store."""

import contextlib
import os
import subprocess
import tempfile
import time
import uuid
from collections.abc import Iterator
from pathlib import Path

from weft_ls.agents.claude.writes import write_intent
from weft_ls.board.record import CardRecord
from weft_ls.gate import AgentGate, Gatehouse
from weft_ls.gate.actor import card_actor


@contextlib.contextmanager
def folder_on_disk() -> Iterator[Path]:
    # Not the usual temporary folder, which may be in memory, where an fsync costs nothing.
    with tempfile.TemporaryDirectory(dir=".", prefix=".benchmark-") as name:
        folder = Path(name).resolve()
        os.environ |= {"WEFT_HOME": str(folder), "GIT_CONFIG_GLOBAL": os.devnull}
        for role in ("AUTHOR", "COMMITTER"):
            os.environ |= {f"GIT_{role}_NAME": "Weft", f"GIT_{role}_EMAIL": "bench@example.invalid"}
        yield folder


async def edit(gate: AgentGate, path: Path, old: str, new: str) -> float:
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


def repository(folder: Path, text: str) -> Path:
    path = folder / "project" / "accounts.py"
    path.parent.mkdir()
    path.write_text(text)
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "Begin"]):
        subprocess.run(["git", *command], cwd=path.parent, check=True)
    return path


def working_card(gatehouse: Gatehouse, folder: Path) -> tuple[str, AgentGate]:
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
