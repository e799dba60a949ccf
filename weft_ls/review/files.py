"""One file's uncommitted changes at one moment, in layers."""

import contextlib
from bisect import bisect_left
from collections import Counter
from collections.abc import AsyncIterator, Iterable, Set
from dataclasses import dataclass
from itertools import groupby, pairwise

from weft_ls.authorship import is_single_unit, with_endings_of
from weft_ls.authorship.stack import Layer, Stack
from weft_ls.claims import File
from weft_ls.system.git import EXECUTABLE, WorkTree
from weft_ls.workspace.contents import content_hash
from weft_ls.workspace.disk import is_behind_link, is_secret
from weft_ls.workspace.journal import Entry, Journal
from weft_ls.workspace.workspace import Workspace


@dataclass(frozen=True)
class Earlier:
    """A commit to stand in for HEAD, and the file's blob there."""

    commit: str | None
    blob: str | None


@dataclass(frozen=True)
class ChangedFile:
    file: File
    checkout: tuple[WorkTree, str] | None
    """None where no commit can hold the file."""
    head: bytes | None
    current: bytes | None
    """Of a secret file, both are only its hash."""
    on_disk: bytes | None
    raw: Stack
    net: Stack
    existence: Layer | None
    mode_change: Layer | None
    endings_change: Layer | None
    """All texts here have the present line endings. This stands for their conversion from `unconverted`."""
    unconverted: bytes | None
    entries: list[Entry]
    """One for each serial."""
    latest: Entry
    journal: Journal

    @property
    def opaque(self) -> bool:
        return is_secret(self.file.path) or is_single_unit(self.head) or is_single_unit(self.current)

    @property
    def lineless(self) -> frozenset[Layer]:
        return frozenset(filter(None, (self.mode_change, self.endings_change)))

    @property
    def layers(self) -> frozenset[Layer]:
        return self.raw.layers | self.lineless

    def by(self, authors: Iterable[str]) -> frozenset[Layer]:
        authors = set(authors)
        return frozenset(layer for layer in self.layers if layer.author in authors)

    def time_of(self, layer: Layer) -> float:
        return self.latest.at if layer is self.mode_change else self.entries[layer.serial].at

    def content(self, stack: Stack, applied: Set[Layer]) -> bytes | None:
        lines = stack.lines(applied)
        if not lines and (self.head is None) != (self.existence in applied):
            return None
        for line in lines:
            if line.startswith(b"\0"):
                digest = line[1:].decode()
                return self.head if digest == content_hash(self.head) else self.journal.content(digest)
        return _joined(lines)

    def executable(self, applied: Set[Layer]) -> bool | None:
        """None for as at HEAD."""
        if self.mode_change in applied or (self.head is None and self.mode_change is None):
            return self.latest.executable
        return None

    def effective(self, layers: Iterable[Layer]) -> frozenset[Layer]:
        """Less those that have left no trace."""
        traced = {layer for row in self.net.rows for layer in (row.born, row.killed)}
        return frozenset(layers) & (traced | {self.existence, *self.lineless})

    def credits(self, applied: Set[Layer], but: Set[Layer] = frozenset()) -> Counter[tuple[str, bytes]]:
        """Who has which lines, where these layers are applied."""
        rows = (row for row in self.raw.rows if row.shows(applied))
        return Counter((row.born.author, row.text) for row in rows if row.born and row.born not in but)


async def changed_files(workspace: Workspace, authors: Iterable[str]) -> list[ChangedFile]:
    """Every file in which these authors have layers, as it is on disk now."""
    authors = list(authors)
    found = []
    for file in await _files_of(workspace, authors):
        async with workspace.locks.of(file.location):
            changed = await read_changed(workspace, file)
        if changed.by(authors):
            found.append(changed)
    return found


