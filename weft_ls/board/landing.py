"""What a worktree's branch is called, and the order in which worktrees land."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from itertools import count

from weft_ls.protocol.cards import Convergence

_SLUG_LENGTH = 40


def slug(text: str) -> str:
    """Lower-case letters, digits and inner hyphens; possibly nothing."""
    plain = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall("[a-z0-9]+", plain))[:_SLUG_LENGTH].rstrip("-")


def new_branch(card: int, title: str, branches: Collection[str]) -> str:
    """Case is ignored, as a Mac's disk ignores it."""
    taken = {branch.lower() for branch in branches}
    # Git cannot have a branch and a folder of branches under one name.
    stem = f"weft{'-' if 'weft' in taken else '/'}{card}-{slug(title)}".rstrip("-")
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(name for name in names if not any(f"{each}/".startswith(f"{name}/") for each in taken))


def landing_order(trials: Mapping[int, Convergence]) -> list[int]:
    """First the most that can land one after the other, then those that need their thread first.

    Each pick is the oldest of those that shut out the fewest others.
    """
    rivals = {card: {conflict.card for conflict in trial.conflicts} for card, trial in trials.items()}
    ready = {card for card, trial in trials.items() if None not in rivals[card] and trial.check != "failed"}
    order = []
    while ready:
        order.append(min(ready, key=lambda card: (len(rivals[card] & ready), card)))
        ready -= {order[-1], *rivals[order[-1]]}
    return order + sorted(trials.keys() - set(order))
