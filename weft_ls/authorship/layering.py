"""Reads the layers off the weave. Unlike hunks, they keep uncommitted lines that were written over."""

from collections import defaultdict
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from weft_ls.authorship.credit import Credit
from weft_ls.authorship.locating import NOWHERE
from weft_ls.authorship.model import UNKNOWN
from weft_ls.authorship.stack import Layer, Row, Stack, oldest_first
from weft_ls.authorship.weave import Edit, Line, Stamp, Weave


@dataclass(frozen=True)
class Heads:
    """Where HEAD is, and the file's lines, without their endings, where it has been."""

    now: str | None
    earlier: Mapping[str | None, Container[bytes]]


@dataclass(frozen=True)
class Layering:
    raw: Stack
    """All that happened, for undoing: a line that someone deleted comes back if they are undone."""
    net: Stack
    """For diffs and commits: a line that someone else deleted or put right again was never written."""
    existence: Layer | None
    """The file's creation or deletion, where it differs from HEAD in that."""


def layering(
    weave: Weave, head: list[bytes], found: list[int], heads: Heads, maker: Stamp | None
) -> Layering:
    """`found` is the position of each line of `head` in the weave."""
    rows = list(_rows(weave, head, found, heads))
    existence = Layer(maker.author, maker.turn, maker.inferred, maker.serial) if maker else None
    layers = {layer for row in rows for layer in (row.born, row.killed, *(row.revival or ())) if layer}
    layers.update([existence] if existence else [])
    surviving, heirs = _fates(rows)
    raw = Stack(rows, layers, lambda row: row.killed in surviving)
    return Layering(raw, Stack(list(_net_rows(rows, surviving, heirs)), layers, lambda _: True), existence)


def _rows(weave: Weave, head: list[bytes], found: list[int], heads: Heads) -> Iterator[Row]:
    in_head = set(found) - {NOWHERE}
    credit = Credit({weave.lines[position].number for position in in_head})
    owners = credit.for_additions(weave, [each for each in weave.present_positions if each not in in_head])
    settled = _settled(weave, in_head, heads)
    credited: dict[Edit, Stamp] = {}
    for position, line in enumerate(weave.lines):
        if position not in in_head and position not in settled:
            credited.setdefault(line.writer, owners.get(position) or credit.for_line(line))
    layers: dict[Edit | int, Layer] = {}
    block = 0

    def layer(edit: Edit | None) -> Layer:
        """What differed from HEAD before the journal began is one layer for each place."""
        if edit is None or (edit.stamp.serial == 0 and edit.stamp.author == UNKNOWN):
            return layers.setdefault(block, Layer(UNKNOWN, None, False, 0))
        owner = credited.get(edit, edit.stamp)
        return layers.setdefault(edit, Layer(owner.author, owner.turn, owner.inferred, edit.stamp.serial))

    never_seen: dict[int, list[bytes]] = defaultdict(list)
    previous = -1
    for text, position in zip(head, found, strict=True):
        if position == NOWHERE:
            never_seen[previous].append(text)
        else:
            previous = position
    yield from (Row(text, None, layer(None)) for text in never_seen[-1])
    for position, line in enumerate(weave.lines):
        if position not in settled:
            born = None if position in in_head else layer(line.writer)
            row = Row(line.text, born, layer(line.remover or line.died) if line.died else None)
            if line.revival and (born or not _is_revival_committed(line, *line.revival, heads)):
                row = row._replace(revival=(layer(line.revival[0]), layer(line.revival[1])))
            yield row
            block += position in in_head
        yield from (Row(text, None, layer(None)) for text in never_seen.get(position, ()))


def _settled(weave: Weave, in_head: set[int], heads: Heads) -> set[int]:
    """The removed lines that no undo can bring back, since their removal is in HEAD."""
    committed = {weave.lines[position].writer for position in in_head}
    removed = [(each, weave.lines[each]) for each in weave.removed_positions if each not in in_head]
    settled = set()
    for position, line in sorted(removed, key=lambda pair: -pair[1].writer.stamp.serial):
        killer = line.remover or line.died
        if killer is None or (killer.stamp.head == heads.now and not killer.stamp.moved_head):
            continue
        if killer in committed:
            committed.add(line.writer)
            settled.add(position)
        elif _was_in_head(line, killer.stamp, heads):
            settled.add(position)
    return settled


def _is_revival_committed(line: Line, removal: Edit, revival: Edit, heads: Heads) -> bool:
    """Of a line in HEAD: whether one commit took it out and another brought it back."""
    then = revival.stamp.head
    if then in (removal.stamp.head, heads.now):
        return False
    return line.text.rstrip(b"\r\n") not in heads.earlier.get(then, ())


def _was_in_head(line: Line, killer: Stamp, heads: Heads) -> bool:
    writer = line.writer.stamp
    if writer.author != UNKNOWN and writer.head == killer.head:
        return False
    text = line.text.rstrip(b"\r\n")
    if killer.head == heads.now and killer.author != UNKNOWN:
        # The first write since HEAD moved. An agent's edit is never git's doing; a command or a save may be.
        return killer.may_revive and any(text in lines for lines in heads.earlier.values())
    return killer.head not in heads.earlier or text in heads.earlier[killer.head]


def _fates(rows: list[Row]) -> tuple[set[Layer], dict[Layer, Layer]]:
    """The layers of which a line, or its replacement, is present; for the others, who removed the last."""
    killers: dict[Layer, set[Layer | None]] = defaultdict(set)
    for row in rows:
        if row.born:
            killers[row.born].add(row.killed)
    surviving: set[Layer] = set()
    heirs: dict[Layer, Layer] = {}
    for layer in reversed(oldest_first(killers)):
        if any(killer is None or killer in surviving for killer in killers[layer]):
            surviving.add(layer)
        else:
            last = oldest_first(filter(None, killers[layer]))[-1]
            heirs[layer] = heirs.get(last, last)
    return surviving, heirs


def _net_rows(rows: list[Row], surviving: set[Layer], heirs: dict[Layer, Layer]) -> Iterator[Row]:
    def stays_with_its_author(row: Row, killer: Layer) -> bool:
        return row.born is not None and row.born.author == killer.author == heirs.get(killer, killer).author

    for _, group in groupby(rows, lambda row: row.born is None and row.killed is None):
        block = [row._replace(revival=None) if row.revival else row for row in group]
        in_head = [row.text for row in block if row.born is None]
        if in_head == [row.text for row in block if row.killed is None]:
            yield from map(Row, in_head)
            continue
        for row in block:
            if row.killed is None or row.killed in surviving or stays_with_its_author(row, row.killed):
                yield row
            elif row.born is None:
                heir = heirs.get(row.killed, row.killed)
                yield row if heir.author == row.killed.author else row._replace(killed=heir)
