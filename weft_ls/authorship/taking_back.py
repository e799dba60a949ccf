"""Whether one write takes back what another wrote. Building on a line, or reformatting it, does not."""

import re
from collections import Counter
from collections.abc import Iterator

from weft_ls.authorship.differ import diff_lines
from weft_ls.authorship.model import split_lines

_Edit = tuple[bytes | None, bytes | None]
"""A file before and after."""

_WORD = re.compile(rb"[\w\x80-\xff]+|[^\w\s,;'\"()]")


def takes_back(theirs: _Edit, mine: _Edit, *, only_reverts: bool) -> bool:
    """It does if it changes their lines and loses a word that they brought in.

    With `only_reverts`, it must lose all of those, and put nothing new in their place.
    """
    my_changes = list(_changes(mine))
    lost = _words([line for old, _ in my_changes for line in old])
    lost -= _words([line for _, new in my_changes for line in new])
    for their_old, their_new in _changes(theirs):
        brought = _words(their_new) - _words(their_old)
        written = {line.strip() for line in their_new} - {b""}
        for my_old, my_new in my_changes:
            if not (brought & lost and any(line.strip() in written for line in my_old)):
                continue
            put_in = _words(my_new) - _words(my_old) - _words(their_old)
            if not only_reverts or (brought <= lost and not put_in):
                return True
    return False


def _changes(edit: _Edit) -> Iterator[tuple[list[bytes], list[bytes]]]:
    old, new = map(split_lines, edit)
    for change in diff_lines(old, new):
        yield old[change.old_start : change.old_end], new[change.new_start : change.new_end]


def _words(lines: list[bytes]) -> Counter[bytes]:
    return Counter(_WORD.findall(b"\n".join(lines)))
