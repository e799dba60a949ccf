"""All that is uncommitted, by author; and who is behind one line."""

import asyncio
import contextlib
import os
from collections import defaultdict
from collections.abc import Iterable
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from weft_ls.authorship import UNKNOWN, is_single_unit, split_lines
from weft_ls.claims import File
from weft_ls.protocol import limits
from weft_ls.protocol.cards import Holder, Tally
from weft_ls.protocol.review import Blame, Pile, Share
from weft_ls.review.files import changed_files
from weft_ls.review.planning import plan_commit
from weft_ls.system.git import GitError, WorkTree, read_numstat
from weft_ls.workspace.cards import card_of, holder_key
from weft_ls.workspace.disk import is_secret, read_disk
from weft_ls.workspace.workspace import Workspace


async def pile(workspace: Workspace, tree: Path) -> Pile:
    await workspace.follower.catch_up()
    counts: dict[str, dict[str, tuple[int, int]]] = defaultdict(dict)
    known = {
        file.path: resting for file, resting in workspace.resting.files.items() if file.tree == str(tree)
    }
    checkout = workspace.trees.checkout_around(tree)
    for path, resting in known.items():
        for author, count in resting.counts.items() if resting.committable or checkout is None else ():
            counts[author][path] = count
    for path, count in (await _by_git(checkout)).items() if checkout else ():
        if path not in known:
            counts[UNKNOWN][path] = count
    total = _tally(item for own in counts.values() for item in own.items())
    for path, resting in known.items():
        for author, count in resting.covered.items() if resting.committable or checkout is None else ():
            counts[author][path] = count
    authors = sorted(counts, key=lambda author: (card_of(author) is None, card_of(author) or 0, author))
    shares = [
        Share(author=author, holder=workspace.holders.get(author), changes=_tally(counts[author].items()))
        for author in authors
    ]
    cards = [card for card in map(card_of, authors) if card and workspace.cards.find(card)]
    return Pile(total=total, shares=shares, order=await _safe_order(workspace, cards))


async def blame(workspace: Workspace, file: File, line: int, shown: str | None) -> Blame | None:
    """None where the file has no such line. `line` is from 0."""
    is_known = workspace.ledger.journal.latest(file) is not None
    async with workspace.locks.of(file.location):
        content = await workspace.ledger.reconcile(file) if is_known else read_disk(file.location)
    lines = split_lines(content)
    if shown is not None:
        same = (
            at
            for at, text in enumerate(lines)
            if text.decode("utf-8-sig", "replace").strip() == shown.strip()
        )
        line = min(same, key=lambda at: abs(at - line), default=len(lines))
    if line >= len(lines):
        return None
    _, hunks = await workspace.resting.hunks(file) if is_known and not is_secret(file.path) else (None, ())
    for hunk in hunks:
        if hunk.new_start <= line < hunk.new_end:
            turn = f" in turn {hunk.turn}" if hunk.turn and card_of(hunk.author) else ""
            how = ", as inferred from a command" if hunk.inferred else ""
            text = f"Written by {workspace.holders.who(hunk.author)}{turn}{how}; not committed."
            holder = workspace.holders.get(hunk.author)
            return Blame(holder=holder, turn=hunk.turn, inferred=bool(hunk.inferred), text=text)
    landings, checkout = workspace.landed.of_line(file.path, lines[line]), workspace.trees.checkout(file)
    # Git's blame is slow, so it is asked only about a line that may be an agent's.
    with contextlib.suppress(GitError):
        if landings and checkout:
            commit, authored_at = await _last_commit(*checkout, line)
            exact = [landing for landing in landings if landing.head == commit]
            for landing in exact or [each for each in landings if each.explains(commit, authored_at)]:
                kind, _, name = landing.author.partition(":")
                gone = Holder(kind="card" if kind == "card" else "outside", id=name, name=landing.name)
                holder = workspace.holders.get(landing.author) or gone
                return Blame(
                    holder=holder,
                    commit=commit,
                    text=f"Written by {holder.label}; committed in {commit[:8]}.",
                )
    return Blame(text="Weft knows of no card behind this line.")


async def _last_commit(checkout: WorkTree, path: str, line: int) -> tuple[str, float]:
    told = (await checkout.run("blame", "--porcelain", f"-L{line + 1},+1", "--", path)).splitlines()
    authored = next(each for each in told if each.startswith(b"author-time "))
    return told[0].split()[0].decode(), float(authored.split()[1])


async def _safe_order(workspace: Workspace, cards: list[int]) -> list[int]:
    """Oldest first, except that a card follows those whose lines it rests on. A loop stays oldest first."""
    beneath: dict[int, set[int]] = {}
    files = await changed_files(workspace, map(holder_key, cards))
    for card in cards:
        tangles = (await plan_commit(workspace, files, [holder_key(card)])).tangles
        beneath[card] = {
            other for each in tangles for other in map(card_of, each.authors) if other and other in cards
        }
    while True:
        try:
            order = TopologicalSorter(beneath)
            order.prepare()
            break
        except CycleError as error:
            oldest = min(error.args[1])
            beneath[oldest] -= set(error.args[1])
    ordered: list[int] = []
    while ready := sorted(order.get_ready()):
        ordered += ready
        order.done(*ready)
    return ordered


async def _by_git(checkout: WorkTree) -> dict[str, tuple[int, int]]:
    """Every file that differs from HEAD, with the lines added and removed."""
    counts = {}
    if head := await checkout.head():
        listed = await checkout.run("diff-index", "--numstat", "-z", "--ignore-submodules", head)
        counts = read_numstat(listed)
    new = await checkout.run(
        "ls-files", "-z", "--others", "--exclude-standard", *([] if head else ["--cached"])
    )
    paths = [os.fsdecode(path) for path in new.split(b"\0") if path]
    return counts | await asyncio.to_thread(
        lambda: {path: (_length(checkout.folder / path), 0) for path in paths}
    )


def _length(path: Path) -> int:
    with contextlib.suppress(OSError):
        content = read_disk(path) if path.stat().st_size <= limits.PARSED_FILE_BYTES else None
        return 0 if is_single_unit(content) else len(split_lines(content))
    return 0


def _tally(counts: Iterable[tuple[str, tuple[int, int]]]) -> Tally:
    counts = list(counts)
    added, removed = (sum(count[side] for _, count in counts) for side in (0, 1))
    return Tally(files=len({path for path, _ in counts}), added=added, removed=removed)
