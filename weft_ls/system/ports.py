"""Ranges of ports for worktrees, which no two of the user's share, whatever their repository."""

import itertools
import os
import socket
import zlib
from pathlib import Path

from weft_ls.protocol.errors import Refused
from weft_ls.system.settings import user_store

PORTS_EACH = 10

# Below the ports that Linux and macOS hand out by themselves.
_FIRST_PORTS = range(21000, 32000, PORTS_EACH)


def reserve_ports(folder: Path) -> int:
    """The first of the folder's range. A range is free again once its folder is gone."""
    with user_store() as store, store.transaction():
        held = dict(store.rows("SELECT folder, first FROM ports"))
        if own := held.get(os.fsencode(folder)):
            return int(own)
        taken = {first for other, first in held.items() if os.path.lexists(other)}
        # Another user's store knows nothing of these, and a range is often idle when it is probed.
        start = zlib.crc32(os.fsencode(folder)) % len(_FIRST_PORTS)
        for first in itertools.chain(_FIRST_PORTS[start:], _FIRST_PORTS[:start]):
            if first not in taken and all(map(_is_free, range(first, first + PORTS_EACH))):
                store.write("REPLACE INTO ports VALUES (?, ?)", first, os.fsencode(folder))
                return first
    raise Refused("No range of ports is free for another worktree. `weft gc` removes those that are done.")


def _is_free(port: int) -> bool:
    with socket.socket() as probe:
        try:
            probe.bind(("127.0.0.1", port))
        except OSError:
            return False
    return True
