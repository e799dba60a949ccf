"""Opens one editor's documents, keeps them up to date, and sends what is written in drafts.

A document's name says what it is, so one that is still open after a restart carries on.
"""

import asyncio
import contextlib
import hashlib
import re
from collections.abc import Awaitable, Callable
from typing import Any

from lsprotocol.types import Command

from weft_ls.board.prose import one_line
from weft_ls.lsp.calls import read_params
from weft_ls.lsp.documents import Document
from weft_ls.lsp.pages import cards, drafts, requests
from weft_ls.lsp.pages.board import board_page
from weft_ls.lsp.pages.changes import changes_page
from weft_ls.lsp.pages.page import (
    BROWSE,
    OPEN_DRAFT,
    SEND_DRAFT,
    SHOW_BOARD,
    SHOW_CHANGES,
    SHOW_COPILOT,
    SHOW_SERVICES,
    SHOW_THREAD,
    Page,
    command,
)
from weft_ls.lsp.pages.services import LOG_LINES, services_page
from weft_ls.lsp.pages.shelf import Shelf
from weft_ls.lsp.pages.thread import FIRST_ITEMS, thread_page
from weft_ls.lsp.wire import Level, Wire
from weft_ls.protocol import copilot, operations, review, services
from weft_ls.protocol.base import Empty
from weft_ls.protocol.cards import COLUMN_TITLES, Card, Prompt
from weft_ls.protocol.client_ports import Session
from weft_ls.protocol.errors import Misuse, Refused, WeftError
from weft_ls.protocol.messages import BoardPage, Selection, ThreadPage

_BOARD = "board.md"
_SERVICES = "services.md"
_PAGE = re.compile(r"services\.md|board\.md|(?:thread|changes)-\d{1,15}\.md")
_DRAFT = re.compile(
    rf"(reply|answer|commit|comment)-(\d{{1,15}})(?:-({requests.HUNK_ID}))?\.md|new(?:-[0-9a-f]{{8}})?\.md"
)
_WAYS_TO_SEND: dict[str | None, dict[str, dict[str, bool]]] = {
    None: {"Send": {}, "Put it in Backlog": {"backlog": True}, "Start it in a worktree": {"worktree": True}},
    "commit": {
        "Commit": {},
        "Commit with the lines that it rests on": {"withTangled": True},
        "Commit without inferred changes": {"withoutInferred": True},
    },
}
_CARDS_IN_A_COLUMN = 50
_SUBJECT_LENGTH = 80
_QUOTED_LINES = 40
# Each edit joins the editor's undo history, so a stream is passed on in few of them.
_PAUSE_SECONDS = 0.2


