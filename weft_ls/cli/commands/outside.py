"""Commands for agents outside Weft, and for people at a terminal."""

from collections.abc import Callable

COMMANDS: list[Callable[..., int | None]] = []
