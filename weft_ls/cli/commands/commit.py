"""Commands that commit a card's work, or take it back."""

import os
import subprocess
import tempfile
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from weft_ls.board.prose import one_line
from weft_ls.cli.arguments import CardId, Json, read_text
from weft_ls.cli.connection import Connection, call_host
from weft_ls.cli.output import agrees, can_prompt, print_json, say
from weft_ls.cli.views.card import COMMAND_STYLE
from weft_ls.cli.views.review import print_committed, print_file, print_hunk, print_notes
from weft_ls.protocol import limits, operations
from weft_ls.protocol import review as r
from weft_ls.protocol.errors import Misuse, Refused
from weft_ls.protocol.items import Item
from weft_ls.protocol.messages import CardParams, ThreadParams

Inferred = Annotated[bool, Parameter(help="Also undo changes that are only inferred to be the card's.")]


def commit(
    *id: CardId,
    message: Annotated[str | None, Parameter(name=("--message", "-m"))] = None,
    edit: bool = False,
    with_tangled: bool = False,
    without_inferred: bool = False,
    json: Json = False,
) -> None:
    """Commit exactly these cards' lines, leaving all other work as it is.

    In an agent's shell it takes no id, and commits that agent's own lines.

    Args:
        message: By default, a draft from the cards' titles; - reads it from standard input.
        edit: Edit the message first, in git's editor.
        with_tangled: Also commit the lines of others that these rest on.
        without_inferred: Leave out what is only inferred to be theirs.
    """
    text = None if message is None else read_text(message)
    with Connection.open() as host:
        if id and can_prompt() and not json:
            diffs = [host.call(r.DIFF, r.DiffParams(card=card)) for card in id]
            own = {f"card:{card}" for card in id}
            tangles = [
                each.text for diff in diffs for each in diff.tangles if not own.issuperset(each.authors)
            ]
            if tangles and not with_tangled:
                print_notes(tangles)
                with_tangled = agrees("Commit those lines too?")
            if not without_inferred and _show_inferred(diffs):
                without_inferred = not agrees(
                    "These appeared while a command of the card's ran. Commit them too?"
                )
            if edit:
                text = _edited(text or "\n\n".join(diff.message or "" for diff in diffs))
        elif edit:
            raise Misuse("`--edit` needs a terminal and a card. Pass the message with `-m` instead.")
        params = r.CommitParams(
            cards=[*id], message=text, with_tangled=with_tangled, without_inferred=without_inferred
        )
        committed = host.call(r.COMMIT, params)
    if json:
        print_json(committed)
    else:
        print_committed(committed)


def undo(*id: CardId, turn: int | None = None, inferred: Inferred = False, json: Json = False) -> None:
    """Take these cards' uncommitted changes out, keeping everyone else's.

    Args:
        turn: Only this turn, of one card.
    """
    with Connection.open() as host:
        asking = can_prompt() and not (inferred or json)
        if asking and _show_inferred([host.call(r.DIFF, r.DiffParams(card=card, turn=turn)) for card in id]):
            inferred = agrees("These appeared while a command of the card's ran. Undo them too?")
        undone = host.call(r.UNDO, r.UndoParams(cards=[*id], turn=turn, inferred=inferred))
    _report(undone, json, "Undone", f"weft redo {id[0]}")


def redo(id: CardId, /, *, json: Json = False) -> None:
    """Take back a card's last undo, rewind or rejection."""
    _report(call_host(r.REDO, CardParams(card=id)), json, "Put back", None)


def rewind(
    id: CardId,
    message: int | None = None,
    text: str | None = None,
    /,
    *,
    inferred: Inferred = False,
    json: Json = False,
) -> None:
    """Undo a card back to one of your messages, and fork its conversation there.

    Args:
        message: Its number. Without one, the messages are listed.
        text: What to send in its place.
    """
    with Connection.open() as host:
        if message is not None:
            params = r.RewindParams(card=id, item=message, inferred=inferred, text=text and read_text(text))
            _report(host.call(r.REWIND, params), json, "Rewound", f"weft redo {id}")
            return
        messages = _opening_messages(host, id)
    if json:
        print_json({"items": [item.to_wire() for item in messages]})
    for item in [] if json else messages:
        say((f"{item.id:>6}", COMMAND_STYLE), (f"  turn {item.turn}  ", "dim"), one_line(item.text)[:100])


def _opening_messages(host: Connection, card: int) -> list[Item]:
    by_turn: dict[int, Item] = {}
    cursor = None
    while True:
        page = host.call(operations.THREAD, ThreadParams(card=card, limit=limits.PAGE_SIZE, cursor=cursor))
        by_turn |= {item.turn: item for item in reversed(page.items) if item.kind == "user"}
        if (cursor := page.next) is None:
            return sorted(by_turn.values(), key=lambda item: item.id)


def _show_inferred(diffs: list[r.Diff]) -> bool:
    """Returns whether there are any."""
    inferred = [(file, hunk) for diff in diffs for file in diff.files for hunk in file.hunks if hunk.inferred]
    for file, hunk in inferred:
        print_file(file)
        print_hunk(file, hunk)
    return bool(inferred)


def _edited(draft: str) -> str:
    editor = subprocess.run(["git", "var", "GIT_EDITOR"], capture_output=True, check=False).stdout.strip()
    with tempfile.TemporaryDirectory(prefix="weft-") as folder:
        file = Path(folder, "COMMIT_EDITMSG")
        file.write_text(draft + "\n", encoding="utf-8")
        if not editor or subprocess.call(["/bin/sh", "-c", f'{os.fsdecode(editor)} "$1"', "sh", str(file)]):
            raise Refused("The editor failed, so nothing was committed. Set `core.editor`, or use `-m`.")
        return file.read_text(encoding="utf-8-sig", errors="replace")


def _report(undone: r.Undone, json: bool, event: str, way_back: str | None) -> None:
    if json:
        print_json(undone)
        return
    say(f"{event}.")
    for path in undone.paths:
        say(path, indent=2)
    if way_back and undone.paths:
        say((way_back, COMMAND_STYLE), " puts the changes back.")
    print_notes(undone.notes)
