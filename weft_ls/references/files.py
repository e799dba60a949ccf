"""The port through which the rules see a tree's files, by paths relative to it."""

import posixpath
from collections.abc import Callable, Iterator

Read = Callable[[str], str | None]
"""None where there is no such file."""


def folders_above(path: str) -> Iterator[str]:
    """The nearest first, and the tree itself, which is empty, last."""
    while path:
        path = posixpath.dirname(path)
        yield path


def joined(*parts: str) -> str:
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path
