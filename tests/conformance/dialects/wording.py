"""Text as several dialects handle it."""

import re

_PIECES = 4
_ASIDE = re.compile(r"<(weft-note|turn-context|session_context|system-reminder)>.*?</\1>", re.DOTALL)


def pieces(text):
    size = max(1, -(-len(text) // _PIECES))
    return [text[at : at + size] for at in range(0, len(text), size)]


def without_asides(text):
    return _ASIDE.sub("", text)
