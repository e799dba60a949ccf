"""What follows from a command's write once it is in the ledger: claims, a diff, and word to those it hit."""

import asyncio
import contextlib
import textwrap
from collections.abc import Iterable
from dataclasses import replace

from weft_ls.authorship import PERSON, UNKNOWN, diff_lines, is_single_unit, split_lines, unified_diff
from weft_ls.claims import File
from weft_ls.gate.arbiter import Arbiter
from weft_ls.gate.command_discards import Discarded, discarded_by
from weft_ls.gate.command_moves import is_among_targets
from weft_ls.gate.offers import Offers
from weft_ls.gate.ripples import Ripples
from weft_ls.gate.staleness import shortened_diff
from weft_ls.gate.taking_back import person_s_lines_back
from weft_ls.symbols import WHOLE_FILE, covers, decode, overlap
from weft_ls.system.background import Background
from weft_ls.system.git import GitError
from weft_ls.workspace import phrases
from weft_ls.workspace.cards import card_of
from weft_ls.workspace.disk import is_secret
from weft_ls.workspace.running import Command, Written
from weft_ls.workspace.workspace import Workspace

_FILES_SHOWN = 20
_MOST_OFFERS = 5
_QUOTED_CHARACTERS = 60

_News = tuple[Written, bytes | None, dict[str, set[str]], dict[str, frozenset[str]]]
"""The arguments of `_follow_up`."""


def quoted(command: str) -> str:
    return f"`{textwrap.shorten(command[:1000], _QUOTED_CHARACTERS, placeholder='…')}`"


def _named(command: Command) -> str:
    return f"The command {quoted(command.text)}" if command.text else "An unasked edit"


