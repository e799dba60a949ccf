"""Runs a check, a hook or another program to its end, and keeps the end of what it printed."""

import asyncio
import os
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from weft_ls.workspace.spawned import Owner
from weft_ls.workspace.workspace import Workspace

_KEPT_BYTES = 20_000


@dataclass(frozen=True)
class Ran:
    passed: bool
    output: str


async def run_check(
    workspace: Workspace, command: str, folder: Path, environment: Mapping[str, str], card: int | None
) -> Ran:
    """It runs the card's code, so it does so in the card's sandbox."""
    # An editable install would otherwise import another checkout's code.
    sources = [str(folder / "src"), str(folder), environment.get("PYTHONPATH")]
    environment = {**environment, "PYTHONPATH": os.pathsep.join(filter(None, sources))}
    seconds = workspace.settings.current.check_seconds
    words = await workspace.sandboxes.confine(card, ["/bin/sh", "-c", command], environment, tree=folder)
    return await run_program(workspace, words, folder, environment, seconds, card)


async def run_program(
    workspace: Workspace,
    command: Sequence[str],
    folder: Path,
    environment: Mapping[str, str],
    seconds: float,
    card: int | None = None,
) -> Ran:
    """`card` is the one under which it is listed."""
    family = workspace.spawned.family(Owner("helper", card))
    # Not a pipe, which a daemon that the program leaves behind would keep open.
    with tempfile.TemporaryFile() as output:
        process = await asyncio.create_subprocess_exec(
            *command,
            cwd=folder,
            env={**environment, "PWD": str(folder)},
            stdin=asyncio.subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )
        family.found(process.pid)
        try:
            async with asyncio.timeout(seconds or None):
                await process.wait()
            ending = ""
        except TimeoutError:
            ending = f"\n[stopped after {seconds:g} seconds]"
        finally:
            await family.end()
        output.seek(max(0, output.seek(0, os.SEEK_END) - _KEPT_BYTES))
        text = output.read().decode(errors="replace").replace(f"{folder}/", "").strip()
    return Ran(process.returncode == 0 and not ending, text + ending)
