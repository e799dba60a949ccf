"""Takes a call that writes several files through the gate, so that all of them are locked at one moment."""

import asyncio
import os
from collections.abc import Sequence

from weft_ls.protocol.agent_ports import Gate
from weft_ls.protocol.intents import Verdict, WriteIntent

# A judgement that takes longer is waiting for someone, who may need the files that are locked so far.
_FIRST_PATIENCE_SECONDS = 0.5
_MOST_PATIENCE_SECONDS = 16.0


async def admit_all(gate: Gate, intents: Sequence[WriteIntent], *, suspended: bool = False) -> Verdict:
    """Whatever the verdict, `finish` is due for each. Pass `suspended` after a permission prompt."""
    by_path = {os.path.realpath(intent.path): intent for intent in intents}
    if len(by_path) < len(intents):
        return Verdict("Weft wrote nothing, because this call names one file twice. Split it in two.")
    known = {intent.call for intent in intents} if suspended else set()
    patience = _FIRST_PATIENCE_SECONDS
    while True:
        if verdict := await _lock_in_order(
            gate, [by_path[path] for path in sorted(by_path)], known, patience
        ):
            return verdict
        patience = min(2 * patience, _MOST_PATIENCE_SECONDS)


async def _lock_in_order(
    gate: Gate, intents: list[WriteIntent], known: set[str], patience: float
) -> Verdict | None:
    """None, with nothing locked, after one of them had to wait."""
    for position, intent in enumerate(intents):
        judging = asyncio.create_task(
            gate.resume(intent.call) if intent.call in known else gate.write(intent)
        )
        known.add(intent.call)
        try:
            _, waiting = await asyncio.wait([judging], timeout=patience if position else None)
            if waiting:
                for earlier in intents[:position]:
                    await gate.suspend(earlier.call)
            verdict = await judging
        finally:
            if judging.cancel():
                await asyncio.wait([judging])
        if verdict.refusal is not None:
            return verdict
        if waiting:
            await gate.suspend(intent.call)
            return None
    return Verdict()
