"""What follows from a command's write once it is in the ledger: claims, a diff, and word to those it hit."""

import asyncio
import textwrap
from collections.abc import Iterable

from weft_ls.authorship import PERSON, UNKNOWN, diff_lines, is_single_unit, split_lines, unified_diff
from weft_ls.claims import File
from weft_ls.gate.arbiter import Arbiter
from weft_ls.gate.offers import Offers
from weft_ls.gate.ripples import Ripples
from weft_ls.gate.staleness import shortened_diff
from weft_ls.gate.taking_back import person_s_lines_back
from weft_ls.symbols import WHOLE_FILE, covers, decode, overlap
from weft_ls.system.background import Background
from weft_ls.workspace import phrases
from weft_ls.workspace.cards import card_of
from weft_ls.workspace.disk import is_secret
from weft_ls.workspace.running import Command, Written
from weft_ls.workspace.workspace import Workspace

_FILES_SHOWN = 20
_QUOTED_CHARACTERS = 60


def quoted(command: str) -> str:
    return f"`{textwrap.shorten(command[:1000], _QUOTED_CHARACTERS, placeholder='…')}`"


class CommandWrites:
    def __init__(self, workspace: Workspace, arbiter: Arbiter, offers: Offers, ripples: Ripples) -> None:
        self._workspace = workspace
        self._arbiter = arbiter
        self._offers = offers
        self._ripples = ripples
        self._following = Background()
        self._in_order = asyncio.Lock()

    def take(self, written: Written) -> None:
        # Read now: by the time that this write is followed up, claims may have lapsed because of it.
        live = self._workspace.live.rules.live_in(written.file)
        self._following.start(self._follow_up(written, live, self._workspace.resting.standing(written.file)))

    async def drain(self) -> None:
        await self._following.drain()

    async def _follow_up(
        self, written: Written, live: dict[str, set[str]], resting: dict[str, frozenset[str]]
    ) -> None:
        if not written.candidates:
            return
        workspace, file, author = self._workspace, written.file, written.version.author
        command, after = written.candidates[-1], written.version.content
        async with self._in_order:
            symbols = frozenset({WHOLE_FILE})
            if not is_secret(file.path):
                symbols = await workspace.parser.touched(file.path, decode(written.before), decode(after))
            # Of an evident target's claims, the gate has dealt with all but those that it wipes.
            is_gated = file in command.targets and author != PERSON
            met = command.wipes.get(file, {}) if is_gated else live
            hit = {
                holder: shared
                for holder, held in met.items()
                if holder != author and (shared := _shared(symbols, held))
            }
            if author != UNKNOWN:
                self._show(command, written)
            if author not in (UNKNOWN, PERSON) and command.may_claim():
                # Landing on a claim gives no share in it.
                taken = [symbol for shared in hit.values() for symbol in shared]
                own = frozenset(symbol for symbol in symbols if not _shared([symbol], taken))
                others = {holder: held for holder, held in resting.items() if holder not in hit}
                with workspace.store.transaction(durable=False):
                    self._arbiter.notices.wrote(author, file, symbols, {} if command.approved else others)
                    self._arbiter.wrote(author, file, frozenset({WHOLE_FILE}) if is_gated else own)
                    if not is_secret(file.path):
                        self._ripples.wrote(author, file, written.before, after, symbols)
            if not command.approved:
                for holder, shared in hit.items():
                    restored = await self._with_text_back(file, written.before, after, shared)
                    await self._report(written, holder, shared, restored)
                if author not in (UNKNOWN, PERSON) and not hit:
                    await self._report_taking_back(written, command)
            workspace.follower.follow(file)

    def _show(self, command: Command, written: Written) -> None:
        file = written.file
        if is_secret(file.path) or (len(command.diffs) >= _FILES_SHOWN and file not in command.diffs):
            return
        first = command.diffs.get(file, (written.before,))[0]
        command.diffs[file] = first, written.version.content
        diffs = [unified_diff(one.path, *contents) for one, contents in sorted(command.diffs.items())]
        command.show_diff(shortened_diff("".join(diffs)))

    async def _report_taking_back(self, written: Written, command: Command) -> None:
        """An edit would have been held for this, but what a command removes is known only afterwards."""
        file, after = written.file, written.version.content
        if command.turn_began_at is None or is_secret(file.path):
            return
        if found := await person_s_lines_back(
            self._workspace, file, (written.before, after), command.holder, command.turn_began_at
        ):
            victim, restored = found
            symbols = await self._workspace.parser.touched(file.path, decode(after), decode(restored))
            await self._report(written, victim, set(symbols), restored)

    async def _report(self, written: Written, victim: str, symbols: set[str], restored: bytes | None) -> None:
        workspace, file, notices = self._workspace, written.file, self._arbiter.notices
        writers = sorted({command.holder for command in written.candidates})
        by = " or ".join(map(workspace.holders.who, writers))
        what = f"The command {quoted(written.candidates[-1].text)}" if len(writers) == 1 else "A command"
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
