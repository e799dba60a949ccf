"""Spend and tokens, as tables with a bar in each row."""

from collections.abc import Callable
from datetime import date

from rich.table import Table
from rich.text import Text

from weft_ls.board.money import amount
from weft_ls.cli.output import console, draw, one_line, say, styled
from weft_ls.protocol.money import Spend, Stats

_BAR_CELLS = 16
_EIGHTHS = " ▏▎▍▌▋▊▉"
_MOST_CARDS = 10
_NAME_CELLS = 32


def print_stats(stats: Stats, *, everywhere: bool) -> None:
    total, count = stats.total.usage, len(stats.days)
    period = "Today" if count == 1 else f"The last {count} days"
    where = "all repositories" if everywhere else "this repository"
    if not stats.models:
        say(f"{period}, in {where}: nothing was spent.")
    else:
        tokens = f" · {total.input_tokens:,} tokens in, {total.output_tokens:,} out"
        say(f"{period}, in {where}: ", (stats.total.cost, "bold"), (tokens, "dim"))
    if stats.daily_budget:
        say(f"Today, in all repositories: {stats.today.cost} of a budget of {amount(stats.daily_budget)}")
    if not stats.models:
        return
    say()
    draw(_table(stats))
    if len(stats.cards) > _MOST_CARDS:
        say((f"… and {len(stats.cards) - _MOST_CARDS:,} cheaper cards, which --json lists.", "dim"))
    if total.unpriced_tokens:
        say()
        say(
            f"The price of {total.unpriced_tokens:,} tokens is unknown, so the bars show tokens. "
            "Name it under `[prices]` in the settings."
        )


def _table(stats: Stats) -> Table:
    # Bars of dollars would draw a model of unknown price as free.
    by_tokens = bool(stats.total.usage.unpriced_tokens) or not stats.total.usage.cost_usd
    size: Callable[[Spend], float] = _tokens if by_tokens else lambda share: share.usage.cost_usd
    first = next(place for place, day in enumerate([*stats.days, stats.total]) if _tokens(day) or size(day))
    sections = {
        "Day": [(f"{date.fromisoformat(day.name):%a %d %b}", day) for day in stats.days[first:]],
        "Model": [(share.name, share) for share in stats.models],
        "Card": [(_label(share), share) for share in stats.cards[:_MOST_CARDS]],
    }
    table = Table(box=None, show_header=False, pad_edge=False)
    table.add_column(no_wrap=True, max_width=_NAME_CELLS)
    for _ in range(3):
        table.add_column(justify="right", no_wrap=True)
    table.add_column(no_wrap=True, overflow="crop")
    for title, rows in sections.items():
        if not rows:
            continue
        if table.rows:
            table.add_row()
        table.add_row(*(styled((name, "bold")) for name in (title, "cost", "in", "out")))
        largest = max(size(share) for _, share in rows)
        for name, share in rows:
            usage = share.usage
            cells = [share.cost, _short(usage.input_tokens), _short(usage.output_tokens)]
            table.add_row(
                styled(one_line(name)),
                *(map(styled, cells) if _tokens(share) or usage.cost_usd else [styled(("-", "dim"))] * 3),
                _bar(size(share), largest),
            )
    return table


def _label(card: Spend) -> str:
    return f"#{card.card} {'(deleted) ' if card.deleted else ''}{card.name}"


def _tokens(share: Spend) -> int:
    return share.usage.input_tokens + share.usage.output_tokens


def _short(count: int) -> str:
    for size, letter in ((10**9, "G"), (10**6, "M"), (10**3, "k")):
        if count >= size:
            return f"{count / size:.1f}{letter}"
    return str(count)


def _bar(size: float, largest: float) -> Text:
    if size <= 0:
        return styled()
    whole, rest = divmod(max(round(size / largest * _BAR_CELLS * 8), 1), 8)
    bar = "#" * max(whole, 1) if console().options.ascii_only else "█" * whole + _EIGHTHS[rest].strip()
    return styled((bar, "cyan"))
