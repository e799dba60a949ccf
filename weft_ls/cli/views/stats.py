"""Spend and tokens, as tables with a bar in each row."""

from collections.abc import Callable, Sequence
from datetime import date

from rich.cells import cell_len
from rich.text import Text

from weft_ls.board.money import amount
from weft_ls.board.prose import one_line
from weft_ls.cli.output import console, say, styled
from weft_ls.protocol.money import Spend, Stats

_BAR_CELLS = 16
_EIGHTHS = " ▏▎▍▌▋▊▉"
_MOST_CARDS = 10
_NAME_CELLS = 44
_DATE_CELLS = 10
_HEADINGS = ("cost", "in", "out")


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
    _print_tables(stats)
    if len(stats.cards) > _MOST_CARDS:
        say((f"… and {len(stats.cards) - _MOST_CARDS:,} cheaper cards, which --json lists.", "dim"))
    if total.unpriced_tokens:
        say()
        say(
            f"The price of {total.unpriced_tokens:,} tokens is unknown, so the bars show tokens. "
            "Name it under `[prices]` in the settings."
        )


def _print_tables(stats: Stats) -> None:
    # Bars of dollars would draw a model of unknown price as free.
    by_tokens = bool(stats.total.usage.unpriced_tokens) or not stats.total.usage.cost_usd
    size: Callable[[Spend], float] = _tokens if by_tokens else lambda share: share.usage.cost_usd
    first = next((place for place, day in enumerate(stats.days) if _tokens(day) or size(day)), 0)
    sections = {
        "Day": [(f"{date.fromisoformat(day.name):%a %d %b}", day) for day in stats.days[first:]],
        "Model": [(share.name, share) for share in stats.models],
        "Card": [(_label(share), share) for share in stats.cards[:_MOST_CARDS]],
    }
    figures = [_figures(share) for rows in sections.values() for _, share in rows]
    widths = [max(map(len, column)) for column in zip(_HEADINGS, *figures, strict=True)]
    # Names and bars give way on a narrow terminal, and figures never do.
    room = console().width - sum(width + 2 for width in widths) - 2
    longest = max(cell_len(name) for rows in sections.values() for name, _ in rows)
    name_cells = max(min(longest, _NAME_CELLS, room - _BAR_CELLS // 2), _DATE_CELLS)
    bar_cells = max(min(room - name_cells, _BAR_CELLS), 1)

    def line(name: str, cells: Sequence[str]) -> Text:
        text = styled(one_line(name))
        text.truncate(name_cells, overflow="ellipsis", pad=True)
        return styled(text, *(f"  {cell:>{width}}" for cell, width in zip(cells, widths, strict=True)))

    for title, rows in sections.items():
        if rows:
            say()
            say((line(title, _HEADINGS).plain, "bold"), wrap=False)
        largest = max((size(share) for _, share in rows), default=0)
        for name, share in rows:
            bar = _bar(size(share) / largest * bar_cells) if size(share) > 0 else ""
            say(line(name, _figures(share)), (bar and f"  {bar}", "cyan"), wrap=False)


def _figures(share: Spend) -> tuple[str, str, str]:
    if not (_tokens(share) or share.usage.cost_usd):
        return "-", "-", "-"
    return share.cost, _short(share.usage.input_tokens), _short(share.usage.output_tokens)


def _label(card: Spend) -> str:
    return f"#{card.card} {'(deleted) ' if card.deleted else ''}{card.name}"


def _tokens(share: Spend) -> int:
    return share.usage.input_tokens + share.usage.output_tokens


def _short(count: int) -> str:
    for size, letter in ((10**9, "G"), (10**6, "M"), (10**3, "k")):
        if count >= size:
            return f"{count / size:.1f}{letter}"
    return str(count)


def _bar(cells: float) -> str:
    whole, rest = divmod(max(round(cells * 8), 1), 8)
    return "#" * max(whole, 1) if console().options.ascii_only else "█" * whole + _EIGHTHS[rest].strip()
