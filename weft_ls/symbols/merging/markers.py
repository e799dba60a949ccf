"""A merge's conflicts between git's markers."""

from weft_ls.symbols.merging import Clash, Merged
from weft_ls.symbols.merging.lines import split
from weft_ls.symbols.text import Difference, difference

MARKER_SIZE = 7


def with_markers(
    merged: Merged,
    like: str,
    labels: tuple[str, str] = ("ours", "theirs"),
    size: int = MARKER_SIZE,
    style: str = "",
) -> str:
    """The markers' lines end as those of `like` do. `style` is git's `merge.conflictStyle`."""
    ending, parts = "\r\n" if "\r\n" in like else "\n", []
    for piece in merged.pieces:
        if not isinstance(piece, Clash):
            parts.append(piece)
            continue
        ours, theirs = split(piece.ours), split(piece.theirs)
        everything = Difference(0, len(ours), len(theirs))
        start, ours_end, theirs_end = everything if style == "diff3" else difference(ours, theirs)
        parts += [*ours[:start], f"{'<' * size} {labels[0]}{ending}", *ours[start:ours_end]]
        if style.endswith("diff3"):
            parts += [f"{'|' * size} base{ending}", piece.base]
        parts += ["=" * size + ending, *theirs[start:theirs_end], f"{'>' * size} {labels[1]}{ending}"]
        parts += ours[ours_end:]
    return "".join(parts)
