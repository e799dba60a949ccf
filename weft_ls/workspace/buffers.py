"""The editors' open buffers: which hold unsaved text, and which changes on disk are the person's saves."""

import asyncio
import contextlib
import functools
import itertools
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path

from weft_ls.authorship import contains_change, with_endings_of
from weft_ls.claims import File
from weft_ls.symbols import decode
from weft_ls.system.settings import file_stamp
from weft_ls.workspace.disk import read_disk
from weft_ls.workspace.trees import Trees

# LSP does not say how an editor decoded a file, so a buffer may equal the disk in any of these readings.
_READINGS = ("utf-8", "latin-1", "cp1252", "utf-16")
# An editor loads one of the latest versions. A buffer that it leaves alone may lag by thousands.
_VERSIONS_KEPT = 4
# Keys that come while an editor writes the file may be reported before that save is.
_KEYS_DURING_A_SAVE = 32
_BYTE_ORDER_MARK = "\ufeff"


@dataclass(frozen=True)
class Save:
    file: File
    content: bytes | None
    previous: bytes | None
    """What was on disk until then."""
    base: bytes | None
    """The version that the typing began from. It differs from `previous` where the buffer was stale."""
    knows_base: bool
    """False if it opened dirty, or loaded a long outdated text. `base` is then only what was on disk."""
    follows_save: bool = False
    """`previous` was a save too."""
    is_replaced: bool = False
    """The disk had moved on by the time that the editor announced it."""
    noticed_at: float = field(default_factory=time.time, compare=False)


@dataclass
class _Expected:
    """A write that an editor may load before the host has seen it on disk."""

    before: bytes | None
    after: bytes | None

    @functools.cached_property
    def readings(self) -> dict[int, bytes | None]:
        return _readings(self.after)


@dataclass(eq=False)
class Buffer:
    file: File
    editor: "Editor"
    base: bytes | None
    base_text: str
    versions: dict[int, bytes | None]
    """What has been on disk since the buffer last equalled it, by the fingerprint of each reading."""
    older: set[int] = field(default_factory=set)
    """The rest of those, whose bytes are no longer kept."""
    text: str = ""
    fingerprint: int = 0
    caught_up: Save | None = None
    """How it came to equal the disk: by a reload, or by a save that the editor has yet to announce."""
    was_clean: bool = False
    owes_announcement: bool = False
    """Its save was seen on disk before the editor said so."""

    arrival: Save | None = None
    """As `caught_up`, but it stays when the disk moves on."""
    typed: deque[int] = field(default_factory=lambda: deque(maxlen=_KEYS_DURING_A_SAVE))
    """The fingerprints of its latest unsaved texts."""

    expected: list[_Expected] = field(default_factory=list)
    """The latest of those that it has yet to load."""

    @property
    def unsaved(self) -> bool:
        return self.fingerprint not in self.versions and self.fingerprint not in self.older

    def expects(self, content: bytes | None) -> bool:
        return any(write.after == content for write in self.expected)

    def as_saved(self) -> bytes | None:
        """Its text in the encoding and line endings of its base. None if Weft cannot tell those."""
        base = self.base or b""
        for reading in ("utf-8", "latin-1", "cp1252", "utf-16-le", "utf-16-be"):
            with contextlib.suppress(UnicodeError):
                if _fingerprint(like := base.decode(reading)) == _fingerprint(self.base_text):
                    mark = _BYTE_ORDER_MARK if like.startswith(_BYTE_ORDER_MARK) else ""
                    text = (mark + self.text.removeprefix(_BYTE_ORDER_MARK)).encode()
                    ended = with_endings_of(like.encode(), text) if "\n" in like else text
                    return (ended or b"").decode().encode(reading)
        return None


@dataclass
class _Disk:
    stamp: object
    content: bytes | None
    previous: bytes | None
    readings: dict[int, bytes | None]
    buffers: list[Buffer] = field(default_factory=list)
    save: Save | None = None
    follows_save: bool = False


