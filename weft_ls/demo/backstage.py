"""The process behind the demo: it serves the scripted model, and clears everything away at the end.

As a process of its own it can outlive `weft demo --keep`, and clean up after a demo that was killed. It
writes one line of JSON when all is ready. It ends with the host, or when its input ends without `KEEP`.
"""

import asyncio
import contextlib
import json
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Mapping
from pathlib import Path
from types import FrameType

from weft_ls.cli.connection import Connection, HostGone
from weft_ls.cli.stopping import stop_host
from weft_ls.demo.model import ScriptedModel
from weft_ls.demo.project import create_project
from weft_ls.demo.sandbox import isolated_environment
from weft_ls.demo.screenplay import Screenplay
from weft_ls.demo.stage import KEEP, LIFETIME_MINUTES
from weft_ls.protocol import operations
from weft_ls.protocol.base import Empty
from weft_ls.protocol.errors import WeftError
from weft_ls.protocol.messages import BoardChanged, WatchParams
from weft_ls.system.address import find_repository, socket_path
from weft_ls.system.processes import ProcessId, descendants, end_trees, identify

_ENDING_SIGNALS = (signal.SIGTERM, signal.SIGALRM)


def main() -> None:
    for number in _ENDING_SIGNALS:
        signal.signal(number, _leave)
    signal.alarm(LIFETIME_MINUTES * 60)
    with contextlib.ExitStack() as cleanup:
        try:
            _serve(cleanup)
        except WeftError as error:
            sys.exit(str(error))
        finally:
            _ignore_ending_signals()


def _serve(cleanup: contextlib.ExitStack) -> None:
    root = Path(cleanup.enter_context(tempfile.TemporaryDirectory(prefix="weft-demo-"))).resolve()
    folder = root / "shop"
    model = cleanup.enter_context(ScriptedModel())
    environment = isolated_environment(root / "home", model.url)
    (Path(environment["WEFT_HOME"]) / "config.toml").write_text("warm_spare = false\nnames = false\n")
    create_project(folder, environment)
    screenplay = Screenplay(model, folder)

    processes: set[ProcessId] = set()
    cleanup.callback(_end_host, folder, environment, processes)
    host = cleanup.enter_context(Connection.open(folder, environment))
    host_process = identify(host.call(operations.HOST_STATUS, Empty()).pid)
    host.call(operations.WATCH, WatchParams(board=True))
    cleanup.callback(_share_socket(folder, environment).unlink, missing_ok=True)

    print(json.dumps({"folder": str(folder), "environment": environment}), flush=True)
    threading.Thread(target=_end_with_input, daemon=True).start()
    clashing: set[int] = set()
    with contextlib.suppress(HostGone):
        while host_process:
            # Remembered as they appear, since a host that is killed leaves its agents with no parent.
            processes.update([host_process, *descendants(host_process)])
            if _clash_ended(host.next_notification(), clashing):
                screenplay.clash_over.set()


def _clash_ended(notification: object, clashing: set[int]) -> bool:
    if not isinstance(notification, BoardChanged):
        return False
    before = bool(clashing)
    clashing -= {*notification.removed, *(card.id for card in notification.cards)}
    clashing |= {card.id for card in notification.cards for each in card.pending if each.kind == "clash"}
    return before and not clashing


def _share_socket(folder: Path, environment: Mapping[str, str]) -> Path:
    """Let a client with the person's own HOME find this host, whose state stays out of that HOME."""
    repository = find_repository(folder)
    link = socket_path(repository)
    link.symlink_to(socket_path(repository, environment))
    return link


def _end_host(folder: Path, environment: Mapping[str, str], processes: set[ProcessId]) -> None:
    try:
        # A host that is already on its way out may hang up first.
        with contextlib.suppress(HostGone):
            stop_host(folder, environment)
    finally:
        asyncio.run(end_trees(processes))
        socket_path(find_repository(folder), environment).unlink(missing_ok=True)


def _end_with_input() -> None:
    if os.read(sys.stdin.fileno(), len(KEEP)) != KEEP:
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)


def _leave(_number: int, _frame: FrameType | None) -> None:
    _ignore_ending_signals()
    sys.exit(0)


def _ignore_ending_signals() -> None:
    for number in _ENDING_SIGNALS:
        signal.signal(number, signal.SIG_IGN)


if __name__ == "__main__":
    main()
