"""Operations for agents outside Weft."""

import time
from dataclasses import replace
from pathlib import Path

from weft_ls.claims import Area, File, Reservation
from weft_ls.operations.call import Call, handles
from weft_ls.operations.marks import claimed_files, claims_in
from weft_ls.outside.identity import Identity, who_is
from weft_ls.outside.targets import area_of, definitions_in
from weft_ls.protocol import outside as o
from weft_ls.protocol.base import Empty
from weft_ls.protocol.claims import Claim
from weft_ls.protocol.errors import Misuse, Refused
from weft_ls.symbols import WHOLE_FILE, overlap
from weft_ls.system.address import is_disabled
from weft_ls.system.processes import identify
from weft_ls.workspace import phrases
from weft_ls.workspace.cards import holder_key
from weft_ls.workspace.outsiders import Outsider


@handles(o.HOOK)
async def hook(call: Call, event: o.HookEvent) -> o.HookVerdict:
    if call.caller.process and call.caller.process.kind == "agent":
        return o.HookVerdict()  # A card's calls have met the gate already.
    return await call.outside.hooks.handle(event, call.caller.identity, call.caller.environment)


@handles(o.START_SESSION)
async def start_session(call: Call, params: o.StartSessionParams) -> o.OutsideAgent:
    _require_enabled(call)
    me = await _caller(call)
    if me.session is None:
        raise Refused("A card is on the board already, and needs no session.")
    process = identify(params.pid) if params.pid else None
    if params.pid and process is None:
        raise Misuse(f"There is no process {params.pid}. Give --pid the process that the session ends with.")
    outsider = _arrive(call, me, me.session)
    outsider.declared = True
    outsider.intent = params.intent or outsider.intent
    outsider.process = process or outsider.process
    with call.workspace.store.transaction():
        call.workspace.outsiders.save(outsider)
        call.outside.activity.add(me.key, "started", "joined")
    return call.outside.view(outsider)


@handles(o.END_SESSION)
async def end_session(call: Call, params: o.EndSessionParams) -> Empty:
    session = (await _caller(call)).session if params.session is None else params.session
    outsider = call.workspace.outsiders.present.get(session or "")
    if outsider is None:
        raise Refused(f"There is no session {session or 'for a card'}. `weft activity` lists the sessions.")
    await call.outside.sessions.end(outsider, finished=params.session is None)
    return Empty()


@handles(o.DISMISS_ALL)
async def dismiss_all(call: Call, _: Empty) -> Empty:
    await call.outside.sessions.end_all()
    return Empty()


@handles(o.CLAIM)
async def claim(call: Call, params: o.ClaimParams) -> o.ClaimResult:
    _require_enabled(call)
    me, explicit = await _caller(call), call.outside.explicit
    areas = await _areas(call, params.targets)
    undefined = [
        f"{area.path}#{symbol}"
        for area in areas
        if len(area.symbols) == 1
        for symbol in area.symbols - {WHOLE_FILE}
        if symbol not in (await definitions_in(call.workspace, area.file) or ())
    ]
    # Nothing is awaited between the verdict and the claim.
    if clashes := explicit.met(areas, me.key, await explicit.files_to_compare(areas)):
        return o.ClaimResult(ok=False, claims=[], clashes=clashes)
    expires_at = time.time() + params.ttl if params.ttl else None
    made = [Reservation(me.key, area, params.reason, expires_at, me.session is not None) for area in areas]
    with call.workspace.store.transaction():
        if me.session is not None:
            outsider = _arrive(call, me, me.session)
            outsider.reason = params.reason or outsider.reason
            call.workspace.outsiders.save(outsider)
        explicit.make(made)
    return o.ClaimResult(ok=True, claims=explicit.as_claims(made), clashes=[], undefined=undefined or None)


