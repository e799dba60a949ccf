"""Who owns each uncommitted hunk of a file, as a pure function of its journal and its content at HEAD."""

from weft_ls.authorship.containing import contains_change
from weft_ls.authorship.differ import Difference, diff_lines
from weft_ls.authorship.display import unified_diff
from weft_ls.authorship.history import History
from weft_ls.authorship.merging import merge_lines, with_endings_of
from weft_ls.authorship.model import PERSON, UNKNOWN, Hunk, Version, is_single_unit, split_lines
from weft_ls.authorship.taking_back import takes_back

__all__ = [
    "PERSON",
    "UNKNOWN",
    "Difference",
    "History",
    "Hunk",
    "Version",
    "contains_change",
    "diff_lines",
    "is_single_unit",
    "merge_lines",
    "split_lines",
    "takes_back",
    "unified_diff",
    "with_endings_of",
]
