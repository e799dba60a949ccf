"""Commands about the host itself. None of those here starts one."""

from collections import deque

from weft_ls.cli.arguments import Json
from weft_ls.cli.commands import always_on
from weft_ls.cli.connection import Connection, current_folder
from weft_ls.cli.family import Family
from weft_ls.cli.output import plain, print_json, say, tell
from weft_ls.protocol import operations
from weft_ls.protocol.base import Empty
from weft_ls.protocol.errors import Misuse, Refused
from weft_ls.system.address import find_repository
from weft_ls.system.locations import log_file


def status(*, json: Json = False) -> None:
    """Describe the host; exit 1 if none runs."""
    host = Connection.to_running_host()
    if host is None:
        raise Refused("No host is running for this repository. `weft board` or an editor starts one.")
    with host:
        result = host.call(operations.HOST_STATUS, Empty())
    if json:
        print_json(result)
        return
    for name, value in result.to_wire().items():
        say((f"{name:9}", "dim"), str(value), wrap=False)


def logs(*, lines: int = 200, json: Json = False) -> None:
    """Print the end of the host's log.

    Args:
        lines: How many lines; by default, 200.
    """
    if not 0 < lines < 10**9:
        raise Misuse("--lines takes a number of lines, from 1.")
    file = log_file(find_repository(current_folder()))
    try:
        with file.open(errors="replace") as log:
            newest = [line.removesuffix("\n") for line in deque(log, lines)]
    except FileNotFoundError:
        newest = []
    if json:
        print_json({"file": str(file), "lines": newest})
    else:
        print(plain("\n".join(newest)) if newest else "Nothing has been logged for this repository yet.")


def stop(*, json: Json = False) -> None:
    """Stop every turn, then the host, and return once it is gone."""
    from weft_ls.cli.stopping import stop_host  # psutil and asyncio are slow to import.

    pid = stop_host(current_folder())
    if pid is None:
        tell({"stopped": False}, json, "No host is running.")
    else:
        tell({"stopped": True, "pid": pid}, json, f"Stopped the host (pid {pid}).")


FAMILY = Family(
    "host", "Look at, stop or install this repository's host.", (status, logs, stop, *always_on.COMMANDS)
)
