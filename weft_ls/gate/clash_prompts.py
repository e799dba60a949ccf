"""Keeps one prompt open on each card of every unanswered clash."""

from weft_ls.board.actions import OTHERS_FIRST, THIS_FIRST, WORKTREE
from weft_ls.protocol.cards import Choice
from weft_ls.workspace import phrases
from weft_ls.workspace.cards import card_of
from weft_ls.workspace.prompts import Clash
from weft_ls.workspace.workspace import Workspace


def sync_clash_prompts(workspace: Workspace, outcome: str) -> None:
    """On each card, "This first" means that card."""
    holders, live = workspace.holders, workspace.live
    wanted: dict[Clash, tuple[str, bool]] = {}
    for wait in live.rules.state.waits:
        blockers = live.decision.unanswered.get(wait.id)
        if not blockers:
            continue
        met = live.rules.rivals(wait.holder, wait.file, wait.symbols)
        place = phrases.where(wait.file, {symbol for blocker in blockers for symbol in met.get(blocker, ())})
        text = f"This card wants to change {place}, where {holders.who(*blockers)} is working."
        wanted[Clash(wait=wait.id, this=wait.holder, others=blockers)] = text, True
        for blocker in sorted(blockers):
            place = phrases.where(wait.file, met.get(blocker, ()))
            text = f"{holders.who(wait.holder)} wants to change {place}, where this card is working."
            wanted[Clash(wait=wait.id, this=blocker, others=frozenset({wait.holder}))] = text, False

    for found in workspace.prompts.all():
        if found.clash and wanted.pop(found.clash, None) is None:
            workspace.prompts.close(found.prompt.id, outcome)
    for clash, (text, held) in wanted.items():
        if card := card_of(clash.this):
            this, others = holders.who(clash.this), holders.who(*clash.others)
            choices = [_described(THIS_FIRST, this, others), _described(OTHERS_FIRST, others, this)]
            if workspace.trees.repository.common and card not in workspace.worktrees.present:
                description = f"{this} takes its changes to a worktree of its own, and neither waits."
                choices.append(WORKTREE.model_copy(update={"description": description}))
            workspace.prompts.open(
                card,
                blocking=held,
                clash=clash,
                kind="clash",
                text=f"{text} Who goes first?",
                choices=choices,
            )


def _described(choice: Choice, first: str, second: str) -> Choice:
    return choice.model_copy(update={"description": f"{first} goes ahead, and {second} waits."})
