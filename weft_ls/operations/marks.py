"""Live and resting claims together: as a list, and as the marks that an editor draws."""

from collections.abc import Iterator

from weft_ls.board.actions import go_first_action, prompt_actions
from weft_ls.claims import File, Wait
from weft_ls.gate import Gatehouse
from weft_ls.operations.person_marks import holds_in, offers_in, typing_in
from weft_ls.protocol.cards import Action, Holder
from weft_ls.protocol.claims import Claim, Mark
from weft_ls.symbols import WHOLE_FILE, covers, label
from weft_ls.workspace.cards import card_of
from weft_ls.workspace.transcript import timestamp
from weft_ls.workspace.workspace import Workspace


def claimed_files(workspace: Workspace) -> set[File]:
    resting = {file for file, resting in workspace.resting.files.items() if resting.symbols}
    explicit = {one.area.file for one in workspace.live.rules.reservations() if not one.area.glob}
    return workspace.live.files() | resting | explicit


def claims_in(workspace: Workspace, file: File) -> Iterator[Claim]:
    rules = workspace.live.rules
    live = rules.live_in(file)
    explicit = {(one.holder, name): one for one in rules.reservations(file=file) for name in one.area.symbols}
    resting = workspace.resting.standing(file)
    for key in sorted(live.keys() | resting.keys()):
        held = live.get(key, set())
        rest = {name for name in resting.get(key, ()) if not any(covers(other, name) for other in held)}
        if holder := workspace.holders.get(key):
            for symbol in sorted(held | rest):
                made = explicit.get((key, symbol))
                yield Claim(
                    holder=holder,
                    folder=file.tree,
                    path=file.path,
                    symbol=symbol,
                    live=symbol in held,
                    reason=made.reason if made else None,
                    expires_at=timestamp(made.expires_at) if made and made.expires_at else None,
                )


def marked_files(gatehouse: Gatehouse) -> set[File]:
    workspace = gatehouse.workspace
    return (
        claimed_files(workspace)
        | gatehouse.ripples.marked_files()
        | {hold.file for hold in workspace.holds.all if hold.file}
        | {found.offer.file for found in workspace.prompts.all() if found.offer}
    )


def marks_in(gatehouse: Gatehouse, file: File) -> list[Mark]:
    """Clashes first. A symbol that is fought over does not also show its holder's plain claim."""
    workspace = gatehouse.workspace
    marks = [
        mark
        for wait in workspace.live.rules.state.waits
        if wait.file == file
        for mark in _held(workspace, wait)
    ]
    marks += [*holds_in(workspace, file), *offers_in(workspace, file), *typing_in(gatehouse, file)]
    fought_over = {(mark.symbol, mark.holder) for mark in marks}
    # The person needs no hint about their own changes.
    claims = [claim for claim in claims_in(workspace, file) if claim.holder.kind != "person"]
    marks += [_claimed(claim) for claim in claims if (claim.symbol, claim.holder) not in fought_over]
    return marks + gatehouse.ripples.marks(file)


def _claimed(claim: Claim) -> Mark:
    who, what = claim.holder.label, label(claim.symbol)
    if claim.live:
        why = f": {claim.reason}" if claim.reason and claim.reason not in who else "."
        message = f"{who} is working on {what}{why}"
        return Mark(claim.symbol, "live", claim.holder, f"{who} is working here", message)
    lens = f"Uncommitted changes by {who}"
    return Mark(claim.symbol, "resting", claim.holder, lens, f"{who} has uncommitted changes in {what}.")


def _held(workspace: Workspace, wait: Wait) -> Iterator[Mark]:
    holders, live = workspace.holders, workspace.live
    waiter = holders.who(wait.holder)
    met = live.rules.rivals(wait.holder, wait.file, wait.symbols)
    for blocker in sorted(live.decision.blockers[wait.id]):
        holder = holders.get(blocker)
        if holder is None:
            continue
        unanswered = blocker in live.decision.unanswered.get(wait.id, ())
        actions = _answers(workspace, wait, holder, unanswered=unanswered)
        # With no symbol in common, the blocker has taken the whole file.
        for symbol in sorted(met.get(blocker) or wait.symbols or {WHOLE_FILE}):
            what = label(symbol) if blocker in met else "this file"
            if unanswered:
                message = f"{waiter} wants to change {what}, where {holder.label} is working. Who goes first?"
                yield Mark(symbol, "clash", holder, f"Clash: {waiter} and {holder.label}", message, actions)
            else:
                message = f"{holder.label} is working on {what}. {waiter} is waiting for it."
                yield Mark(
                    symbol, "live", holder, f"{holder.label} is working, {waiter} waits", message, actions
                )


def _answers(workspace: Workspace, wait: Wait, holder: Holder, *, unanswered: bool) -> tuple[Action, ...]:
    """Seen from the held card, and titled with whom each lets go on, since the code names no card."""
    card = card_of(wait.holder)
    if card is None:
        return ()
    prompts = [
        found.prompt for found in workspace.prompts.of(card) if found.clash and found.clash.wait == wait.id
    ]
    actions = prompt_actions(prompts[0]) if unanswered and prompts else [go_first_action(card)]
    waiter = workspace.holders.who(wait.holder)
    effects = {
        "this-first": f"{waiter} goes ahead",
        "others-first": f"{waiter} waits for {holder.label}",
        "worktree": f"{waiter} goes on apart",
    }
    return tuple(
        action.model_copy(update={"title": f"{action.title}: {effects[action.id]}"}) for action in actions
    )
