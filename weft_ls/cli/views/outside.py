"""Agents outside Weft, on the board."""

from weft_ls.protocol.outside import OutsideAgent


def print_outside(agents: list[OutsideAgent]) -> None: ...
