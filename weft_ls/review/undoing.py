"""Takes layers out of the work tree, all of them or none, and puts them back."""

import contextlib
from collections.abc import Callable
from dataclasses import replace

from weft_ls.authorship import PERSON, Version, contains_change, with_endings_of
from weft_ls.authorship.stack import Layer, oldest_first
from weft_ls.claims import File
from weft_ls.gate import Gatehouse
from weft_ls.protocol.errors import Refused
from weft_ls.protocol.review import Undone
from weft_ls.review.diffs import find_hunk
from weft_ls.review.files import ChangedFile, locked_files, read_changed
from weft_ls.review.index import is_still_staged
from weft_ls.review.planning import place_of
from weft_ls.review.retelling import keep_credits
from weft_ls.review.separating import Parted, Tangled, merge, without
from weft_ls.symbols import decode
from weft_ls.workspace import phrases
from weft_ls.workspace.cards import card_of
from weft_ls.workspace.disk import is_behind_link, is_secret
from weft_ls.workspace.undos import Step
from weft_ls.workspace.workspace import Workspace

_EXECUTE_BITS = 0o111


async def undo(
    gatehouse: Gatehouse,
    authors: list[str],
    choose: Callable[[ChangedFile], frozenset[Layer]],
    *,
    inferred: bool,
) -> Undone:
    """`choose` picks among the authors' layers. `inferred` confirms those that are."""
    workspace = gatehouse.workspace
    async with locked_files(workspace, authors) as files:
        refuse_while_committing(workspace, authors)
        planned: list[tuple[ChangedFile, frozenset[Layer], list[Step]]] = []
        notes, obstacles, unconfirmed = [], [], []
        for changed in files:
            layers, path = choose(changed), changed.file.path
            if not layers:
                continue
            parted = await without(workspace, changed, layers)
            if isinstance(parted, Parted) and changed.endings_change in layers:
                parted = Parted(with_endings_of(changed.unconverted, parted.content))
            if isinstance(parted, Tangled):
                who, place = (
                    workspace.holders.who(*parted.authors),
                    await place_of(workspace, changed, parted.others),
                )
                obstacles.append(f"{phrases.sentence(who)} has since changed the same lines: {place}.")
            elif is_secret(path):
                note = f"{path} stays as it is: Weft keeps no copy of a secret file."
                notes += [note] if parted.content != changed.current else []
            elif parted.content != changed.current or changed.mode_change in layers:
                obstacles += await _obstacles(
                    workspace, authors, changed.file, changed.current, parted.content
                )
                unconfirmed += [path] if any(layer.inferred for layer in layers) and not inferred else []
                planned.append((changed, layers, _steps_back(changed, layers, parted.content)))
        obstacles += [
            f"{changed.file.path} changed just now; try again."
            for changed, _, _ in planned
            if not workspace.ledger.is_up_to_date(changed.file)
        ]
        obstacles += _behind_links({changed.file: steps[0] for changed, _, steps in planned})
        if obstacles:
            raise Refused(f"Nothing was undone. {' '.join(obstacles)}")
        if unconfirmed:
            raise Refused(
                f"Nothing was undone. The changes to {phrases.listed(unconfirmed)} are inferred: they "
                "appeared while a command of the card's ran. If they are the card's, confirm with "
                "`--inferred`; if not, give them to their author with `weft assign`."
            )
        if not planned:
            return Undone(paths=[], notes=notes)
        batch = workspace.undos.add({changed.file: steps for changed, _, steps in planned})
        with workspace.undos.under_way(batch):
            # Removals first, since a file may come back where a folder of the card's stands.
            for changed, _, steps in sorted(planned, key=lambda each: each[2][0].version.content is not None):
                await _write(workspace, changed.file, steps[:1])
            for changed, layers, (left, *_) in planned:
                await _announce(gatehouse, changed.file, changed.current, left.version)
                await keep_credits(
                    workspace, changed, await read_changed(workspace, changed.file), undone=layers
                )
        staged = [
            changed.file.path
            for changed, _, (left, *_) in planned
            if await is_still_staged(changed, left.version.content)
        ]
    if staged:
        notes.append(f"What was undone is still staged in git: {phrases.listed(staged)}.")
    return Undone(paths=[changed.file.path for changed, _, _ in planned], notes=notes)


def refuse_while_committing(workspace: Workspace, authors: list[str]) -> None:
    """A commit has taken its lines before its check and its hooks run."""
    if busy := workspace.reviews.committing.intersection(authors):
        raise Refused(f"The work of {workspace.holders.who(*busy)} is being committed. Wait for that to end.")


async def reject(gatehouse: Gatehouse, author: str, hunk: str) -> tuple[Undone, str]:
    """With the hunk's lines."""
    rejected: list[str] = []

    def choose(changed: ChangedFile) -> frozenset[Layer]:
        try:
            _, found = find_hunk(gatehouse.workspace, [changed], author, hunk)
        except Refused:
            return frozenset()
        rejected.append(found.diff)
        return found.layers

    # The person has this very hunk before them, inferred or not.
    undone = await undo(gatehouse, [author], choose, inferred=True)
    if not rejected:
        find_hunk(gatehouse.workspace, [], author, hunk)
    if not undone.paths:
        raise Refused(" ".join(["That hunk cannot be undone.", *undone.notes]))
    return undone, rejected[0]


async def redo(gatehouse: Gatehouse, author: str) -> tuple[Undone, set[str]]:
    """With the authors whose changes are back."""
    workspace = gatehouse.workspace
    batch = workspace.undos.latest(author)
    if batch is None:
        raise Refused(
            f"Nothing of {workspace.holders.who(author)} has been undone, so there is nothing to redo."
        )
    return await _put_back(gatehouse, batch)


