"""The host's gate in this process, on a real repository and store. The test plays the agents."""

import asyncio
import os
import subprocess
import time
import uuid

import pytest

from weft_ls.board.record import CardRecord
from weft_ls.claims import File
from weft_ls.gate import AgentGate, Gatehouse
from weft_ls.gate.actor import card_actor
from weft_ls.protocol.intents import WriteIntent
from weft_ls.system import schema
from weft_ls.system.address import find_repository
from weft_ls.system.background import Background
from weft_ls.system.parsing import Parser
from weft_ls.system.store import Store
from weft_ls.workspace.workspace import Workspace

PATIENCE = 60


class Bench:
    def __init__(self, root):
        self.root, self.folder = root, root / "my project"
        self._background = Background()
        self.workspace = None

    async def start(self, files, *, git=True):
        for name, text in files.items():
            self.write(name, text)
        if git:
            self.git("init", "--quiet")
            self.commit(".")
        await self.restart()

    async def restart(self):
        await self.stop()
        store = Store(self.root / "store", schema.REPOSITORY)
        self.workspace = Workspace(find_repository(self.folder), store, Parser())
        self.gatehouse = Gatehouse(self.workspace)
        self.ripples = self.gatehouse.ripples
        self.ripples.patience_seconds = PATIENCE
        self._background.start(self.workspace.follower.run())
        self._background.start(self.ripples.run())

    async def stop(self):
        if self.workspace:
            await self._background.cancel()
            await self.workspace.parser.close()
            self.workspace.store.close()

    def write(self, name, text):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (self.folder / name).write_bytes(text.encode())

    def git(self, *arguments):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
        subprocess.run(["git", *identity, *arguments], cwd=self.folder, check=True)

    def commit(self, path):
        self.git("add", path)
        self.git("commit", "--quiet", "--message", "Save")

    def file(self, name):
        return File(str(self.folder), name)

    def card(self, title, folder=None):
        return Card(self, title, folder or self.folder)

    def marks(self, name):
        return [(mark.symbol, *mark.uses[0]) for mark in self.ripples.marks(self.file(name))]

    async def until_marks(self, name, expected):
        async with asyncio.timeout(PATIENCE):
            while self.marks(name) != expected:
                await self.workspace.events.next_ring()


class Card:
    def __init__(self, bench, title, folder):
        now = time.time()
        fields = {"uid": title, "title": title, "folder": str(folder), "agent": "claude", "mode": "edits"}
        record = CardRecord.model_validate(fields | {"created_at": now, "updated_at": now, "moved_at": now})
        record.begin_turn(now)
        self._bench, self._folder = bench, folder
        self._id = bench.workspace.cards.add(record)
        actor = card_actor(bench.workspace, self._id, lambda call, diff: None)
        self.key, self._gate = actor.key, AgentGate(bench.gatehouse, actor)

    async def edit(self, name, old, new):
        """Returns what the agent hears right after it."""
        path, call = self._folder / name, str(uuid.uuid4())

        def rewrite(before):
            assert old.encode() in (before or b"")
            return (before or b"").replace(old.encode(), new.encode(), 1)

        assert (await self._gate.write(WriteIntent(call, str(path), rewrite))).refusal is None
        path.write_bytes(rewrite(path.read_bytes() if path.exists() else None))
        await self._gate.finish(call, succeeded=True)
        return await self.hears()

    async def ran(self, command, output, *, failed=True):
        await self._bench.ripples.command_ended(self.key, self._folder, command, output, failed=failed)
        return await self.hears()

    async def hears(self):
        await self._gate.caught_up()
        return "\n".join(self._bench.workspace.inbox.take(self.key))

    def end_turn(self):
        self._bench.gatehouse.end_turn(self.key, finished=True)
        with self._bench.workspace.cards.changing(self._id) as record:
            record.end_turn("finished", time.time())


@pytest.fixture
async def bench(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("WEFT_HOME", str(tmp_path))
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    made = Bench(tmp_path.resolve())
    yield made
    await made.stop()
    assert [record.getMessage() for record in caplog.get_records("call") if record.levelname != "INFO"] == []
