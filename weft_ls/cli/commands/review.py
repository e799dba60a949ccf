"""Commands for reading a card's work and commenting on it."""

import base64
import re
import sys
from typing import Annotated

from cyclopts import Parameter

from weft_ls.board.prose import one_line
from weft_ls.cli.arguments import CardId, Json, complete_card, id_in, read_text
from weft_ls.cli.connection import Connection, call_host, current_folder
from weft_ls.cli.output import can_prompt, print_json, say, tell
from weft_ls.cli.stepping import step_through
from weft_ls.cli.views.card import heading, report
from weft_ls.cli.views.long_text import diff_text
from weft_ls.cli.views.review import print_pile, print_review
from weft_ls.protocol import operations
from weft_ls.protocol import review as r
from weft_ls.protocol.base import Empty
from weft_ls.protocol.errors import Misuse, Refused
from weft_ls.protocol.messages import CardParams
from weft_ls.protocol.operations import CARD

Author = Annotated[
    str, Parameter(completer=complete_card, help="A card, as 3 or '#3'; or person, or unknown.")
]
AnyAuthor = Annotated[
    str | None,
    Parameter(
        completer=complete_card, help="A card, person or unknown; by default every card, in a safe order."
    ),
]
HunkId = Annotated[str, Parameter(help="The hunk, as `weft review` names it.")]
Turn = Annotated[int | None, Parameter(help="Only this turn's changes.")]
Unseen = Annotated[bool, Parameter(help="Only the changes since you last looked.")]


def diff(id: Author, /, *, turn: Turn = None, unseen: Unseen = False, json: Json = False) -> None:
    """Print a card's own uncommitted changes, or all that its worktree has not landed, as a patch."""
    params = _diff_params(id, turn, unseen, patch=True)
    with Connection.open() as host:
        if params.card and not (turn or unseen) and host.call(CARD, CardParams(card=params.card)).worktree:
            params = params.model_copy(update={"unlanded": True})
        found = host.call(r.DIFF, params)
    patch = base64.b64decode(found.patch or "") or (found.masked_patch or "").encode()
    if json:
        print_json(found)
    elif sys.stdout.isatty():
        say(diff_text(patch.decode(errors="replace"), headed=False) if patch else "No changes.", wrap=False)
    elif found.masked_patch:
        raise Refused(
            "This patch holds a secret, and applying it would write a mask in the value's place. "
            f"Read it on a terminal or with `weft review {id} --list`, or use `git diff`."
        )
    else:
        sys.stdout.buffer.write(patch)


def review(
    id: AnyAuthor = None,
    /,
    *,
    turn: Turn = None,
    unseen: Unseen = False,
    list: bool = False,
    json: Json = False,
) -> None:
    """Go through a card's hunks, by file and symbol, keeping or rejecting each.

    Args:
        list: Print them without asking, as happens off a terminal.
    """
    with Connection.open() as host:
        authors = [id] if id else [str(card) for card in host.call(r.PILE, Empty()).order]
        wanted = [_diff_params(author, turn, unseen) for author in authors]
        if json:
            found = [host.call(r.DIFF, params).to_wire() for params in wanted]
            every = [{"card": params.card, **each} for params, each in zip(wanted, found, strict=True)]
            print_json(found[0] if id else {"diffs": every})
            return
        for params in wanted:
            card = None if params.card is None else host.call(operations.CARD, CardParams(card=params.card))
            if card:
                say(heading(card))
            shown = host.call(r.DIFF, params)
            if not shown.files and card and card.worktree and card.worktree.unlanded:
                say(f"No hunks to review. `weft diff {card.id}` prints all that its worktree has not landed.")
            elif not shown.files:
                say("No changes.")
            elif params.card is None or list or not can_prompt():
                print_review(shown)
            elif not step_through(host, params.card, shown):
                return
        if not wanted:
            say("No card has uncommitted changes in this tree.")


def keep(id: CardId, hunk: HunkId, /, *, reopen: bool = False, json: Json = False) -> None:
    """Mark a hunk as accepted.

    Args:
        reopen: Take that mark off again.
    """
    tell(
        call_host(r.KEEP, r.KeepParams(card=id, hunk=hunk, kept=not reopen)),
        json,
        "Reopened." if reopen else "Kept.",
    )