class Pages:
    def __init__(self, wire: Wire, session: Session, shelf: Shelf) -> None:
        self.commands: dict[str, Callable[[object], Awaitable[None]]] = {
            SHOW_BOARD: self._show_board,
            SHOW_THREAD: self._show_thread,
            SHOW_CHANGES: self._show_changes,
            SHOW_SERVICES: self._show_services,
            SHOW_COPILOT: self._show_copilot,
            BROWSE: self._browse,
            OPEN_DRAFT: self._open_draft,
            SEND_DRAFT: self._send_draft,
        }
        self._wire = wire
        self._session = session
        self._shelf = shelf
        self._live: dict[str, Page] = {}
        self._limits: dict[int, int] = {}
        self._changes: dict[int, tuple[Card, Page]] = {}
        self._sending: set[str] = set()
        self._told = 0
        self._wake = asyncio.Event()

    def changed(self, document: Document) -> None:
        """The editor opened or changed a buffer. Typing in a page is undone."""
        if (name := self._shelf.name_of(document)) and _PAGE.fullmatch(name):
            self._live.setdefault(name, Page())
            self._wake.set()

    def closed(self, document: Document) -> None:
        if (name := self._shelf.name_of(document)) and self._live.pop(name, None):
            self._shelf.discard(name)

    def close(self) -> None:
        """Pages are copies of threads, and must not outlive a card's deletion. Drafts stay."""
        while self._live:
            self._shelf.discard(self._live.popitem()[0])

    def commands_in(self, document: Document, line: int) -> list[Command] | None:
        """None unless it is one of Weft's documents."""
        name = self._shelf.name_of(document) or ""
        if name in self._live:
            return self._live[name].commands_at(line)
        if not (draft := _DRAFT.fullmatch(name)):
            return None
        ways = _WAYS_TO_SEND.get(draft[1], {"Send": {}})
        sends = [command(title, SEND_DRAFT, name=name, **params) for title, params in ways.items()]
        return [*sends, command("Open the board", SHOW_BOARD)]

    def commands_in_code(self, selection: Selection | None) -> list[Command]:
        found: list[Command] = []
        for card, prompt in self._session.prompts():
            about = f": #{card} {one_line(prompt.text)[:_SUBJECT_LENGTH]}"
            found += filter(None, [cards.written_answer(prompt, about)])
        if selection:
            title = "Write an instruction for this selection"
            found.append(command(title, OPEN_DRAFT, selection=selection.to_wire()))
        return [*found, command("Open the board", SHOW_BOARD)]

    async def run(self) -> None:
        with contextlib.suppress(ConnectionError):
            while True:
                self._wake.clear()
                # Begun before the pages are read, so that no change falls between the two.
                signs = [asyncio.create_task(self._session.stirred()), asyncio.create_task(self._wake.wait())]
                try:
                    await asyncio.sleep(_PAUSE_SECONDS)
                    await self._wire.drain()
                    await self._refresh()
                    await asyncio.wait(signs, return_when=asyncio.FIRST_COMPLETED)
                finally:
                    for sign in signs:
                        sign.cancel()

    async def _refresh(self) -> None:
        for card, prompt in self._session.prompts():
            if prompt.id > self._told:
                self._told = prompt.id
                self._wire.show(Level.INFO, f"Weft: #{card} needs you: {one_line(prompt.text)[:200]}")
        for name in list(self._live):
            try:
                page = await self._render(name)
            except WeftError as error:
                page = Page([str(error)], [command("Open the board", SHOW_BOARD)])
            if name not in self._live:
                continue
            self._live[name] = page
            try:
                self._shelf.put(name, page.text)
            except WeftError as error:
                del self._live[name]
                self._wire.show(Level.ERROR, f"Weft: {error}")

    async def _render(self, name: str) -> Page:
        if name == _SERVICES:
            return await self._render_services()
        if name == _BOARD:
            return board_page(
                {
                    column: BoardPage.model_validate(
                        await self._call(operations.BOARD, column=column, limit=_CARDS_IN_A_COLUMN)
                    )
                    for column in COLUMN_TITLES
                }
            )
        kind, _, number = name.removesuffix(".md").partition("-")
        card = int(number)
        if kind == "changes":
            return await self._render_changes(await self._card(card))
        listed = await self._call(operations.THREAD, card=card, limit=self._limits.get(card, FIRST_ITEMS))
        return thread_page(ThreadPage.model_validate(listed))

    async def _render_services(self) -> Page:
        """Those of the editor's work tree, then those of each card's worktree."""
        own = services.Services.model_validate(await self._call(services.SERVICES, everywhere=True))
        logs = [
            await self._call(services.SERVICE_LOGS, name=each.name, folder=each.folder, lines=LOG_LINES)
            for each in own.services
        ]
        return services_page(list(map(services.ServiceLogs.model_validate, logs)), own.problems or [])

    async def _render_changes(self, card: Card) -> Page:
        """A diff runs git, so it is not read again for what other cards do."""
        if card.id not in self._changes or self._changes[card.id][0] != card:
            self._changes[card.id] = card, changes_page(card, await self._diff(card.id))
        return self._changes[card.id][1]

    async def _show(self, name: str, *, at_end: bool) -> None:
        page = self._live[name] = await self._render(name)
        self._shelf.put(name, page.text)
        self._shelf.show(name, len(page.lines) if at_end else 0)

    async def _show_board(self, params: object) -> None:
        read_params(Empty, SHOW_BOARD, params)
        await self._show(_BOARD, at_end=False)

    async def _show_services(self, params: object) -> None:
        read_params(Empty, SHOW_SERVICES, params)
        await self._show(_SERVICES, at_end=False)

    async def _show_copilot(self, params: object) -> None:
        read_params(Empty, SHOW_COPILOT, params)
        await self._show_thread({"card": (await self._call(copilot.COPILOT))["id"]})

    async def _browse(self, raw: object) -> None:
        params = read_params(services.ServiceParams, BROWSE, raw)
        service = await self._call(services.START_SERVICE, **params.to_wire())
        if "url" not in service:
            raise Refused(f"{service['name']} listens on no port yet. See its log.")
        self._shelf.browse(service["url"])

    async def _show_thread(self, raw: object) -> None:
        params = read_params(requests.ThreadParams, SHOW_THREAD, raw)
        if params.limit:
            self._limits[params.card] = params.limit
        if (await self._card(params.card)).unread:
            await self._call(operations.UPDATE_CARD, card=params.card, unread=False)
        await self._show(f"thread-{params.card}.md", at_end=params.limit is None)

    async def _show_changes(self, raw: object) -> None:
        params = read_params(requests.ChangesParams, SHOW_CHANGES, raw)
        try:
            if params.hunk:
                _, hunk = await self._hunk(params.card, params.hunk)
                action = next((each for each in hunk.actions if each.id == params.action), None)
                if action is None:
                    raise Refused("That no longer applies to this hunk.")
                await self._session.call(action.method, action.params)
        finally:
            self._changes.pop(params.card, None)
            self._wake.set()
        if not params.hunk:
            await self._show(f"changes-{params.card}.md", at_end=False)

    async def _open_draft(self, raw: object) -> None:
        params = read_params(requests.DraftParams, OPEN_DRAFT, raw)
        if params.prompt is not None:
            name, text = f"answer-{params.prompt}.md", drafts.form(self._asked(params.prompt)[1])
        elif params.card is not None and params.commit:
            name = f"commit-{params.card}.md"
            text = drafts.commit_message(await self._card(params.card), await self._diff(params.card))
        elif params.card is not None and params.hunk:
            file, hunk = await self._hunk(params.card, params.hunk)
            name = f"comment-{params.card}-{hunk.id}.md"
            text = drafts.blank(f"A comment on {file.path}:{hunk.line}, for the review of #{params.card}.")
        elif params.card is not None:
            card = await self._card(params.card)
            name, text = f"reply-{card.id}.md", drafts.blank(f"A reply to {cards.label(card)}.")
        elif params.selection:
            text = drafts.about_selection(params.selection)
            name = f"new-{hashlib.sha256(text.encode()).hexdigest()[:8]}.md"
        else:
            name, text = "new.md", drafts.blank("A new thread.")
        if not drafts.written(self._shelf.read(name) or ""):
            self._shelf.put(name, self._wire.masker.text(text))
        self._shelf.show(name, 1)

    async def _send_draft(self, raw: object) -> None:
        params = read_params(requests.SendParams, SEND_DRAFT, raw)
        draft = _DRAFT.fullmatch(params.name)
        text = self._shelf.read(params.name) if draft else None
        if draft is None or text is None:
            raise Misuse(f"There is no draft {params.name[:80]}.")
        if params.name in self._sending:
            raise Refused("This draft is already on its way.")
        self._sending.add(params.name)
        try:
            card = await self._send(draft, text, params)
        finally:
            self._sending.discard(params.name)
        # What was typed meanwhile has not been sent.
        if self._shelf.read(params.name) == text:
            self._shelf.put(params.name, drafts.blank("Sent."))
            self._shelf.discard(params.name)
        await (self._show_changes if draft[1] in ("commit", "comment") else self._show_thread)({"card": card})

    async def _send(self, draft: re.Match[str], text: str, params: requests.SendParams) -> int:
        """Returns the card."""
        kind, number, words = draft[1], int(draft[2] or 0), drafts.written(text)
        if kind is None:
            placing = {"backlog": params.backlog, "worktree": params.worktree}
            return int((await self._call(operations.CREATE_CARD, prompt=words, **placing))["id"])
        if kind == "commit":
            choices = {"withTangled": params.with_tangled, "withoutInferred": params.without_inferred}
            made = review.Committed.model_validate(
                await self._call(review.COMMIT, cards=[number], message=words, **choices)
            )
            ids = ", ".join(commit.id[:8] for commit in made.commits)
            self._wire.show(Level.INFO, " ".join([f"Weft: committed {ids}.", *made.notes]))
            return number
        if kind == "comment":
            file, hunk = await self._hunk(number, draft[3] or "")
            quote = "".join(hunk.diff.splitlines(keepends=True)[:_QUOTED_LINES])
            await self._call(
                review.COMMENT, card=number, path=file.path, line=hunk.line, quote=quote, text=words
            )
            return number
        if kind == "reply":
            await self._call(operations.REPLY, card=number, text=words)
            return number
        card, prompt = self._asked(number)
        if prompt.questions:
            await self._call(operations.ANSWER, prompt=number, answers=drafts.answers(text, prompt.questions))
        else:
            await self._call(operations.ANSWER, prompt=number, choice="deny", reason=words or None)
        return card

    def _asked(self, prompt: int) -> tuple[int, Prompt]:
        for card, found in self._session.prompts():
            if found.id == prompt:
                return card, found
        raise Refused(f"Prompt {prompt} is not open. To say something to its card, reply to it.")

    async def _card(self, card: int) -> Card:
        return Card.model_validate(await self._call(operations.CARD, card=card))

    async def _diff(self, card: int) -> review.Diff:
        return review.Diff.model_validate(await self._call(review.DIFF, card=card))

    async def _hunk(self, card: int, wanted: str) -> tuple[review.FileDiff, review.Hunk]:
        for file in (await self._diff(card)).files:
            for hunk in file.hunks:
                if hunk.id == wanted:
                    return file, hunk
        raise Refused(f"That hunk has changed or gone. Open the changes of #{card} again.")

    async def _call(self, operation: operations.Operation[Any, Any], **params: object) -> dict[str, Any]:
        return await self._session.call(operation.method, params)