class Buffers:
    def __init__(self, trees: Trees) -> None:
        self.is_contested: Callable[[File, bytes | None], bool] = lambda file, base: False
        """Whether another write may have come since that version."""
        self.on_save: Callable[[Save], None] = lambda save: None
        self._trees = trees
        self._disks: dict[File, _Disk] = {}
        self._changed: set[File] = set()
        self._saves: list[Save] = []
        self._unfollowed: list[Save] = []
        self._stirred = asyncio.Event()

    def editor(self) -> "Editor":
        return Editor(self)

    def notice(self, file: File) -> None:
        """The file has changed on disk, to a version that an editor may load."""
        self._look(file)

    def expect(self, file: File, content: bytes | None) -> None:
        """The file is about to be written."""
        if disk := self._disks.get(file):
            for buffer in disk.buffers:
                buffer.expected = [*buffer.expected[-1:], _Expected(disk.content, content)]

    def unsaved(self, file: File) -> list[Buffer]:
        disk = self._look(file)
        return [buffer for buffer in disk.buffers if buffer.unsaved] if disk else []

    def lags(self, buffer: Buffer) -> bool:
        """Whether the disk has moved on from the version that the buffer comes from."""
        disk = self._look(buffer.file)
        return disk is not None and disk.content != buffer.base

    def any_lags(self, file: File) -> bool:
        return file in self._disks and any(map(self.lags, self._disks[file].buffers))

    def tell(self, file: File, text: str) -> None:
        """Show it in the editors that have the file open."""
        for editor in {buffer.editor for buffer in self._disks[file].buffers} if file in self._disks else ():
            editor.show(text)

    def open_files(self) -> list[File]:
        return list(self._disks)

    def unsaved_files(self) -> list[File]:
        return [file for file in list(self._disks) if self.unsaved(file)]

    def save_behind(self, file: File, content: bytes | None) -> Save | None:
        """The save that put this content on disk, if one did."""
        disk = self._look(file)
        return disk.save if disk and disk.save and disk.save.content == content else None

    def is_saving(self, file: File) -> bool:
        """Whether a save of it has yet to be followed up."""
        return any(save.file == file for save in self._unfollowed)

    def followed_up(self, save: Save) -> None:
        self._unfollowed.remove(save)

    async def next_changes(self) -> tuple[set[File], list[Save]]:
        """For one reader: the files whose buffers changed since it last asked, and the saves."""
        await self._stirred.wait()
        self._stirred.clear()
        changes, self._changed, self._saves = (self._changed, self._saves), set(), []
        return changes

    def open(self, editor: "Editor", path: Path) -> Buffer | None:
        file = self._trees.locate(path)
        if file is None or ".git" in Path(file.path).parts:
            return None
        disk = self._look(file) or self._disks.setdefault(file, _read(file, None))
        disk.buffers.append(Buffer(file, editor, disk.content, decode(disk.content), dict(disk.readings)))
        return disk.buffers[-1]

    def change(self, buffer: Buffer, text: str) -> None:
        self._look(buffer.file)
        buffer.text, buffer.fingerprint = text, _fingerprint(text)
        for write in buffer.expected:
            if buffer.unsaved and buffer.fingerprint in write.readings:
                _rebase(buffer, write.after)
                buffer.arrival = buffer.caught_up = None
        _compare(buffer, self._disks[buffer.file])
        if buffer.unsaved:
            buffer.typed.append(buffer.fingerprint)
        self._stir(buffer.file)

    def announce_save(self, buffer: Buffer) -> None:
        self._look(buffer.file)
        disk = self._disks[buffer.file]
        if buffer.unsaved and buffer.expects(disk.content):
            buffer.caught_up = None  # It was a write that brought the buffer's earlier text back.
        # By now the person may have typed on, or an agent may have written over the save.
        if not (buffer.owes_announcement or buffer.caught_up or self._note_replaced_save(buffer, disk)):
            # Whatever the encoding, and whatever the editor did to it on its way out, this is that text.
            disk.readings[buffer.fingerprint] = disk.content
            _compare(buffer, disk)
        self._note_save(buffer, disk)
        buffer.owes_announcement = False
        self._stir(buffer.file)

    def close(self, buffer: Buffer) -> None:
        self._look(buffer.file)
        disk = self._disks[buffer.file]
        disk.buffers.remove(buffer)
        if not disk.buffers:
            del self._disks[buffer.file]
        self._stir(buffer.file)

    def _look(self, file: File) -> _Disk | None:
        """Bring an open file up to the disk."""
        known = self._disks.get(file)
        if known is None or known.stamp == file_stamp(file.location):
            return known
        disk = self._disks[file] = _read(file, known)
        for buffer in disk.buffers:
            was_unsaved = buffer.unsaved
            _add_versions(buffer, disk.readings)
            buffer.caught_up = None
            _compare(buffer, disk)
            if was_unsaved:
                self._note_save(buffer, disk)
        self._stir(file)
        return disk

    def _note_save(self, buffer: Buffer, disk: _Disk) -> None:
        if disk.save is None and buffer.caught_up and disk.previous != disk.content:
            disk.save, buffer.owes_announcement = buffer.caught_up, True
            self._take(buffer, disk.save)

    def _note_replaced_save(self, buffer: Buffer, disk: _Disk) -> bool:
        """Returns whether the editor announces a text that another write has since replaced."""
        if buffer.fingerprint == _fingerprint(buffer.base_text):
            if arrival := buffer.arrival:
                self._take(buffer, replace(arrival, is_replaced=True))
            return bool(arrival) or self.is_contested(buffer.file, buffer.base)
        content = buffer.as_saved()
        is_as_it_was = disk.content == buffer.base and not buffer.expects(disk.content)
        if content is None or is_as_it_was or not disk.readings.keys().isdisjoint(buffer.typed):
            return False
        if not (_is_encoded_alike(content, disk.content) and self.is_contested(buffer.file, buffer.base)):
            return False
        save = Save(buffer.file, content, disk.content, buffer.base, buffer.was_clean, is_replaced=True)
        _rebase(buffer, content)
        self._take(buffer, save)
        return True

    def _take(self, buffer: Buffer, save: Save) -> None:
        buffer.arrival = None
        buffer.typed.clear()
        self._saves.append(save)
        self._unfollowed.append(save)
        self.on_save(save)

    def _stir(self, file: File) -> None:
        self._changed.add(file)
        self._stirred.set()


