"""Reviewing one card at a terminal, hunk by hunk."""

from weft_ls.cli.connection import Connection
from weft_ls.cli.output import agrees, ask, complain, say
from weft_ls.cli.views.card import report
from weft_ls.cli.views.review import print_file, print_hunk, print_notes
from weft_ls.protocol import operations
from weft_ls.protocol import review as r
from weft_ls.protocol.errors import Refused
from weft_ls.protocol.messages import CardParams, MoveParams


def step_through(host: Connection, card: int, diff: r.Diff) -> bool:
    """Returns False if the person quit."""
    for file in diff.files:
        print_file(file)
        for hunk in (hunk for hunk in file.hunks if not hunk.kept):
            print_hunk(file, hunk)
            answer = ask("[k]eep, [r]eject, [c]omment, [q]uit, or Enter to skip: ")[:1].lower()
            if answer == "q":
                return False
            try:
                _answer(host, card, file, hunk, answer)
            except Refused as error:
                complain(str(error))
    print_notes([tangle.text for tangle in diff.tangles])
    try:
        _conclude(host, card)
    except Refused as error:
        complain(str(error))
    say()
    return True


def _answer(host: Connection, card: int, file: r.FileDiff, hunk: r.Hunk, answer: str) -> None:
    if answer == "k":
        host.call(r.KEEP, r.KeepParams(card=card, hunk=hunk.id))
    elif answer == "r":
        host.call(r.REJECT, r.RejectParams(card=card, hunk=hunk.id, reason=ask("Why? (optional) ") or None))
    elif answer == "c" and (text := ask("Comment: ")):
        host.call(
            r.COMMENT, r.CommentParams(card=card, path=file.path, line=hunk.line, quote=hunk.diff, text=text)
        )


def _conclude(host: Connection, card: int) -> None:
    shown = host.call(operations.CARD, CardParams(card=card))
    if shown.comments:
        if agrees("Send the comments to the thread?"):
            report(host.call(r.SEND_REVIEW, r.SendReviewParams(card=card)), False, "Sent to")
    elif any(action.id == "done" for action in shown.actions) and agrees("Commit, and move it to Done?"):
        report(host.call(operations.MOVE, MoveParams(card=card, column="done")), False, "Moved")
