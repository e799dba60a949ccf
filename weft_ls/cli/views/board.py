"""The board, side by side on a wide terminal and as a list elsewhere; and the claims."""

from itertools import groupby

from rich import box
from rich.console import Group
from rich.table import Table
from rich.text import Text

from weft_ls.board.prose import one_line
from weft_ls.cli.output import console, draw, say, say_each, styled
from weft_ls.cli.views.card import COLUMN_COLOURS, heading, status_lines
from weft_ls.cli.views.prompts import print_prompt
from weft_ls.protocol.cards import COLUMN_TITLES, Card, Column
from weft_ls.protocol.claims import Claim

_NARROWEST_SIDE_BY_SIDE = 110
_PROMPT_LINES = 8
_BY_URGENCY: tuple[Column, ...] = ("needs-you", "running", "review", "backlog", "done")


def print_board(cards: list[Card], only: Column | None = None) -> None:
    cards = _without_mirrored_clashes(cards)
    columns = {
        column: [card for card in cards if card.column == column]
        for column in COLUMN_TITLES
        if only in (None, column)
    }
    if only is None and console().is_terminal and console().width >= _NARROWEST_SIDE_BY_SIDE:
        _print_side_by_side(columns)
    else:
        _print_list(columns)


def print_live_board(cards: list[Card], most: int) -> None:
    """For one screen: what needs the person comes first, and a resting column shows `most` cards."""
    cards = sorted(_without_mirrored_clashes(cards), key=lambda card: (card.order, card.id))
    columns = {
        column: [card for card in cards if card.column == column and not card.copilot]
        for column in COLUMN_TITLES
    }
    if console().width >= _NARROWEST_SIDE_BY_SIDE:
        _print_side_by_side(columns, most)
    else:
        _print_list({column: columns[column] for column in _BY_URGENCY}, most)
    for card in cards:
        if card.copilot and card.pending:
            say()
            _print_card(card, indent=1)


def print_claims(claims: list[Claim]) -> None:
    several_folders = len({claim.folder for claim in claims}) > 1
    widest = max(len(_symbol(claim)) for claim in claims)
    ordered = sorted(claims, key=lambda claim: (claim.folder, claim.path, claim.symbol, not claim.live))
    for (folder, path), group in groupby(ordered, key=lambda claim: (claim.folder, claim.path)):
        say((f"{folder}/" if several_folders else "", "dim"), (path, "bold"))
        for claim in group:
            standing = ("live     ", "cyan") if claim.live else ("resting  ", "dim")
            say(f"{_symbol(claim):{widest}}  ", standing, one_line(claim.holder.label), indent=2)


def _print_side_by_side(columns: dict[Column, list[Card]], most: int | None = None) -> None:
    table = Table(box=box.ROUNDED, expand=True, border_style="dim", header_style="")
    for column, cards in columns.items():
        table.add_column(_column_title(column, cards), ratio=1, overflow="fold")
    table.add_row(*(_column_cell(*_first(cards, most)) for cards in columns.values()))
    draw(table)
    for card in (card for cards in columns.values() for card in cards):
        if card.pending or card.problem:
            say()
            _print_card(card, indent=1)


def _column_cell(cards: list[Card], rest: list[Text]) -> Group:
    lines: list[Text] = []
    for card in cards:
        asks = [styled((f"? {prompt.kind.capitalize()}", "bold yellow")) for prompt in card.pending]
        lines += [heading(card), *asks, *status_lines(card, brief=True), Text()]
    return Group(*lines[:-1], *rest)


def _print_list(columns: dict[Column, list[Card]], most: int | None = None) -> None:
    for position, (column, cards) in enumerate(columns.items()):
        if position:
            say()
        say(_column_title(column, cards))
        shown, rest = _first(cards, most)
        for card in shown:
            _print_card(card, indent=2)
        say_each(rest, indent=2)


def _first(cards: list[Card], most: int | None) -> tuple[list[Card], list[Text]]:
    """Those of a column that are shown, and a line for any others."""
    if most is None or len(cards) <= most or cards[0].column in ("needs-you", "running"):
        return cards, []
    return cards[:most], [styled((f"… {len(cards) - most} more", "dim"))]


def _print_card(card: Card, indent: int) -> None:
    say(heading(card), indent=indent)
    indent += len(f"#{card.id} ")
    say_each(status_lines(card), indent)
    for prompt in card.pending:
        print_prompt(card, prompt, indent, _PROMPT_LINES)


def _column_title(column: Column, cards: list[Card]) -> Text:
    style = f"bold {COLUMN_COLOURS[column]}" if cards else "dim"
    return styled((COLUMN_TITLES[column], style), (f" ({len(cards)})", "dim"))


def _without_mirrored_clashes(cards: list[Card]) -> list[Card]:
    """A clash is asked on both of its cards. Where both are shown, the held card asks for the two."""
    shown = {str(card.id) for card in cards}
    return [
        card.model_copy(update={"pending": [prompt for prompt in card.pending if prompt.kind != "clash"]})
        if card.blocks and not card.waiting and all(waiter.id in shown for waiter in card.blocks)
        else card
        for card in cards
    ]


def _symbol(claim: Claim) -> str:
    return "(whole file)" if claim.symbol == "*" else claim.symbol