class Editor:
    """One connection's buffers. It is the `EditorBuffers` port."""

    def __init__(self, buffers: Buffers) -> None:
        self.save: Callable[[Path], None] | None = None
        self.show: Callable[[str], None] = lambda text: None
        self._buffers = buffers
        self._open: dict[str, Buffer | None] = {}
        self._last_closed: Buffer | None = None

    def save_through(self, save: Callable[[Path], None]) -> None:
        self.save = save

    def show_through(self, show: Callable[[str], None]) -> None:
        self.show = show

    def buffer(self, name: str) -> Buffer | None:
        return self._open.get(name)

    def holds(self, name: str, path: Path, text: str) -> None:
        if name not in self._open:
            opened = self._open[name] = self._buffers.open(self, path)
            # Neovim reloads by closing and opening, and the disk may have moved on by the time that is heard.
            if opened and self._last_closed and self._last_closed.file == opened.file:
                opened.versions = self._last_closed.versions | opened.versions
                opened.expected = self._last_closed.expected
            self._last_closed = None
        if buffer := self._open[name]:
            self._buffers.change(buffer, text)

    def saved(self, name: str) -> None:
        if buffer := self._open.get(name):
            self._buffers.announce_save(buffer)

    def closed(self, name: str) -> None:
        if buffer := self._open.pop(name, None):
            self._buffers.close(buffer)
            self._last_closed = buffer

    def leave(self) -> None:
        for name in list(self._open):
            self.closed(name)


