"""`weft-ls --in-process`: this process is the host, and a thread relays its own editor to it."""

import asyncio
import contextlib
import os
import sys
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from weft_ls.host.process import become_host
from weft_ls.protocol.errors import Refused, WeftError
from weft_ls.relay.connect import connect, require_folder
from weft_ls.relay.launch import host_environment, may_import_from
from weft_ls.relay.stdio import Stdio
from weft_ls.system.address import Repository, find_repository

if TYPE_CHECKING:
    from weft_ls.host.server import Host

_LAST_WORDS_SECONDS = 2.0


def serve_in_process(editor: Stdio, folder: Path) -> int:
    """Returns once the editor has left and no turn or other client needs the host."""
    repository = find_repository(require_folder(folder))
    environment = dict(os.environ)
    if "WEFT_HOME" in (minimal := host_environment(repository, environment)):
        environment["WEFT_HOME"] = minimal["WEFT_HOME"]
    _leave_the_project(repository, minimal)
    exit_code = 1
    threads: list[threading.Thread] = []

    def relay(host: "Host", loop: asyncio.AbstractEventLoop) -> None:
        nonlocal exit_code
        try:
            if connection := connect(folder, start=False, environment=environment):
                exit_code = editor.relay(connection)
        except WeftError as error:
            editor.refuse(error)
        finally:
            editor.let_go()
            with contextlib.suppress(RuntimeError):  # The host stopped first, and its loop is closed.
                loop.call_soon_threadsafe(host.own_editor_left)

    def on_started(host: "Host") -> None:
        threads.append(threading.Thread(target=relay, args=(host, asyncio.get_running_loop()), daemon=True))
        threads[0].start()

    if not become_host(repository, on_started, in_process=True):
        raise Refused(
            f"A host already runs for {repository.root}. "
            "Start `weft-ls` without --in-process to share it, or end it with `weft host stop`."
        )
    threads[0].join(_LAST_WORDS_SECONDS)
    return exit_code


def _leave_the_project(repository: Repository, minimal: dict[str, str]) -> None:
    """Give this process what a launched host starts with."""
    entries = os.environ["PYTHONPATH"].split(os.pathsep) if os.environ.get("PYTHONPATH") else []
    unsafe = {Path(entry).resolve() for entry in entries if not may_import_from(entry, repository)}
    sys.path[:] = [entry for entry in sys.path if entry and Path(entry).resolve() not in unsafe]
    os.environ.clear()
    os.environ.update(minimal)
    # An agent must not read the editor's messages.
    with Path(os.devnull).open("rb") as nothing:
        os.dup2(nothing.fileno(), 0)
