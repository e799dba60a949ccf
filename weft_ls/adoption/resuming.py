"""Taking up a conversation that was last worked on outside Weft: itself, or a copy of it."""

import asyncio
import time
from pathlib import Path

from weft_ls.adoption.mirror import Mirror
from weft_ls.agents.claude.command import in_config_folder
from weft_ls.agents.claude.open_sessions import open_sessions
from weft_ls.threads import Threads
from weft_ls.threads.grounds import Environment, Ground
from weft_ls.workspace.workspace import Workspace

_WARM_SECONDS = 600
_ITSELF = "This continues the conversation itself."
_A_COPY = "This continues a copy of the conversation, since {}. The original is left as it is."


class Resumer:
    """It stands before the threads' `Prepare` port, so that no way of beginning a turn gets past it."""

    def __init__(self, workspace: Workspace, threads: Threads, mirror: Mirror) -> None:
        self._workspace = workspace
        self._threads = threads
        self._mirror = mirror
        self._prepared_turns: dict[int, int] = {}
        self._prepare_ground, threads.prepare = threads.prepare, self._prepare

    async def refresh(self, card: int, *, as_turn_begins: bool = False) -> None:
        """Bring the card up to date now, without waiting for the watcher."""
        if followed := self._mirror.followed(card):
            sessions = await asyncio.to_thread(open_sessions, followed.home)
            elsewhere = {each.session: each for each in sessions if not each.is_ours}
            await self._mirror.show_presence(card, elsewhere.get(followed.session))
            await self._mirror.catch_up(card, as_turn_begins=as_turn_begins)

    async def take_up(self, card: int, *, as_turn_begins: bool = False) -> str | None:
        """Call it before a message is put in the thread. Returns what the thread was told, if anything."""
        workspace = self._workspace
        await self.refresh(card, as_turn_begins=as_turn_begins)
        record, followed = workspace.cards.get(card), self._mirror.followed(card)
        if followed is None or (record.state == "working" and not as_turn_begins):
            return None
        if record.elsewhere:
            note = _A_COPY.format(f"it is open elsewhere (pid {record.elsewhere.pid})")
        elif not followed.theirs:
            return None
        elif time.time() - followed.changed_at < _WARM_SECONDS:
            note = _A_COPY.format("it changed in the last ten minutes")
        else:
            note = _ITSELF
        with workspace.store.transaction():
            workspace.conversations.save(followed.model_copy(update={"shared": True, "theirs": False}))
            workspace.transcript.finish_turn(card)
            workspace.transcript.add(card, "note", note)
            with workspace.cards.changing(card) as record:
                record.memory = record.memory | {"fork": note != _ITSELF}
                if not Path(record.folder).is_dir() and workspace.worktrees.of(card) is None:
                    gone, record.folder = record.folder, str(workspace.trees.repository.root)
                    workspace.transcript.add(card, "note", f"{gone} is gone, so it works in {record.folder}.")
            self._mirror.followed(card)
        await self._threads.cool(card)
        return note

    async def _prepare(self, card: int, environment: Environment) -> Ground:
        record = self._workspace.cards.get(card)
        # It is also called for the person's commands, and again within a turn.
        if record.state == "working" and self._prepared_turns.get(card) != record.turn:
            self._prepared_turns[card] = record.turn
            await self.take_up(card, as_turn_begins=True)
        if record.config_folder:
            environment = in_config_folder(environment, record.config_folder, record.folder)
        return await self._prepare_ground(card, environment)
