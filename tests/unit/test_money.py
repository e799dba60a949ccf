"""The rules of limits, time zones, prices and budgets."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

import pytest

from weft_ls.board import money
from weft_ls.board.money import Budget
from weft_ls.board.resets import Mark, as_limit, next_mark, read_reset, reset_of
from weft_ls.cli.arguments import read_budget
from weft_ls.protocol.cards import Problem, Usage
from weft_ls.protocol.errors import Misuse
from weft_ls.system.zones import zone_of

PARIS = ZoneInfo("Europe/Paris")
PAUSES = [60, 300]


@pytest.mark.parametrize(
    ("now", "text", "expected"),
    [
        ("2026-07-01T10:00+02:00", "5-hour limit · resets 3pm (Europe/Paris)", "2026-07-01T15:00+02:00"),
        ("2026-07-01T16:00+02:00", "resets 3pm", "2026-07-02T15:00+02:00"),
        ("2026-07-01T15:01+02:00", "resets 3pm", "2026-07-01T15:00+02:00"),
        ("2026-07-01T23:00+02:00", "resets 12am", "2026-07-02T00:00+02:00"),
        ("2026-07-01T10:00+02:00", "will reset at 12:19 PM", "2026-07-01T12:19+02:00"),
        ("2026-07-01T02:00+02:00", "resets 9pm (America/New_York)", "2026-06-30T21:00-04:00"),
        ("2026-03-28T20:00+01:00", "resets 9am", "2026-03-29T09:00+02:00"),
        ("2026-10-25T02:50+02:00", "resets 2:30am", "2026-10-25T02:30+01:00"),
        ("2026-12-26T10:00+01:00", "resets Dec 29, 1:53pm (Europe/Paris)", "2026-12-29T13:53+01:00"),
        ("2026-12-30T10:00+01:00", "resets Jan 2 at 9am", "2027-01-02T09:00+01:00"),
        ("2026-12-30T10:00+01:00", "resets Jan 2, 2027, 9am", "2027-01-02T09:00+01:00"),
        ("2026-07-01T10:00+02:00", "resets 3pm (Mars/Olympus)", None),
        ("2026-07-01T10:00+02:00", "resets 3pm (Europe)", None),
        ("2026-07-01T10:00+02:00", "resets Feb 31, 3pm", None),
        ("2026-07-01T10:00+02:00", "resets 3:99pm", None),
        ("2026-07-01T10:00+02:00", "resets 25pm", None),
        ("2026-07-01T10:00+02:00", "Slow down", None),
    ],
)
def test_a_reset_is_read_from_words(now, text, expected):
    found = read_reset(text, datetime.fromisoformat(now).astimezone(PARIS))
    assert (found and found.isoformat(timespec="minutes")) == expected


@pytest.mark.parametrize("told", [None, "soon", "9999-12-31T23:59:59+00:00", "1970-01-01T00:00:00+00:00"])
def test_a_reset_that_cannot_be_meant_is_none(told):
    assert reset_of(Problem(kind="rate-limit", text="", advice="", resets_at=told), 1.8e9) is None


@pytest.mark.parametrize(
    ("earlier", "reset", "expected"),
    [
        pytest.param(None, 9000, Mark(9000, True), id="a reset"),
        pytest.param(None, 4000, Mark(5000, True), id="a reset that has passed is tried at once"),
        pytest.param(Mark(4990, True), 4000, Mark(5300, False, 1), id="but only once"),
        pytest.param(Mark(4990, True), 5001, Mark(5060, False, 1), id="nor is one a second away for ever"),
        pytest.param(Mark(4990, True, 7), 9000, Mark(9000, True, 8), id="a later reset is always waited for"),
        pytest.param(None, None, Mark(5060, False), id="no reset"),
        pytest.param(Mark(4990, False), None, Mark(5300, False, 1), id="a longer pause"),
        pytest.param(Mark(4990, False, 1), None, None, id="no pause is left"),
        pytest.param(Mark(100, False, 1), None, Mark(5060, False), id="long ago is forgotten"),
        pytest.param(Mark(5050, False), None, Mark(5050, False), id="a second card is no second try"),
        pytest.param(Mark(5050, False), 9000, Mark(9000, True), id="but may know the reset"),
    ],
)
def test_how_long_a_model_is_left_alone(earlier, reset, expected):
    assert next_mark(earlier, reset, 5000, PAUSES) == expected


@pytest.mark.parametrize("name", ["Europe/Paris", ":Europe/Paris", "CET-1CEST,M3.5.0,M10.5.0/3"])
def test_a_reset_is_told_by_the_clocks_as_they_will_then_stand(name):
    def told(*moment):
        return as_limit("m", Mark(datetime(*moment, tzinfo=UTC).timestamp(), True), zone_of({"TZ": name}))

    assert told(2027, 3, 28, 0, 30).text == "m is at its limit until Sun 28 Mar at 01:30 CET."
    assert told(2027, 3, 28, 1, 30).until == "2027-03-28T03:30:00+02:00"


@pytest.mark.parametrize("name", ["", "No/Where", "Europe", "../x", "é", "a\nb"])
def test_a_zone_that_is_none_is_utc(name):
    assert datetime(2027, 7, 1, tzinfo=zone_of({"TZ": name})).utcoffset().total_seconds() == 0


@pytest.mark.parametrize(
    ("cost", "unpriced", "text"),
    [
        (0.0, None, "$0.00"),
        (0.0, 5, "unknown"),
        (0.004, None, "<$0.01"),
        (1234.5, None, "$1,234.50"),
        (1.2, 5, "$1.20 + unknown"),
    ],
)
def test_cost_in_words(cost, unpriced, text):
    assert money.cost_text(Usage(cost_usd=cost, input_tokens=9, unpriced_tokens=unpriced)) == text


def test_a_named_price_charges_cached_input_at_its_own_rate():
    usage = Usage(input_tokens=1_000_000, output_tokens=100_000, unpriced_tokens=1_100_000)
    found = money.priced(usage, 900_000, input=10, cached_input=1, output=20)
    assert (found.cost_usd, found.unpriced_tokens) == (1 + 0.9 + 2, None)


def test_a_budget_warns_then_pauses_unless_the_person_has_allowed_more():
    assert money.warning([Budget(5, 3.99)], Usage()) is None
    assert money.warning([Budget(5, 4)], Usage()) == "Its budget is nearly spent: $4.00 of $5.00."
    assert "price is unknown" in money.warning([Budget(5, 0)], Usage(unpriced_tokens=9))
    assert money.warning([], Usage(unpriced_tokens=9)) is None

    assert money.pause(3, [Budget(5, 4.99)], 4.99, None) is None
    assert "weft set 3 --budget" in money.pause(3, [Budget(5, 5)], 5, None).advice
    daily = [Budget(5, 1), Budget(20, 21, daily=True)]
    assert money.pause(3, daily, 1, None).text == "Today's budget is spent: $21.00 of $20.00."
    assert money.pause(3, daily, 1, 6) is None
    assert money.pause(3, daily, 6, 6) is not None
    assert Budget(5, 12).raised == 17


@pytest.mark.parametrize(("word", "dollars"), [(None, None), ("none", 0), ("5", 5), ("$.50", 0.5)])
def test_a_budget_on_the_command_line(word, dollars):
    assert read_budget(word) == dollars


@pytest.mark.parametrize("word", ["0", "0.0", "-1", "nan", "inf", "1e3", "5,50", "", "1000000"])
def test_a_bad_budget_is_refused(word):
    with pytest.raises(Misuse, match="--budget takes dollars"):
        read_budget(word)
