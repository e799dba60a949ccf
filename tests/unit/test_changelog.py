import pytest

from weft_ls.board.changelog import with_entries
from weft_ls.protocol.review import ChangelogEntry

ENTRIES = [
    ChangelogEntry(card=1, kind="fixed", text="A\n# bug."),
    ChangelogEntry(card=2, kind="added", text="Tax."),
]
SECTION = "## Unreleased\n\n### Fixed\n\n- A # bug.\n\n### Added\n\n- Tax.\n"


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("# Changes\n", f"# Changes\n\n{SECTION}"),
        ("# Changes\n\n## 1.0\n- Old.\n", f"# Changes\n\n{SECTION}\n## 1.0\n- Old.\n"),
        ("\ufeff## 1.0\n### Added\n", f"\ufeff{SECTION}\n## 1.0\n### Added\n"),
        (
            "## [Unreleased]\n### Added\n- One.\n\n### Fixed\n- Two.\n\n## 1.0\n",
            "## [Unreleased]\n### Added\n- One.\n- Tax.\n\n### Fixed\n- Two.\n- A # bug.\n\n## 1.0\n",
        ),
    ],
)
def test_entries_go_under_unreleased_once(before, after, ending):
    before, after = before.replace("\n", ending), after.replace("\n", ending)
    assert with_entries(before, ENTRIES) == after == with_entries(after, ENTRIES)


def test_a_missing_changelog_is_begun():
    assert with_entries("", ENTRIES) == f"# Changelog\n\n{SECTION}"
