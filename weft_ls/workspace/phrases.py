"""How holders and symbols are named in sentences."""

from collections.abc import Iterable

from weft_ls.claims import File
from weft_ls.protocol.cards import Holder
from weft_ls.symbols import WHOLE_FILE, label
from weft_ls.workspace.cards import Cards

_LISTED = 4


def holders(cards: Cards, keys: Iterable[str]) -> list[Holder]:
    return [holder for key in sorted(keys, key=lambda key: (len(key), key)) if (holder := cards.holder(key))]


def who(cards: Cards, *keys: str) -> str:
    """`#1 Fix login and #2 Add tax`"""
    return _listed([holder.label for holder in holders(cards, keys)]) or "a deleted card"


def where(file: File, symbols: Iterable[str]) -> str:
    """`Cart.total in shop/cart.py`"""
    symbols = set(symbols)
    if not symbols or WHOLE_FILE in symbols:
        return file.path
    return f"{_listed(sorted(set(map(label, symbols))))} in {file.path}"


def _listed(names: list[str]) -> str:
    if len(names) > _LISTED:
        names = [*names[: _LISTED - 1], f"{len(names) - _LISTED + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
