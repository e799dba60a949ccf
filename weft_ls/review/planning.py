"""What a commit of some authors' work would hold, and what stands in its way."""

from dataclasses import dataclass, field

from weft_ls.authorship import UNKNOWN
from weft_ls.authorship.formatting import has_words
from weft_ls.authorship.stack import Layer
from weft_ls.board.record import CardRecord
from weft_ls.protocol.review import Tangle
from weft_ls.review.files import ChangedFile
from weft_ls.review.separating import Tangled, alone
from weft_ls.symbols import decode
from weft_ls.workspace import phrases
from weft_ls.workspace.disk import is_secret
from weft_ls.workspace.workspace import Workspace

_SUBJECT_LENGTH = 72


@dataclass(frozen=True)
class Planned:
    changed: ChangedFile
    layers: frozenset[Layer]
    content: bytes | None


@dataclass
class Plan:
    files: list[Planned] = field(default_factory=list)
    tangles: list[Tangle] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


async def plan_commit(
    workspace: Workspace,
    files: list[ChangedFile],
    authors: list[str],
    *,
    with_tangled: bool = False,
    without_inferred: bool = False,
) -> Plan:
    plan = Plan()
    inferred, ignored = [], []
    chosen = [
        (
            changed,
            frozenset(layer for layer in changed.by(authors) if not (without_inferred and layer.inferred)),
        )
        for changed in files
    ]
    written = {
        row.text.strip()
        for changed, own in chosen
        for row in (changed.net.rows if changed.checkout else [])
        if row.born in own and row.killed not in own
    }
    for changed, own in chosen:
        if moved := _moved(changed, own, written):
            if not with_tangled:
                plan.tangles.append(await _tangle(workspace, changed, Tangled(moved)))
                continue
            who = workspace.holders.who(*{layer.author for layer in moved})
            plan.notes.append(f"It includes lines by {who} that were moved, from {changed.file.path}.")
        if not changed.effective(own):
            continue
        if changed.checkout is None:
            ignored.append(changed.file.path)
            continue
        layers = own
        while isinstance(parted := await alone(workspace, changed, layers), Tangled) and with_tangled:
            layers = changed.net.with_beneath(layers | parted.others)
        if isinstance(parted, Tangled):
            plan.tangles.append(await _tangle(workspace, changed, parted))
            continue
        if parted.content == changed.head and not changed.lineless & layers:
            continue
        plan.files.append(Planned(changed, layers, parted.content))
        inferred += [changed.file.path] if any(layer.inferred for layer in changed.effective(own)) else []
        if taken := {layer.author for layer in layers - own}:
            plan.notes.append(f"{changed.file.path} includes lines by {workspace.holders.who(*taken)}.")
        if later := {layer.author for layer in changed.net.with_above(layers) - layers} - set(authors):
            who = workspace.holders.who(*later)
            plan.notes.append(
                f"Later changes by {who} to these lines of {changed.file.path} stay uncommitted."
            )
    if inferred:
        plan.notes.append(f"Inferred, as it appeared while a command ran: {phrases.listed(inferred)}.")
    if secret := [each.changed.file.path for each in plan.files if _is_new_secret(each)]:
        plan.notes.append(
            f"It adds what may be a secret, which git does not ignore: {phrases.listed(secret)}."
        )
    if ignored:
        plan.notes.append(f"Left out, as git ignores or does not cover it: {phrases.listed(ignored)}.")
    return plan


async def place_of(workspace: Workspace, changed: ChangedFile, layers: frozenset[Layer]) -> str:
    """`Cart.total in shop/cart.py`"""
    return phrases.where(changed.file, await symbols_of(workspace, changed, layers))


async def symbols_of(workspace: Workspace, changed: ChangedFile, layers: frozenset[Layer]) -> frozenset[str]:
    applied = changed.raw.with_beneath(layers)
    texts = (changed.content(changed.raw, each) for each in (applied - layers, applied))
    return await workspace.parser.touched(changed.file.path, *map(decode, texts))


def draft_message(workspace: Workspace, records: list[CardRecord]) -> str:
    """The titles, and what the threads recorded for the changelog; or what was written for the last try."""
    if len(records) == 1 and (written := workspace.reviews.of(records[0].id).message):
        return written
    titles = [record.title for record in records]
    entries = [entry for record in records for entry in workspace.reviews.of(record.id).changelog]
    points = [entry.text for entry in entries if entry.commit is None]
    subject = "; ".join(titles)
    if len(titles) > 1 and len(subject) > _SUBJECT_LENGTH:
        subject, points = f"{titles[0]}, and {len(titles) - 1} more", titles[1:] + points
    return "\n".join([subject, "", *(f"- {point}" for point in points)]).strip()


def _moved(changed: ChangedFile, own: frozenset[Layer], written: set[bytes]) -> frozenset[Layer]:
    """The layers of others whose distinctive lines these took out here, and wrote again in some file."""
    taken = [row for row in changed.raw.rows if row.born and row.born not in own and row.killed in own]
    common = {row.text.strip() for row in changed.raw.rows if row.born is None} if taken else set()
    return frozenset(
        row.born
        for row in taken
        if row.born and has_words(text := row.text.strip()) and text in written and text not in common
    )


def _is_new_secret(planned: Planned) -> bool:
    return planned.changed.head is None and is_secret(planned.changed.file.path)


async def _tangle(workspace: Workspace, changed: ChangedFile, tangled: Tangled) -> Tangle:
    place = await place_of(workspace, changed, tangled.others)
    whose = (
        "whose author is unknown"
        if tangled.authors == [UNKNOWN]
        else f"by {workspace.holders.who(*tangled.authors)}"
    )
    return Tangle(
        path=changed.file.path,
        authors=tangled.authors,
        text=f"It rests on uncommitted lines {whose}: {place}.",
    )
