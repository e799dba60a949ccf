"""How symbols and lists are named in sentences."""

from collections.abc import Iterable

from weft_ls.claims import File
from weft_ls.symbols import WHOLE_FILE, label

_LISTED = 4


def where(file: File, symbols: Iterable[str]) -> str:
    """`Cart.total in shop/cart.py`"""
    symbols = set(symbols)
    if not symbols or WHOLE_FILE in symbols:
        return file.path
    return f"{listed(sorted(set(map(label, symbols))))} in {file.path}"


def listed(names: list[str]) -> str:
    if len(names) > _LISTED:
        names = [*names[: _LISTED - 1], f"{len(names) - _LISTED + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
