"""How the claim rules name a file."""

from pathlib import Path
from typing import NamedTuple


class File(NamedTuple):
    tree: str
    path: str
    """Relative to the tree, so that it is the same in every worktree."""

    @property
    def location(self) -> Path:
        return Path(self.tree, self.path)