async def take_back_cut_off(gatehouse: Gatehouse) -> None:
    """An undo or a redo that the last host left half done ends with all the lines in their files."""
    workspace = gatehouse.workspace
    for batch in sorted(workspace.undos.cut_off(), reverse=True):
        stored = workspace.undos.steps(batch).values()
        cards = {card for steps in stored for step in steps if (card := card_of(step.version.author))}
        note = "Weft was cut off in an undo or a redo, and has put all of its changes back."
        try:
            with workspace.undos.under_way(batch):
                await _put_back(gatehouse, batch, is_half_done=True)
        except Refused as error:
            note = f"Weft was cut off in an undo or a redo, which is half done. {error} See `weft redo`."
        for card in filter(workspace.cards.find, cards):
            workspace.transcript.add(card, "note", note)


async def _put_back(
    gatehouse: Gatehouse, batch: int, *, is_half_done: bool = False
) -> tuple[Undone, set[str]]:
    workspace = gatehouse.workspace
    stored = workspace.undos.steps(batch)
    authors = {step.version.author for steps in stored.values() for step in steps[1:]}
    async with contextlib.AsyncExitStack() as locks:
        planned = []
        for file, (left, *steps) in sorted(stored.items()):
            await locks.enter_async_context(workspace.locks.of(file.location))
            current = await workspace.ledger.reconcile(file)
            has_them = contains_change(left.version.content, steps[-1].version.content, current)
            if is_half_done and has_them and left.mode == steps[-1].mode:
                continue
            merged = [
                await merge(workspace, file.path, left.version.content, current, s.version.content)
                for s in steps
            ]
            if merged[-1] is None:
                raise Refused(
                    f"Nothing was put back: the same lines of {file.path} have changed since the undo."
                )
            if obstacles := await _obstacles(workspace, list(authors), file, current, merged[-1].content):
                raise Refused(f"Nothing was put back. {' '.join(obstacles)}")
            moved = [
                Step(
                    replace(s.version, content=m.content), None if current and s.mode == left.mode else s.mode
                )
                for s, m in zip(steps, merged, strict=True)
                if m
            ]
            planned.append((file, current, moved))
        if obstacles := _behind_links({file: moved[-1] for file, _, moved in planned}):
            raise Refused(f"Nothing was put back. {' '.join(obstacles)}")
        with workspace.undos.under_way(batch):
            for file, _, moved in sorted(planned, key=lambda each: each[2][-1].version.content is not None):
                await _write(workspace, file, moved)
            workspace.undos.drop(batch)
        for file, current, moved in planned:
            await _announce(gatehouse, file, current, moved[-1].version)
    return Undone(paths=[file.path for file, _, _ in planned], notes=[]), authors


def _steps_back(changed: ChangedFile, layers: frozenset[Layer], left: bytes | None) -> list[Step]:
    mode = changed.latest.mode
    # A deleted file comes back with the mode that it had.
    left_mode = mode or next((entry.mode for entry in reversed(changed.entries) if entry.mode), None)
    if mode and changed.mode_change in layers:
        left_mode = mode & ~_EXECUTE_BITS if changed.latest.executable else mode | (mode & 0o444) >> 2
    turns: dict[tuple[str, int | None], set[Layer]] = {}
    for layer in oldest_first(layers):
        turns.setdefault((layer.author, layer.turn), set()).add(layer)
    steps = [Step(Version(left, PERSON), left_mode)]
    applied = changed.layers - layers
    for (author, turn), own in turns.items():
        applied |= own
        whole = applied == changed.layers
        if whole or changed.raw.with_beneath(applied) == applied:
            content = changed.current if whole else changed.content(changed.raw, applied)
            inferred = any(layer.inferred for layer in own)
            steps.append(Step(Version(content, author, turn, inferred), mode))
    return steps


async def _obstacles(
    workspace: Workspace, authors: list[str], file: File, before: bytes | None, after: bytes | None
) -> list[str]:
    """What the gate would hold an agent's write for. The person is refused instead."""
    if workspace.buffers.unsaved(file):
        return [f"{file.path} has unsaved text in an editor; save or revert it first."]
    symbols = await workspace.parser.touched(file.path, decode(before), decode(after))
    return [
        f"{phrases.sentence(workspace.holders.who(rival))} is working on {phrases.where(file, met)}; "
        f"wait for {'its turn to end' if card_of(rival) else 'it to finish'}."
        for rival, met in workspace.live.rules.rivals(PERSON, file, symbols).items()
        if rival not in authors
    ]


def _behind_links(outcomes: dict[File, Step]) -> list[str]:
    """A link that goes in the same undo is in nobody's way."""
    removed = {file.location for file, step in outcomes.items() if step.version.content is None}
    return [
        f"{file.path} is behind a symbolic link now; remove the link first."
        for file in outcomes
        if is_behind_link(file) and removed.isdisjoint(file.location.parents)
    ]


async def _write(workspace: Workspace, file: File, steps: list[Step]) -> None:
    try:
        await workspace.ledger.write(file, *(step.version for step in steps), mode=steps[-1].mode)
    except OSError as error:
        raise Refused(
            f"{file.path} cannot be written: {error.strerror}. `weft redo` puts back the rest."
        ) from error
    if steps[-1].version.content is None:
        with contextlib.suppress(OSError):
            for folder in file.location.relative_to(file.tree).parents[:-1]:
                (file.tree / folder).rmdir()
    workspace.follower.follow(file)


async def _announce(gatehouse: Gatehouse, file: File, before: bytes | None, after: Version) -> None:
    await gatehouse.workspace.resting.refresh(file)
    gatehouse.ripples.wrote(after.author, file, before, after.content)
