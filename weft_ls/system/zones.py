"""A client's time zone, which need not be the one that the host was started in."""

import contextlib
import functools
import io
import struct
from collections.abc import Mapping
from datetime import UTC, tzinfo
from pathlib import Path
from zoneinfo import ZoneInfo

_SYSTEM = Path("/etc/localtime")
_LARGEST_FILE = 1 << 20
# A zone file with no transitions. A rule after it then holds for all time.
_BARE_FILE = 2 * (b"TZif2" + bytes(15) + struct.pack(">6l", 0, 0, 0, 0, 1, 4) + bytes(6) + b"UTC\0")


def zone_of(environment: Mapping[str, str]) -> tzinfo:
    """As the C library reads `TZ`: a name, a file or a POSIX rule; unset, the system's; otherwise UTC."""
    # By its target, which changes as a laptop travels.
    return _zone(environment["TZ"].removeprefix(":") if "TZ" in environment else str(_SYSTEM.resolve()))


@functools.lru_cache(maxsize=32)
def _zone(name: str) -> tzinfo:
    with contextlib.suppress(ValueError, LookupError, OSError, struct.error):
        if not name.startswith("/"):
            return ZoneInfo(name)
        if Path(name).is_file() and Path(name).stat().st_size < _LARGEST_FILE:
            return ZoneInfo.from_file(io.BytesIO(Path(name).read_bytes()))
    with contextlib.suppress(ValueError):
        return ZoneInfo.from_file(io.BytesIO(_BARE_FILE + f"\n{name}\n".encode()))
    return UTC
