"""One version of a file as its difference from another, for storing."""

import struct

from weft_ls.authorship.differ import diff_lines
from weft_ls.authorship.resplitting import window

_STEP = struct.Struct("!III")
"""Bytes to copy from the base, bytes of it to skip, and new bytes that follow."""


def delta(base: bytes, content: bytes) -> bytes:
    above, _, old, new = window(base, content)
    steps = []
    at = 0
    for change in diff_lines(old, new):
        kept, skipped = old[at : change.old_start], old[change.old_start : change.old_end]
        added = b"".join(new[change.new_start : change.new_end])
        steps += [_STEP.pack(above + sum(map(len, kept)), sum(map(len, skipped)), len(added)), added]
        above, at = 0, change.old_end
    return b"".join(steps)


def patched(base: bytes, steps: bytes) -> bytes:
    parts = []
    at = read = 0
    while read < len(steps):
        kept, skipped, added = _STEP.unpack_from(steps, read)
        read += _STEP.size + added
        parts += [base[at : at + kept], steps[read - added : read]]
        at += kept + skipped
    return b"".join([*parts, base[at:]])
