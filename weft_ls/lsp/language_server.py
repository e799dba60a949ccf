"""The pygls server of one editor."""

import asyncio
import logging
from collections.abc import Iterable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from lsprotocol import types
from pygls.capabilities import get_capability
from pygls.lsp.server import LanguageServer

import weft_ls
from weft_ls.lsp import features, plan_marks
from weft_ls.lsp.calls import Handler, read_params
from weft_ls.lsp.diagnostics import Diagnostics
from weft_ls.lsp.documents import Document, Documents
from weft_ls.lsp.pages import Pages
from weft_ls.lsp.pages.shelf import Shelf
from weft_ls.lsp.placement import Placer, locate
from weft_ls.lsp.protocol import WireProtocol, is_request, shared_converter
from weft_ls.lsp.wire import Level, Message, Wire, member
from weft_ls.memory.telling import on_hover
from weft_ls.protocol.base import Model
from weft_ls.protocol.claims import Mark
from weft_ls.protocol.client_ports import Session
from weft_ls.protocol.errors import WeftError
from weft_ls.protocol.memory import FACTS, Facts
from weft_ls.protocol.messages import PathParams
from weft_ls.protocol.operations import SAVE_BUFFER
from weft_ls.protocol.review import BLAME
from weft_ls.system.parsing import Parser

LOCATE = "_weft/locate"
CATCH_UP = "_weft/catchUp"

logger = logging.getLogger(__name__)


class _Symbol(Model):
    path: str
    symbol: str


class _LocateParams(Model):
    symbols: list[_Symbol]


class _CatchUpParams(Model):
    uri: str


