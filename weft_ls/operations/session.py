"""One client's use of the host."""

import asyncio
import contextlib
from dataclasses import replace
from pathlib import Path
from typing import Any

from weft_ls.board.actions import prompt_actions, save_action
from weft_ls.operations.call import Call
from weft_ls.operations.dispatch import dispatch
from weft_ls.operations.feed import Feed
from weft_ls.operations.marks import marked_files, marks_in
from weft_ls.operations.masking import masked_result
from weft_ls.operations.plan_views import plan_marks
from weft_ls.protocol.cards import Action, Prompt
from weft_ls.protocol.claims import Mark
from weft_ls.protocol.client_ports import Changes, PlanMarks

_SUBJECT_LENGTH = 80
_SAVE_DELAY_SECONDS = 5
_CATCH_UP_SECONDS = 2


class ClientSession:
    def __init__(self, call: Call, feed: Feed) -> None:
        self._call = call
        self._feed = feed
        self._workspace = call.workspace
        self.is_spawned = call.caller.process is not None
        self.buffers = call.workspace.buffers.editor()
        self._catching_up = contextlib.ExitStack()

    def join_as_editor(self) -> None:
        self._call = replace(self._call, caller=replace(self._call.caller, is_editor=True))
        if not self.is_spawned:
            self._call.notifier.editors.add(self)

    async def call(self, method: str, params: object) -> dict[str, Any]:
        result = await dispatch(self._call, method, params)
        return masked_result(self._workspace.secrets.masker, method, result)

    async def writes_ended(self, path: Path) -> None:
        self._catching_up.close()
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_SAVE_DELAY_SECONDS), self._workspace.locks.of(path):
                return

    async def caught_up(self, name: str) -> tuple[str, str] | None:
        buffer = None if self.is_spawned else self.buffers.buffer(name)
        if buffer is None:
            return None
        lock = self._workspace.locks.of(buffer.file.location)
        with contextlib.suppress(TimeoutError, UnicodeError), contextlib.ExitStack() as locked:
            async with asyncio.timeout(_SAVE_DELAY_SECONDS):
                await lock.acquire()
                locked.callback(lock.release)
                found = await self._call.gatehouse.typing.stale_saves.caught_up(buffer)
            if found:
                texts = found[0].decode("utf-8-sig"), found[1].decode("utf-8-sig")
                # The buffer is clean for a moment as it loads the file, and no held write may slip in then.
                lapse = asyncio.get_running_loop().call_later(_CATCH_UP_SECONDS, self._catching_up.close)
                self._catching_up.callback(lapse.cancel)
                self._catching_up.enter_context(locked.pop_all())
                return texts
        return None

    async def changes(self) -> Changes:
        return await self._feed.next()

    def marked_files(self) -> set[Path]:
        return {file.location for file in marked_files(self._call.gatehouse)}

    def marks(self, path: Path) -> list[Mark]:
        file = self._workspace.trees.locate(path)
        return marks_in(self._call.gatehouse, file) if file else []

    async def plan_marks(self, path: Path, text: str) -> PlanMarks | None:
        return await plan_marks(self._call, path, text)

    def answers(self, path: Path | None) -> list[Action]:
        holds = self._workspace.holds.all
        waited_for = any(h.reason == "unsaved" and h.file and h.file.location == path for h in holds)
        actions = [save_action(str(path))] if waited_for else []
        for found in self._workspace.prompts.all():
            if found.clash is None:
                subject = " ".join(found.prompt.text.split())[:_SUBJECT_LENGTH]
                actions += [
                    action.model_copy(update={"title": f"{action.title}: #{found.card} {subject}"})
                    for action in prompt_actions(found.prompt)
                ]
        return actions

    def prompts(self) -> list[tuple[int, Prompt]]:
        asked = sorted(self._workspace.prompts.all(), key=lambda found: found.prompt.id)
        return [(found.card, found.prompt) for found in asked]

    async def stirred(self) -> None:
        await self._workspace.events.next_ring(or_text=True)

    @property
    def documents_folder(self) -> Path:
        return self._workspace.store.path.with_name("documents")

    def close(self) -> None:
        self._call.notifier.editors.discard(self)
        self._catching_up.close()
        self.buffers.leave()
