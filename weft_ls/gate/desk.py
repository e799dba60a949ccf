"""Where a call waits for the person: for unsaved text, a pause, a branch switch, or a yes."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable, Iterable

from weft_ls.authorship import PERSON
from weft_ls.board.actions import OTHERS_FIRST, SAVE, THIS_FIRST
from weft_ls.claims import File
from weft_ls.gate.actor import Actor
from weft_ls.gate.branches import Branches
from weft_ls.gate.notices import Notices
from weft_ls.gate.typing_watch import TypingWatch
from weft_ls.protocol.agent_ports import Answer, Request
from weft_ls.protocol.cards import Choice
from weft_ls.workspace.cards import card_of
from weft_ls.workspace.holds import Hold
from weft_ls.workspace.workspace import Workspace

# Editors and commands wake a held call at once. This is for what only the disk tells, such as HEAD.
_LOOK_SECONDS = 0.5
_WRITE_ANYWAY = Choice(
    id=THIS_FIRST.id,
    title=THIS_FIRST.title,
    description="The card writes the file on disk. When you save over it, Weft offers to merge the two.",
)
_KEEP_WAITING = Choice(id=OTHERS_FIRST.id, title=OTHERS_FIRST.title, description="The card goes on waiting.")


class Desk:
    def __init__(self, workspace: Workspace, notices: Notices, typing: TypingWatch) -> None:
        self.branches = Branches(workspace)
        self._workspace = workspace
        self._notices = notices
        self._typing = typing
        self._let_past: dict[str, set[File]] = {}
        """The files in which each holder may write despite unsaved text, for the rest of its turn."""

    async def obstacle(
        self, actor: Actor, files: Iterable[File], symbols: frozenset[str] = frozenset()
    ) -> Hold | None:
        """What keeps the actor from writing these files now."""
        if self._workspace.holds.paused:
            return Hold(actor.key, "paused", "Paused until `weft resume`", on=frozenset({PERSON}))
        if switch := await self.branches.switch(actor):
            return Hold(actor.key, "paused", switch, on=frozenset({PERSON}))
        for file in files:
            if file not in self._let_past.get(actor.key, ()) and self._workspace.buffers.unsaved(file):
                text = f"Waiting for unsaved text in {file.path} to be saved"
                return Hold(actor.key, "unsaved", text, file, symbols, frozenset({PERSON}))
        return None

    async def wait_out(self, actor: Actor, hold: Hold) -> str | None:
        """A refusal, or None once this obstacle is gone. There may be another behind it."""
        if not actor.waits:
            return _refusal(hold, paused=self._workspace.holds.paused)

        async def is_gone() -> bool:
            now = await self.obstacle(actor, [hold.file] if hold.file else [])
            return now is None or now.text != hold.text

        with self._workspace.holds.holding(hold):
            if hold.file:
                await self._wait_for_save(actor, hold.file, is_gone)
            elif self._workspace.holds.paused:
                await self._until(is_gone)
            else:
                return await self._ask_about_branch(actor, hold, is_gone)
        return None

    async def ask_to_go_first(self, actor: Actor, hold: Hold, request: Request, diff: str | None) -> bool:
        """For a clash that only the person can let through. Where nobody may be asked, the answer is no."""
        card = card_of(actor.key)
        if card is None or self._workspace.settings.current.clashes == "wait":
            return False
        # Asked first, so that the hold is announced with its answers.
        asking = asyncio.ensure_future(self._workspace.prompts.ask(card, request, diff))
        try:
            await asyncio.sleep(0)
            with self._workspace.holds.holding(hold):
                return (await asking).choice == THIS_FIRST.id
        finally:
            asking.cancel()

    async def resume(self) -> None:
        for holder, switch in (await self.branches.accept_all()).items():
            self._tell_of(holder, switch)
        self._workspace.holds.set_paused(False)
        self._typing.wake()

    def end_turn(self, holder: str) -> None:
        self._let_past.pop(holder, None)
        self.branches.forget(holder)

    async def _wait_for_save(self, actor: Actor, file: File, is_gone: Callable[[], Awaitable[bool]]) -> None:
        settings = self._workspace.settings.current
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(settings.unsaved_ask_seconds if settings.clashes == "ask" else None):
                await self._until(is_gone)
                return
        text = f"This card wants to change {file.path}, where you have unsaved text. Who goes first?"
        request = Request("clash", text, (SAVE, _WRITE_ANYWAY, _KEEP_WAITING), detail=file.path)
        answer = await self._ask_until(actor, request, is_gone)
        if answer and answer.choice == THIS_FIRST.id:
            self._let_past.setdefault(actor.key, set()).add(file)
        else:
            await self._until(is_gone)

    async def _ask_about_branch(
        self, actor: Actor, hold: Hold, is_gone: Callable[[], Awaitable[bool]]
    ) -> str | None:
        choices = (Choice(id="allow", title="Continue here"), Choice(id="deny", title="Turn the edit back"))
        request = Request("permission", f"{hold.text}. Should this card go on writing here?", choices)
        answer = await self._ask_until(actor, request, is_gone)
        if answer and answer.choice != "allow":
            return (
                f"Weft wrote nothing. {hold.text}, and the person said no. Stop, and say what is left to do."
            )
        if answer:
            await self.branches.accept(actor)
        self._tell_of(actor.key, hold.text)
        return None

    def _tell_of(self, holder: str, switch: str) -> None:
        self._notices.tell(holder, f"{switch}.", advice="Files may differ now. Read them again.")

    async def _ask_until(
        self, actor: Actor, request: Request, is_gone: Callable[[], Awaitable[bool]]
    ) -> Answer | None:
        """None if the obstacle went away first."""
        asking = asyncio.ensure_future(self._workspace.prompts.ask(card_of(actor.key) or 0, request))
        clearing = asyncio.ensure_future(self._until(is_gone))
        try:
            await asyncio.wait([asking, clearing], return_when=asyncio.FIRST_COMPLETED)
            return asking.result() if asking.done() else clearing.result()
        finally:
            asking.cancel()
            clearing.cancel()

    async def _until(self, is_gone: Callable[[], Awaitable[bool]]) -> None:
        while True:
            stirred = self._typing.stirred
            if await is_gone():
                return
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_LOOK_SECONDS):
                    await stirred.wait()


def _refusal(hold: Hold, *, paused: bool) -> str:
    if hold.file:
        why = f"the person has unsaved text in {hold.file.path}. Ask them to save it, or try again later"
    else:
        why = "the person has paused all agents' writes" if paused else hold.text
        why += ". Ask them to run `weft resume`"
    return f"Weft wrote nothing: {why}."
