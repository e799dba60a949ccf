"""Where one editor's documents live: in files until it opens them, and from then on in its buffers.

Many editors never reload a file, so an open document is changed with `workspace/applyEdit`. Its file is
then left alone, or the editor would refuse to save over it.
"""

import difflib
import os
from pathlib import Path

from lsprotocol import types
from pygls.capabilities import get_capability
from pygls.lsp.server import LanguageServer

from weft_ls.lsp.documents import Document, Documents
from weft_ls.lsp.text import Text
from weft_ls.protocol.errors import Refused

# Past this many changed lines one replacement does, since finding the least is quadratic.
_DIFFED_LINES = 400


class Shelf:
    def __init__(self, server: LanguageServer, documents: Documents, folder: Path, editor: str) -> None:
        self._is_helix = editor == "helix"  # It shows documents without saying that it can.
        self._server = server
        self._documents = documents
        self._folder = Path(os.path.realpath(folder))
        self._edited: dict[str, Document] = {}
        self._written: dict[str, str] = {}

    def name_of(self, document: Document) -> str | None:
        return document.path.name if document.path.parent == self._folder else None

    def opened(self, name: str) -> Document | None:
        return next(iter(self._documents.of_file(self._folder / name)), None)

    def read(self, name: str) -> str | None:
        if document := self.opened(name):
            return document.text.content
        path = self._folder / name
        return path.read_text("utf-8", "replace") if path.exists() else None

    def put(self, name: str, text: str) -> None:
        document = self.opened(name)
        if document and get_capability(self._server.client_capabilities, "workspace.apply_edit"):
            self._edit(name, document, text)
        elif self._written.get(name) != text or not (self._folder / name).exists():
            self._write(name, text)

    def show(self, name: str, line: int) -> None:
        path = self._folder / name
        if not (
            self._is_helix or get_capability(self._server.client_capabilities, "window.show_document.support")
        ):
            message = types.ShowMessageParams(types.MessageType.Info, f"Weft: open {path}")
            self._server.window_show_message(message)
            return
        place = types.Position(line, 0)
        document = self.opened(name)
        uri = document.uri if document else path.as_uri()
        params = types.ShowDocumentParams(uri, take_focus=True, selection=types.Range(place, place))
        self._server.window_show_document(params)

    def browse(self, url: str) -> None:
        if self._is_helix or get_capability(self._server.client_capabilities, "window.show_document.support"):
            self._server.window_show_document(types.ShowDocumentParams(url, external=True))
        else:
            self._server.window_show_message(
                types.ShowMessageParams(types.MessageType.Info, f"Weft: open {url}")
            )

    def discard(self, name: str) -> None:
        self._written.pop(name, None)
        self._edited.pop(name, None)
        (self._folder / name).unlink(missing_ok=True)

    def _write(self, name: str, text: str) -> None:
        try:
            self._folder.mkdir(mode=0o700, exist_ok=True)
            draft = self._folder / f".{name}"
            draft.touch(mode=0o600)
            draft.write_text(text, "utf-8", "replace")
            draft.replace(self._folder / name)
        except OSError as error:
            raise Refused(f"Cannot write {name} in {self._folder}: {error.strerror}.") from error
        self._written[name] = text

    def _edit(self, name: str, document: Document, text: str) -> None:
        # One edit for each version. Whether it lands or is outrun by typing, a newer version follows.
        if self._edited.get(name) is document or document.text.content == text:
            return
        self._edited[name] = document
        edits = line_edits(document.text, text)
        edit = types.WorkspaceEdit(changes={document.uri: edits})
        if get_capability(self._server.client_capabilities, "workspace.workspace_edit.document_changes"):
            version = types.OptionalVersionedTextDocumentIdentifier(document.uri, document.version)
            edit = types.WorkspaceEdit(document_changes=[types.TextDocumentEdit(version, edits)])
        self._server.workspace_apply_edit(types.ApplyWorkspaceEditParams(edit, "Weft"))


def line_edits(text: Text, wanted: str) -> list[types.TextEdit]:
    """Only the lines that differ, so that cursors elsewhere stay on their text."""
    old, new = text.lines, Text.of(wanted, text.encoding).lines
    head = _lines_alike(old, new)
    tail = _lines_alike(old[head:][::-1], new[head:][::-1])
    removed, added = old[head : len(old) - tail], new[head : len(new) - tail]
    changes: list[tuple[str, int, int, int, int]] = [("replace", 0, len(removed), 0, len(added))]
    if max(len(removed), len(added)) <= _DIFFED_LINES:
        changes = list(difflib.SequenceMatcher(None, removed, added).get_opcodes())

    def start_of(line: int) -> types.Position:
        return types.Position(line, 0) if line < len(old) else text.range_on(len(old) - 1).end

    return [
        types.TextEdit(types.Range(start_of(head + first), start_of(head + last)), "".join(added[begin:end]))
        for kind, first, last, begin, end in changes
        if kind != "equal"
    ]


def _lines_alike(one: list[str], other: list[str]) -> int:
    """How many, from the start."""
    differing = (number for number, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))
