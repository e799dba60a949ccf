"""Stopping a host, and seeing it gone."""

import contextlib
import time
from collections.abc import Mapping
from pathlib import Path

from weft_ls.cli.connection import Connection, HostGone
from weft_ls.protocol import operations
from weft_ls.protocol.base import Empty
from weft_ls.protocol.errors import Refused
from weft_ls.system.processes import ProcessId, identify, is_running

_PATIENCE_SECONDS = 30.0
_POLL_SECONDS = 0.02


def stop_host(folder: Path, environment: Mapping[str, str] | None = None) -> int | None:
    """The pid of the host that is now gone, or None if none was running."""
    host = Connection.to_running_host(folder, environment)
    if host is None:
        return None
    with host:
        pid = host.call(operations.HOST_STATUS, Empty()).pid
        process = identify(pid)
        with contextlib.suppress(HostGone):
            host.call(operations.STOP_HOST, Empty())
    if process and not wait_until_gone(process):
        raise Refused(f"The host is still shutting down. See `weft host logs`, or end it with `kill {pid}`.")
    return pid


def wait_until_gone(process: ProcessId) -> bool:
    """Polls, since the process is not a child of this one."""
    deadline = time.monotonic() + _PATIENCE_SECONDS
    while is_running(process):
        if time.monotonic() > deadline:
            return False
        time.sleep(_POLL_SECONDS)
    return True
