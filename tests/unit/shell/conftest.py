"""The real gate, git and shell in one process, with the test in the place of the agents."""

import asyncio
import os
import subprocess
import time
import uuid

import pytest

from tests.support.project import CART, CART_TEXT, PATIENCE
from weft_ls.agents.claude.writes import write_intent
from weft_ls.board.record import CardRecord
from weft_ls.gate import AgentGate, Gatehouse
from weft_ls.gate.actor import card_actor
from weft_ls.protocol.agent_ports import Answer
from weft_ls.protocol.intents import CommandIntent
from weft_ls.system import schema
from weft_ls.system.address import find_repository
from weft_ls.system.background import Background
from weft_ls.system.parsing import Parser
from weft_ls.system.store import Store
from weft_ls.workspace.workspace import Workspace


class Agent:
    def __init__(self, scene, title, **changes):
        now, self._scene = time.time(), scene
        fields = {
            "uid": title,
            "title": title,
            "folder": str(scene.folder),
            "agent": "claude",
            "mode": "edits",
        }
        record = CardRecord.model_validate(
            fields | dict.fromkeys(("created_at", "updated_at", "moved_at"), now)
        )
        record.begin_turn(now)
        self.card = scene.workspace.cards.add(record)
        actor = card_actor(scene.workspace, self.card, lambda call, diff: None)
        self.actor = type(actor)(**vars(actor) | changes)
        self.key = actor.key
        self.gate = AgentGate(scene.gatehouse, self.actor)

    async def edit(self, old, new, name=CART):
        path, call = self._scene.folder / name, str(uuid.uuid4())
        verdict = await self.gate.write(
            write_intent(call, "Edit", str(path), {"old_string": old, "new_string": new})
        )
        assert verdict.refusal is None
        path.write_text(path.read_text().replace(old, new) if old else new)
        await self.gate.finish(call, True)

    async def begin(self, command):
        """Takes the command through the gate, and returns its call or its refusal."""
        call = str(uuid.uuid4())
        return (await self.gate.run(CommandIntent(call, command, str(self._scene.folder)))).refusal or call

    async def run(self, command):
        """Returns the refusal, if there is one."""
        call = await self.begin(command)
        if call.startswith("Weft"):
            return call
        await asyncio.to_thread(self._scene.shell, command)
        await self.gate.finish(call, True)
        return None

    async def script(self, text):
        """Runs commands that the gate cannot read."""
        path = self._scene.folder.parent / "script.sh"
        path.write_text(text)
        assert await self.run(f"sh {path}") is None

    async def end_turn(self):
        await self.gate.finish_all()
        self._scene.gatehouse.end_turn(self.key, finished=True)

    def heard(self):
        return "\n".join(self._scene.workspace.inbox.take(self.key))


class Scene:
    def __init__(self, root, with_git):
        self.folder = root / "project"
        (self.folder / "shop").mkdir(parents=True)
        (self.folder / CART).write_text(CART_TEXT)
        (self.folder / "other.py").write_text("ONE = 1\nTWO = 2\n")
        if with_git:
            self.shell("echo build/ > .gitignore && git init -qb main && git add . && git commit -qm First")
        store = Store(root / "store", schema.REPOSITORY)
        self.workspace = Workspace(find_repository(self.folder), store, Parser())
        self.gatehouse = Gatehouse(self.workspace)

    def agent(self, title, **changes):
        return Agent(self, title, **changes)

    def shell(self, command):
        done = subprocess.run(
            ["bash", "-c", command], cwd=self.folder, capture_output=True, text=True, check=False
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    def read(self, name=CART):
        return (self.folder / name).read_text()

    async def resting(self, agent):
        await self.workspace.follower.catch_up()
        resting = self.workspace.resting
        return {
            (file.path, symbol)
            for file in resting.files
            for symbol in resting.standing(file).get(agent.key, ())
        }

    async def live(self, agent):
        await self.workspace.follower.catch_up()
        holdings = self.workspace.live.rules.holdings(holder=agent.key)
        return {(holding.file.path, symbol) for holding in holdings for symbol in holding.symbols}

    async def prompt(self, agent):
        async with asyncio.timeout(PATIENCE):
            while not (prompts := self.workspace.prompts.of(agent.card)):
                await self.workspace.events.next_ring()
        return prompts[0]

    async def answer(self, agent, choice):
        found = await self.prompt(agent)
        self.workspace.prompts.close(found.prompt.id, choice, Answer(choice))
        return found.prompt


@pytest.fixture
async def scene(request, tmp_path, monkeypatch):
    for name in [name for name in os.environ if name.startswith("GIT_")]:
        monkeypatch.delenv(name)
    (tmp_path / "gitconfig").write_text("[user]\nname = Test\nemail = test@example.invalid\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "gitconfig"))
    monkeypatch.setenv("GIT_CONFIG_NOSYSTEM", "1")
    monkeypatch.setenv("WEFT_HOME", str(tmp_path / "weft"))
    way = getattr(request, "param", "git")
    if way == "unwatchable":
        monkeypatch.setattr("weft_ls.workspace.dirt._MOST_WATCHED_FOLDERS", 0)
    scene = Scene(tmp_path.resolve(), with_git=way != "no git")
    background = Background()
    background.start(scene.workspace.follower.run())
    background.start(scene.gatehouse.shell.run())
    yield scene
    await background.cancel()
    await scene.workspace.parser.close()
    scene.workspace.store.close()


@pytest.fixture
async def watching(scene, monkeypatch):
    monkeypatch.setattr("weft_ls.gate.typing_watch._PAUSE_SECONDS", 0)
    background = Background()
    background.start(scene.gatehouse.typing.run())
    yield background
    await background.cancel()
