"""A save from a buffer that knows nothing of what was written since it was loaded, and so removes that."""

from collections import Counter

from weft_ls.authorship import PERSON, UNKNOWN, Version, merge_lines
from weft_ls.gate.notices import Notices
from weft_ls.gate.offers import Offers
from weft_ls.workspace.buffers import Save
from weft_ls.workspace.cards import card_of
from weft_ls.workspace.disk import is_secret
from weft_ls.workspace.journal import Journal, content_hash
from weft_ls.workspace.ledger import as_recorded
from weft_ls.workspace.workspace import Workspace

_VERSIONS_COMPARED = 50


async def offer_to_merge(workspace: Workspace, notices: Notices, offers: Offers, save: Save) -> bool:
    """Returns whether the save removed an agent's work unseen."""
    file = save.file
    base = save.base if save.knows_base else _likeliest_base(workspace.ledger.journal, save)
    if base == save.previous or not (agents := await _agents_unseen(workspace, save, base)):
        return False
    who = workspace.holders.who(*agents)
    merged = merge_lines(base, save.content, save.previous, ("your save", who))
    if merged and merged.content == save.content:
        return False
    text = f"A save from an editor that had an older {file.path} removed lines by {who}."
    cards = [card for card in map(card_of, agents) if card and workspace.cards.find(card)]
    is_offered = bool(cards and merged) and not is_secret(file.path)
    advice = "The person is asked whether to merge them back." if is_offered else "Read it, and redo them."
    for agent in agents:
        notices.tell(agent, text, advice=advice, lasting=not is_offered, again=True)
    if merged and is_offered:
        text += " Merge them back?"
        if merged.conflicts:
            text += " Where you changed the same lines, both versions go between conflict markers."
        await offers.make(cards[-1], text, file, without=save.content, restored=merged.content, author=PERSON)
    return True


async def _agents_unseen(workspace: Workspace, save: Save, base: bytes | None) -> list[str]:
    """Those whose work was on disk and not in the buffer. The latest to write is last."""
    base, previous = (as_recorded(save.file, content) for content in (base, save.previous))
    writers = workspace.ledger.journal.authors_between(save.file, content_hash(base), content_hash(previous))
    # An agent's lines also arrive in versions by others: a stash that is popped, or an earlier merge.
    _, history = await workspace.ledger.history(save.file)
    latest = workspace.ledger.journal.latest(save.file)
    overwritten = history.then(Version(previous, UNKNOWN, head=latest.head if latest else None))
    owners = {author for author, _ in overwritten.authors_of_lines_lost(base)}
    return [author for author in (*sorted(owners - {*writers}), *writers) if author not in (PERSON, UNKNOWN)]


def _likeliest_base(journal: Journal, save: Save) -> bytes | None:
    """Of the versions that the buffer may have been loaded from, the closest, and of equals the latest."""
    if is_secret(save.file.path):
        return save.base
    hashes = [entry.hash for entry in journal.entries(save.file)]
    opened_on = content_hash(save.base)
    while hashes and hashes.pop() != opened_on:
        continue
    words = Counter((save.content or b"").split())

    def distance(content: bytes | None) -> int:
        other = Counter((content or b"").split())
        return (words - other).total() + (other - words).total()

    earlier = map(journal.content, reversed(hashes[-_VERSIONS_COMPARED:]))
    return min((save.base, *earlier), key=distance)
