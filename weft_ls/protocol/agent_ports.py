"""The ports between a thread and its agent's adapter."""

import uuid
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol

from weft_ls.protocol.agent_events import AgentEvent
from weft_ls.protocol.cards import (
    Choice,
    Effort,
    Enforcement,
    Mode,
    Problem,
    PromptKind,
    Question,
    WantedSecret,
)
from weft_ls.protocol.intents import CommandIntent, PathIntent, Unasked, Verdict, WriteIntent
from weft_ls.protocol.items import Image

Api = Literal["anthropic", "openai", "responses"]
"""Anthropic's Messages, OpenAI's Chat Completions, or OpenAI's Responses."""


@dataclass(frozen=True)
class Provider:
    """An endpoint of the person's own, to be used in place of the agent's usual one."""

    name: str
    api: Api
    url: str
    """As the provider documents it: with `/v1` for OpenAI's APIs, without for Anthropic's."""
    key: str | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Tuning:
    """What can change in the middle of a thread."""

    mode: Mode
    model: str | None = None
    effort: Effort | None = None


@dataclass(frozen=True)
class Confinement:
    """A card's sandbox. The adapter has its agent run every command through `shell`."""

    shell: str
    """Takes bash's arguments. It is named `bash`, and is the only program in its folder."""
    temp: str
    """The one temp folder that commands can write."""


@dataclass(frozen=True)
class Launch:
    """All that fixes an agent's process. A spare serves a card whose launch is equal."""

    folder: str
    environment: Mapping[str, str]
    instructions: str
    """Added to the agent's own system prompt."""
    tuning: Tuning
    program: str | None = None
    memory: Mapping[str, Any] = field(default_factory=dict)
    """With `fork` set, it is an earlier memory, and the conversation forks where that was taken."""
    arguments: tuple[str, ...] = ()
    """From the agent's command, to go right after `program`."""
    provider: Provider | None = None
    subagent_model: str | None = None
    agent: str = "claude"
    servers: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    """The person's MCP servers: by name, the command of a pipe to each."""
    sandbox: Confinement | None = None
    untrusted: tuple[str, ...] = ()
    """If any, the agent must take nothing from the project: these of its files are not trusted."""
    tools: tuple["ToolSpec", ...] = ()
    """If any, these are Weft's tools for it, in place of a card's."""
    without_servers: bool = False
    """It gets none of the person's MCP servers, since nothing tells which of their tools only read."""
    instructions_vary: bool = False
    """A conversation that is resumed must take these instructions, and not those that it began with."""


@dataclass(frozen=True)
class Message:
    id: str
    """A UUID, new for each sending."""
    text: str
    images: tuple[Image, ...] = ()


MESSAGE_MARK = "-77656674"
"""Begins the last group of a message's id, by which Weft knows its threads, and copies of them, on disk."""


def new_message_id() -> str:
    random = str(uuid.uuid4())
    return f"{random[:-13]}{MESSAGE_MARK}{random[-4:]}"


@dataclass(frozen=True)
class Request:
    """A prompt for the person. Among its choices, `allow` and `deny` are the plain yes and no."""

    kind: PromptKind
    text: str
    choices: tuple[Choice, ...] = ()
    questions: tuple[Question, ...] = ()
    detail: str | None = None
    call: str | None = None
    """The tool call that it is about. A write's diff is shown with the prompt."""
    secret: WantedSecret | None = None


@dataclass(frozen=True)
class Answer:
    choice: str | None = None
    """The id of one of the request's choices; None where its questions were answered."""
    reason: str | None = None
    answers: tuple[str, ...] = ()
    """One for each question. Several options of one question are joined by a comma and a space."""


