"""Which holder a command acts for, from its connection's environment."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from weft_ls.protocol.errors import Misuse
from weft_ls.system import environment as variables
from weft_ls.system.processes import ProcessId, identify
from weft_ls.workspace.cards import holder_key
from weft_ls.workspace.outsiders import outside_key
from weft_ls.workspace.workspace import Workspace

CLAUDE_CODE = "Claude Code"

_NAME = re.compile(r"[^\x00-\x1f\x7f-\x9f\ud800-\udfff]{1,100}")


@dataclass(frozen=True)
class Identity:
    key: str
    session: str | None = None
    """None for a card's agent."""
    program: str | None = None
    process: ProcessId | None = None


def who_is(workspace: Workspace, identity: Mapping[str, str], environment: Mapping[str, str]) -> Identity:
    """A hooked Claude Code is itself even under an exported name, or its own claims would stop its edits."""
    named, claude = identity.get(variables.SESSION), identity.get(variables.CLAUDE_SESSION)
    known = workspace.outsiders.find(claude) if claude and _NAME.fullmatch(claude) else None
    if claude and (not named or (known and known.hooked)):
        for card in workspace.cards.in_state("working"):
            if workspace.cards.get(card).memory.get("session") == claude:
                return Identity(holder_key(card))
        return Identity(outside_key(_checked(claude)), claude, CLAUDE_CODE, claude_process(identity))
    name = _checked(named or environment.get("USER") or environment.get("LOGNAME") or "terminal")
    return Identity(outside_key(name), name)


def claude_process(identity: Mapping[str, str]) -> ProcessId | None:
    """Claude Code names itself. A hook's parent is only a shell, which ends with the hook."""
    pid = identity.get(variables.CLAUDE_PROCESS, "")
    return identify(int(pid)) if re.fullmatch(r"[1-9][0-9]{0,8}", pid) else None


def _checked(name: str) -> str:
    if not _NAME.fullmatch(name) or not name.strip():
        raise Misuse("A session's name is one line of 1 to 100 characters. Check --session and WEFT_SESSION.")
    return name
