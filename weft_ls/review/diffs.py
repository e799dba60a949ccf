"""An author's changes as clients get them, and as a patch."""

import base64
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from weft_ls.authorship import unified_diff
from weft_ls.protocol import review as r
from weft_ls.protocol.cards import Action
from weft_ls.protocol.claims import LineRange
from weft_ls.protocol.errors import Refused
from weft_ls.review.files import ChangedFile
from weft_ls.review.git_writing import Blob, Git
from weft_ls.review.hunks import Scope, Shown, ShownHunk, latest_turn, show
from weft_ls.review.separating import Parted, alone
from weft_ls.review.storing import stored
from weft_ls.symbols import WHOLE_FILE, decode, label
from weft_ls.workspace.cards import card_of
from weft_ls.workspace.disk import is_secret
from weft_ls.workspace.workspace import Workspace

_HUNK_CHARACTERS = 200_000


async def file_diff(workspace: Workspace, shown: Shown, author: str, *, with_texts: bool) -> r.FileDiff:
    changed, card = shown.changed, card_of(author)
    kept = set(workspace.reviews.of(card).kept) if card else set()
    old, new = [
        await workspace.parser.outline(changed.file.path, decode(text))
        for text in (shown.before, shown.after)
    ]
    hunks = []
    for hunk in shown.hunks:
        span = hunk.span
        symbols = new.in_lines(span.new_start, span.new_end) | old.in_lines(span.old_start, span.old_end)
        hunks.append(
            r.Hunk(
                id=hunk.id,
                symbols=sorted(set(map(label, symbols - {WHOLE_FILE}))),
                turn=latest_turn(hunk.layers),
                inferred=any(layer.inferred for layer in hunk.layers),
                kept=hunk.id in kept,
                added=hunk.added,
                removed=hunk.removed,
                before=LineRange(start=span.old_start, end=span.old_end),
                after=LineRange(start=span.new_start, end=span.new_end),
                line=hunk.line + 1,
                diff=hunk.diff[:_HUNK_CHARACTERS],
                actions=_actions(card, hunk, kept=hunk.id in kept) if card else [],
            )
        )
    with_texts = with_texts and not changed.opaque
    return r.FileDiff(
        folder=changed.file.tree,
        path=changed.file.path,
        status="added" if shown.before is None else "deleted" if shown.after is None else "changed",
        opaque=changed.opaque,
        ignored=changed.checkout is None,
        added=sum(hunk.added for hunk in hunks),
        removed=sum(hunk.removed for hunk in hunks),
        hunks=hunks,
        before=(shown.before or b"").decode("utf-8-sig", "replace") if with_texts else None,
        after=(shown.after or b"").decode("utf-8-sig", "replace") if with_texts else None,
    )


def find_hunk(
    workspace: Workspace, files: list[ChangedFile], author: str, hunk: str
) -> tuple[ChangedFile, ShownHunk]:
    """In whichever diff of the author's it was shown."""
    card = card_of(author)
    turns = sorted({layer.turn for changed in files for layer in changed.by([author]) if layer.turn})
    looks = workspace.reviews.of(card).looks if card else []
    scopes = [
        Scope(author),
        *(Scope(author, since=at) for at in looks),
        *(Scope(author, turn) for turn in turns),
    ]
    for scope in scopes:
        for shown in filter(None, (show(changed, scope) for changed in files)):
            for found in shown.hunks:
                if found.id == hunk:
                    return shown.changed, found
    raise Refused(f"There is no hunk {hunk[:40]} now; it may have changed. `weft review` lists the hunks.")


async def patch(workspace: Workspace, files: list[Shown], environment: Mapping[str, str]) -> str:
    """In Base64. Git writes it, so that names, modes, renames and binary files suit `git apply`."""
    sides: dict[tuple[Path, str], tuple[dict[str, Blob | None], dict[str, Blob | None]]] = defaultdict(
        lambda: ({}, {})
    )
    text = b""
    for shown in files:
        changed = shown.changed
        if is_secret(changed.file.path):
            continue
        texts = await _texts(workspace, shown)
        if changed.checkout is None:
            plain = workspace.trees.repository.common is None and not changed.opaque
            text += unified_diff(changed.file.path, *texts).encode() if plain else b""
            continue
        tree, path = changed.checkout
        git, prefix = Git(tree.folder, environment), changed.file.path.removesuffix(path)
        at_head = (await git.blobs_in(await tree.head(), [path]))[path]
        applied = shown.applied_before, shown.applied_after
        for side, content, layers in zip(sides[tree.folder, prefix], texts, applied, strict=True):
            side[path] = await stored(git, changed, content, layers, at_head)
    for (folder, prefix), (old, new) in sides.items():
        git = Git(folder, environment)
        trees = [await git.tree_with(None, blobs) for blobs in (old, new)]
        prefixes = f"--src-prefix=a/{prefix}", f"--dst-prefix=b/{prefix}"
        text += await git.run(
            "-c", "core.quotePath=false", "diff-tree", "-p", "--binary", "-M", *prefixes, *trees
        )
    return base64.b64encode(text).decode()


async def _texts(workspace: Workspace, shown: Shown) -> tuple[bytes | None, bytes | None]:
    """Without the others' lines that these replaced, wherever a merge can part the two."""
    changed = shown.changed
    own = changed.by(layer.author for hunk in shown.hunks for layer in hunk.layers)
    if shown.applied_after <= own:
        return shown.before, shown.after
    earlier = shown.applied_before & own
    before = await alone(workspace, changed, earlier) if earlier else Parted(changed.head)
    after = await alone(workspace, changed, shown.applied_after & own)
    if isinstance(before, Parted) and isinstance(after, Parted):
        return before.content, after.content
    return shown.before, shown.after


def _actions(card: int, hunk: ShownHunk, *, kept: bool) -> list[Action]:
    params = {"card": card, "hunk": hunk.id}
    keep = Action(id="keep", title="Keep", method=r.KEEP.method, params=params)
    reopen = Action(id="reopen", title="Kept; reopen", method=r.KEEP.method, params=params | {"kept": False})
    return [
        reopen if kept else keep,
        Action(id="reject", title="Reject", method=r.REJECT.method, params=params),
    ]
