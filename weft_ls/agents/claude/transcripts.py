"""Claude Code's transcripts: finding them, and reading no more of one than is needed. All of it blocks.

The SDK's readers take the config folder from this process's environment, and read a transcript whole.
"""

import contextlib
import os
import re
import unicodedata
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO, NamedTuple

from weft_ls.agents.claude.command import ENTRYPOINT
from weft_ls.agents.claude.entries import Entry, entries_of, message_id, time_of
from weft_ls.agents.claude.frames import Frame, parse
from weft_ls.protocol.agent_ports import MESSAGE_MARK
from weft_ls.protocol.limits import MEBIBYTE

_NAME = re.compile(r"([0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})\.jsonl")
_SENT_BY_WEFT = re.compile(rb'"(?:source_)?uuid": ?"[0-9a-f-]{23}%s[0-9a-f]{4}"' % MESSAGE_MARK.encode())
# Claude Code cuts a longer folder name short, and ends it with a hash.
_FOLDER_NAME_CHARACTERS = 190
_LINE_BYTES = 16 * MEBIBYTE
_READING_BYTES = 64 * MEBIBYTE
_READING_RECORDS = 2000
_TITLE_BYTES = 64 * 1024
_MARK_BYTES = 4 * MEBIBYTE
_CHUNK_BYTES = MEBIBYTE // 4


class Transcript(NamedTuple):
    session: str
    home: str
    file: str
    size: int
    changed_at: float


class Record(NamedTuple):
    """One line of a transcript."""

    end: int
    at: float | None
    message: str | None
    entries: list[Entry]


@dataclass
class Glance:
    """What both ends of a transcript tell."""

    folder: str = ""
    opening: Record | None = None
    """The person's first message."""
    name: str | None = None
    title: str | None = None
    is_wefts: bool = False


@dataclass
class Reading:
    end: int
    """Where the last whole line ends."""
    size: int
    changed_at: float
    records: list[Record] = field(default_factory=list)
    abridged: bool = False


def project_folders(home: str, trees: Iterable[Path]) -> list[str]:
    """All that may be of these trees or their subfolders. Their names are ambiguous, so some are not."""
    spellings = {unicodedata.normalize(form, str(tree)) for tree in trees for form in ("NFC", "NFD")}
    prefixes = tuple(_squeezed(tree[:_FOLDER_NAME_CHARACTERS]) for tree in spellings)
    return [each.path for each in _listed(f"{home}/projects") if _squeezed(each.name).startswith(prefixes)]


def transcripts_in(home: str, folder: str) -> Iterator[Transcript]:
    for each in _listed(folder):
        with contextlib.suppress(OSError):
            if (name := _NAME.fullmatch(each.name)) and each.is_file():
                status = each.stat()
                yield Transcript(name[1], home, each.path, status.st_size, status.st_mtime)


def find_transcript(home: str, session: str) -> str | None:
    found = []
    for folder in _listed(f"{home}/projects") if _NAME.fullmatch(f"{session}.jsonl") else []:
        with contextlib.suppress(OSError):
            file = Path(folder.path, f"{session}.jsonl")
            found.append((file.stat().st_mtime, str(file)))
    return max(found)[1] if found else None


def glance_at(transcript: Transcript) -> Glance | None:
    """None while it holds no conversation. Raises `OSError`."""
    glance, is_driven, has_begun = Glance(), False, False
    with Path(transcript.file).open("rb") as file:
        for end, frame in _frames(file, 0, min(transcript.size, _READING_BYTES)):
            record = _record(end, frame)
            is_driven |= frame.get("entrypoint") == ENTRYPOINT
            if not glance.folder and isinstance(frame.get("cwd"), str):
                glance.folder = frame["cwd"]
            for entry in record.entries:
                _note_title(glance, entry)
                glance.opening = record if entry.kind == "prompt" else glance.opening
                # A slash command that the model never answered, such as /clear, is no conversation.
                is_aside = entry.kind in ("name", "title", "note") or entry.text.startswith(("/", "!"))
                has_begun |= not is_aside
            if has_begun and glance.folder:
                break
        else:
            return None
        for _, frame in _frames(file, max(transcript.size - _TITLE_BYTES, 0), transcript.size, b'-title"'):
            for entry in entries_of(frame):
                _note_title(glance, entry)
        # Of a transcript that another program began, the middle is not worth reading.
        span = transcript.size if is_driven else _MARK_BYTES
        starts = {0, max(transcript.size - span, 0)}
        glance.is_wefts = any(_has_mark(file, start, span) for start in starts)
    return glance


def read_on(path: str, offset: int, *, skip_wefts: bool) -> Reading:
    """The whole lines after `offset`, or the last of them where there are too many. Raises `OSError`."""
    with Path(path).open("rb") as file:
        status = os.fstat(file.fileno())
        reading = Reading(min(offset, status.st_size), status.st_size, status.st_mtime)
        start = max(reading.end, reading.size - _READING_BYTES)
        reading.abridged = start > reading.end
        records: deque[Record] = deque(maxlen=_READING_RECORDS)
        for end, frame in _frames(file, start, reading.size):
            reading.end = end
            if not (skip_wefts and frame.get("entrypoint") == ENTRYPOINT):
                record = _record(end, frame)
                if record.entries or record.message:
                    reading.abridged |= len(records) == _READING_RECORDS
                    records.append(record)
        reading.records = list(records)
    return reading


def _frames(file: BinaryIO, start: int, stop: int, holding: bytes = b"") -> Iterator[tuple[int, Frame]]:
    """Each line with where it ends. One that is too long or no JSON is empty; a half-written one waits."""
    file.seek(start)
    position, is_whole = start, True
    while position < stop and (line := file.readline(min(_LINE_BYTES, stop - position))):
        position += len(line)
        if line.endswith(b"\n"):
            yield position, (parse(line) if is_whole and holding in line else None) or {}
        elif is_whole and position == stop and holding in line and (frame := parse(line)):
            yield position, frame
        is_whole = line.endswith(b"\n")


def _record(end: int, frame: Frame) -> Record:
    return Record(end, time_of(frame), message_id(frame), entries_of(frame))


def _note_title(glance: Glance, entry: Entry) -> None:
    if entry.kind == "name":
        glance.name = entry.text
    elif entry.kind == "title":
        glance.title = entry.text


def _has_mark(file: BinaryIO, start: int, length: int) -> bool:
    for position in range(start, start + length, _CHUNK_BYTES):
        file.seek(position)
        chunk = file.read(_CHUNK_BYTES + 100)
        if MESSAGE_MARK.encode() in chunk and _SENT_BY_WEFT.search(chunk):
            return True
        if len(chunk) < _CHUNK_BYTES:
            break
    return False


def _squeezed(name: str) -> str:
    return re.sub(r"[^a-zA-Z0-9]+", "-", name)


def _listed(folder: str) -> list[os.DirEntry[str]]:
    try:
        with os.scandir(folder) as entries:
            return list(entries)
    except OSError:
        return []
