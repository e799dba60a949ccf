"""How symbols and lists are named in sentences."""

from collections.abc import Iterable

from weft_ls.claims import File
from weft_ls.symbols import WHOLE_FILE, label

_LISTED = 4


def where(file: File, symbols: Iterable[str]) -> str:
    """`Cart.total in shop/cart.py`"""
    symbols, path = set(symbols), spelled(file.path)
    if not symbols or WHOLE_FILE in symbols:
        return path
    return f"{listed(sorted(set(map(label, symbols))))} in {path}"


def spelled(path: str) -> str:
    """A name that is not UTF-8 could be neither stored nor sent as it is."""
    return path.encode(errors="replace").decode()


def listed(names: list[str]) -> str:
    if len(names) > _LISTED:
        names = [*names[: _LISTED - 1], f"{len(names) - _LISTED + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]
