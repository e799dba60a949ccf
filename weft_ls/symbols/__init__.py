"""Which definitions a change touches, and where they stand. Pure; parsers load on first use."""

from weft_ls.symbols.changes import touched
from weft_ls.symbols.merging import conflicts, merge
from weft_ls.symbols.names import WHOLE_FILE, covers, label, overlap
from weft_ls.symbols.outlines import Outline, Span
from weft_ls.symbols.reading import outline
from weft_ls.symbols.text import decode

__all__ = [
    "WHOLE_FILE",
    "Outline",
    "Span",
    "conflicts",
    "covers",
    "decode",
    "label",
    "merge",
    "outline",
    "overlap",
    "touched",
]
