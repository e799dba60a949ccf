"""An editor and agents at one file, taking the steps of a save and a write in whatever order a test asks."""

import asyncio
import itertools
import os
from collections import deque

from tests.support.project import PATIENCE
from weft_ls.agents.claude.writes import write_intent
from weft_ls.authorship import split_lines

TEXT = (
    "".join(f'def {name}():\n    return "{name} é"\n\n\n' for name in ("one", "two", "three")) + "END = 1\n"
)
FORMS = {
    "plain": lambda text: text.encode(),
    "crlf": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf-16": lambda text: text.encode("utf-16"),
}


class Stage:
    """One file, and an editor whose messages reach the host only when `hear` lets them."""

    def __init__(self, scene, name, form="plain"):
        self.scene, self.path, self.encode = scene, scene.folder / name, FORMS[form]
        self.file = scene.workspace.trees.locate(self.path)
        self._codec = "utf-16" if form == "utf-16" else "utf-8-sig"
        self._clock = itertools.count(1)
        self.put(self.encode(TEXT))
        self.open(TEXT)

    def open(self, text):
        """In a new editor."""
        self.text, self.is_modified, self.shown, self.unheard = text, False, [], deque()
        self.editor = self.scene.workspace.buffers.editor()
        self.editor.show_through(self.shown.append)
        self.editor.holds(self.path.name, self.path, text)

    def put(self, content):
        self.path.write_bytes(content)
        # Or two writes within one tick of the file system's clock would look like one.
        os.utime(self.path, (next(self._clock),) * 2)

    def on_disk(self):
        return self.path.read_bytes().decode(self._codec).replace("\r\n", "\n")

    def type(self, old, new):
        assert old in self.text
        self._show(self.text.replace(old, new), is_modified=True)

    def reload(self):
        if not self.is_modified:
            self._show(self.on_disk(), is_modified=False)

    async def catch_up(self):
        """As Neovim does before it saves."""
        if found := await self.scene.gatehouse.typing.stale_saves.caught_up(
            self.editor.buffer(self.path.name)
        ):
            for content in found:
                self._show(content.decode(self._codec), is_modified=True)
            self.hear()

    def save(self):
        self.put(self.encode(self.text))
        self.is_modified = False
        self.unheard.append(lambda: self.editor.saved(self.path.name))

    def hear(self, count=None):
        for _ in range(min(count or len(self.unheard), len(self.unheard))):
            self.unheard.popleft()()

    async def admit(self, agent, old, new, *, whole=False):
        """Takes an edit through the gate, and returns what it makes of the bytes that it will read."""
        tool, change = "Edit", {"old_string": old, "new_string": new}
        if whole:
            tool, change = "Write", {"content": self.on_disk().replace(old, new)}
        intent = write_intent(self.path.name, tool, str(self.path), change)
        assert (await agent.gate.write(intent)).refusal is None
        if not agent.actor.lease_seconds:
            async with self.scene.workspace.locks.of(self.path):
                pass
        return intent.rewrite

    async def edit(self, agent, old, new):
        self.put((await self.admit(agent, old, new))(self.path.read_bytes()))
        await self.finish(agent)

    async def bury(self, agent, mine, theirs):
        """The agent reads before the save and writes after it. Its call is left open."""
        written = (await self.admit(agent, *theirs))(self.path.read_bytes())
        self.type(*mine)
        self.save()
        self.put(written)
        self.hear()

    async def finish(self, agent):
        await agent.gate.finish(self.path.name, True)

    async def rest(self):
        self.hear()
        async with asyncio.timeout(PATIENCE):
            while self.scene.workspace.buffers.is_saving(self.file) or self.scene.gatehouse.typing.mending:
                await asyncio.sleep(0)

    async def merged(self):
        await self.rest()
        async with asyncio.timeout(PATIENCE):
            while self.scene.workspace.overwrites.files():
                await asyncio.sleep(0.001)

    async def owners(self, base=TEXT):
        _, history = await self.scene.workspace.ledger.history(self.file)
        lines = split_lines(self.path.read_bytes())
        hunks = history.hunks(self.encode(base))
        return {
            line.decode().strip(): one.author for one in hunks for line in lines[one.new_start : one.new_end]
        }

    def _show(self, text, *, is_modified):
        self.text, self.is_modified = text, is_modified
        self.unheard.append(lambda: self.editor.holds(self.path.name, self.path, text))
