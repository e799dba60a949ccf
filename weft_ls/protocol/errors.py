"""Errors that a client is meant to read: each says what happened and what to do next."""

from typing import ClassVar


class WeftError(Exception):
    """`code` is the JSON-RPC error code, `exit_code` the command line's."""

    code: ClassVar[int] = -32803
    exit_code: ClassVar[int] = 1


class Refused(WeftError):
    """The request was well formed and the answer is no."""


class Misuse(WeftError):
    """The request cannot be understood: bad parameters, an unknown card, bad settings."""

    code = -32602
    exit_code = 2
