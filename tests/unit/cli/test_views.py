"""What the terminal is shown: only text, and each part of a stream once."""

import pytest

from weft_ls.cli.output import console, plain
from weft_ls.cli.views.board import print_board
from weft_ls.cli.views.stats import print_stats
from weft_ls.cli.views.thread import ThreadPrinter
from weft_ls.protocol.cards import Card, Choice, Holder, Prompt, Usage, Waiting
from weft_ls.protocol.items import Call, Item
from weft_ls.protocol.money import Spend, Stats

HOSTILE = "[bold]a[/nope] :smile: \x1b]0;title\x07 \x1b[2J \x9b1m \r \u202e"


@pytest.fixture(autouse=True)
def fresh_console(monkeypatch):
    for name in ("FORCE_COLOR", "TTY_COMPATIBLE", "NO_COLOR", "COLUMNS"):
        monkeypatch.delenv(name, raising=False)
    console.cache_clear()
    yield
    console.cache_clear()


def card(**fields):
    constant = {"uid": "u", "folder": "/p", "state": "working", "agent": "claude", "mode": "edits"}
    times = {"order": 0.0, "created_at": "", "updated_at": ""}
    return Card(**{"id": 1, "title": "Title", "column": "running"} | constant | times | fields)


def item(id, kind, text, **fields):
    return Item(id=id, card=1, turn=1, kind=kind, text=text, at="", **fields)


def terminal(monkeypatch, width):
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.setenv("COLUMNS", str(width))


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("a\tb\r\nc", "a\tb\nc"),
        ("\x1b[31mred\x1b[0m", "red"),
        ("\x1b\x1b[0m[2J", "␛[2J"),
        ("over\rwrite\x08", "over␍write␈"),
        ("\x9b2J", "\N{REPLACEMENT CHARACTER}2J"),
    ],
)
def test_control_characters_are_shown_and_not_obeyed(text, shown):
    assert plain(text) == shown


@pytest.mark.parametrize("width", [80, 140])
def test_no_field_of_a_card_can_steer_the_terminal(capsys, monkeypatch, width):
    terminal(monkeypatch, width)
    prompt = Prompt(id=1, kind="plan", text=HOSTILE, detail=HOSTILE, choices=[Choice(id="a", title=HOSTILE)])
    waiting = Waiting(reason="claim", on=[Holder(kind="outside", id="x", name=HOSTILE)], text=HOSTILE)
    print_board([card(title=HOSTILE, tags=[HOSTILE], stage=HOSTILE, waiting=waiting, pending=[prompt])])
    out = capsys.readouterr().out
    assert "[bold]a[/nope] :smile:" in out
    assert not [
        sequence for sequence in ("\x1b]", "\x1b[2J", "\x07", "\x9b", "\r", "\u202e") if sequence in out
    ]


@pytest.mark.parametrize(("width", "side_by_side"), [(80, False), (140, True)])
def test_the_board_fits_the_terminal(capsys, monkeypatch, width, side_by_side):
    terminal(monkeypatch, width)
    print_board([card(title="word " * 39)])
    lines = plain(capsys.readouterr().out).splitlines()
    assert max(map(len, lines)) <= width
    assert any("Backlog" in line and "Done" in line for line in lines) is side_by_side


def test_a_streaming_item_is_printed_once_however_it_arrives(capsys):
    printer = ThreadPrinter()
    for text in ("Hello, wo", "Hel", "Hello, world ", "Hello, world again"):
        printer.print_item(item(1, "text", text, streaming=True))
    for _ in range(2):
        printer.print_item(item(1, "text", "Hello, world again."))
    printer.end_line()
    assert capsys.readouterr().out == "Hello, world again.\n"


def test_a_result_that_comes_late_is_printed_under_its_own_call(capsys):
    printer = ThreadPrinter()
    printer.print_item(item(1, "tool", "slow", call=Call(name="Bash", status="running")))
    printer.print_item(item(2, "tool", "quick", call=Call(name="Bash", status="done", output="2")))
    assert printer.oldest_unfinished_item == 1
    printer.print_item(item(1, "tool", "slow", call=Call(name="Bash", status="done", output="1")))
    assert capsys.readouterr().out.splitlines() == ["▸ slow", "▸ quick", "  2", "▸ slow", "  1"]


@pytest.mark.parametrize("whole", [False, True])
def test_long_output_is_clipped_unless_all_is_asked_for(capsys, whole):
    output = "\n".join(f"line {number}" for number in range(100))
    ThreadPrinter(whole).print_item(
        item(1, "tool", "x", call=Call(name="Bash", status="done", output=output))
    )
    out = capsys.readouterr().out
    assert ("line 99" in out) is whole
    assert ("weft show 1 --all" in out) is not whole


def test_stats_keep_their_figures_whole_on_a_narrow_terminal(capsys, monkeypatch):
    monkeypatch.setenv("COLUMNS", "50")
    usage = Usage(cost_usd=4.0, input_tokens=700_000, output_tokens=6300, unpriced_tokens=9)
    day = Spend(name="2026-12-21", usage=usage, cost="$4.00 + unknown")
    named = day.model_copy(update={"name": HOSTILE * 3, "card": 1})
    print_stats(Stats(total=day, days=[day], models=[named], cards=[named], today=day), everywhere=False)
    rows = [line for line in capsys.readouterr().out.splitlines() if "█" in line]
    assert len(rows) == 3
    for row in rows:
        assert "$4.00 + unknown  700.0k  6.3k" in row
        assert len(row) <= 50
