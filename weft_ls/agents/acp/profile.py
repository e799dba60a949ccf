"""What the protocol alone says of an agent. A subclass adds what is known of one in particular."""

import os
from collections.abc import Awaitable, Callable
from pathlib import Path

from weft_ls.agents.acp import rewrites
from weft_ls.agents.acp.calls import Call, Change, Edits, Frame, Leave, Need, Run, within
from weft_ls.agents.troubles import Troubles
from weft_ls.protocol.agent_ports import Launch
from weft_ls.protocol.cards import Problem

Ask = Callable[[str, Frame], Awaitable[Frame]]
"""Sends a request about the session. Raises `AgentError`."""


class Profile:
    title = ""
    held = False
    """It comes to the gate before every write."""
    uses_client = True
    """Weft offers to read and write its files and to run its commands."""
    takes_instructions = False
    """Otherwise they go with its first message."""
    computes_early = False
    """It writes the text that it worked out before it asked."""
    meta: Frame = {}
    """Among the client's capabilities."""

    def __init__(self, launch: Launch, scratch: Path, spawned: Callable[[int], None]) -> None:
        self.launch = launch
        self.folder = launch.folder
        self.scratch = scratch
        """A folder of its own, for as long as the process."""
        self.spawned = spawned
        self.command = [launch.program or launch.agent, *launch.arguments]
        self.troubles = Troubles(self.title or launch.agent, Path(self.command[0]).name)
        self.barred_commands: set[str] = set()
        """Slash commands whose work could not come to the gate."""

    async def prepare(self) -> tuple[list[str], dict[str, str]]:
        """Its command and environment. Raises `AgentError`."""
        return self.command, dict(self.launch.environment)

    async def fetch(self, session: str) -> None:
        """The session is about to be resumed in another folder than it was in. Raises `OSError`."""

    def thought(self, text: str) -> str:
        """A piece of its reasoning, as it is to be shown."""
        return text

    async def settle_in(self, ask: Ask) -> None:
        """The session is open."""

    async def listen(self, session: str, hear: Callable[[Frame | Problem], None]) -> None:
        """Runs beside the session, for the updates and failures that it tells outside the protocol."""

    def card_model(self, model: str) -> str:
        """A card's name for one of the agent's models."""
        return model

    def model_id(self, model: str) -> str | None:
        """The agent's name for a card's model. None if only a new process could reach it."""
        return model

    def observe(self, update: Frame) -> None:
        """Any update in a turn."""

    def describe(self, call: Call) -> None:
        """Fill in what the agent tells only in a way of its own."""

    def plan_in(self, call: Call) -> list[Frame] | None:
        """The to-dos that a completed call has set, as the entries of a plan."""
        return None

    def has_failed(self, call: Call) -> bool:
        return call.status == "failed"

    def failure_in(self, last_words: str) -> str | None:
        """An error that the agent passed off as the end of its answer."""
        return None

    def need(self, call: Call, asked: Call) -> Need:
        """`asked` is the call as its request for permission alone describes it."""
        diffs = [entry for entry in asked.content or call.content if entry.get("type") == "diff"]
        if diffs:
            return Edits([rewrites.from_diff(diff, self.folder) for diff in diffs])
        if call.kind == "delete" and call.paths and not any(map(os.path.isdir, call.paths)):
            return Edits([Change(path, lambda _: None, whole=True) for path in call.paths])
        if command := asked.command or (call.command if asked.kind == "other" and not asked.input else None):
            return Run(command, within(self.folder, str(call.input.get("cwd") or ".")))
        return Leave()

    def may_leave(self, call: Call, text: str) -> bool:
        """Whether this text for the call's file could be the call's work."""
        return bool(call.input.get("content", text) == text)

    def refusal_option(self, reason: str) -> str | None:
        """An answer to a request for permission that refuses it and carries the reason."""
        return None

    def steering(self, prompt: list[Frame]) -> tuple[str, Frame] | None:
        """The request that adds a message to the running turn, if there is one just now."""
        return None

    async def recorded(self, text: str) -> None:
        """Wait for a steering message to arrive, where the answer to its request does not say so."""

    def steers_heard(self, update: Frame, pending: int) -> int:
        """How many of the pending steering messages this update shows to have arrived."""
        return 0
