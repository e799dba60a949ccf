"""Operations on claims, and those that only a card's own agent may call."""

from weft_ls.operations.call import Call, handles
from weft_ls.operations.marks import claimed_files, claims_in
from weft_ls.protocol import messages as m
from weft_ls.protocol import operations
from weft_ls.protocol.base import Empty
from weft_ls.protocol.errors import Misuse, Refused
from weft_ls.workspace import phrases
from weft_ls.workspace.cards import holder_key


@handles(operations.CLAIMS)
async def claims(call: Call, _: Empty) -> m.Claims:
    workspace = call.workspace
    await workspace.follower.catch_up()
    files = claimed_files(workspace) | {one.area.file for one in workspace.live.rules.reservations()}
    return m.Claims(claims=[claim for file in sorted(files) for claim in claims_in(workspace, file)])


@handles(operations.RELEASE)
async def release(call: Call, params: m.ReleaseParams) -> m.Claims:
    """The result is the live claims that the card keeps."""
    workspace, card = call.workspace, _own_card(call)
    holder = holder_key(card)
    file = workspace.trees.locate(call.caller.folder / params.path) if params.path else None
    if params.path and file is None:
        raise Misuse(f"{params.path} is not in this repository.")

    def held() -> dict[str, frozenset[str]]:
        holdings = workspace.live.rules.holdings(holder=holder)
        return {phrases.where(one.file, one.symbols): frozenset(one.symbols) for one in holdings}

    before = held()
    call.gatehouse.arbiter.release(holder, file, params.symbol)
    if held() == before and (params.path or params.symbol):
        raise Refused(f"You hold no such claim. You hold: {'; '.join(before) or 'nothing'}.")
    everyone = (await claims(call, Empty())).claims
    return m.Claims(claims=[claim for claim in everyone if claim.live and claim.holder.id == str(card)])


@handles(operations.REPORT)
async def report(call: Call, params: m.ReportParams) -> Empty:
    with call.workspace.cards.changing(_own_card(call)) as record:
        record.rests_in, record.stage, record.remaining = params.column, params.stage, params.remaining
    return Empty()


def _own_card(call: Call) -> int:
    if call.caller.card is None:
        raise Refused("Only a card's agent can do this.")
    return call.caller.card
