"""Starts an agent just long enough to hear what it offers. No model is called."""

import asyncio
import tempfile
from collections.abc import Callable
from typing import cast

from weft_ls.agents.troubles import Troubles
from weft_ls.protocol.agent_events import AgentEvent, Offered
from weft_ls.protocol.agent_ports import (
    AgentError,
    AgentKind,
    Answer,
    Gate,
    Launch,
    Ports,
    Request,
    Tools,
    Tuning,
)
from weft_ls.protocol.cards import Problem
from weft_ls.system.programs import Found

_PATIENCE_SECONDS = 90


async def probe(kind: AgentKind, found: Found, spawned: Callable[[int], None] = lambda pid: None) -> Offered:
    """Raises `AgentError`."""
    listener = _Listener()
    # In an empty folder, so that no project's hooks or servers start for this.
    with tempfile.TemporaryDirectory(prefix="weft-", ignore_cleanup_errors=True) as folder:
        launch = Launch(
            folder,
            found.environment,
            "",
            Tuning("ask"),
            found.program,
            arguments=kind.command[1:],
            agent=kind.name,
        )
        try:
            agent = await asyncio.wait_for(kind.adapter(launch, spawned), _PATIENCE_SECONDS)
        except TimeoutError:
            advice = f"Check that `{' '.join(kind.command)}` runs in a terminal."
            raise AgentError(
                Problem(kind="setup", text=f"{kind.title} does not answer.", advice=advice)
            ) from None
        except (OSError, ValueError, LookupError, TypeError, AttributeError) as error:
            troubles = Troubles(kind.title, kind.command[0])
            raise AgentError(troubles.not_started(f"{type(error).__name__}: {error}")) from error
        try:
            # No message is sent, so nothing can reach a gate or a tool.
            agent.bind(Ports(cast(Gate, None), listener, cast(Tools, None)))
        finally:
            await agent.close()
    return listener.offered


class _Listener:
    def __init__(self) -> None:
        self.offered = Offered([], [])

    def report(self, event: AgentEvent) -> None:
        if isinstance(event, Offered):
            self.offered = Offered(
                event.models or self.offered.models, event.commands or self.offered.commands
            )

    async def ask(self, request: Request) -> Answer:
        return Answer("deny")

    def take_notes(self) -> str | None:
        return None

    def has_budget(self) -> bool:
        return False
