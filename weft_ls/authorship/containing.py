"""Whether a write happened, where the file has changed again since and nobody saw it in between."""

from collections import Counter


def contains_change(before: bytes | None, after: bytes | None, current: bytes | None) -> bool:
    """Whether `current` has gained all the lines that `after` did, and lost all that it lost."""
    if current in (before, after):
        return current == after
    old, new, now = (Counter((text or b"").splitlines(keepends=True)) for text in (before, after, current))
    return old != new and new - old <= now - old and old - new <= old - now
