"""Facts and scratchpads, as rows."""

from collections.abc import Sequence
from datetime import datetime

from rich.cells import cell_len, set_cell_size

from weft_ls.board.prose import one_line
from weft_ls.cli.output import say, say_after
from weft_ls.protocol.cards import Holder
from weft_ls.protocol.memory import Fact, Facts, Pad


def print_facts(found: Facts) -> None:
    width = max(len(str(fact.id)) for fact in found.facts)
    for fact in found.facts:
        marks = [
            ("  pinned" if fact.pinned and fact.holds else "", "yellow"),
            ("  forgotten" if fact.forgotten else "", "red"),
            (f"  superseded by {fact.superseded_by}" if fact.superseded_by else "", "red"),
        ]
        say_after(
            (f"{fact.id:>{width}}  ", "bold"),
            (fact.path or "whole project", "cyan"),
            *marks,
            (f"  {_by(fact.author, fact.created_at)}\n", "dim"),
            (fact.text, "" if fact.holds else "dim"),
        )
    if found.more:
        say(f"And {found.more} more. Give a path, or --search.")


def reach_of(fact: Fact) -> str:
    if fact.pinned:
        return "Every thread hears it at its start."
    return f"An agent hears it as it touches {fact.path or 'any file'}."


def print_pads(pads: Sequence[Pad]) -> None:
    width = max(cell_len(pad.name) for pad in pads)
    for pad in pads:
        say((set_cell_size(pad.name, width + 2), "bold"), *_revision(pad), wrap=False)
        if pad.text:
            say(pad.text, indent=2)


def print_history(revisions: Sequence[Pad]) -> None:
    for pad in revisions:
        say(*_revision(pad), wrap=False)


def _revision(pad: Pad) -> tuple[str, tuple[str, str]]:
    return f"revision {pad.revision}", (f"  {_by(pad.author, pad.updated_at)}", "dim")


def _by(author: Holder, at: str) -> str:
    return f"{datetime.fromisoformat(at).astimezone():%Y-%m-%d %H:%M}, by {one_line(author.label)}"