def _add_versions(buffer: Buffer, readings: dict[int, bytes | None]) -> None:
    kept = {*readings, buffer.fingerprint, _fingerprint(buffer.base_text)}
    others = {key: id(content) for key, content in buffer.versions.items() if key not in kept}
    latest = [*dict.fromkeys(others.values())][-_VERSIONS_KEPT:]
    for fingerprint in [key for key, version in others.items() if version not in latest]:
        del buffer.versions[fingerprint]
        buffer.older.add(fingerprint)
    buffer.versions = {key: one for key, one in buffer.versions.items() if key not in readings} | readings


def _rebase(buffer: Buffer, content: bytes | None) -> None:
    """Its text has been on disk as this, though the host never saw it there."""
    later = {key: buffer.versions[key] for key in _since_base(buffer) if buffer.versions[key] != buffer.base}
    buffer.versions = {buffer.fingerprint: content} | later
    _stop_expecting(buffer, content)
    buffer.base, buffer.base_text, buffer.was_clean = content, buffer.text, True


def _stop_expecting(buffer: Buffer, base: bytes | None) -> None:
    """Once it has a write's lines, it comes by that write's text only through typing."""
    buffer.expected = [one for one in buffer.expected if not contains_change(one.before, one.after, base)]


def _since_base(buffer: Buffer) -> list[int]:
    """The versions that it may yet load. It comes by an earlier text only through typing."""
    keys, base = list(buffer.versions), _fingerprint(buffer.base_text)
    return keys[keys.index(base) :] if base in keys and buffer.was_clean else keys


def _compare(buffer: Buffer, disk: _Disk) -> None:
    if buffer.fingerprint in disk.readings:
        save = Save(
            buffer.file, disk.content, disk.previous, buffer.base, buffer.was_clean, disk.follows_save
        )
        buffer.caught_up = buffer.caught_up or save
        buffer.versions, buffer.older = dict(disk.readings), set()
    if buffer.fingerprint in buffer.versions and buffer.fingerprint in _since_base(buffer):
        if (version := buffer.versions[buffer.fingerprint]) != buffer.base:
            _stop_expecting(buffer, version)
            earlier = [
                disk.previous,
                *itertools.takewhile(lambda each: each != version, buffer.versions.values()),
            ]
            buffer.arrival = Save(buffer.file, version, earlier[-1], buffer.base, buffer.was_clean)
        buffer.base, buffer.base_text = buffer.versions[buffer.fingerprint], buffer.text
        buffer.was_clean = True
    elif buffer.fingerprint in buffer.older:
        buffer.base, buffer.base_text, buffer.was_clean = disk.content, buffer.text, False


def _read(file: File, known: _Disk | None) -> _Disk:
    stamp = file_stamp(file.location)
    try:
        content = read_disk(file.location)
    except OSError:
        content = None  # No agent can write a file that cannot be read, so its buffer holds nobody.
    prints = _readings(content)
    if known is None:
        return _Disk(stamp, content, content, prints)
    # An editor empties the file, or moves it aside, before it writes.
    is_midway = not known.content and not any(buffer.caught_up for buffer in known.buffers)
    previous, was_save = (
        (known.previous, known.follows_save) if is_midway else (known.content, bool(known.save))
    )
    return _Disk(stamp, content, previous, prints, known.buffers, follows_save=was_save)


def _readings(content: bytes | None) -> dict[int, bytes | None]:
    data = content or b""
    readings = _READINGS[:1] if data.isascii() else _READINGS
    return {_fingerprint(data.decode(reading, "replace")): content for reading in readings}


def _is_encoded_alike(one: bytes, other: bytes | None) -> bool:
    """No agent turns UTF-8 into something else, but an editor may."""
    return _is_utf8(other or b"") or not _is_utf8(one)


def _is_utf8(content: bytes) -> bool:
    return content.decode("utf-8", "replace").encode() == content


def _fingerprint(text: str) -> int:
    """Editors differ on line endings, the byte order mark and the final newline."""
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return hash(text.removeprefix(_BYTE_ORDER_MARK).removesuffix("\n"))