class Gate(Protocol):
    """One card's way through the gate. Every call that may wait can be cancelled."""

    async def reach(self, intent: PathIntent | CommandIntent) -> Verdict:
        """Wait for the guard alone. `write` and `run` begin with it, and do not ask a second time."""

    def foresee(self, intent: WriteIntent) -> None:
        """This write will probably be asked for in a moment. It only saves `write` time."""

    async def write(self, intent: WriteIntent) -> Verdict:
        """Wait until the write may happen. If it may, its file stays locked until `suspend` or `finish`."""

    async def run(self, intent: CommandIntent) -> Verdict:
        """Wait until the command may run. `finish` is due when it exits, for one in the background too."""

    async def watch(self, unasked: Unasked) -> None:
        """What it writes until `finish` is entered as the card's. `suspend` ends that without a look."""

    async def suspend(self, call: str) -> None:
        """A permission prompt opens for this call: let go of its file and its new claims."""

    async def resume(self, call: str) -> Verdict:
        """The person allowed a suspended call: lock and judge it again."""

    async def finish(self, call: str, succeeded: bool, output: str = "") -> None:
        """The call has ended, in any way. Does nothing for an unknown or finished call."""

    def is_uneventful(self, call: str) -> bool:
        """Whether it is plain that finishing this write will give its agent no note."""

    async def hooks_ended(self, call: str) -> None:
        """The person's own hooks, such as a formatter, have run on this finished write."""

    async def read(self, path: str) -> None:
        """The agent is about to read this file."""

    async def caught_up(self) -> None:
        """Returns once the notes about the calls so far are written, or are slow in coming."""


class Thread(Protocol):
    """The card that an agent works for."""

    def report(self, event: AgentEvent) -> None: ...

    async def ask(self, request: Request) -> Answer:
        """Wait for the person. Cancelling the call withdraws the prompt."""

    def take_notes(self) -> str | None:
        """Weft's unread notes for the agent, which the adapter passes on after a tool call."""

    def has_budget(self) -> bool:
        """Whether what it spends can stop it, and so must be reported at once."""


@dataclass(frozen=True)
class ToolSpec:
    name: str
    description: str
    schema: dict[str, Any]


class Tools(Protocol):
    """Weft's own tools, called as one card."""

    async def call(self, name: str, arguments: dict[str, Any]) -> str:
        """Raises `WeftError` with words for the agent."""


@dataclass(frozen=True)
class Ports:
    gate: Gate
    thread: Thread
    tools: Tools


class AgentError(Exception):
    """The agent could not be started or reached."""

    def __init__(self, problem: Problem) -> None:
        super().__init__(problem.text)
        self.problem = problem


class Agent(Protocol):
    """One agent process. Its methods raise `AgentError`."""

    @property
    def alive(self) -> bool: ...

    def bind(self, ports: Ports) -> None:
        """Called once, before the first `send`."""

    async def send(self, message: Message) -> None:
        """Begin a turn, or steer the running one. A `Rested` or `Exited` follows the last message sent."""

    async def interrupt(self) -> None:
        """Cut the turn short, its subagents and background commands too. A `Rested` follows."""

    async def tune(self, tuning: Tuning) -> None: ...

    async def stop_task(self, task: str) -> None: ...

    async def close(self) -> None:
        """End the process and all that it started, mid-turn too. Never raises; no event follows."""


class Adapter(Protocol):
    async def __call__(self, launch: Launch, spawned: Callable[[int], None]) -> Agent:
        """Start an agent, calling `spawned` with its pid, and with that of each process started for it."""


@dataclass(frozen=True)
class AgentKind:
    """One agent that cards can run."""

    name: str
    title: str
    adapter: Adapter
    command: tuple[str, ...]
    """The program and its first arguments, unless the settings name others."""
    enforcement: Enforcement
    install: str
    """How to get it, as a sentence."""
    apis: tuple[Api, ...] = ()
    """Those over which it can reach a `Provider`."""
    login: tuple[str, ...] | None = None
    """The arguments that make its program log in, in a terminal."""
    resume: Callable[[Mapping[str, Any]], tuple[str, ...] | None] = lambda memory: None
    """The arguments that make its program continue a remembered conversation, in a terminal."""
    forks: bool = False
    """It honours `fork` in a memory. Any other agent begins afresh after a rewind, with a summary."""
    surroundings: Callable[[Launch], object] | None = None
    """Sums up the files that it reads as it starts. Only an agent that has this gets a warm spare."""
