"""Recording ports, and a rig that joins them to the real Claude Code and the scripted model."""

import asyncio
import contextlib
import functools
import json
import uuid
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from weft_ls.agents.claude import ClaudeAdapter
from weft_ls.board import money
from weft_ls.demo.messages_api import OUTPUT_TOKENS
from weft_ls.demo.model import Pause, ScriptedModel
from weft_ls.demo.sandbox import isolated_environment
from weft_ls.protocol.agent_events import CallEnded, Exited, Remembered, Rested, Spent
from weft_ls.protocol.agent_ports import Answer, Launch, Message, Ports, Request, ToolSpec, Tuning
from weft_ls.protocol.cards import Usage
from weft_ls.protocol.errors import Refused
from weft_ls.protocol.intents import Inapplicable, Verdict, WriteIntent

PATIENCE_SECONDS = 60
TOOLS = [
    ToolSpec("echo", "Say it back.", {"type": "object", "properties": {"text": {"type": "string"}}}),
    ToolSpec("refuse", "Say no.", {"type": "object"}),
]


class Card:
    """One agent, with a gate that locks files as the real one does, a thread, and Weft's tools."""

    def __init__(self):
        self.agent = None
        self.pids = []
        self.events = []
        self.gate_log = []
        self.intents = []
        self.commands = {}
        self.command_log = []
        self.foretold = {}
        self.left = {}
        self.reads = []
        self.foreseen = []
        self.notes = []
        self.requests = []
        self.withdrawn = []
        self.answers = asyncio.Queue()
        self.judge = None
        """Awaited with `write` or `resume` before the lock; a verdict that it returns stands."""
        self._locks = defaultdict(asyncio.Lock)
        self._locked = {}
        self._changed = asyncio.Event()

    async def send(self, text, images=()):
        message = Message(str(uuid.uuid4()), text, images)
        await self.agent.send(message)
        return message.id

    async def turn(self, text, images=()):
        count = len(self.all(Rested))
        await self.send(text, images)
        return await self.rested(count + 1)

    async def rested(self, count=1):
        await self.until(lambda: len(self.all(Rested)) >= count or self.all(Exited))
        assert not self.all(Exited)
        return self.all(Rested)[count - 1]

    async def until(self, condition: Callable[[], object]):
        async with asyncio.timeout(PATIENCE_SECONDS):
            while not (outcome := condition()):
                self._changed.clear()
                await self._changed.wait()
        return outcome

    def all(self, kind):
        return [event for event in self.events if isinstance(event, kind)]

    def will_answer(self, *answers):
        for answer in answers:
            self.answers.put_nowait(Answer(answer) if isinstance(answer, str) else answer)

    @property
    def memory(self):
        return json.loads(json.dumps(self.all(Remembered)[-1].memory))

    @property
    def spent(self):
        return functools.reduce(money.add, (event.usage for event in self.all(Spent)), Usage())

    async def answered(self, count):
        """Until that many responses are paid for. A turn's last one is as its result arrives."""
        await self.until(lambda: self.spent.output_tokens >= count * OUTPUT_TOKENS)

    @property
    def outputs(self):
        return [event.output for event in self.all(CallEnded)]

    def spawned(self, pid):
        self._record(self.pids, pid)

    def report(self, event):
        self._record(self.events, event)

    async def ask(self, request: Request):
        self._record(self.requests, request)
        try:
            return await self.answers.get()
        except asyncio.CancelledError:
            self._record(self.withdrawn, request)
            raise

    def has_budget(self):
        return True

    def take_notes(self):
        return self.notes.pop(0) if self.notes else None

    async def call(self, name, arguments):
        if name == "refuse":
            raise Refused("That card is not yours.")
        return f"echo: {arguments['text']}"

    async def reach(self, intent):
        return Verdict()

    async def write(self, intent: WriteIntent):
        self.intents.append(intent)
        return await self._admit("write", intent)

    async def run(self, intent):
        self.commands[intent.call] = intent
        return await self._admit_command("run", intent.call)

    async def suspend(self, call):
        if call in self.commands:
            self._record(self.command_log, ("suspend", self.commands[call].command))
        if call in self._locked:
            self._locked.pop(call).release()
            self._record(self.gate_log, "suspend")

    async def resume(self, call):
        if call in self.commands:
            return await self._admit_command("resume", call)
        return await self._admit("resume", self._intent(call))

    async def finish(self, call, succeeded, output=""):
        if call in self.commands:
            ending = "succeeded" if succeeded else "failed"
            self._record(self.command_log, (ending, self.commands[call].command, output.strip()))
            return
        self.left[call] = contents(self._intent(call).path)
        if call in self._locked:
            self._locked.pop(call).release()
        self._record(self.gate_log, "succeeded" if succeeded else "failed")

    def is_uneventful(self, call):
        return True

    async def hooks_ended(self, call):
        pass

    def foresee(self, intent):
        with contextlib.suppress(Inapplicable):
            self.foreseen.append(intent.rewrite(contents(intent.path)))

    async def caught_up(self):
        pass

    async def read(self, path):
        self.reads.append(path)

    async def _admit(self, step, intent):
        self._record(self.gate_log, step)
        if self.judge and (verdict := await self.judge(step)):
            return verdict
        await self._locks[intent.path].acquire()
        self._locked[intent.call] = self._locks[intent.path]
        try:
            self.foretold[intent.call] = intent.rewrite(contents(intent.path))
        except Inapplicable as reason:
            return Verdict(str(reason))
        return Verdict()

    async def _admit_command(self, step, call):
        self._record(self.command_log, (step, self.commands[call].command))
        return Verdict("Not that one." if "forbidden" in self.commands[call].command else None)

    def _intent(self, call):
        return next(intent for intent in self.intents if intent.call == call)

    def _record(self, log, entry):
        log.append(entry)
        self._changed.set()


class Rig:
    def __init__(self, root: Path, model: ScriptedModel):
        self.model = model
        self.home = root / "home"
        self.folder = root / "project"
        self.folder.mkdir()
        self.environment = isolated_environment(self.home, model.url)
        self.cards = []

    async def start(self, mode="edits", *, bind=True, **changes) -> Card:
        card = Card()
        self.cards.append(card)
        launch = Launch(str(self.folder), self.environment, "End with a board status.", Tuning(mode))
        card.agent = await ClaudeAdapter(TOOLS)(replace(launch, **changes), card.spawned)
        if bind:
            card.agent.bind(Ports(card, card, card))
        return card

    def user_settings(self, **settings):
        (self.home / ".claude/settings.json").write_text(json.dumps(settings))

    async def close(self):
        await asyncio.gather(*(card.agent.close() for card in self.cards if card.agent))


async def reached(pause: Pause):
    assert await asyncio.to_thread(pause.reached.wait, PATIENCE_SECONDS)


def contents(path) -> bytes | None:
    return Path(path).read_bytes() if Path(path).exists() else None
