"""The buffers that one editor has open, and the names that it knows files by."""

import asyncio
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote_to_bytes, urlsplit

from lsprotocol import types

from weft_ls.lsp.text import Text
from weft_ls.protocol import limits


@dataclass(frozen=True)
class Document:
    """One version of an open buffer, or of a file on disk."""

    uri: str
    """As the editor spells it."""
    path: Path
    """The real path."""
    text: Text
    version: int | None = None


class Documents:
    """Every change to an editor's buffers passes through `open`, `change` and `close`.

    Each returns the document concerned, or None for a buffer that is no file or is not open.
    """

    def __init__(self, encoding: str, folder_uris: Iterable[str]) -> None:
        self.encoding = encoding
        self._open: dict[str, Document] = {}
        self._folders = [(folder, _real(folder)) for folder in filter(None, map(path_of, folder_uris))]

    async def find(self, uri: str) -> Document | None:
        """The buffer, or else the file: LSP lets an editor ask about one that it has not opened."""
        if uri in self._open:
            return self._open[uri]
        path = path_of(uri)
        return await read_document(_real(path), self.encoding) if path else None

    async def find_file(self, path: Path) -> Document | None:
        """The same by real path, however the editor spells it."""
        opened = self.of_file(path)
        return opened[0] if opened else await self.find(path.absolute().as_uri())

    def of_file(self, path: Path) -> list[Document]:
        """More than one where the editor has it open through links too."""
        return [document for document in self._open.values() if document.path == path]

    def open(self, uri: str, content: str, version: int) -> Document | None:
        if (path := path_of(uri)) is None:
            return None
        self._open[uri] = Document(uri, _real(path), Text.of(content, self.encoding), version)
        return self._open[uri]

    def change(
        self, uri: str, changes: Iterable[types.TextDocumentContentChangeEvent], version: int
    ) -> Document | None:
        if (document := self._open.get(uri)) is None:
            return None
        text = document.text
        for change in changes:
            if isinstance(change, types.TextDocumentContentChangePartial):
                text = text.replaced(change.range, change.text)
            else:
                text = Text.of(change.text, self.encoding)
        self._open[uri] = Document(uri, document.path, text, version)
        return self._open[uri]

    def close(self, uri: str) -> Document | None:
        return self._open.pop(uri, None)

    def uri_of_closed(self, path: Path) -> str:
        """Through the link that the editor reached its folder by, or it would take it for another file."""
        for folder, real in self._folders:
            if path.is_relative_to(real):
                return (folder / path.relative_to(real)).as_uri()
        return path.as_uri()


async def read_document(path: Path, encoding: str) -> Document:
    """The file as an editor would show it. One that cannot be read is empty."""
    return Document(path.as_uri(), path, Text.of(await asyncio.to_thread(_read, path), encoding))


def path_of(uri: str) -> Path | None:
    """None unless it names a file."""
    try:
        parts = urlsplit(uri)
    except ValueError:
        return None
    name = os.fsdecode(unquote_to_bytes(parts.path))
    return Path(name) if parts.scheme == "file" and name.startswith("/") and "\0" not in name else None


def _read(path: Path) -> str:
    try:
        if not path.is_file():
            return ""  # Opening a named pipe would block.
        with path.open("rb") as file:
            # A little past the limit is enough to have it taken whole and not parsed.
            return file.read(limits.PARSED_FILE_BYTES + 8).decode("utf-8-sig", "replace")
    except OSError:
        return ""


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))
