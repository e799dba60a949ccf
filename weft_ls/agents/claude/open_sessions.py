"""Which conversations a running Claude Code has open, from the file that each process keeps about itself."""

import contextlib
import os
import time
from pathlib import Path
from typing import Literal, NamedTuple

import psutil

from weft_ls.agents.claude.frames import Frame, parse
from weft_ls.system.processes import ProcessId

_STATUSES: tuple[Literal["idle", "busy", "waiting"], ...] = ("idle", "busy", "waiting")
_LONGEST_FILE = 64 * 1024
_CLOCK_SLACK_SECONDS = 2.0
_ATTEMPTS = 3
_REWRITE_SECONDS = 0.02
_START_FIELD = 19


class OpenSession(NamedTuple):
    session: str
    home: str
    status: Literal["idle", "busy", "waiting"]
    waits_for: str | None
    process: ProcessId
    is_ours: bool
    """This host started its process, or one above it."""


def open_sessions(home: str) -> list[OpenSession]:
    """The least active first. It blocks."""
    found = []
    for path in Path(home, "sessions").glob("*.json"):
        with contextlib.suppress(OSError, OverflowError, psutil.Error):
            if path.is_file() and (session := _read(home, path)):
                found.append(session)
    return sorted(found, key=lambda session: _STATUSES.index(session.status))


def _read(home: str, path: Path) -> OpenSession | None:
    state = _state(path)
    match state:
        case {"pid": int(pid), "sessionId": str(session)} if pid > 0:
            process = psutil.Process(pid)
        case _:
            return None
    if process.status() == psutil.STATUS_ZOMBIE or not _is_its_writer(process, state, path):
        return None
    waits_for = state.get("waitingFor")
    return OpenSession(
        session,
        home,
        next((status for status in _STATUSES if status == state.get("status")), "idle"),
        waits_for if isinstance(waits_for, str) else None,
        ProcessId(pid, process.create_time()),
        any(parent.pid == os.getpid() for parent in process.parents()),
    )


def _state(path: Path) -> Frame:
    """One that is caught as it is being rewritten gets a moment."""
    for _ in range(_ATTEMPTS):
        with path.open("rb") as file:
            state = parse(file.read(_LONGEST_FILE))
        if state is not None or abs(time.time() - path.stat().st_mtime) > _CLOCK_SLACK_SECONDS:
            return state or {}
        time.sleep(_REWRITE_SECONDS)
    return {}


def _is_its_writer(process: psutil.Process, state: Frame, path: Path) -> bool:
    """A SIGKILL leaves the file behind, and the pid goes to another process in time."""
    ticks, about = str(state.get("procStart")), Path(f"/proc/{process.pid}/stat")
    if ticks.isdecimal() and about.exists():
        return about.read_bytes().rpartition(b")")[2].split()[_START_FIELD].decode() == ticks
    return process.create_time() < path.stat().st_mtime + _CLOCK_SLACK_SECONDS