@handles(o.GIVE_UP)
async def give_up(call: Call, params: o.TargetsParams) -> o.Released:
    me, rules = await _caller(call), call.workspace.live.rules
    released = call.outside.explicit.release(me.key, await _areas(call, params.targets) or None)
    if params.targets and not released:
        held = [phrases.where(one.area.file, one.area.symbols) for one in rules.reservations(holder=me.key)]
        held += [phrases.where(one.file, one.symbols) for one in rules.holdings(holder=me.key)]
        raise Refused(f"You hold no such claim. You hold: {'; '.join(held) or 'nothing'}.")
    await call.outside.catch_up()
    return o.Released(released=released)


@handles(o.CHECK)
async def check(call: Call, params: o.CheckParams) -> o.CheckResult:
    workspace, explicit = call.workspace, call.outside.explicit
    me = await _caller(call)
    areas = await _areas(call, params.targets)
    existing = await explicit.files_to_compare(areas)
    await workspace.follower.catch_up()
    clashes = explicit.met(areas, me.key, existing)
    here = str(call.tree)
    rules, paths = workspace.live.rules, set(params.files)
    trees = {file.tree for file in claimed_files(workspace)} | {one.area.tree for one in rules.reservations()}

    others = [replace(area, tree=tree) for area in areas for tree in trees - {area.tree}]
    nearby = explicit.met(others, me.key, [])
    for file in sorted(claimed_files(workspace)):
        for area in areas:
            if area.includes(file):
                nearby += [
                    one
                    for one in _of_others(call, me, file)
                    if not one.live and any(overlap(one.symbol, symbol) for symbol in area.symbols)
                ]
    for file in sorted(File(tree, path) for tree in trees for path in paths):
        for one in _of_others(call, me, file):
            if one.live or file.tree == here:
                (clashes if one.live and file.tree == here else nearby).append(one)

    unsaved = [f.path for f in workspace.buffers.unsaved_files() if any(area.includes(f) for area in areas)]
    paused = bool(areas) and workspace.holds.paused
    return o.CheckResult(
        ok=not (clashes or unsaved or paused),
        clashes=clashes,
        nearby=list(dict.fromkeys(nearby)),
        unsaved=unsaved or None,
        paused=paused or None,
    )


@handles(o.ACTIVITY)
async def activity(call: Call, params: o.ActivityParams) -> o.Activity:
    await _caller(call)
    await call.workspace.follower.catch_up()
    return o.Activity(events=await call.outside.activity.latest(params.limit), outside=call.outside.shown())


async def _caller(call: Call) -> Identity:
    """Any command is a sign of life from its session, unless that has already expired."""
    await call.outside.catch_up()
    if call.caller.card is not None:
        return Identity(holder_key(call.caller.card))
    me = who_is(call.workspace, call.caller.identity, call.caller.environment)
    if outsider := call.workspace.outsiders.present.get(me.session or ""):
        outsider.seen_at = time.time()
        call.workspace.outsiders.save(outsider)
    return me


def _arrive(call: Call, me: Identity, session: str) -> Outsider:
    outsider = call.outside.sessions.seen(session, call.caller.folder)
    outsider.program = me.program or outsider.program
    outsider.process = me.process or outsider.process
    return outsider


async def _areas(call: Call, targets: list[str]) -> list[Area]:
    folder = Path(call.caller.folder)
    try:
        return [await area_of(call.workspace, folder, target) for target in targets]
    except OSError as error:
        raise Misuse(f"Cannot read {str(error.filename)[:200]}: {error.strerror}. Check the path.") from None


def _of_others(call: Call, me: Identity, file: File) -> list[Claim]:
    own = call.workspace.holders.get(me.key)
    return [
        one for one in claims_in(call.workspace, file) if one.holder != own and one.holder.kind != "person"
    ]


def _require_enabled(call: Call) -> None:
    if is_disabled(call.workspace.trees.repository):
        raise Refused("Weft is disabled for outside agents in this repository. `weft enable` turns it on.")
