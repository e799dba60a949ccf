"""A three-way merge in which changes to different symbols never conflict for standing close together.

Lines are merged first, as git would. Where that conflicts or goes wrong, whole definitions and imports are.
Either result is read again, and counts only if each symbol and import is as the two sides meant it.
"""

from typing import NamedTuple

from weft_ls.symbols.merging.assembly import merge_units
from weft_ls.symbols.merging.checks import faults, rivalries
from weft_ls.symbols.merging.lines import Clash, Piece, changed, merge_lines
from weft_ls.symbols.merging.versions import read_versions
from weft_ls.symbols.names import WHOLE_FILE, is_within
from weft_ls.symbols.text import BYTE_ORDER_MARK

__all__ = ["Clash", "Merged", "conflicts", "merge", "merge_in_pieces"]


class Merged(NamedTuple):
    """`pieces` hold a `Clash` exactly when `conflicts` names something."""

    pieces: list[Piece]
    conflicts: frozenset[str] = frozenset()

    @property
    def text(self) -> str | None:
        return None if self.conflicts else "".join(map(str, self.pieces))


def merge(path: str, base: str, ours: str, theirs: str, *, adjacent: bool = False) -> str | None:
    """None is a real conflict. Like `outline`, this can take seconds.

    Changes to neighbouring lines of one symbol conflict, as in git, unless `adjacent` is set.
    """
    return merge_in_pieces(path, base, ours, theirs, adjacent=adjacent).text


def conflicts(path: str, base: str, ours: str, theirs: str) -> frozenset[str]:
    """The symbols that keep two sides from merging. Empty exactly when `merge` succeeds."""
    return merge_in_pieces(path, base, ours, theirs).conflicts


def merge_in_pieces(path: str, base: str, ours: str, theirs: str, *, adjacent: bool = False) -> Merged:
    """All that merges, with the two sides' texts wherever they do not."""
    texts = (base, ours, theirs)
    if len(set(texts)) < len(texts):
        return Merged([changed(*texts)])
    if any("\0" in text for text in texts):
        return Merged([Clash(*texts)], frozenset({WHOLE_FILE}))
    is_mixed = any(0 < text.count("\r\n") < text.count("\n") for text in texts)
    uses_crlf = changed(*("\r\n" in (text if "\n" in text else base) for text in texts))
    plain = [text.removeprefix(BYTE_ORDER_MARK) for text in texts]
    plain = [text if is_mixed else text.replace("\r\n", "\n") for text in plain]
    plain = [text if _is_ended(text) else text + "\n" for text in plain]
    pieces, names = _merge_plain(path, plain, adjacent)
    pieces = [piece for piece in pieces if piece]
    if pieces and isinstance(pieces[-1], str) and not changed(*map(_is_ended, texts)):
        pieces[-1] = pieces[-1].removesuffix("\n").removesuffix("\r")
    if uses_crlf and not is_mixed:
        pieces = [piece.replace("\n", "\r\n") for piece in pieces]
    mark = changed(*(BYTE_ORDER_MARK * text.startswith(BYTE_ORDER_MARK) for text in texts))
    return Merged([mark, *pieces], names)


def _merge_plain(path: str, texts: list[str], adjacent: bool) -> Merged:
    versions = read_versions(path, texts)
    by_line = merge_lines(*texts, adjacent=adjacent)
    if not all(version.outline.parsed for version in versions):
        return Merged(by_line, frozenset({WHOLE_FILE} if _whole(by_line) is None else ()))
    at_fault = rivalries(versions)
    if not at_fault and (text := _whole(by_line)) is not None and not faults(versions, text):
        return Merged([text])
    for by_place in () if at_fault else (True, False):
        pieces = merge_units(versions, adjacent=adjacent, by_place=by_place)
        if (text := _whole(pieces)) is None:
            return Merged(pieces, _names(pieces))
        if not (found := faults(versions, text)):
            return Merged([text])
        at_fault = at_fault or found
    # Once more with the symbols at fault held apart, so that there is a place to mend.
    pieces = merge_units(versions, adjacent=adjacent, by_place=True, held=at_fault)
    names = at_fault | {name for name in _names(pieces) if not is_within(name, at_fault)}
    if _whole(pieces) is not None:
        pieces = by_line if _whole(by_line) is None else merge_lines(*texts, merges_nothing=True)
    return Merged(pieces, names)


def _whole(pieces: list[Piece]) -> str | None:
    return None if any(isinstance(piece, Clash) for piece in pieces) else "".join(map(str, pieces))


def _names(pieces: list[Piece]) -> frozenset[str]:
    return frozenset(name for piece in pieces if isinstance(piece, Clash) for name in piece.names)


def _is_ended(text: str) -> bool:
    return not text or text.endswith(("\n", "\r"))
