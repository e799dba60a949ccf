"""Resting claims: the symbols in which a holder has uncommitted changes, worked out from the ledger."""

import asyncio
import contextlib
import time
from collections import Counter, OrderedDict, defaultdict

from pydantic import BaseModel

from weft_ls.authorship import UNKNOWN, History, Hunk, split_lines, with_endings_of
from weft_ls.authorship.layering import Heads, Layering
from weft_ls.claims import File
from weft_ls.protocol.cards import Tally
from weft_ls.symbols import decode
from weft_ls.system.git import GitError
from weft_ls.system.parsing import Parser
from weft_ls.system.store import Store
from weft_ls.workspace.cards import Cards, card_of
from weft_ls.workspace.disk import is_behind_link
from weft_ls.workspace.events import Events
from weft_ls.workspace.landed import Landed
from weft_ls.workspace.ledger import Ledger, as_recorded
from weft_ls.workspace.locks import FileLocks
from weft_ls.workspace.trees import Trees

# A file stays followed this long after an agent's last write, so that stashed work is known when it returns.
_FOLLOWED_SECONDS = 7 * 24 * 3600
_CACHED_BASES = 64
_EARLIER_HEADS = 20


class RestingFile(BaseModel):
    """Stored only to spare a starting host the work: `version` and `blob` are what it came from."""

    version: int = 0
    blob: str | None = None
    committable: bool = True
    symbols: dict[str, frozenset[str]] = {}
    """By author."""
    counts: dict[str, tuple[int, int]] = {}
    """Lines added and removed, by author, the unknown one included."""
    covered: dict[str, tuple[int, int]] = {}
    """The same for the cards whose every line someone else has written over."""

    @property
    def shares(self) -> dict[str, tuple[int, int]]:
        return self.counts | self.covered


