"""`weft-ls hook` before and after one edit, as whole processes, against one `ast.parse` of the file.

Run with `python -m benchmarks.hook`. It exits 1 if the ratio of the medians is over the target.
"""

import ast
import gc
import itertools
import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import psutil

from benchmarks import sample
from weft_ls.cli.connection import Connection
from weft_ls.cli.stopping import stop_host
from weft_ls.demo.sandbox import isolated_environment
from weft_ls.protocol import operations
from weft_ls.protocol.base import Empty
from weft_ls.symbols import touched

TARGET = 8.0

_EDITS = 60
_WARM_UP = 3
_FILE = "accounts.py"


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch).resolve() / "project"
        folder.mkdir()
        # No model is called, so its address is never used.
        environment = isolated_environment(folder.with_name("home"), "")
        (folder / _FILE).write_text(sample.python_file())
        for arguments in (["init", "--quiet"], ["add", "."], ["commit", "--quiet", "--message", "Add"]):
            subprocess.run(["git", *arguments], cwd=folder, env=environment, check=True)
        try:
            return _measure(folder, environment)
        finally:
            stop_host(folder, environment)


def _measure(folder: Path, environment: Mapping[str, str]) -> int:
    with Connection.open(folder, environment) as connection:
        host = psutil.Process(connection.call(operations.HOST_STATUS, Empty()).pid)
    file = folder / _FILE
    first = file.read_text()
    hooks, parses, parses_cpu = [], [], []
    cpu_before = 0.0
    gc.freeze()  # Or each parse would pay for collections over all that this program has imported.
    for number, (old, new) in enumerate(itertools.islice(sample.edits(first), _WARM_UP + _EDITS)):
        if number == _WARM_UP:
            cpu_before = _cpu_seconds(host)
        before = file.read_text()
        change = {"file_path": str(file), "old_string": old, "new_string": new}
        call = {"tool_name": "Edit", "tool_input": change, "tool_use_id": f"call-{number}"}
        spent = _hook(folder, environment, "PreToolUse", call)
        file.write_text(before.replace(old, new))
        spent += _hook(
            folder, environment, "PostToolUse", {**call, "tool_response": {"originalFile": before}}
        )
        hooks.append(spent)
        # Timed between the edits, so that both meet the same load.
        began, began_cpu = time.perf_counter(), time.process_time()
        ast.parse(first)
        parses.append(time.perf_counter() - began)
        parses_cpu.append(time.process_time() - began_cpu)

    with Connection.open(folder, environment) as connection:
        claimed = {claim.symbol for claim in connection.call(operations.CLAIMS, Empty()).claims if claim.live}
    cpu = (_cpu_seconds(host) - cpu_before) / _EDITS
    if claimed != touched(_FILE, first, file.read_text()):
        raise SystemExit("The edits were not all claimed, so there is no result.")
    batches = [_hook(folder, environment, "PostToolBatch", {"tool_calls": []}) for _ in range(_EDITS // 4)]

    parse, hook = statistics.median(parses), statistics.median(hooks[_WARM_UP:])
    print(f"ast.parse of {first.count(chr(10))} lines: {parse * 1000:.1f} ms")
    print(f"hook, before and after: {hook * 1000:.1f} ms, {hook / parse:.1f} parses (at most {TARGET:.0f})")
    print(f"CPU time with the host's: {cpu * 1000:.1f} ms, {cpu / statistics.median(parses_cpu):.1f} parses")
    print(f"hook after a batch of calls: {statistics.median(batches) / parse:.1f} parses")
    return 0 if hook <= TARGET * parse else 1


def _hook(folder: Path, environment: Mapping[str, str], name: str, fields: dict[str, Any]) -> float:
    event = json.dumps({"session_id": "benchmark", "cwd": str(folder), "hook_event_name": name, **fields})
    began = time.perf_counter()
    result = subprocess.run(
        ["weft-ls", "hook"],
        input=event.encode(),
        cwd=folder,
        env=environment,
        capture_output=True,
        check=True,
    )
    spent = time.perf_counter() - began
    if result.stdout or result.stderr:
        raise SystemExit(f"The hook did not let the edit through in silence: {result}")
    return spent


def _cpu_seconds(host: psutil.Process) -> float:
    """That of the hooks so far, the host and its workers."""
    hooks = resource.getrusage(resource.RUSAGE_CHILDREN)
    own = [sum(process.cpu_times()[:4]) for process in (host, *host.children())]
    return float(hooks.ru_utime + hooks.ru_stime + sum(own))


if __name__ == "__main__":
    sys.exit(main())
