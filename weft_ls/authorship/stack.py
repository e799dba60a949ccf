"""Uncommitted changes as layers over HEAD, and the text that any choice of them gives."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Set
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from weft_ls.authorship.differ import Difference


@dataclass(eq=False)
class Layer:
    """One contiguous change. One with no rows stands for the file's creation, deletion or mode."""

    author: str
    turn: int | None
    inferred: bool
    serial: int


class Row(NamedTuple):
    """A line that HEAD has (`born` is None) or that a layer wrote, and the layer that removed it."""

    text: bytes
    born: Layer | None = None
    killed: Layer | None = None
    revival: tuple[Layer, Layer] | None = None
    """An earlier remover, and the command that brought the line back."""

    def shows(self, applied: Set[Layer]) -> bool:
        if self.revival and self.revival[0] in applied and self.revival[1] not in applied:
            return False
        return (self.born is None or self.born in applied) and self.killed not in applied


class Recipe(NamedTuple):
    """The text of `start`, with the difference between each pair of texts merged into it in turn."""

    start: frozenset[Layer]
    merges: list[tuple[frozenset[Layer], frozenset[Layer]]]
    others: frozenset[Layer]
    """The layers that made the merges necessary."""


class Piece(NamedTuple):
    """Layers that stand or fall together, and where they show between two texts."""

    layers: frozenset[Layer]
    span: Difference
    line: int
    """Where it begins in the present text, from 0."""


class Stack:
    def __init__(self, rows: list[Row], layers: Iterable[Layer], binding: Callable[[Row], bool]) -> None:
        """`binding` says whether the removal of an uncommitted row ties its two layers together."""
        self.rows = rows
        self.layers = frozenset(layers)
        self._binding = binding
        self._beneath: dict[Layer, set[Layer]] = defaultdict(set)
        self._above: dict[Layer, set[Layer]] = defaultdict(set)
        for row in rows:
            if row.born and row.killed and binding(row):
                self._beneath[row.killed].add(row.born)
                self._above[row.born].add(row.killed)

    def tied(self, pairs: Iterable[tuple[Layer, Layer]]) -> "Stack":
        """The same, where the first layer of each pair also rests on the second."""
        stack = Stack(self.rows, self.layers, self._binding)
        for upper, lower in pairs:
            stack._beneath[upper].add(lower)
            stack._above[lower].add(upper)
        return stack

    def less_rows(self, gone: Callable[[Row], bool]) -> "Stack":
        return Stack([row for row in self.rows if not gone(row)], self.layers, self._binding)

    def lines(self, applied: Set[Layer]) -> list[bytes]:
        return [row.text for row in self.rows if row.shows(applied)]

    def present(self) -> list[Row]:
        return [row for row in self.rows if row.killed is None]

    def with_beneath(self, layers: Iterable[Layer]) -> frozenset[Layer]:
        return _closure(layers, self._beneath)

    def with_above(self, layers: Iterable[Layer]) -> frozenset[Layer]:
        return _closure(layers, self._above)

    def amid_replacements(self, applied: Set[Layer]) -> Iterator[tuple[Layer, Layer]]:
        """Pairs of an applied layer and one left out, in the midst of whose replacement it wrote.

        At the top level, as among imports, the exact place does not matter.
        """
        replacing = {row.killed for row in self.rows if row.text.strip()} - {None, *applied}
        last = {row.born: at for at, row in enumerate(self.rows) if row.born in replacing}
        around: set[Layer] = set()
        seen: set[Layer] = set()
        for at, row in enumerate(self.rows):
            if row.born and row.born in last:
                around = around | {row.born} if at < last[row.born] else around - {row.born}
            elif row.born and row.born not in seen and row.text.strip() and row.shows(applied):
                seen.add(row.born)
                if row.text[:1].isspace():
                    yield from ((row.born, layer) for layer in around if layer.serial < row.born.serial)

    def only(self, wanted: frozenset[Layer]) -> Recipe:
        """HEAD with these layers and no others."""
        others = self.with_beneath(wanted) - wanted
        start = applied = wanted - self.with_above(others)
        merges = []
        for own, run in groupby(oldest_first((wanted | others) - start), wanted.__contains__):
            before, applied = applied, applied.union(run)
            merges += [(before, applied)] if own else []
        return Recipe(start, merges, others)

    def without(self, unwanted: frozenset[Layer]) -> Recipe:
        """The present text less these layers."""
        others = self.with_above(unwanted) - unwanted
        start = applied = self.layers - (unwanted - self.with_beneath(others))
        merges = []
        for own, run in groupby(reversed(oldest_first((unwanted | others) & start)), unwanted.__contains__):
            before, applied = applied, applied.difference(run)
            merges += [(before, applied)] if own else []
        return Recipe(start, merges, others)

    def pieces(self, before: frozenset[Layer], after: frozenset[Layer]) -> list[Piece]:
        shown = after - before
        links: dict[Layer, set[Layer]] = {
            layer: (self._beneath[layer] | self._above[layer]) & shown for layer in shown
        }
        stretches = list(self._stretches(before, after))
        for stretch in stretches:
            first = next(iter(stretch.layers))
            links[first] |= stretch.layers
            for layer in stretch.layers:
                links[layer].add(first)
        pieces: list[Piece] = []
        placed: set[Layer] = set()
        for stretch in stretches:
            if pieces and stretch.layers <= pieces[-1].layers:
                piece = stretch._replace(layers=pieces[-1].layers)
            else:
                piece = stretch._replace(layers=_closure(stretch.layers, links))
            # What lies between two parts of one piece goes with it, so that pieces never overlap.
            while not placed.isdisjoint(piece.layers):
                last = pieces.pop()
                placed -= last.layers
                span = last.span._replace(old_end=piece.span.old_end, new_end=piece.span.new_end)
                piece = Piece(last.layers | piece.layers, span, last.line)
            pieces.append(piece)
            placed |= piece.layers
        return pieces

    def _stretches(self, before: frozenset[Layer], after: frozenset[Layer]) -> Iterator[Piece]:
        old = new = line = 0
        begun: Piece | None = None
        for row in (*self.rows, Row(b"")):
            was, is_now = row.shows(before), row.shows(after)
            if begun and was and is_now:
                yield begun._replace(span=begun.span._replace(old_end=old, new_end=new))
                begun = None
            elif was != is_now:
                begun = begun or Piece(frozenset(), Difference(old, old, new, new), line)
                layer = row.born if is_now else row.killed
                if layer and layer not in begun.layers:
                    begun = begun._replace(layers=begun.layers | {layer})
            old, new, line = old + was, new + is_now, line + (row.killed is None)


def oldest_first(layers: Iterable[Layer]) -> list[Layer]:
    return sorted(layers, key=lambda layer: (layer.serial, layer.author))


def _closure(layers: Iterable[Layer], edges: Mapping[Layer, set[Layer]]) -> frozenset[Layer]:
    found = set(layers)
    frontier = list(found)
    while frontier:
        onward = edges.get(frontier.pop(), set()) - found
        found |= onward
        frontier += onward
    return frozenset(found)
