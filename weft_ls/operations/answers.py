"""Answering a prompt."""

from weft_ls.board.actions import OTHERS_FIRST, SAVE, THIS_FIRST, WORKTREE
from weft_ls.operations.call import Call, handles
from weft_ls.protocol import operations
from weft_ls.protocol.agent_ports import Answer
from weft_ls.protocol.cards import Card, Prompt
from weft_ls.protocol.errors import Misuse, Refused
from weft_ls.protocol.messages import AnswerParams
from weft_ls.workspace.cards import holder_key
from weft_ls.workspace.prompts import OpenPrompt

_ORDERS = (THIS_FIRST.id, OTHERS_FIRST.id, WORKTREE.id)


@handles(operations.ANSWER)
async def answer(call: Call, params: AnswerParams) -> Card:
    if params.choice == SAVE.id and (card := await _save(call, params)):
        return call.card(card)
    found = _find_prompt(call, params)
    if params.choice == WORKTREE.id and (isinstance(found, int) or found.clash):
        card = found if isinstance(found, int) else found.card
        await call.harbour.isolate(card, call.caller.environment)
        return call.card(card)
    if isinstance(found, int):
        _reorder(call, found, params.choice)
        return call.card(found)
    given = _read_answer(found.prompt, params)
    if found.clash:
        _order(call, found.clash.this, found.clash.others, params.choice)
    elif found.offer:
        choice = next(choice for choice in found.prompt.choices if choice.id == given.choice)
        await call.gatehouse.offers.answer(found, found.offer, choice)
    else:
        call.workspace.prompts.close(found.prompt.id, _outcome(found.prompt, given), given)
    return call.card(found.card)


async def _save(call: Call, params: AnswerParams) -> int | None:
    """The card, if it waited for unsaved text. It may not be asking yet."""
    found = None if params.prompt is None else call.workspace.prompts.get(params.prompt)
    card = found.card if found and SAVE in found.prompt.choices else None if found else params.card
    holds = call.workspace.holds.of(holder_key(card or 0))
    files = [hold.file for hold in holds if hold.reason == "unsaved" and hold.file]
    for file in files:
        await call.gatehouse.typing.save(file)
    return card if files else None


def _find_prompt(call: Call, params: AnswerParams) -> OpenPrompt | int:
    """The prompt meant; or the card, where it is to change an order that no prompt asks about."""
    prompts = call.workspace.prompts
    if params.prompt is not None:
        found = prompts.get(params.prompt)
        if params.card not in (None, found.card):
            raise Misuse(f"Prompt {params.prompt} belongs to card {found.card}, not card {params.card}.")
        return found
    if params.card is None:
        raise Misuse("Name the `prompt` to answer, or its `card`.")

    call.workspace.cards.get(params.card)
    pending = prompts.of(params.card)
    fitting = [found for found in pending if (found.prompt.kind == "clash") == (params.choice in _ORDERS)]
    if not fitting and params.choice in _ORDERS:
        return params.card
    candidates = fitting or pending
    if not candidates:
        raise Refused(f"Card {params.card} is asking nothing. To say something to it, use `weft reply`.")
    if len(candidates) > 1:
        listed = "".join(f"\n  {found.prompt.id}: {found.prompt.text}" for found in candidates)
        raise Misuse(f"Card {params.card} has several prompts. Name one with `--prompt ID`:{listed}")
    return candidates[0]


def _read_answer(prompt: Prompt, params: AnswerParams) -> Answer:
    choices = [choice.id for choice in prompt.choices]
    if params.choice in choices and not params.answers:
        return Answer(params.choice, params.reason)
    if not prompt.questions:
        raise Misuse(f"Prompt {prompt.id} takes one of these answers: {', '.join(choices)}.")
    answers = params.answers or [params.choice]
    if len(answers) != len(prompt.questions) or not all(text.strip() for text in answers):
        listed = "".join(f"\n  {question.text}" for question in prompt.questions)
        raise Misuse(f"Prompt {prompt.id} takes one answer for each of its questions:{listed}")
    return Answer(answers=tuple(answers))


def _outcome(prompt: Prompt, given: Answer) -> str:
    for choice in prompt.choices:
        if choice.id == given.choice:
            return f"{choice.title}: {given.reason}" if given.reason else choice.title
    return "; ".join(given.answers)


def _reorder(call: Call, card: int, choice: str) -> None:
    live, this = call.workspace.live, holder_key(card)
    blockers = {other for wait in live.waits_of(this) for other in live.decision.blockers[wait.id]}
    others = blockers or {wait.holder for wait in live.waits_for(this)}
    if not others:
        raise Refused(f"Card {card} is in no clash now: it waits for nobody, and nobody waits for it.")
    _order(call, this, frozenset(others), choice)


def _order(call: Call, this: str, others: frozenset[str], choice: str) -> None:
    if choice == THIS_FIRST.id:
        call.gatehouse.arbiter.answer(frozenset({this}), others)
    else:
        call.gatehouse.arbiter.answer(others, frozenset({this}))
