"""Where a patch lands once its file has changed. The diffs are as Codex reports them."""

import pytest

from weft_ls.agents.codex.patches import patched
from weft_ls.protocol.intents import Inapplicable

CHANGE_C = "@@ -2,3 +2,3 @@\n b\n-c\n+C\n d\n"


@pytest.mark.parametrize(
    ("diff", "before", "after"),
    [
        (CHANGE_C, b"a\nb\nc\nd\n", b"a\nb\nC\nd\n"),
        (CHANGE_C, b"new\na\nb\nc\nd\nc\n", b"new\na\nb\nC\nd\nc\n"),
        (CHANGE_C + "\n\nMoved to: /elsewhere", b"a\nb\nc\nd\n", b"a\nb\nC\nd\n"),
        ("@@ -1,2 +1,3 @@\n a\n+--\n b\n@@ -4 +5 @@\n-@@\n+\f\n", b"a\nb\nc\n@@\n", b"a\n--\nb\nc\n\f\n"),
        ("@@ -1 +1 @@\n-a\n\\ No newline at end of file\n+a\r\n", b"a", b"a\r\n"),
        ("@@ -0,0 +1 @@\n+a\n", b"", b"a\n"),
        ("", b"only moved\n", b"only moved\n"),
    ],
)
def test_a_patch_follows_its_lines(diff, before, after):
    assert patched("file", diff, before) == after


@pytest.mark.parametrize(
    ("diff", "now"),
    [
        (CHANGE_C, None),
        (CHANGE_C, b"a\nb\nchanged\nd\n"),
        (CHANGE_C, b"new\na\nb\nc\nd\nb\nc\nd\n"),
        # Codex would take the first `c`, which is someone else's.
        (CHANGE_C, b"    c\na\nb\nc\nd\n"),
        ("@@ -0,0 +1 @@\n+a\n", b"no longer empty\n"),
    ],
)
def test_a_patch_that_could_land_elsewhere_is_turned_back(diff, now):
    with pytest.raises(Inapplicable, match="wrote nothing"):
        patched("file", diff, now)
