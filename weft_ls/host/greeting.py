"""What Weft's own clients and the host say to each other outside LSP. Standard library only.

Clients and hosts of different versions meet here, so fields may be added but never changed.
"""

import binascii
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

HELLO = "_weft/hello"
"""A connection's first request. The result's `accepted` is false when the host is about to stop."""

GOODBYE = "_weft/goodbye"
"""Follows LSP's `exit`, with the `code` that the relay is to exit with. The editor never sees it."""

STARTED = b"weft-host-started"
FAILED = b"weft-host-failed "
"""A starting host's last line on its standard output begins with one of these. JSON text follows this one."""


class Hello(NamedTuple):
    folder: Path
    environment: Mapping[str, str]
    version: str
    can_start: bool
    """Whether the client would start a host of its own version, should this one make way."""

    def to_wire(self) -> dict[str, Any]:
        entries = "\0".join(f"{name}={value}" for name, value in self.environment.items())
        return {
            "folder": _encode(str(self.folder)),
            "environment": _encode(entries),
            "version": self.version,
            "canStart": self.can_start,
        }

    @classmethod
    def from_wire(cls, params: Any) -> "Hello":
        """Raises `ValueError`."""
        try:
            entries = (entry.partition("=") for entry in _decode(params["environment"]).split("\0"))
            environment = {name: value for name, _, value in entries if name}
            folder = Path(_decode(params["folder"]))
            return cls(folder, environment, str(params["version"]), bool(params["canStart"]))
        except (KeyError, TypeError) as error:
            raise ValueError(f"a field is missing or of the wrong type ({error})") from error

    def is_newer_than(self, version: str) -> bool:
        return _rank(self.version) > _rank(version)


def _rank(version: str) -> tuple[list[int], bool, list[int]]:
    """Orders releases by number, and puts `1.2.0rc1` before `1.2.0`."""
    suffix = version.partition("+")[0].lstrip("0123456789.")
    release = version.partition("+")[0].removesuffix(suffix)
    return _numbers(release), not suffix or suffix.startswith("post"), _numbers(suffix)


def _numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d{1,9}", text)]


# Paths and variables are bytes that need not be UTF-8, which JSON cannot carry.
def _encode(text: str) -> str:
    return binascii.b2a_base64(os.fsencode(text), newline=False).decode()


def _decode(data: str) -> str:
    return os.fsdecode(binascii.a2b_base64(data, strict_mode=True))