class RestingClaims:
    def __init__(
        self,
        store: Store,
        events: Events,
        cards: Cards,
        trees: Trees,
        ledger: Ledger,
        landed: Landed,
        parser: Parser,
    ) -> None:
        self._landed = landed
        self._refreshing = FileLocks()
        self._by_author: dict[str, set[File]] = defaultdict(set)
        self._store = store
        self._cards = cards
        self._events = events
        self._trees = trees
        self._ledger = ledger
        self._parser = parser
        self._bases: OrderedDict[tuple[File, str], bytes] = OrderedDict()
        self.files: dict[File, RestingFile] = {}
        """Every file that is followed."""
        self.behind: set[File] = set()
        """Those that were written since their last refresh."""
        for tree, path, written_at, stored in store.rows("SELECT tree, path, written_at, resting FROM files"):
            resting = RestingFile.model_validate_json(stored) if stored else RestingFile()
            if resting.symbols or written_at > time.time() - _FOLLOWED_SECONDS:
                self._index(File(tree, path), resting)

    def standing(self, file: File) -> dict[str, frozenset[str]]:
        """Each holder's symbols. Work that no commit can settle rests until its card is closed."""
        resting = self.files.get(file, RestingFile())
        return {
            author: symbols
            for author, symbols in resting.symbols.items()
            if self._stands(author, committable=resting.committable)
        }

    def _stands(self, author: str, *, committable: bool) -> bool:
        card = card_of(author)
        if card is None:
            return committable
        record = self._cards.find(card)
        return record is not None and (committable or not (record.archived or record.rests_in == "done"))

    def forget(self, file: File) -> None:
        """An author in the file's journal was corrected, so its claims are to be worked out anew."""
        self.files[file] = self.files.get(file, RestingFile()).model_copy(update={"version": 0})

    def drop(self, file: File) -> None:
        """The ledger has forgotten the file."""
        self.behind.discard(file)
        for author in self.files.pop(file, RestingFile()).shares:
            self._by_author[author].discard(file)
            self._cards.touch(card_of(author) or 0)
        self._events.publish("file", str(file.location))

    def files_of(self, author: str) -> list[File]:
        return sorted(self._by_author.get(author, ()))

    async def hunks(self, file: File) -> tuple[bytes | None, tuple[Hunk, ...]]:
        """The file as the ledger last saw it, and its uncommitted hunks."""
        await self.refresh(file)
        if self._ledger.journal.latest(file) is None:
            return None, ()
        known = self.files[file]
        _, history = await self._ledger.history(file)
        return history.content, history.hunks(await self.base(file, history, known))

    def tally(self, author: str) -> Tally | None:
        """The author's uncommitted lines."""
        counts = [self.files[file].shares[author] for file in self._by_author.get(author, ())]
        if not counts:
            return None
        added, removed = map(sum, zip(*counts, strict=True))
        return Tally(files=len(counts), added=added, removed=removed)

    async def is_only(self, author: str, file: File) -> bool:
        """Whether it is plain, with no refresh, that nobody else has uncommitted work in the file."""
        journal = self._ledger.journal
        if journal.authors_after(file, 0) <= {author, UNKNOWN}:
            return True
        blob, known = await self._blob(file), self.files.get(file)
        if known is None or not known.version or known.blob != blob:
            return False
        authors = {*known.shares, *journal.authors_after(file, known.version)}
        # Such a version may bring back what others had stashed.
        return authors <= {author, UNKNOWN} and not journal.uncertain_after(file, known.version)

    async def refresh(self, file: File) -> None:
        """Bring the file's claims up to the ledger and HEAD."""
        async with self._refreshing.of(file.location):
            checkout, blob = self._trees.checkout(file), await self._blob(file)
            known = self.files.setdefault(file, RestingFile())
            latest = self._ledger.journal.latest(file)
            if latest is None or (known.version, known.blob) == (latest.version, blob):
                self.behind.discard(file)
                return

            version, history = await self._ledger.history(file)
            committable = checkout is not None and (
                blob is not None or not (is_behind_link(file) or await checkout[0].ignores(checkout[1]))
            )
            fresh = RestingFile(version=version, blob=blob, committable=committable)
            base = await self.base(file, history, fresh)
            hunks = history.hunks(base)
            fresh.symbols = await self._changed_symbols(file, history, base, hunks)
            for hunk in hunks:
                added, removed = fresh.counts.get(hunk.author, (0, 0))
                added, removed = (
                    added + hunk.new_end - hunk.new_start,
                    removed + hunk.old_end - hunk.old_start,
                )
                fresh.counts[hunk.author] = added, removed
            writers = {*known.shares, *self._ledger.journal.authors_after(file, known.version)}
            if hunks and (hidden := set(filter(card_of, writers - set(fresh.counts)))):
                fresh.covered = _counted(await self.layers(file, history, base, fresh), hidden)
            # A correction to the journal meanwhile has asked for all this again.
            if self.files.get(file) is known:
                self._keep(file, fresh)
                if not self._ledger.journal.authors_after(file, version):
                    self.behind.discard(file)
            if checkout and known.counts and known.blob != blob and known.committable:
                # Git may have pruned the old blob, after an amend for one.
                with contextlib.suppress(GitError):
                    old = await self.base(file, history, known)
                    is_converted = await self.unconverted(file, history, fresh) is not None
                    await self._landed.head_moved(
                        file, checkout[0], history, old, base, prune=not is_converted
                    )

    async def base(self, file: File, history: History, known: RestingFile) -> bytes | None:
        """What the file is compared with: HEAD, or for a file that no commit can hold, its first version."""
        return with_endings_of(history.content, await self._as_it_was(file, known))

    async def unconverted(self, file: File, history: History, known: RestingFile) -> bytes | None:
        """The base with its own line endings, where the journal saw someone convert them."""
        base = await self._as_it_was(file, known)
        if with_endings_of(history.content, base) == base:
            return None
        first = self._ledger.journal.first_content(file)
        return None if with_endings_of(history.content, first) == first else base

    async def layers(
        self, file: File, history: History, base: bytes | None, known: RestingFile, at: str | None = None
    ) -> Layering:
        """`at` is the commit that `base` is from, if that is not HEAD."""
        visited = list(dict.fromkeys(entry.head for entry in self._ledger.journal.entries(file)))
        heads = Heads(None, dict.fromkeys(visited, frozenset[bytes]()))
        if known.committable and (checkout := self._trees.checkout(file)):
            now = at or await checkout[0].head()
            earlier: dict[str | None, frozenset[bytes]] = {None: frozenset()}
            asked = [head for head in visited if head and head != now]
            for head in asked[-_EARLIER_HEADS:]:
                content = await checkout[0].run("cat-file", "--filters", f"{head}:{checkout[1]}", allow=128)
                earlier[head] = frozenset(line.rstrip(b"\r\n") for line in split_lines(content))
            heads = Heads(now, earlier)
        return await asyncio.to_thread(history.layers, base, heads)

    async def _blob(self, file: File) -> str | None:
        checkout = self._trees.checkout(file)
        return (await checkout[0].blobs([checkout[1]]))[checkout[1]] if checkout else None

    async def _as_it_was(self, file: File, known: RestingFile) -> bytes | None:
        first = self._ledger.journal.first_content
        return await self._at_head(file, known.blob) if known.committable else first(file)

    async def _changed_symbols(
        self, file: File, history: History, base: bytes | None, every_hunk: tuple[Hunk, ...]
    ) -> dict[str, frozenset[str]]:
        hunks = [hunk for hunk in every_hunk if hunk.author != UNKNOWN]
        if not hunks:
            return {}
        old = await self._parser.outline(file.path, decode(base), is_base=True)
        new = await self._parser.outline(file.path, decode(history.content))
        symbols: dict[str, frozenset[str]] = defaultdict(frozenset)
        for hunk in hunks:
            if hunk.old_end > hunk.old_start:
                symbols[hunk.author] |= old.in_lines(hunk.old_start, hunk.old_end)
            if hunk.new_end > hunk.new_start:
                symbols[hunk.author] |= new.in_lines(hunk.new_start, hunk.new_end)
        return dict(symbols)

    async def _at_head(self, file: File, blob: str | None) -> bytes | None:
        checkout = self._trees.checkout(file)
        if blob is None or checkout is None:
            return None
        if (file, blob) not in self._bases:
            self._bases[file, blob] = await checkout[0].checked_out(blob, checkout[1])
            # A move of HEAD is judged by the old blob and the new one.
            for older in [key for key in self._bases if key[0] == file and key[1] != blob][:-1]:
                del self._bases[older]
            if len(self._bases) > _CACHED_BASES:
                self._bases.popitem(last=False)
        return as_recorded(file, self._bases[file, blob])

    def _keep(self, file: File, fresh: RestingFile) -> None:
        with self._store.transaction(durable=False):
            stored = fresh.model_dump_json()
            self._store.write("UPDATE files SET resting = ? WHERE tree = ? AND path = ?", stored, *file)
            if fresh.symbols != self.files[file].symbols:
                self._events.publish("file", str(file.location))
            changed = {author for author, _ in fresh.shares.items() ^ self.files[file].shares.items()}
            self._index(file, fresh)
            for card in filter(None, map(card_of, changed)):
                self._events.publish("card", card)

    def _index(self, file: File, resting: RestingFile) -> None:
        for author in self.files.get(file, resting).shares:
            self._by_author[author].discard(file)
        self.files[file] = resting
        for author in resting.shares:
            self._by_author[author].add(file)


def _counted(layering: Layering, authors: set[str]) -> dict[str, tuple[int, int]]:
    added: Counter[str] = Counter()
    removed: Counter[str] = Counter()
    for row in layering.net.rows:
        writer, remover = (layer.author if layer else "" for layer in (row.born, row.killed))
        if writer != remover:
            added[writer] += 1
            removed[remover] += 1
    return {author: (added[author], removed[author]) for author in authors if added[author]}
