"""Rewrites a file's journal where a commit, an undo or the person has made its authors come out wrong."""

from itertools import groupby

from weft_ls.authorship import PERSON, UNKNOWN, Version
from weft_ls.authorship.stack import Layer, Row, oldest_first
from weft_ls.review.files import ChangedFile, read_changed
from weft_ls.review.separating import Parted, cooked, merge
from weft_ls.workspace.journal import Dated
from weft_ls.workspace.workspace import Workspace

_NONE: frozenset[Layer] = frozenset()
_EXECUTE_BITS = 0o111


async def keep_credits(
    workspace: Workspace,
    was: ChangedFile,
    now: ChangedFile,
    *,
    committed: frozenset[Layer] = _NONE,
    undone: frozenset[Layer] = _NONE,
) -> None:
    """A merge makes lines that the ledger never saw, and it may mistake one repeated line for another."""
    expected = was.credits(was.layers - undone, but=committed)

    def is_wrong(told: ChangedFile) -> bool:
        strangers = _removers(told, _NONE) - _removers(was, committed | undone)
        return told.credits(told.layers) != expected or bool(strangers)

    if not is_wrong(now):
        return
    await retell(workspace, was, now, committed=committed, undone=undone)
    # A journal holds texts and no positions. Told again, a deleted line is written right beside its committed
    # copy, so which of the two it is cannot be told. Leaving it out costs only the undoing of its deletion.
    if (twins := _written_again(was)) and is_wrong(await read_changed(workspace, now.file)):
        await retell(workspace, was, now, committed=committed, undone=undone, forgotten=twins)


async def retell(
    workspace: Workspace,
    was: ChangedFile,
    now: ChangedFile,
    *,
    committed: frozenset[Layer] = _NONE,
    undone: frozenset[Layer] = _NONE,
    forgotten: frozenset[Layer] = _NONE,
) -> None:
    """As HEAD, then each run of layers that is left. The caller holds the file's lock.

    The deleted lines of the `forgotten` layers are left out.
    """
    head = await now.checkout[0].head() if now.checkout else now.latest.head
    mode = now.latest.mode
    first_mode = mode ^ _EXECUTE_BITS if mode and now.mode_change else mode

    in_net = set(was.net.rows)

    def is_gone_for_good(row: Row) -> bool:
        """The person's deletions are never undone, and told again they could pass for someone's change."""
        if not row.born or not row.killed or row in in_net:
            return False
        return row.killed.author == PERSON or row.born in forgotten

    raw = was.raw.less_rows(is_gone_for_good)

    def version(content: bytes | None, layer: Layer) -> Version:
        return Version(content, layer.author, layer.turn, layer.inferred, head)

    async def less(layers: frozenset[Layer]) -> Parted | None:
        parted = await cooked(workspace, was, raw, raw.without(layers & raw.layers))
        return parted if isinstance(parted, Parted) else None

    # Each version is worked out backwards from the file itself, so that its lines stand in their real order.
    whole = await less(undone) or Parted(now.current)
    left = oldest_first(was.raw.layers - committed - undone)
    to_come = frozenset(left)
    versions = [Dated(Version(now.head, UNKNOWN, head=head), first_mode, was.entries[0].at)]
    if now.unconverted and now.endings_change:
        versions.insert(0, versions[0]._replace(version=Version(now.unconverted, UNKNOWN, head=head)))
        converter = was.endings_change or now.endings_change
        versions[1] = Dated(
            version(now.head, converter),
            first_mode,
            was.time_of(converter) if was.endings_change else now.latest.at,
        )
    # What others had deleted of the committed layers is in no commit, but an undo can bring it back.
    deleted = {row.born for row in raw.rows if row.killed in to_come and row not in in_net}
    for _, layers in groupby(
        [*oldest_first(committed & deleted), *left], lambda layer: (layer.author, layer.turn, layer.inferred)
    ):
        run = list(layers)
        to_come = to_come.difference(run)
        then = await less(undone | to_come)
        then = then and await merge(workspace, was.file.path, whole.content, now.current, then.content)
        if then and then.content != versions[-1].version.content:
            versions.append(Dated(version(then.content, run[-1]), first_mode, was.time_of(run[-1])))
    if versions[-1].version.content != now.current:
        versions.append(Dated(Version(now.current, UNKNOWN, head=head), first_mode, now.latest.at))
    if now.mode_change:
        versions.append(Dated(version(now.current, was.mode_change or now.mode_change), mode, now.latest.at))
    workspace.ledger.rewrite(now.file, versions)
    workspace.resting.forget(now.file)
    await workspace.resting.refresh(now.file)


def _written_again(changed: ChangedFile) -> frozenset[Layer]:
    """The layers that have lost lines, all of which another uncommitted layer has put back."""
    present = {row.text for row in changed.raw.present() if row.born}
    lost = [(row.born, row.text) for row in changed.raw.rows if row.born and row.killed]
    return frozenset({layer for layer, _ in lost} - {layer for layer, text in lost if text not in present})


def _removers(changed: ChangedFile, but: frozenset[Layer]) -> set[str]:
    return {row.killed.author for row in changed.net.rows if row.killed and row.killed not in but}
