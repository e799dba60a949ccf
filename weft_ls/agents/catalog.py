"""The agents that Weft knows, and those that the settings add."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from weft_ls.agents import acp, claude, codex
from weft_ls.protocol.agent_ports import AgentKind, ToolSpec
from weft_ls.protocol.errors import Misuse
from weft_ls.system.settings import AgentSettings, Settings

ACP = "acp"


class Catalog:
    def __init__(self, tools: Sequence[ToolSpec]) -> None:
        """One kind is named `acp`: it is only a pattern for the person's own."""
        kinds = [claude.kind(tools), codex.kind(tools), *acp.kinds(tools)]
        self._built_in = {kind.name: kind for kind in kinds}

    def names(self, settings: Settings) -> list[str]:
        return [name for name in self._built_in | settings.agents if name != ACP]

    def launcher_arguments(self, kind: AgentKind, settings: Settings) -> tuple[str, ...]:
        """Such as those of `npx PACKAGE`, without those from `acp` on, which would make it a server."""
        like = settings.agents.get(kind.name, AgentSettings()).like
        pattern = self._built_in.get(kind.name) or self._built_in[like or ACP]
        return tuple(takewhile(lambda word: word not in pattern.command[1:2], kind.command[1:]))

    def kind(self, name: str, settings: Settings) -> AgentKind:
        """Raises `Misuse`."""
        if name not in (names := self.names(settings)):
            raise Misuse(
                f"There is no agent {name}. The agents are {', '.join(names)}; `[agents.NAME]` adds one."
            )
        own = settings.agents.get(name, AgentSettings())
        if kind := self._built_in.get(name):
            path = [settings.claude_path] if name == "claude" and settings.claude_path else None
            return replace(kind, command=tuple(own.command or path or kind.command))
        pattern = self._built_in.get(own.like or ACP)
        if pattern is None or own.command is None:
            raise Misuse(
                f"Bad settings: `[agents.{name}]` needs a `command`, and any `like` must be one of "
                f"{', '.join(self._built_in)}. Correct the file and try again."
            )
        install = f"Install it, or correct `command` under `[agents.{name}]`."
        return replace(pattern, name=name, title=name, command=tuple(own.command), install=install)
