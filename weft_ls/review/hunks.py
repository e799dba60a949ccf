"""A file's changes as the person reviews them: two texts, and the hunks between them."""

import hashlib
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from weft_ls.authorship import Difference, diff_lines, split_lines
from weft_ls.authorship.stack import Layer, Piece, oldest_first
from weft_ls.review.files import ChangedFile
from weft_ls.system.links import link_target

_ID_LENGTH = 8


@dataclass(frozen=True)
class Scope:
    """Which of an author's layers are meant."""

    author: str
    turn: int | None = None
    since: float = 0.0

    def layers(self, changed: ChangedFile) -> frozenset[Layer]:
        return frozenset(
            layer
            for layer in changed.by([self.author])
            if self.turn in (None, layer.turn) and changed.time_of(layer) >= self.since
        )


@dataclass(frozen=True)
class ShownHunk:
    id: str
    layers: frozenset[Layer]
    span: Difference
    line: int
    diff: str
    added: int
    removed: int


@dataclass(frozen=True)
class Shown:
    changed: ChangedFile
    applied_before: frozenset[Layer]
    applied_after: frozenset[Layer]
    before: bytes | None
    after: bytes | None
    hunks: list[ShownHunk]


def show(changed: ChangedFile, scope: Scope) -> Shown | None:
    """Both texts are HEAD, the author's earlier work, and as much of others' as these layers replaced."""
    wanted = changed.effective(scope.layers(changed))
    if not wanted:
        return None
    newest = max(layer.serial for layer in wanted)
    earlier = {layer for layer in changed.by([scope.author]) if layer.serial <= newest}
    after = changed.net.with_beneath(wanted | earlier)
    # Another's layer between two of these stays in both texts, or its lines would show as this author's.
    before = after - (changed.net.with_above(wanted) & (wanted | earlier))
    texts = changed.content(changed.net, before), changed.content(changed.net, after)
    parts = list(_parts(changed, before, after, texts))
    above = _committed_lines_above(changed)
    version = changed.latest.hash if changed.opaque else ""
    keys = [f"{changed.file}{scope.author}{above[piece.line]!r}{diff}{version}" for piece, diff, *_ in parts]
    alike = Counter(keys)
    hunks = []
    for key, (piece, diff, added, removed) in zip(keys, parts, strict=True):
        # When one of several twins goes, no other may inherit its id.
        place = f"{alike[key]} {piece.line}" if alike[key] > 1 else ""
        digest = hashlib.sha256(f"{key}{place}".encode(errors="backslashreplace")).hexdigest()
        own = frozenset(layer for layer in piece.layers if layer in wanted)
        hunks.append(ShownHunk(digest[:_ID_LENGTH], own, piece.span, piece.line, diff, added, removed))
    return Shown(changed, before, after, *texts, hunks) if hunks else None


def latest_turn(layers: frozenset[Layer]) -> int | None:
    return oldest_first(layers)[-1].turn if layers else None


def _committed_lines_above(changed: ChangedFile) -> list[tuple[bytes, ...]]:
    """For each place in the present text, the nearest two, which tell apart hunks that look alike."""
    nearest: tuple[bytes, ...] = ()
    above = [nearest]
    for row in changed.net.rows:
        if row.born is None and row.text.strip():
            nearest = (*nearest[-1:], row.text.strip())
        if row.killed is None:
            above.append(nearest)
    return above


def _parts(
    changed: ChangedFile,
    before: frozenset[Layer],
    after: frozenset[Layer],
    texts: tuple[bytes | None, bytes | None],
) -> Iterator[tuple[Piece, str, int, int]]:
    shown, nowhere = after - before, Difference(0, 0, 0, 0)
    if changed.mode_change in shown:
        words = "executable" if changed.latest.executable else "not executable"
        yield Piece(shown & {changed.mode_change}, nowhere, 0), f"The file is made {words}.\n", 0, 0
    if changed.endings_change in shown:
        words = "CRLF" if b"\r\n" in (changed.current or b"") else "LF"
        yield (
            Piece(shown & {changed.endings_change}, nowhere, 0),
            f"The line endings are made {words}.\n",
            0,
            0,
        )
    if texts[0] == texts[1]:
        return
    pieces = [] if changed.opaque else changed.net.pieces(before, after)
    if not pieces:
        outcome = "added" if texts[0] is None else "deleted" if texts[1] is None else "changed"
        if target := link_target(texts[1]):
            outcome = f"a link to {target.decode(errors='replace')}"
        yield Piece(shown - changed.lineless, nowhere, 0), f"The file is {outcome}.\n", 0, 0
    old, new = map(split_lines, texts)
    for piece in pieces:
        if changed.existence in shown and len(pieces) == 1 and changed.existence:
            piece = piece._replace(layers=piece.layers | {changed.existence})
        span = piece.span
        lines = list(_marked(old[span.old_start : span.old_end], new[span.new_start : span.new_end]))
        marks = Counter(line[0] for line in lines)
        if marks["+"] or marks["-"]:
            yield piece, "".join(lines), marks["+"], marks["-"]


def _marked(old: list[bytes], new: list[bytes]) -> Iterator[str]:
    at = 0
    for change in (*diff_lines(old, new), Difference(len(old), len(old), len(new), len(new))):
        removed, added = old[change.old_start : change.old_end], new[change.new_start : change.new_end]
        for mark, lines in ((" ", old[at : change.old_start]), ("-", removed), ("+", added)):
            yield from (mark + line.rstrip(b"\r\n").decode(errors="replace") + "\n" for line in lines)
        at = change.old_end