class WeftLanguageServer(LanguageServer):
    protocol: WireProtocol
    _documents: Documents
    _placer: Placer
    _diagnostics: Diagnostics

    def __init__(self, wire: Wire, session: Session, parser: Parser) -> None:
        super().__init__(
            "weft", weft_ls.__version__, protocol_cls=WireProtocol, converter_factory=shared_converter
        )
        self.protocol.wire = wire
        self.is_initialized = False
        self.reconnects = False
        """Whether the editor starts the next host by itself."""
        self.own_commands: dict[str, Handler] = {}
        self.own_requests: dict[str, Handler] = {LOCATE: self._locate, CATCH_UP: self._catch_up}
        self._pages: Pages | None = None
        self._paging: asyncio.Task[None] | None = None
        self._session = session
        self._parser = parser
        self._publishing: asyncio.Task[None] | None = None
        self._lens_marks: dict[Path, list[Mark]] = {}
        self._lens_refresh: Future[None] | None = None
        kinds = [types.CodeActionKind.QuickFix, types.CodeActionKind.Refactor]
        for method, handler, options in (
            (types.INITIALIZE, self._on_initialize, None),
            (types.INITIALIZED, self._start_publishing, None),
            (types.TEXT_DOCUMENT_DID_OPEN, self._on_open, None),
            (types.TEXT_DOCUMENT_DID_CHANGE, self._on_change, None),
            (types.TEXT_DOCUMENT_WILL_SAVE_WAIT_UNTIL, self._before_save, None),
            (types.TEXT_DOCUMENT_DID_SAVE, self._on_save, None),
            (types.TEXT_DOCUMENT_DID_CLOSE, self._on_close, None),
            (types.TEXT_DOCUMENT_HOVER, self._hover, None),
            (types.TEXT_DOCUMENT_CODE_LENS, self._lenses, None),
            (types.TEXT_DOCUMENT_CODE_ACTION, self._code_actions, types.CodeActionOptions(kinds)),
        ):
            # Entered directly, since pygls's decorator sets attributes, which a bound method cannot take.
            self.protocol.fm.features[method] = handler
            if options:
                self.protocol.fm.feature_options[method] = options

    def answers(self, method: str) -> bool:
        return method in self.protocol.fm.features and is_request(method)

    def receive(self, message: Message) -> None:
        self.protocol.receive(message)

    def files_changed(self, paths: frozenset[Path]) -> None:
        self._diagnostics.update(paths)
        if self._publishing:
            self._refresh_lenses(paths)

    def close(self) -> None:
        if self._publishing:
            self._publishing.cancel()
        if self._paging:
            self._paging.cancel()
        if self._pages:
            self._pages.close()
        self.protocol.cancel_all()

    def report_server_error(self, error: Exception, source: Any) -> None:
        logger.error("An editor's message failed: %s\n%s", error, getattr(error, "data", None) or "")

    def _on_initialize(self, params: types.InitializeParams) -> None:
        folders = [folder.uri for folder in params.workspace_folders or []]
        encoding = self.workspace.position_encoding
        name = encoding.value if isinstance(encoding, types.PositionEncodingKind) else str(encoding)
        self._documents = Documents(name, [*folders, self.workspace.root_uri or ""])
        self._placer = Placer(self._session, self._parser, name)
        publish = self.text_document_publish_diagnostics
        self._diagnostics = Diagnostics(
            self.protocol.wire, self._session, self._documents, self._placer, publish
        )
        self.reconnects = member(params.initialization_options, "reconnects") is True
        self._session.buffers.show_through(lambda text: self.protocol.wire.show(Level.INFO, f"Weft: {text}"))
        if member(params.initialization_options, "savesBuffers") is True:
            self._session.buffers.save_through(self._ask_to_save)
        else:
            # Only Weft's own clients save buffers, and they have a board of their own.
            editor = params.client_info.name if params.client_info else ""
            shelf = Shelf(self, self._documents, self._session.documents_folder, editor)
            self._pages = Pages(self.protocol.wire, self._session, shelf)
            self.protocol.own_commands = self.own_commands = dict(self._pages.commands)
        self.is_initialized = True

    def _ask_to_save(self, path: Path) -> None:
        self.protocol.wire.notify(SAVE_BUFFER.method, PathParams(path=str(path)).to_wire())

    def _start_publishing(self, _: object = None) -> None:
        # Not sooner: an editor may drop diagnostics that come before it has said `initialized`.
        if self._publishing is None:
            self._publishing = asyncio.create_task(self._diagnostics.run())
            self._diagnostics.update(self._session.marked_files())
            self._paging = asyncio.create_task(self._pages.run()) if self._pages else None

    def _on_open(self, params: types.DidOpenTextDocumentParams) -> None:
        self._start_publishing()
        opened = params.text_document
        if document := self._documents.open(opened.uri, opened.text, opened.version):
            self._hold(document)
            self._lens_marks.setdefault(document.path, self._session.marks(document.path))
            self._diagnostics.resend(document.path)

    def _on_change(self, params: types.DidChangeTextDocumentParams) -> None:
        changed = params.text_document
        if document := self._documents.change(changed.uri, params.content_changes, changed.version):
            self._hold(document)
            self._diagnostics.update([document.path])

    def _hold(self, document: Document) -> None:
        self._session.buffers.holds(document.uri, document.path, document.text.content)
        if self._pages:
            self._pages.changed(document)

    async def _before_save(self, params: types.WillSaveTextDocumentParams) -> list[types.TextEdit]:
        """An agent that was let through before the typing began would write over the save, and need merging.

        None follows it, since by now the host has the unsaved text, however far it had lagged.
        """
        if document := await self._documents.find(params.text_document.uri):
            await self._session.writes_ended(document.path)
        return []

    async def _catch_up(self, params: object) -> dict[str, str]:
        """For an editor that can take in what its buffer lacks, and so save with no warning of its own."""
        found = await self._session.caught_up(read_params(_CatchUpParams, CATCH_UP, params).uri)
        return {"disk": found[0], "merged": found[1]} if found else {}

    def _on_save(self, params: types.DidSaveTextDocumentParams) -> None:
        self._session.buffers.saved(params.text_document.uri)

    def _on_close(self, params: types.DidCloseTextDocumentParams) -> None:
        if document := self._documents.close(params.text_document.uri):
            self._session.buffers.closed(document.uri)
            if self._pages:
                self._pages.closed(document)
            self._diagnostics.resend(document.path)
            if not self._documents.of_file(document.path):
                self._lens_marks.pop(document.path, None)

    async def _hover(self, params: types.HoverParams) -> types.Hover | None:
        if (document := await self._documents.find(params.text_document.uri)) is None:
            return None
        formats = get_capability(self.client_capabilities, "text_document.hover.content_format") or [
            types.MarkupKind.PlainText
        ]
        markdown_only = types.MarkupKind.PlainText not in formats
        placed = await self._placer.in_document(document)
        author = await self._author_of(document, params.position.line)
        facts = await self._facts_on(document)
        return features.hover(
            placed, params.position.line, markdown_only=markdown_only, author=author, facts=facts
        )

    async def _facts_on(self, document: Document) -> list[str]:
        try:
            found = await self._session.call(FACTS.method, {"path": str(document.path)})
        except (WeftError, OSError):
            return []
        return on_hover(Facts.model_validate(found).facts)

    async def _author_of(self, document: Document, line: int) -> str | None:
        """The agent behind a line, as a sentence."""
        text = "".join(document.text.lines[line : line + 1])
        if not text.strip():
            return None
        try:
            blame = await self._session.call(
                BLAME.method, {"path": str(document.path), "line": line + 1, "text": text}
            )
        except (WeftError, OSError):
            return None
        return str(blame["text"]) if member(blame, "holder", "kind") in ("card", "outside") else None

    async def _lenses(self, params: types.CodeLensParams) -> list[types.CodeLens]:
        document = await self._documents.find(params.text_document.uri)
        if document is None:
            return []
        of_plan = await plan_marks.lenses(self._session, document)
        return of_plan + features.lenses(await self._placer.in_document(document))

    async def _code_actions(self, params: types.CodeActionParams) -> list[types.CodeAction]:
        document = await self._documents.find(params.text_document.uri)
        own = self._pages.commands_in(document, params.range.start.line) if self._pages and document else None
        actions = (
            await self._actions_in_code(document, params) if own is None else map(features.as_action, own)
        )
        wanted = params.context.only
        return [action for action in actions if not wanted or action.kind in wanted or "" in wanted]

    async def _actions_in_code(
        self, document: Document | None, params: types.CodeActionParams
    ) -> list[types.CodeAction]:
        placed = await self._placer.in_document(document) if document else []
        answers = self._session.answers(document.path if document else None)
        actions, selection = features.answer_actions(placed, answers, params.range), None
        if document:
            of_plan = await plan_marks.commands_at(self._session, document, params.range.start.line)
            actions += map(features.as_action, of_plan)
            outline = await self._placer.outline(document)
            selection = features.selected(document, outline, params)
            actions += filter(None, [features.todo_action(document, outline, params)])
            actions.append(features.start_thread_action(selection))
        if self._pages:
            actions += map(features.as_action, self._pages.commands_in_code(selection))
        return actions

    async def _locate(self, params: object) -> list[dict[str, int]]:
        """Where each symbol's name stands, in this editor's buffer or else on disk."""
        positions, documents = [], dict[str, Document | None]()
        for wanted in read_params(_LocateParams, LOCATE, params).symbols:
            if wanted.path not in documents:
                documents[wanted.path] = await self._documents.find_file(Path(wanted.path))
            start = types.Position(0, 0)
            if document := documents[wanted.path]:
                start = locate(wanted.symbol, await self._placer.outline(document), document.text)[0].start
            positions.append({"line": start.line, "character": start.character})
        return positions

    def _refresh_lenses(self, paths: Iterable[Path]) -> None:
        marks = {path: self._session.marks(path) for path in paths if path in self._lens_marks}
        changed = any(marks[path] != self._lens_marks[path] for path in marks)
        self._lens_marks.update(marks)
        if changed and get_capability(self.client_capabilities, "workspace.code_lens.refresh_support"):
            if self._lens_refresh:
                self._lens_refresh.cancel()  # So that an editor that never answers costs one request.
            self._lens_refresh = self.workspace_code_lens_refresh(None)
