"""Ranges of ports for worktrees, which no two of the user's share, whatever their repository."""

import os
import socket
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
        for first in _FIRST_PORTS:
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
