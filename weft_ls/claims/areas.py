"""What an explicit claim is about: symbols of one file, a whole file, or every file that a glob matches."""

import functools
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from weft_ls.claims.files import File
from weft_ls.symbols.names import WHOLE_FILE, overlap

_SPECIAL = re.compile(r"[*?\[\]\\]")


@dataclass(frozen=True)
class Area:
    tree: str
    path: str
    """Relative to the tree."""
    glob: bool = False
    """The path is read as a line of a `.gitignore` is."""
    symbols: frozenset[str] = frozenset({WHOLE_FILE})

    @property
    def file(self) -> File:
        return File(self.tree, self.path)

    def includes(self, file: File) -> bool:
        """A path that was not there when it was claimed may turn out to be a folder."""
        if file.tree != self.tree:
            return False
        if file.path == self.path:
            return True
        return _matcher(self.path)(file.path) if self.glob else file.path.startswith(f"{self.path}/")

    def meets(self, other: "Area", existing: Iterable[File] = ()) -> bool:
        """Two globs meet if one matches the other's text, or both match one of the `existing` files."""
        if not any(overlap(one, another) for one in self.symbols for another in other.symbols):
            return False
        if self.includes(other.file) or other.includes(self.file):
            return True
        return self.glob and other.glob and any(self.includes(f) and other.includes(f) for f in existing)


def escaped(path: str) -> str:
    """The glob that matches just this path."""
    return _SPECIAL.sub(r"\\\g<0>", path)


@functools.lru_cache(maxsize=1024)
def _matcher(glob: str) -> Callable[[str], bool]:
    """Raises `ValueError` for a malformed glob."""
    from pathspec import GitIgnoreSpec  # Most boards never see a glob.

    # The prefix keeps a leading `#` or `!` from reading as a comment or a negation.
    line = f"/{glob.removeprefix('./')}" if "/" in glob else f"**/{glob}"
    return GitIgnoreSpec.from_lines([line]).match_file
