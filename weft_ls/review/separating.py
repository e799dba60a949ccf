"""Parting some layers of a file from the rest, or saying what they are tangled with."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import groupby

from weft_ls.authorship import UNKNOWN, Version, is_single_unit, merge_lines
from weft_ls.authorship.stack import Layer, Recipe, Stack, oldest_first
from weft_ls.review.files import ChangedFile
from weft_ls.symbols import decode
from weft_ls.symbols.names import definition_of
from weft_ls.workspace.disk import is_secret
from weft_ls.workspace.journal import Dated
from weft_ls.workspace.workspace import Workspace


@dataclass(frozen=True)
class Parted:
    content: bytes | None


@dataclass(frozen=True)
class Tangled:
    others: frozenset[Layer]

    @property
    def authors(self) -> list[str]:
        return sorted({layer.author for layer in self.others})


async def alone(workspace: Workspace, changed: ChangedFile, wanted: frozenset[Layer]) -> Parted | Tangled:
    """HEAD with only these layers."""
    rest = changed.effective(changed.layers) - wanted - {changed.mode_change}
    moved_away = {row.born for row in changed.raw.rows if row.killed in wanted and changed.current is None}
    if others := frozenset(layer for layer in moved_away if layer and layer not in wanted):
        # The lines of a deleted file may live on in one that the card made, as its own.
        return Tangled(others)
    if not rest:
        return Parted(changed.on_disk)
    if is_secret(changed.file.path):
        return Tangled(rest)
    hosts = await _hosts(workspace, changed)
    others = frozenset(host for layer in wanted for host in hosts[layer]) - wanted
    if changed.head is None and changed.existence and changed.existence not in wanted:
        others |= {layer for layer in rest if layer.serial == changed.existence.serial}
    if others:
        return Tangled(others)
    return await _cooked(workspace, changed, changed.net, changed.net.only(wanted & changed.net.layers))


async def without(workspace: Workspace, changed: ChangedFile, unwanted: frozenset[Layer]) -> Parted | Tangled:
    """The file as it is, less these layers."""
    hosts = await _hosts(workspace, changed)
    if guests := frozenset(layer for layer in hosts if layer not in unwanted and hosts[layer] & unwanted):
        return Tangled(guests)
    return await _cooked(workspace, changed, changed.raw, changed.raw.without(unwanted & changed.raw.layers))


async def keep_credits(
    workspace: Workspace,
    was: ChangedFile,
    now: ChangedFile,
    gone: frozenset[Layer],
    expected: Counter[tuple[str, bytes]],
) -> None:
    """After layers were committed or undone, since a merge makes lines that the ledger cannot place."""
    if now.credits(now.layers) != expected or _removers(now) - _removers(was, but=gone):
        await retell(workspace, was, now, gone)


async def retell(workspace: Workspace, was: ChangedFile, now: ChangedFile, gone: frozenset[Layer]) -> None:
    """Rewrite the journal as HEAD, then each layer that is left. The caller holds the file's lock."""
    head, mode = await _head_id(now), now.latest.mode
    first_mode = mode ^ 0o111 if mode and now.mode_change else mode
    versions = [Dated(Version(now.head, UNKNOWN, head=head), first_mode, was.entries[0].at)]
    applied: frozenset[Layer] = frozenset()
    unplaced = Version(None, UNKNOWN)

    def run_of(layer: Layer) -> object:
        return layer in gone or (layer.author, layer.turn, layer.inferred)

    for _, layers in groupby(oldest_first(was.raw.layers), run_of):
        run = list(layers)
        before, applied, last = applied, applied.union(run), run[-1]
        if last in gone:
            continue
        texts = was.content(was.raw, before), versions[-1].version.content, was.content(was.raw, applied)
        by_line = merge_lines(*texts, None)
        merged = Parted(by_line.content) if by_line and not by_line.conflicts else None
        merged = merged or await merge(workspace, was.file.path, *texts)
        version = Version(merged.content if merged else None, last.author, last.turn, last.inferred, head)
        if merged is None:
            unplaced = version
        elif merged.content != texts[1]:
            versions.append(Dated(version, first_mode, was.time_of(last)))
    if versions[-1].version.content != now.current:
        closing = Version(now.current, unplaced.author, unplaced.turn, unplaced.inferred, head)
        versions.append(Dated(closing, first_mode, now.latest.at))
    if flip := now.mode_change and (was.mode_change or now.mode_change):
        versions.append(
            Dated(Version(now.current, flip.author, flip.turn, flip.inferred, head), mode, now.latest.at)
        )
    workspace.ledger.rewrite(now.file, versions)
    workspace.resting.forget(now.file)
    await workspace.resting.refresh(now.file)


async def merge(
    workspace: Workspace, path: str, base: bytes | None, ours: bytes | None, theirs: bytes | None
) -> Parted | None:
    """None for a conflict."""
    if base in (ours, theirs) or ours == theirs:
        return Parted(theirs if base == ours else ours)
    if any(text is None or is_single_unit(text) for text in (ours, theirs)) or is_single_unit(base):
        return None
    merged = await workspace.parser.merge(path, decode(base), decode(ours), decode(theirs))
    return None if merged is None else Parted(merged.encode(errors="surrogateescape"))


async def _cooked(
    workspace: Workspace, changed: ChangedFile, stack: Stack, recipe: Recipe
) -> Parted | Tangled:
    parted = Parted(changed.content(stack, recipe.start))
    for before, after in recipe.merges:
        texts = changed.content(stack, before), parted.content, changed.content(stack, after)
        merged = await merge(workspace, changed.file.path, *texts)
        if merged is None:
            return Tangled(recipe.others)
        parted = merged
    return parted


async def _hosts(workspace: Workspace, changed: ChangedFile) -> dict[Layer, set[Layer]]:
    """For each layer, those that began the new definitions in which its lines stand."""
    hosts: dict[Layer, set[Layer]] = defaultdict(set)
    rows = changed.net.present()
    if changed.opaque or len({row.born for row in rows} - {None}) < 2:
        return hosts
    outline = await workspace.parser.outline(changed.file.path, decode(changed.current))
    extents: dict[str, set[int]] = defaultdict(set)
    for region in outline.regions:
        name = definition_of(region.name)
        while name and not name.startswith("<"):
            extents[name].update(range(region.start, min(region.end, len(rows))))
            name = name.rpartition(".")[0]
    for name, lines in extents.items():
        writers = {rows[line].born for line in lines if rows[line].text.strip()}
        if len(writers) < 2 or None in writers or not (spans := outline.spans(name)):
            continue
        founder = rows[spans[0].name_line].born
        # One that replaced lines of HEAD has only reworked a definition.
        founding = changed.net.with_beneath([founder] if founder else [])
        if not any(row.born is None and row.killed in founding for row in changed.net.rows):
            for writer in filter(None, writers - founding):
                hosts[writer] |= {layer for layer in founding if layer.serial < writer.serial}
    return hosts


def _removers(changed: ChangedFile, but: frozenset[Layer] = frozenset()) -> set[str]:
    return {row.killed.author for row in changed.net.rows if row.killed and row.killed not in but}


async def _head_id(changed: ChangedFile) -> str | None:
    return await changed.checkout[0].head() if changed.checkout else changed.latest.head
