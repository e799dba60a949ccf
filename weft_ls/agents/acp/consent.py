"""Who is asked in each of Weft's modes. The agent itself always stays in the mode in which it asks Weft."""

import json

from weft_ls.agents.acp.calls import Call, Edits, Leave, Run
from weft_ls.agents.acp.link import Link
from weft_ls.agents.asking import ALLOW_EDITS, ModeInForce, ask_until_yolo, denial, is_ordinary
from weft_ls.agents.read_only import only_reads
from weft_ls.protocol.agent_events import ModeChanged
from weft_ls.protocol.agent_ports import Answer, Request
from weft_ls.protocol.cards import ALLOW, DENY, Choice, Mode

PLANNING = (
    "This card is in plan mode. Change nothing: look around, then end your turn with your plan, "
    "for the person to approve."
)


_ALLOW_AGAIN = Choice(id="allow-card", title="Allow for this card", description="this very command or tool")


class Consent:
    def __init__(self, link: Link, folder: str, mode: Mode) -> None:
        self._link = link
        self._folder = folder
        self._mode = ModeInForce(mode)

    @property
    def mode(self) -> Mode:
        return self._mode.current

    def enter(self, mode: Mode) -> None:
        self._mode.enter(mode)

    def forbids(self, call: Call, need: Edits | Run | Leave) -> str | None:
        writes = isinstance(need, Edits) or call.writes
        return f"Weft refused this edit. {PLANNING}" if writes and self.mode == "plan" else None

    def is_needed(self, call: Call, need: Edits | Run | Leave) -> bool:
        if self.mode == "yolo" or (isinstance(need, Leave) and need.is_routine):
            return False
        if isinstance(need, Edits):
            return self.mode == "ask" or not all(self._is_ordinary(change.path) for change in need.changes)
        if run := _run_of(need):
            if only_reads(run.command, run.folder, self._folder):
                return False
        elif call.writes and call.paths and all(map(self._is_ordinary, call.paths)):
            return self.mode == "ask"
        return _grant(call, need) not in self._link.memory.allowed

    async def ask(self, call: Call, need: Edits | Run | Leave, text: str) -> str | None:
        """A refusal, or None for a yes."""
        grant, run = _grant(call, need), _run_of(need)
        lasting = [_ALLOW_AGAIN] if grant else []
        # Never shortened: the person must be able to see all that they allow. An edit shows its diff.
        given = json.dumps(call.input, indent=2, ensure_ascii=False) if call.input else call.title
        detail = run.command if run else given or None
        if isinstance(need, Edits):
            lasting, detail = [ALLOW_EDITS] if self.mode == "ask" else [], None
        request = Request("permission", text, (ALLOW, *lasting, DENY), detail=detail, call=call.id)
        answer = await ask_until_yolo(self._link.ports.thread, request, self._mode.yolo)
        if refusal := denial(answer):
            return refusal
        if answer.choice == "allow-card" and grant:
            self._link.remember(allowed=[*self._link.memory.allowed, grant])
        elif answer.choice == "allow-card":
            self._change("edits")
        return None

    async def propose(self, plan: str) -> str | None:
        """What to tell the agent next, if anything."""
        outcome = await self._mode.propose(self._link.ports.thread, plan)
        if isinstance(outcome, Answer):
            return f"Keep planning. {outcome.reason}" if outcome.reason else None
        self._change(outcome)
        return "Your plan is approved, and plan mode is over. Carry it out."

    def _change(self, mode: Mode) -> None:
        self.enter(mode)
        self._link.report(ModeChanged(mode))

    def _is_ordinary(self, path: str) -> bool:
        return is_ordinary(path, self._folder)


def _run_of(need: Edits | Run | Leave) -> Run | None:
    return need if isinstance(need, Run) else need.run if isinstance(need, Leave) else None


def _grant(call: Call, need: Edits | Run | Leave) -> str | None:
    """What a lasting yes would cover: this very command, or a tool that is about no file."""
    if run := _run_of(need):
        return f"command {run.command}"
    is_plain = isinstance(need, Leave) and call.name and not call.paths and call.kind in ("other", "fetch")
    return f"tool {call.name}" if is_plain else None
