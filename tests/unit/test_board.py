import pytest

from weft_ls.board import wording
from weft_ls.board.actions import card_actions
from weft_ls.board.record import CardRecord, title_from
from weft_ls.board.status_line import Status, showable_length, split_status
from weft_ls.protocol.cards import Problem
from weft_ls.protocol.messages import Selection


@pytest.mark.parametrize(
    ("line", "status"),
    [
        ("BOARD STATUS: column=review | stage=tests | remaining=docs", Status("review", "tests", "docs")),
        (
            "**BOARD STATUS:** column=Needs you | stage=a | b | remaining=none",
            Status("needs-you", "a | b", None),
        ),
        ("`BOARD STATUS: column=needs_you`\r\n\n", Status("needs-you", None, None)),
        ("```text\nBOARD STATUS: column=needs-you | stage=x\n```\n", Status("needs-you", "x", None)),
        ("BOARD STATUS: column=done | stage=shipped | remaining=None.", Status("review", "shipped", None)),
    ],
)
def test_the_closing_status_line_is_taken_off(line, status):
    assert split_status(f"All done.\n\n{line}") == ("All done.", status)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "BOARD STATUS: column=review\nis the line to use.",
        "The BOARD STATUS: line",
        "```\nx\nBOARD STATUS: y\n```",
    ],
)
def test_other_text_is_left_alone(text):
    assert split_status(text) == (text, None)


@pytest.mark.parametrize("said", ["BOARDS are flat.\n\n", "```py\nx = 1\n```\n\n"])
@pytest.mark.parametrize(
    "status", ["**BOARD STATUS:** column=review | stage=x\n", "```text\nBOARD STATUS: column=review\n```"]
)
def test_no_part_of_the_status_line_shows_while_it_streams(said, status):
    text = said + status
    lengths = [showable_length(text[:end]) for end in range(len(text) + 1)]
    assert lengths == sorted(lengths)
    assert text[: lengths[-1]] == said


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("use tabs", ("steer", "use tabs")),
        ("++ then test", ("queue", "then test")),
        ("!!no", ("interrupt", "no")),
        ("!ls -l", ("command", "ls -l")),
        ("![shot](a.png) like this", ("steer", "![shot](a.png) like this")),
        (" !important", ("steer", " !important")),
    ],
)
def test_reply_prefixes(text, read):
    assert wording.read_reply(text) == read


def test_a_selection_cannot_break_out_of_its_fence():
    selection = Selection(path="a.md", start_line=1, end_line=2, text="```\nx\n", diagnostics=["bad"])
    assert wording.with_selection("Fix", selection) == (
        "Fix\n\nSelected in a.md, lines 1-2:\n\n````\n```\nx\n````\n\nProblems there:\n- bad"
    )


def test_titles_are_one_short_line():
    assert title_from("\n  Fix   the\tlogin\nand more") == "Fix the login"
    assert title_from("word " * 100) == "word " * 13 + "word…"
    assert len(title_from("x" * 500)) == 72


def test_a_card_moves_through_the_columns_and_offers_what_applies():
    record = CardRecord(
        uid="u", title="t", folder="/", agent="claude", mode="edits", created_at=0, updated_at=0, moved_at=0
    )

    def shown():
        return record.column(asking=False), [action.id for action in card_actions(record, [], held=False)]

    assert shown() == ("backlog", ["run", "done", "archive", "delete"])
    record.queue(1)
    record.end_turn("stopped", 2)
    assert shown()[0] == "backlog"
    record.queue(3)
    record.begin_turn(0)
    assert shown() == ("running", ["stop"])
    assert record.column(asking=True) == "needs-you"
    record.end_turn(Problem(kind="api", text="Down.", advice="Wait."), 4)
    assert shown() == ("needs-you", ["continue", "retry", "done", "archive", "delete"])
    record.queue(5)
    record.begin_turn(0)
    record.end_turn("finished", 6)
    assert shown() == ("review", ["done", "archive", "delete"])
    assert (record.turn, record.unread, record.problem) == (2, True, None)
