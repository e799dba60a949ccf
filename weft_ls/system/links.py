"""A symbolic link as content: a binary file to the ledger, so it is owned, committed and undone whole."""

import os
from pathlib import Path

GIT_MODE = "120000"
# The digits keep any real file from being taken for a link.
_MARK = b"\0link 7c1e5b0a94d3f862\0"


def as_link(target: bytes) -> bytes:
    return _MARK + target


def link_target(content: bytes | None) -> bytes | None:
    """None for anything but a link."""
    return content[len(_MARK) :] if content and content.startswith(_MARK) else None


def read_link(path: Path) -> bytes | None:
    """None where there is no link."""
    try:
        # As bytes, since a Path would drop a leading `./` or a last slash.
        return as_link(os.readlink(os.fsencode(path)))  # noqa: PTH115
    except OSError:
        return None