class CommandWrites:
    def __init__(self, workspace: Workspace, arbiter: Arbiter, offers: Offers, ripples: Ripples) -> None:
        self._workspace = workspace
        self._arbiter = arbiter
        self._offers = offers
        self._ripples = ripples
        self._following = Background()
        self._in_order = asyncio.Lock()
        self._emptied: dict[tuple[Command, File], _News] = {}

    def take(self, written: Written) -> None:
        if not written.candidates:
            return
        # Read now: by the time that this write is followed up, claims may have lapsed because of it.
        live = self._workspace.live.rules.live_in(written.file)
        resting = self._workspace.resting.standing(written.file)
        file, command = written.file, written.candidates[-1]
        if emptied := self._emptied.pop((command, file), None):
            written, live, resting = replace(written, before=emptied[0].before), emptied[2], emptied[3]
        news = written, self._as_found(written), live, resting
        # A redirect empties its file first. With the text that follows, that is one write.
        if written.version.content == b"" and file in command.targets:
            self._emptied[command, file] = news
        else:
            self._following.start(self._follow_up(*news))

    async def ended(self, command: Command) -> None:
        for key in [key for key in self._emptied if key[0] is command]:
            self._following.start(self._follow_up(*self._emptied.pop(key)))
        await self._following.drain()

    def _as_found(self, written: Written) -> bytes | None:
        """The file before the command, or git under it, began to change it: since anyone else last wrote."""
        journal, command = self._workspace.ledger.journal, written.candidates[-1]
        *earlier, latest = journal.entries(written.file)
        # By number, since a file's clock is too coarse to place a write that came at once.
        command.versions.add(latest.version)
        for entry in reversed(earlier):
            is_git_s = entry.author == UNKNOWN and entry.at >= command.began_at
            if not (is_git_s or (entry.inferred and entry.version in command.versions)):
                return journal.content(entry.hash)
        return written.before

    async def _follow_up(
        self,
        written: Written,
        found: bytes | None,
        live: dict[str, set[str]],
        resting: dict[str, frozenset[str]],
    ) -> None:
        workspace, file, author = self._workspace, written.file, written.version.author
        command, after = written.candidates[-1], written.version.content
        async with self._in_order:
            symbols = await self._lasting_change(written, found)
            # Of an evident target's claims, the gate has dealt with all but those that it wipes.
            is_gated = file in command.targets and author != PERSON
            met = command.wipes.get(file, {}) if is_gated else live
            hit = {
                holder: shared
                for holder, held in met.items()
                if holder != author and (shared := _shared(symbols, held))
            }
            is_agents = author not in (UNKNOWN, PERSON)
            is_unasked = is_agents and not (command.approved or hit or after == found)
            discarded = await self._discarded(written, command) if is_unasked else None
            if author != UNKNOWN:
                self._show(command, written, found)
            if is_agents and command.may_claim():
                # Landing on a claim gives no share in it.
                taken = [symbol for shared in hit.values() for symbol in shared]
                own = frozenset(symbol for symbol in symbols if not _shared([symbol], taken))
                told = {*hit, *(discarded.owners if discarded else ())}
                others = {holder: held for holder, held in resting.items() if holder not in told}
                with workspace.store.transaction(durable=False):
                    self._arbiter.notices.wrote(author, file, symbols, {} if command.approved else others)
                    self._arbiter.wrote(author, file, frozenset({WHOLE_FILE}) if is_gated else own)
                    if not is_gated:
                        command.claimed.setdefault(file, set()).update(own - live.get(author, set()))
                    if not is_secret(file.path):
                        self._ripples.wrote(author, file, written.before, after)
            if not command.approved:
                for holder, shared in hit.items():
                    restored = await self._with_text_back(file, written.before, after, shared)
                    await self._report(written, holder, shared, restored)
            if is_unasked and not await self._report_taking_back(written, command) and discarded:
                await self._report_discard(written, command, discarded)
            workspace.follower.follow(file)

    async def _lasting_change(self, written: Written, found: bytes | None) -> frozenset[str]:
        """What a command puts back as it found it, as after a hook or a trial, it has not changed."""
        file, after, parser = written.file, written.version.content, self._workspace.parser
        if is_secret(file.path):
            return frozenset({WHOLE_FILE})
        symbols = await parser.touched(file.path, decode(written.before), decode(after))
        if found == written.before:
            return symbols
        lasting = await parser.touched(file.path, decode(found), decode(after))
        command = written.candidates[-1]
        claimed = command.claimed.get(file, set())
        for symbol in [symbol for symbol in claimed if not _shared([symbol], lasting)]:
            claimed.remove(symbol)
            self._arbiter.release(command.holder, file, symbol)
        return frozenset(_shared(symbols, lasting))

    async def _discarded(self, written: Written, command: Command) -> Discarded | None:
        if written.before is None or written.file in command.found_clean:
            command.found_clean.discard(written.file)
            return None
        # What git evidently discards, the gate has judged.
        if written.file in command.reached or is_secret(written.file.path):
            return None
        if written.version.content is None and is_among_targets(written.before or b"", command):
            return None
        with contextlib.suppress(GitError):
            return await discarded_by(self._workspace, written)
        return None

    async def _report_discard(self, written: Written, command: Command, discarded: Discarded) -> None:
        workspace, notices, owners = self._workspace, self._arbiter.notices, sorted(discarded.owners)
        what = f"{_named(command)} of {workspace.holders.who(command.holder)} discarded"
        writer = card_of(command.holder)
        command.discards += 1
        if writer and command.discards > _MOST_OFFERS:
            text = f"{what} uncommitted work in more files. `weft undo {writer}` brings it all back."
            for holder in (command.holder, *owners):
                notices.tell(holder, text, lasting=holder != command.holder)
            return
        text = f"{what} uncommitted work by {workspace.holders.who(*owners)} in {written.file.path}."
        notices.tell(command.holder, text, advice="Unless that was your task, tell the person.")
        for owner in owners:
            notices.tell(owner, text, lasting=True)
        cards = [workspace.cards.find(card_of(holder) or 0) for holder in (*owners, command.holder)]
        if asked := next(filter(None, cards), None):
            # Lines that return as nobody's write go back to their several authors.
            author, turn = (
                (owners[0], cards[0].turn if cards[0] else None) if len(owners) == 1 else (UNKNOWN, None)
            )
            await self._offers.make(
                asked.id,
                f"{text} Restore it?",
                written.file,
                without=written.version.content,
                restored=discarded.restored,
                author=author,
                turn=turn,
            )

    def _show(self, command: Command, written: Written, found: bytes | None) -> None:
        file = written.file
        if is_secret(file.path) or (len(command.diffs) >= _FILES_SHOWN and file not in command.diffs):
            return
        first = command.diffs.get(file, (found,))[0]
        command.diffs[file] = first, written.version.content
        diffs = [unified_diff(one.path, *contents) for one, contents in sorted(command.diffs.items())]
        command.show_diff(shortened_diff("".join(diffs)))

    async def _report_taking_back(self, written: Written, command: Command) -> bool:
        """An edit would have been held for this, but what a command removes is known only afterwards."""
        file, after = written.file, written.version.content
        if command.turn_began_at is None or is_secret(file.path):
            return False
        if found := await person_s_lines_back(
            self._workspace, file, (written.before, after), command.holder, command.turn_began_at
        ):
            victim, restored = found
            symbols = await self._workspace.parser.touched(file.path, decode(after), decode(restored))
            await self._report(written, victim, set(symbols), restored)
        return found is not None

    async def _report(self, written: Written, victim: str, symbols: set[str], restored: bytes | None) -> None:
        workspace, file, notices = self._workspace, written.file, self._arbiter.notices
        writers = sorted({command.holder for command in written.candidates})
        by = " or ".join(map(workspace.holders.who, writers))
        what = _named(written.candidates[-1]) if len(writers) == 1 else "A command"
        text = (
            f"{what} of {by} changed {phrases.where(file, symbols)}, "
            f"where {workspace.holders.who(victim)} was working."
        )
        card = next(filter(None, map(card_of, [victim, *writers])), None)
        is_offered = bool(card) and not is_secret(file.path) and restored != written.version.content
        asked = " The earlier text is kept, and the person is asked whether to restore it." * is_offered
        notices.tell(victim, text, advice=f"Read that code again before you go on.{asked}", lasting=True)
        for writer in writers:
            notices.tell(writer, text, advice=f"Leave that code alone, and do not run that again.{asked}")
        if card and is_offered:
            record = workspace.cards.find(card_of(victim) or 0)
            await self._offers.make(
                card,
                f"{text} Restore the lines that were there?",
                file,
                without=written.version.content,
                restored=restored,
                author=victim,
                turn=record.turn if record else None,
            )

    async def _with_text_back(
        self, file: File, before: bytes | None, after: bytes | None, symbols: set[str]
    ) -> bytes | None:
        """The command's changes elsewhere in the file stay."""
        if WHOLE_FILE in symbols or not before or not after or any(map(is_single_unit, (before, after))):
            return before
        old, new = split_lines(before), split_lines(after)
        old_outline = await self._workspace.parser.outline(file.path, decode(before))
        new_outline = await self._workspace.parser.outline(file.path, decode(after))
        for change in reversed(diff_lines(old, new)):
            touched: frozenset[str] = frozenset()
            if change.old_end > change.old_start:
                touched |= old_outline.in_lines(change.old_start, change.old_end)
            if change.new_end > change.new_start:
                touched |= new_outline.in_lines(change.new_start, change.new_end)
            if _shared(touched, symbols):
                new[change.new_start : change.new_end] = old[change.old_start : change.old_end]
        return b"".join(new)


def _shared(symbols: Iterable[str], others: Iterable[str]) -> set[str]:
    """Of each pair that overlaps, the narrower."""
    others = list(others)
    return {
        other if covers(one, other) else one for one in symbols for other in others if overlap(one, other)
    }
