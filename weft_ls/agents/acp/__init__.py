"""Agents that speak the Agent Client Protocol. Importing this does not import the `acp` package."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from weft_ls.agents.acp.adapter import AcpAdapter
from weft_ls.agents.acp.gemini import Gemini
from weft_ls.agents.acp.goose import Goose
from weft_ls.agents.acp.opencode import OpenCode
from weft_ls.agents.acp.profile import Profile
from weft_ls.protocol.agent_ports import AgentKind, ToolSpec


def kinds(tools: Sequence[ToolSpec]) -> list[AgentKind]:
    return [
        AgentKind(
            name="goose",
            title=Goose.title,
            adapter=AcpAdapter(Goose, tools),
            command=("goose", "acp", "--with-builtin", "developer"),
            enforcement="held",
            install="Install it with `npm install -g @aaif/goose-acp`.",
            apis=("openai", "anthropic"),
            login=("configure",),
            resume=_resuming("session", "--resume", "--session-id"),
        ),
        AgentKind(
            name="opencode",
            title=OpenCode.title,
            adapter=AcpAdapter(OpenCode, tools),
            command=("opencode", "acp"),
            enforcement="held",
            install="Install it with `npm install -g opencode-ai`.",
            apis=("openai", "anthropic", "responses"),
            login=("auth", "login"),
            resume=_resuming("--session"),
        ),
        AgentKind(
            name="gemini",
            title=Gemini.title,
            adapter=AcpAdapter(Gemini, tools),
            command=("gemini", "--acp"),
            enforcement="held",
            install="Install it with `npm install -g @google/gemini-cli`.",
            login=(),
            resume=_resuming("--resume"),
        ),
        AgentKind("acp", "ACP", AcpAdapter(Profile, tools), command=(), enforcement="detected", install=""),
    ]


def _resuming(*arguments: str) -> Callable[[Mapping[str, Any]], tuple[str, ...] | None]:
    return lambda memory: (*arguments, memory["session"]) if memory.get("session") else None