@contextlib.asynccontextmanager
async def locked_files(workspace: Workspace, authors: Iterable[str]) -> AsyncIterator[list[ChangedFile]]:
    """As `changed_files`, with every file locked for the block."""
    authors = list(authors)
    async with contextlib.AsyncExitStack() as locks:
        found = []
        for file in await _files_of(workspace, authors):
            await locks.enter_async_context(workspace.locks.of(file.location))
            found.append(await read_changed(workspace, file))
        yield [changed for changed in found if changed.by(authors)]


async def read_changed(workspace: Workspace, file: File, earlier: Earlier | None = None) -> ChangedFile:
    """The caller holds the file's lock."""
    on_disk = await workspace.ledger.reconcile(file)
    await workspace.resting.refresh(file)
    known, checkout = workspace.resting.files[file], workspace.trees.checkout(file)
    known = known.model_copy(update={"blob": earlier.blob}) if earlier else known
    _, history = await workspace.ledger.history(file)
    every_entry = workspace.ledger.journal.entries(file)
    head = await workspace.resting.base(file, history, known)
    checkout = checkout if known.committable else None
    layering = await workspace.resting.layers(file, history, head, known, earlier.commit if earlier else None)
    entries = [next(same) for _, same in groupby(every_entry, lambda entry: entry.hash)]
    unconverted = await workspace.resting.unconverted(file, history, known)
    return ChangedFile(
        file=file,
        checkout=checkout,
        head=head,
        current=history.content,
        on_disk=on_disk,
        raw=layering.raw,
        net=layering.net,
        existence=layering.existence,
        mode_change=await _mode_change(checkout, every_entry) if head is not None else None,
        endings_change=_endings_change(workspace.ledger.journal, entries) if unconverted else None,
        unconverted=unconverted,
        entries=entries,
        latest=every_entry[-1],
        journal=workspace.ledger.journal,
    )


async def _files_of(workspace: Workspace, authors: list[str]) -> list[File]:
    """In one order, so that two callers that lock them all cannot wait for each other."""
    files = workspace.ledger.journal.files_by(authors)
    by_checkout: dict[WorkTree, dict[str, File]] = {}
    for file in files:
        if found := workspace.trees.checkout(file):
            by_checkout.setdefault(found[0], {})[found[1]] = file
    for checkout, by_path in by_checkout.items():
        untracked = [path for path, blob in (await checkout.blobs(by_path)).items() if blob is None]
        # The rules of what git ignores can change while the file does not. Git answers for no linked path.
        ignored = await checkout.ignored_among([p for p in untracked if not is_behind_link(by_path[p])])
        for path in untracked:
            known = workspace.resting.files.get(by_path[path])
            if known and known.committable == (path in ignored):
                workspace.resting.forget(by_path[path])
    return files


def _joined(lines: list[bytes]) -> bytes:
    """A last line without an ending needs one, once it is no longer the last."""
    text = b"".join(lines)
    ending = b"\r\n" if b"\r\n" in text else b"\n"
    ended = (line if line.endswith((b"\n", b"\r")) else line + ending for line in lines[:-1])
    return b"".join([*ended, *lines[-1:]])


def _endings_change(journal: Journal, entries: list[Entry]) -> Layer:
    current = journal.content(entries[-1].hash)

    def is_converted(entry: Entry) -> bool:
        content = journal.content(entry.hash)
        return with_endings_of(current, content) == content

    serial = min(bisect_left(entries, True, key=is_converted), len(entries) - 1)
    return Layer(entries[serial].author, entries[serial].turn, bool(entries[serial].inferred), serial)


async def _mode_change(checkout: tuple[WorkTree, str] | None, entries: list[Entry]) -> Layer | None:
    present = [entry for entry in entries if entry.hash]
    flips = [new for old, new in pairwise(present) if old.executable != new.executable]
    if not flips or entries[-1].mode is None:
        return None
    was_executable = present[0].executable
    if checkout:
        listed = await checkout[0].run("--literal-pathspecs", "ls-tree", "HEAD", "--", checkout[1])
        was_executable = listed.startswith(EXECUTABLE.encode())
    if was_executable == entries[-1].executable:
        return None
    return Layer(flips[-1].author, flips[-1].turn, bool(flips[-1].inferred), len(entries))
