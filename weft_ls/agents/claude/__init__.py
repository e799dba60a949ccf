"""Claude Code as a card's agent. Importing this does not import the SDK, which takes a second."""

from collections.abc import Sequence

from weft_ls.agents.claude.adapter import ClaudeAdapter
from weft_ls.agents.claude.command import bundled_program
from weft_ls.agents.claude.surroundings import surroundings
from weft_ls.protocol.agent_ports import AgentKind, ToolSpec

__all__ = ["ClaudeAdapter", "bundled_program", "kind"]


def kind(tools: Sequence[ToolSpec]) -> AgentKind:
    return AgentKind(
        name="claude",
        title="Claude Code",
        adapter=ClaudeAdapter(tools),
        command=(str(bundled_program() or "claude"),),
        enforcement="held",
        install="Correct the agent's program in Weft's settings, or reinstall weft-ls.",
        apis=("anthropic",),
        login=("auth", "login"),
        resume=lambda memory: ("--resume", memory["session"]) if memory.get("session") else None,
        forks=True,
        surroundings=surroundings,
    )
