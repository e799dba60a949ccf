"""Operations on conversations outside Weft: adopting them, and continuing a card in a terminal."""

from weft_ls.adoption.terminal import hand_to_terminal
from weft_ls.agents.claude.command import config_folder_in
from weft_ls.board.prose import counted
from weft_ls.operations.call import Call, handles
from weft_ls.operations.callers import require_person
from weft_ls.protocol import adoption as a
from weft_ls.protocol.errors import Misuse, Refused
from weft_ls.workspace.transcript import timestamp
from weft_ls.workspace.workspace import Workspace


@handles(a.ADOPTION)
async def adoption(call: Call, params: a.AdoptionParams) -> a.Adoption:
    found = await call.adopter.candidates(_home(call))
    answer = call.adopter.consent.answer
    question = (
        f"Claude Code has {counted(len(found), 'conversation')} in this repository. "
        "Show these and later ones as cards? Weft only reads them."
    )
    listed = [
        a.Conversation(
            session=each.transcript.session,
            title=each.title,
            folder=each.folder,
            changed_at=timestamp(each.transcript.changed_at),
        )
        for each in (found if params.listed else [])
    ]
    return a.Adoption(
        answer=answer,
        found=len(found),
        question=question if found and answer is None else None,
        conversations=listed if params.listed else None,
    )


@handles(a.ADOPT)
async def adopt(call: Call, params: a.AdoptParams) -> a.Adopted:
    require_person(call, "say whether conversations become cards")
    if not params.agree:
        return a.Adopted(answer="no", adopted=[], removed=await call.adopter.decline(remove=params.remove))
    if params.remove:
        raise Misuse("Adopted cards are removed only with a no: `weft adopt --off --remove`.")
    return a.Adopted(answer="yes", adopted=await call.adopter.agree(_home(call)), removed=[])


@handles(a.TERMINAL)
async def terminal(call: Call, params: a.TerminalParams) -> a.Continuation:
    require_person(call, "continue a card in a terminal")
    card = call.workspace.cards.get(params.card).id
    if step := call.workspace.reviews.closing.get(card):
        raise Refused(f"Card {card} is on its way to Done ({step.lower()}). `weft wait {card}` waits for it.")
    await call.threads.stopped(card)
    if params.stop and call.workspace.cards.get(card).active:
        await call.threads.stop(card)
    return await hand_to_terminal(call.workspace, call.threads, call.adopter, card, call.caller.environment)


def refuse_if_elsewhere(workspace: Workspace, card: int, what: str) -> None:
    """A worktree is not to be taken from under a terminal, even an idle one."""
    record = workspace.cards.get(card)
    if record.elsewhere and not record.active and (record.working_elsewhere or workspace.worktrees.of(card)):
        raise Refused(
            f"Card {card} is open outside Weft (pid {record.elsewhere.pid}) and cannot be {what} from here. "
            "Finish or stop it there."
        )


def _home(call: Call) -> str:
    return config_folder_in(call.caller.environment, str(call.caller.folder))
