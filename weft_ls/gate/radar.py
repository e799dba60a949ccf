"""What a write means for the repository's other work trees."""

from collections import defaultdict

from weft_ls.claims import File
from weft_ls.symbols.names import meeting
from weft_ls.workspace.cards import card_of, holder_key
from weft_ls.workspace.workspace import Workspace


def in_other_trees(
    workspace: Workspace, holder: str, file: File, symbols: frozenset[str]
) -> dict[str, set[str]]:
    """Who else has changed these symbols there: just now, uncommitted, or committed and not landed."""
    rules, worktrees = workspace.live.rules, workspace.worktrees
    trees = {str(workspace.trees.repository.root), *worktrees.present.values()}
    trees |= {held.file.tree for held in rules.holdings()}
    theirs: dict[str, set[str]] = defaultdict(set)
    for twin in (File(tree, file.path) for tree in trees - {file.tree}):
        for claims in (rules.live_in(twin), workspace.resting.standing(twin)):
            for other, held in claims.items():
                theirs[other].update(held)
    for card, trial in worktrees.trials.items():
        if worktrees.present.get(card) != file.tree:
            theirs[holder_key(card)].update(trial.symbols.get(file.path, ()))
    met = {
        other: shared
        for other, held in theirs.items()
        if other != holder and (shared := meeting(symbols, held))
    }
    # Attempts at one task are meant to differ, and only one of them lands.
    own = workspace.cards.find(card_of(holder) or 0) if met else None
    return {other: shared for other, shared in met.items() if not (own and card_of(other) in own.attempts)}
