"""The clash of a write that would take back lines which someone else wrote during its turn."""

from weft_ls.authorship import (
    PERSON,
    UNKNOWN,
    Version,
    diff_lines,
    is_single_unit,
    split_lines,
    takes_back,
    with_endings_of,
)
from weft_ls.board.actions import OTHERS_FIRST, THIS_FIRST
from weft_ls.claims import File
from weft_ls.gate.actor import Actor
from weft_ls.gate.desk import Desk
from weft_ls.gate.staleness import Judged, shown_diff, turned_back
from weft_ls.protocol.agent_ports import Request
from weft_ls.workspace import phrases
from weft_ls.workspace.disk import is_secret
from weft_ls.workspace.holds import Hold
from weft_ls.workspace.journal import Change
from weft_ls.workspace.workspace import Workspace

_CHOICES = (
    THIS_FIRST.model_copy(update={"description": "The edit goes ahead, and those lines go."}),
    OTHERS_FIRST.model_copy(update={"description": "The lines stay, and the agent is told to keep them."}),
)


async def authors_taken_back(
    workspace: Workspace, actor: Actor, file: File, judged: Judged, *, blind: bool
) -> frozenset[str]:
    """An agent may rework another agent's lines that it has seen. Only undoing them counts then."""
    if is_secret(file.path):
        return frozenset()
    journal, mine = workspace.ledger.journal, (judged.before, judged.after)
    began_at = actor.turn().began_at
    changes = journal.changes_since(file, began_at, actor.key)
    unplaced = journal.unplaced_since(file, began_at)
    if not (changes or unplaced):
        return frozenset()
    _, history = await workspace.ledger.history(file)
    losers = {author for author, _ in history.authors_of_lines_lost(judged.after)}
    found: set[str] = set()
    for author, before, after in reversed(changes):
        if author in losers - found and takes_back(
            (journal.content(before), journal.content(after)),
            mine,
            only_reverts=not blind and author not in (PERSON, UNKNOWN),
        ):
            found.add(author)
    for change in unplaced if UNKNOWN in losers - found else ():
        if await _takes_back_uncommitted(workspace, file, change, mine):
            found.add(UNKNOWN)
    return frozenset(found)


async def ask_to_take_back(
    workspace: Workspace, desk: Desk, actor: Actor, file: File, judged: Judged, authors: frozenset[str]
) -> str | None:
    """A refusal, or None where the person lets the write through."""
    who, place = workspace.holders.who(*authors), phrases.where(file, judged.symbols)
    text = f"This card wants to take back lines that {who} wrote during its turn, in {place}."
    hold = Hold(actor.key, "claim", f"Wants to take back lines by {who}", file, judged.symbols, authors)
    request = Request("clash", f"{text} Who goes first?", _CHOICES, detail=file.path)
    if await desk.ask_to_go_first(actor, hold, request, shown_diff(file, judged)):
        return None
    why = f"has lines that {who} wrote during your turn, which must stay and which your edit would remove"
    return turned_back(file, why, judged.after, judged.before)


async def person_s_lines_back(
    workspace: Workspace, file: File, write: tuple[bytes | None, bytes | None], holder: str, since: float
) -> tuple[str, bytes | None] | None:
    """If a finished write took back the person's recent lines: their author, and the file with them."""
    journal, (before, after) = workspace.ledger.journal, write
    changes = [one for one in journal.changes_since(file, since, holder) if one.author in (PERSON, UNKNOWN)]
    if not changes or any(map(is_single_unit, write)):
        return None
    _, history = await workspace.ledger.history(file)
    latest = journal.latest(file)
    overwritten = history.then(Version(before, UNKNOWN, head=latest.head if latest else None))
    losers = {author for author, _ in overwritten.authors_of_lines_lost(after)}
    victim, their_lines = None, set()
    for author, *hashes in changes:
        earlier, later = map(journal.content, hashes)
        if author in losers and takes_back((earlier, later), write, only_reverts=False):
            victim = author
            their_lines |= set(split_lines(later)) - set(split_lines(earlier))
    old, new = split_lines(before), split_lines(after)
    for change in reversed(diff_lines(old, new)):
        if not their_lines.isdisjoint(removed := old[change.old_start : change.old_end]):
            new[change.new_start : change.new_end] = removed
    return (victim, b"".join(new)) if victim and their_lines else None


async def _takes_back_uncommitted(
    workspace: Workspace, file: File, change: Change, mine: tuple[bytes | None, bytes | None]
) -> bool:
    """Part of such a change may be git's, or older than the turn. What HEAD lacks is somebody's work."""
    checkout = workspace.trees.checkout(file)
    if checkout is None:
        return False
    committed = await checkout[0].committed(checkout[1])
    if committed is None and await checkout[0].ignores(checkout[1]):
        return False
    before, after = map(workspace.ledger.journal.content, (change.before, change.after))
    earlier = [with_endings_of(after, committed), *([before] if change.before else [])]
    return all(takes_back((content, after), mine, only_reverts=False) for content in earlier)
