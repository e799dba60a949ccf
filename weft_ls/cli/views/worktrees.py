"""The matrix of trial merges, landings, attempts side by side, and disk use."""

from collections.abc import Sequence

from rich.filesize import decimal
from rich.text import Text

from weft_ls.board.prose import one_line
from weft_ls.cli.output import complain, say, styled
from weft_ls.cli.views.card import COMMAND_STYLE, heading, place, tally
from weft_ls.cli.views.prompts import print_commands
from weft_ls.protocol.cards import Card
from weft_ls.protocol.messages import Cards
from weft_ls.protocol.worktrees import Collected, Converged, Landings

_TITLE_CELLS = 36
_CHECKS = {
    "passed": ("passes", "green"),
    "failed": ("fails", "red"),
    "due": ("due", "dim"),
    None: ("-", "dim"),
}


def print_matrix(converged: Converged) -> None:
    cards = converged.cards
    if not cards:
        say("No card has a worktree. ", ("weft start PROMPT --worktree", COMMAND_STYLE), " makes one.")
        return
    others = cards if len(cards) > 1 else []
    header = ["", "base", *(f"#{other.id}" for other in others), "check", "unlanded"]
    rows = [
        [_title(card), *(_cell(card, each) for each in (None, *others)), _check(card), _unlanded(card)]
        for card in cards
    ]
    _print_table(header, rows)
    for card in cards:
        trial = card.worktree and card.worktree.convergence
        if text := (card.worktree and card.worktree.notice) or (
            trial and trial.state != "clean" and trial.text
        ):
            say((f"\n#{card.id} ", "bold"), text)
    if converged.order:
        say(
            "\nLanding order: ",
            (f"weft land {' '.join(map(str, converged.order))}", COMMAND_STYLE),
            wrap=False,
        )


def print_outcomes(landings: Landings) -> None:
    if not landings.outcomes:
        say("No worktree card is waiting to land.")
    for outcome in landings.outcomes:
        if outcome.landed:
            say(heading(outcome.card), "  ", (outcome.text, "green"))
        else:
            complain(f"#{outcome.card.id} {one_line(outcome.card.title)}: {outcome.text}")


def print_attempts(attempts: Cards) -> None:
    rows = [
        [
            styled((f"#{card.id} ", "bold"), one_line(card.model or "default"), " ", place(card)),
            _unlanded(card),
            _cell(card, None),
            _check(card),
            styled(card.cost or "-"),
            styled(f"{card.usage.input_tokens + card.usage.output_tokens:,}"),
        ]
        for card in attempts.cards
    ]
    _print_table(["", "changes", "base", "check", "cost", "tokens"], rows)
    say()
    print_commands([("weft diff ID", "Read one"), ("weft pick ID", "Keep it, and archive the others")], 0)


def print_disk_use(collected: Collected) -> None:
    if not collected.worktrees:
        say("There are no worktrees.")
    for use in collected.worktrees:
        fate = (
            ("removed", "green")
            if use.removed
            else ("can go", "yellow")
            if use.removable
            else ("in use", "dim")
        )
        say(f"{decimal(use.bytes):>10}  ", (f"{fate[0]:8}", fate[1]), one_line(use.text))
        say((use.folder, "dim"), indent=20, wrap=False)
    if collected.worktrees:
        left, freed = (
            sum(use.bytes for use in collected.worktrees if use.removed == gone) for gone in (False, True)
        )
        say((f"{decimal(left):>10}  on disk", "bold"), f", {decimal(freed)} freed" if freed else "")
    if collected.saved:
        say("\nSaved from removed worktrees, until you run `git update-ref -d REF`:")
    for ref in collected.saved:
        say(ref, indent=2, wrap=False)


def _print_table(header: Sequence[str], rows: list[list[Text]]) -> None:
    """Never wrapped or squeezed, as a wide matrix would be."""
    table = [[styled((name, "dim")) for name in header], *rows]
    widths = [max(cell.cell_len for cell in column) for column in zip(*table, strict=True)]
    for row in table:
        line = Text("  ").join(
            cell + " " * (width - cell.cell_len) for cell, width in zip(row, widths, strict=True)
        )
        line.rstrip()
        say(line, wrap=False)


def _title(card: Card) -> Text:
    title = styled((f"#{card.id} ", "bold"), one_line(card.title))
    title.truncate(_TITLE_CELLS, overflow="ellipsis")
    return title


def _cell(card: Card, rival: Card | None) -> Text:
    """With no rival, against the base."""
    trial, other = card.worktree and card.worktree.convergence, rival.id if rival else None
    if not trial or other == card.id or other in (card.attempts or ()):
        return styled(("-", "dim"))
    if rival and (_tried_on(card) is None or _tried_on(card) != _tried_on(rival)):
        return styled(("-", "dim"))
    is_unmergeable = trial.state == "conflicts" and not trial.conflicts
    fights = is_unmergeable or any(conflict.card == other for conflict in trial.conflicts)
    return styled(("✗", "bold red") if fights else ("✓", "green"))


def _tried_on(card: Card) -> str | None:
    """The base, among whose cards it was merged on trial."""
    worktree = card.worktree
    return worktree.base if worktree and worktree.unlanded and card.column != "done" else None


def _check(card: Card) -> Text:
    trial = card.worktree and card.worktree.convergence
    return styled(_CHECKS[trial.check if trial else None])


def _unlanded(card: Card) -> Text:
    return tally(card.worktree.unlanded) if card.worktree and card.worktree.unlanded else styled(("-", "dim"))
