"""The page of one card's own changes."""

from lsprotocol.types import Command

from weft_ls.board.prose import one_line
from weft_ls.lsp.pages import cards
from weft_ls.lsp.pages.page import OPEN_DRAFT, SHOW_BOARD, SHOW_CHANGES, SHOW_THREAD, Page, clipped, command
from weft_ls.protocol import review
from weft_ls.protocol.cards import Card

_HUNK_LINES = 400


def changes_page(card: Card, diff: review.Diff) -> Page:
    page = Page()
    own = [
        command("Commit…", OPEN_DRAFT, card=card.id, commit=True),
        command("Undo all its changes", review.UNDO.command, cards=[card.id]),
    ]
    page.commands = [
        *(own if diff.files else []),
        *(each for each in cards.commands(card) if each.command != SHOW_CHANGES),
        command("Open the thread", SHOW_THREAD, card=card.id),
        command("Open the board", SHOW_BOARD),
    ]
    page.add(f"# Changes by {cards.label(card)}", "", cards.facts(card), *cards.standing(card))
    page.add(*(one_line(tangle.text) for tangle in diff.tangles if not card.trouble))
    page.add("", "A hunk's code actions are on its lines." if diff.files else "Nothing is uncommitted.")
    if card.worktree and card.worktree.unlanded:
        page.add(f"`weft diff {card.id}` prints all that has not landed, committed or not.")
    for file in diff.files:
        for hunk in file.hunks:
            page.add("")
            page.add(*_hunk_lines(card, file, hunk), commands=_hunk_commands(card, hunk))
    if diff.comments:
        page.add("", "## Comments to send", "")
    for comment in diff.comments:
        drop = command(
            "Take this comment back", review.DROP_COMMENT.command, card=card.id, comment=comment.id
        )
        page.add(one_line(f"- {comment.path}:{comment.line} {comment.text}"), commands=[drop])
    return page


def _hunk_lines(card: Card, file: review.FileDiff, hunk: review.Hunk) -> list[str]:
    facts = [
        f"{file.path}:{hunk.line}",
        ", ".join(hunk.symbols),
        f"turn {hunk.turn}" if hunk.turn else "",
        "inferred from a command" * hunk.inferred,
        "ignored by git" * file.ignored,
        "kept" * hunk.kept,
    ]
    diff = clipped(hunk.diff, _HUNK_LINES, f"weft diff {card.id}")
    return [one_line("## " + " · ".join(filter(None, facts))), cards.fenced_diff(diff)]


def _hunk_commands(card: Card, hunk: review.Hunk) -> list[Command]:
    own = [
        command(action.title, SHOW_CHANGES, card=card.id, hunk=hunk.id, action=action.id)
        for action in hunk.actions
    ]
    return [*own, command("Comment on this hunk", OPEN_DRAFT, card=card.id, hunk=hunk.id)]