def reject(id: CardId, hunk: HunkId, /, *, reason: str | None = None, json: Json = False) -> None:
    """Undo one hunk, and tell the agent.

    Args:
        reason: What the agent is to know about it.
    """
    undone = call_host(r.REJECT, r.RejectParams(card=id, hunk=hunk, reason=reason))
    tell(undone, json, f"Rejected, in {undone.paths[0]}. `weft redo {id}` puts it back.")


def assign(id: Author, hunk: HunkId, to: str, /, *, json: Json = False) -> None:
    """Give a hunk to its real author.

    Args:
        to: A card, or person.
    """
    whose = _diff_params(id)
    tell(
        call_host(r.ASSIGN, r.AssignParams(card=whose.card, author=whose.author, hunk=hunk, to=to)),
        json,
        "Assigned.",
    )


def comment(id: CardId, place: str, text: str, /, *, json: Json = False) -> None:
    """Add a comment to a card's unsent review.

    Args:
        place: FILE:LINE, or FILE:LINE-LINE.
        text: The comment; - reads it from standard input.
    """
    path, line, end_line = _place(place)
    added = call_host(
        r.COMMENT, r.CommentParams(card=id, path=path, line=line, end_line=end_line, text=read_text(text))
    )
    tell(added, json, f"Added comment {added.id}. `weft send {id}` sends the review.")


def uncomment(id: CardId, comment: int, /, *, json: Json = False) -> None:
    """Take an unsent comment back.

    Args:
        comment: Its number, as `weft review` shows it.
    """
    tell(call_host(r.DROP_COMMENT, r.DropCommentParams(card=id, comment=comment)), json, "Removed.")


def send(id: CardId, text: str = "", /, *, failure: bool = False, json: Json = False) -> None:
    """Send a card its comments as one review.

    Args:
        text: Goes above the comments.
        failure: Send the output of the hook or check that refused its commit instead.
    """
    if failure:
        report(call_host(r.SEND_TROUBLE, CardParams(card=id)), json, "Sent to")
    else:
        report(call_host(r.SEND_REVIEW, r.SendReviewParams(card=id, text=read_text(text))), json, "Sent to")


def pile(*, json: Json = False) -> None:
    """Count the uncommitted lines, by card, yours and unknown."""
    counted = call_host(r.PILE, Empty())
    if json:
        print_json(counted)
    else:
        print_pile(counted)


def blame(place: str, /, *, json: Json = False) -> None:
    """Name the card behind a line, before or after its commit.

    Args:
        place: FILE:LINE.
    """
    path, line, _ = _place(place)
    found = call_host(r.BLAME, r.BlameParams(path=path, line=line))
    tell(found, json, found.text)


def changelog(*, json: Json = False) -> None:
    """List the changelog entries that threads have recorded."""
    found = call_host(r.CHANGELOG, Empty())
    lines = []
    for entry in found.entries:
        commit = entry.commit[:8] if entry.commit else "uncommitted"
        lines.append(f"{entry.kind.capitalize():8} {one_line(entry.text)}  (#{entry.card}, {commit})")
    tell(found, json, "\n".join(lines) or "No thread has recorded an entry.")


def _diff_params(
    author: str, turn: int | None = None, unseen: bool = False, *, patch: bool = False
) -> r.DiffParams:
    card = id_in(author)
    return r.DiffParams(
        card=card,
        author=author if card is None else None,
        turn=turn,
        unseen=unseen,
        look=turn is None,
        patch=patch,
    )


def _place(place: str) -> tuple[str, int, int | None]:
    found = re.fullmatch(r"(.+):([0-9]{1,9})(?:-([0-9]{1,9}))?", place, re.DOTALL)
    if found is None:
        raise Misuse(f"{place[:200]} names no line. Write FILE:LINE, as in shop/cart.py:12.")
    return str(current_folder() / found[1]), int(found[2]), int(found[3]) if found[3] else None
