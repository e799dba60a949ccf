"""Changes a card's model, and with it perhaps its agent, in the middle of its task."""

import base64
import contextlib
from collections.abc import Mapping

from weft_ls.agents.picking import Pick
from weft_ls.board.summary import summary
from weft_ls.protocol import limits
from weft_ls.review import diffs
from weft_ls.review.files import changed_files
from weft_ls.review.hunks import Scope, show
from weft_ls.system.git import GitError
from weft_ls.threads import Threads
from weft_ls.threads.roster import pick_of
from weft_ls.workspace.cards import holder_key
from weft_ls.workspace.workspace import Workspace


async def hand_over(
    workspace: Workspace, threads: Threads, card: int, pick: Pick, environment: Mapping[str, str]
) -> None:
    """A running turn carries on, with its claims. Only the same agent can keep the conversation."""
    kind = threads.roster.kind(pick.agent)
    async with threads.suspended(card):
        before = pick_of(workspace.cards.get(card))
        text = await summarise(workspace, card, environment) if before.agent != pick.agent else None
        with workspace.cards.changing(card) as record:
            record.agent, record.model, record.provider = pick.agent, pick.model, pick.provider
            if before.agent != pick.agent:
                record.memory, record.enforcement, record.briefing = {}, kind.enforcement, text
            if record.turn:
                how = ", with a summary and its changes" if text else ""
                workspace.transcript.add(card, "note", f"Handed from {before.id} to {pick.id}{how}.")


async def summarise(
    workspace: Workspace, card: int, environment: Mapping[str, str], *, before: int | None = None
) -> str | None:
    """Of the thread up to the item `before`. None where nothing has happened in it."""
    record, task = workspace.cards.get(card), workspace.transcript.first_message(card)
    if task is None or record.turn == 0 or task.id == before:
        return None
    items, _ = workspace.transcript.page(card, limits.PAGE_SIZE, str(before) if before else None)
    author, patch = holder_key(card), b""
    with contextlib.suppress(GitError):
        shown = [
            found
            for changed in await changed_files(workspace, [author])
            if (found := show(changed, Scope(author)))
        ]
        patch = base64.b64decode(await diffs.patch(workspace, shown, environment))
    return summary(record, task, items, patch.decode(errors="replace"))
