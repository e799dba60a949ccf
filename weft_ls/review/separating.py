"""Parting some layers of a file from the rest, or saying what they are tangled with."""

import re
from collections import defaultdict
from dataclasses import dataclass

from weft_ls.authorship import is_single_unit
from weft_ls.authorship.nesting import Stray, strays
from weft_ls.authorship.stack import Layer, Recipe, Stack
from weft_ls.review.files import ChangedFile
from weft_ls.symbols import decode
from weft_ls.symbols.names import definition_of
from weft_ls.workspace.disk import is_secret
from weft_ls.workspace.workspace import Workspace

_IMPORT = re.compile(rb"\s*(from \S+ import|import( type)?) *[({]")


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
    rest = changed.effective(changed.layers) - wanted - changed.lineless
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
    # What is written into a file that someone had deleted does not go on top of the deleted text.
    newest = max((layer.serial for layer in changed.effective(wanted)), default=0)
    others |= {
        layer for layer in rest if layer.serial < newest and changed.entries[layer.serial].hash is None
    }
    if others:
        return Tangled(others)
    own = wanted & changed.net.layers
    stack = _tied(changed.net, own)
    applied = stack.with_beneath(own)
    if others := frozenset(layer for stray in strays(stack, applied) for layer in _behind(stray)) - applied:
        return Tangled(others)
    return await cooked(workspace, changed, stack, stack.only(own))


async def without(workspace: Workspace, changed: ChangedFile, unwanted: frozenset[Layer]) -> Parted | Tangled:
    """The file as it is, less these layers."""
    hosts = await _hosts(workspace, changed)
    if guests := frozenset(layer for layer in hosts if layer not in unwanted and hosts[layer] & unwanted):
        return Tangled(guests)
    stack = _tied(changed.raw, changed.raw.layers - unwanted)
    recipe = stack.without(unwanted & stack.layers)
    if (
        guests := frozenset(layer for stray in strays(stack, recipe.start) for layer in _behind(stray))
        - unwanted
    ):
        return Tangled(guests)
    return await cooked(workspace, changed, stack, recipe)


async def merge(
    workspace: Workspace, path: str, base: bytes | None, ours: bytes | None, theirs: bytes | None
) -> Parted | None:
    """None for a conflict."""
    if base in (ours, theirs) or ours == theirs:
        return Parted(theirs if base == ours else ours)
    if any(text is None or is_single_unit(text) for text in (ours, theirs)) or is_single_unit(base):
        return None
    merged = await workspace.parser.merge(path, decode(base), decode(ours), decode(theirs), adjacent=True)
    return None if merged is None else Parted(merged.encode(errors="surrogateescape"))


async def cooked(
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


def _tied(stack: Stack, applied: frozenset[Layer]) -> Stack:
    """Only a merge can place a line that stands amid a rewrite, or in an import that was wrapped."""
    pairs = [
        (row.born, header.born)
        for row, header, _ in strays(stack, applied)
        if row.born and header and header.born and _IMPORT.match(header.text)
    ]
    pairs += stack.amid_replacements(applied)
    return stack.tied(pairs) if pairs else stack


def _behind(stray: Stray) -> set[Layer]:
    row, home, stranger = stray
    layers = [row.born, home and home.born, stranger and stranger.killed]
    return {layer for layer in (*layers, home and home.killed, stranger and stranger.born) if layer}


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
    reworking = {row.killed for row in changed.net.rows if row.born is None}
    for name, lines in extents.items():
        writers = {rows[line].born for line in lines if rows[line].text.strip()}
        if len(writers) < 2 or None in writers or not (spans := outline.spans(name)):
            continue
        founder = rows[spans[0].name_line].born
        # One that replaced lines of HEAD has only reworked a definition.
        founding = changed.net.with_beneath([founder] if founder else [])
        if reworking.isdisjoint(founding):
            for writer in filter(None, writers - founding):
                hosts[writer] |= {layer for layer in founding if layer.serial < writer.serial}
    return hosts
