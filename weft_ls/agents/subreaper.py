"""Run as a script on Linux: become the given command, and adopt its orphaned descendants.

A daemon such as `nohup server &` would otherwise pass to init, out of the tree that Weft ends.
"""

import ctypes
import os
import signal
import sys

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36


def main(command: list[str]) -> None:
    prctl = ctypes.CDLL(None).prctl
    prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    # With its host gone, every tool call fails, and the agent would go on paying the model to try again.
    prctl(_PR_SET_PDEATHSIG, signal.SIGTERM, 0, 0, 0)
    # Python ignores these signals and may add a locale variable; the command must inherit neither.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    with open("/proc/self/environ", "rb") as original:  # noqa: PTH123 - pathlib would slow every start
        entries = [entry.partition(b"=") for entry in original.read().split(b"\0") if entry]
    try:
        os.execve(command[0], command, {name: value for name, _, value in entries})
    except OSError as error:
        sys.exit(f"{command[0]}: {error.strerror}")


if __name__ == "__main__":
    main(sys.argv[1:])
